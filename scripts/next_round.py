"""Choose what to label next, with a finder that has learned from the passages of LEARNED.

It writes the raw passages that the finder is least sure of, and the other labelled ones on which it disagrees most.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import passages
import typer
from finders import new_finder
from passages import Passage

import spacy_discsemi
from spacy_discsemi import Finding
from spacy_discsemi.doc.examples import Example
from spacy_discsemi.metrics.findings import match

# Words that may reverse a meaning. A quarter of a round has them.
REVERSING = {
    "rules": re.compile(
        r"MAY NOT|\b(?:not|never)\s*:|(?i:\bin no (?:event|case)|\bunder no |\bneed not|\bnot (?:be )?required|\bcannot"
        r"|\bnot (?:be )?(?:allowed|permitted)|\bforbid|\bprohibited|\brefrain|\bmay or may not|\bno \w+ (?:may|shall))"
    ),
    "causes": re.compile(
        r"\bno (?:evidence|indication|sign|effect|proof)|\b(?:not|never|n't) (?:\w+ )?(?:caus|due|result|lead|because)"
        r"|\b(?:triggered|brought on|induced|driven) by|\b(?:results?|stems?|arises?) from|\bunknown reason|\bruled out"
        r"|\bnot (?:known|clear|determined)",
        re.I,
    ),
}


def doubt(found: Sequence[Finding]) -> float:
    return sum(min(finding.score, 1 - finding.score) for finding in found)


def disagreement(example: Example, found: Sequence[Finding]) -> float:
    """It grows with the scores of findings that the labels lack, and falls with those of findings that they have."""
    found = sorted(found, key=lambda finding: -finding.score)
    matches = zip(found, match(example.findings, found), strict=True)
    return len(example.findings) + sum(f.score**2 if number is None else -f.score for f, number in matches)


def most(candidates: Sequence[Passage], amounts: Sequence[float], words: float) -> list[Passage]:
    """About that many words of the passages with the most for their length."""
    sizes = [len(passage["text"].split()) for passage in candidates]
    chosen = []
    for number in sorted(range(len(sizes)), key=lambda number: -amounts[number] / (sizes[number] + 100)):
        if words > 0:
            chosen.append(candidates[number])
            words -= sizes[number]
    return chosen


def main(
    task: str,
    finder: Path,
    learned: Path,
    raw: Path,
    output: Path,
    words: int = 30_000,
    transformer: bool = True,
    labels: Path = passages.LABELS,
) -> None:
    """TASK is rules or causes. Half as many words are chosen to be read again."""
    nlp, model = spacy_discsemi.load("en_open"), new_finder(transformer=transformer, start=finder)

    def find(texts: Sequence[Passage]) -> list[list[Finding]]:
        return model.predict((nlp.make_doc(passage["text"]) for passage in texts), threshold=0)

    pool = passages.draw(raw, labels, task, 60 * words)
    reversing = [passage for passage in pool if REVERSING[task].search(passage["text"])]
    others = [passage for passage in pool if not REVERSING[task].search(passage["text"])]
    new = []
    for candidates, share in ((reversing, 0.25), (others, 0.75)):
        candidates = candidates[: int(3 * share * words / 180)]  # three times as many as are kept
        new += most(candidates, [doubt(found) for found in find(candidates)], share * words)
    output.mkdir(parents=True, exist_ok=True)
    passages.write(output / f"{task}-new.jsonl", new)

    seen = {passage["document"] for passage in passages.read(learned)}
    unseen = [p for p in passages.read(labels / f"{task}-train.jsonl.gz") if p["document"] not in seen]
    examples = (passages.example(nlp, passage) for passage in unseen)
    amounts = [disagreement(example, model.predict([example.doc], threshold=0)[0]) for example in examples]
    passages.write(output / f"{task}-again.jsonl", most(unseen, amounts, words / 2))


if __name__ == "__main__":
    typer.run(main)
