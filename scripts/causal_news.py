"""Write the Causal News Corpus as passages that keep closer to the guide for causes, for `finders.py distil --extra`.

Its purposes and conditions become no findings. A sentence with another link that the guide may not count is left out.
"""

import re
from pathlib import Path

import passages
import spacy
import typer
from causal_corpus import respaced
from passages import Found, Passage
from spacy.tokens import Doc

from spacy_discsemi import formats
from spacy_discsemi.doc.annotations import dependent_and_head, doc_id

# Each is matched at the word before a cause, and at the cause's first word.
NO_CAUSE = re.compile(r"(?:if|unless|in order to)\b", re.I)
PURPOSE = re.compile(r"to\b", re.I)  # at the cause's first word only: "due to" comes before a true one
DOUBTFUL = re.compile(
    r"(?:against|demand\w*|protest\w*|seeking|urging|in|with|during|while|till|until|despite|where|on|at|about|so)\b",
    re.I,
)


def as_passage(doc: Doc) -> Passage | None:
    text, findings = doc.text, []
    for cause, effect in map(dependent_and_head, doc._.relations):
        starts = text.rfind(" ", 0, max(cause.start_char - 1, 0)) + 1, cause.start_char
        if PURPOSE.match(text, cause.start_char) or any(NO_CAUSE.match(text, start) for start in starts):
            continue
        if any(DOUBTFUL.match(text, start) for start in starts):
            return None
        findings.append(Found("cause", {"effect": list(effect.offsets), "cause": list(cause.offsets)}))
    return passages.with_findings(Passage(text=text, corpus="cnc", document=str(doc_id(doc)), offset=0), findings)


def main(cnc: Path, output: Path) -> None:
    nlp = spacy.blank("en")
    passages.write(output, filter(None, (as_passage(respaced(doc, nlp)) for doc in formats.read(cnc, nlp))))


if __name__ == "__main__":
    typer.run(main)
