"""The text behind the bundled finders: labelled passages, and raw ones from documents that no score is taken on."""

import gzip
import json
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict
from zlib import crc32

from spacy.language import Language

from spacy_discsemi import Finding, Unit
from spacy_discsemi.doc.examples import Example
from spacy_discsemi.doc.units import Range

LABELS = Path(__file__).parents[1] / "assets" / "labels"
SHORTEST, ENOUGH, LONGEST = 45, 130, 560  # words of a passage

FILERS_OF_NORMS = {"bellring", "stampsco"}  # the task `norms` is scored on other contracts of theirs

# Each corpus' share of the raw text. Those without rules teach the finder to keep quiet.
SHARES = {
    "rules": {
        "contracts": 44, "regulations": 12, "regulatory": 3, "specifications": 13, "policies": 13, "howto": 2,
        "health": 4, "wikipedia": 3, "news": 1, "fiction": 1, "speeches": 2, "travel_nonfiction": 1, "accidents": 1,
    },
    "causes": {
        "accidents": 20, "science": 16, "health": 16, "news": 5, "wikipedia": 24, "government": 3, "specifications": 4,
        "speeches": 3, "policies": 2, "travel_nonfiction": 1, "fiction": 1, "contracts": 4, "regulations": 1,
    },
}  # fmt: skip
CUES = {
    "rules": re.compile(r"\b(must|shall|should|may|required?|cannot|never|do not|don.t|please|need to)\b", re.I),
    "causes": re.compile(
        r"\b(because|caus\w+|due to|result\w*|le[a]?ds? to|trigger\w*|induc\w+|therefore|thus|owing|thanks to|fell)\b",
        re.I,
    ),
}

_PARAGRAPH = re.compile(r"\S(?:.|\n(?![ \t]*\n))*")
_ITEM = re.compile(r"\(?[a-z]{1,4}\)|\(\d+\)|[-*•]\s|\d+[.)]\s")
_FINISHED = re.compile(r"[.?!][\"”)]?$")


class Filler(TypedDict):
    spans: list[Range]


class Marked(TypedDict):
    label: str
    roles: dict[str, Filler]  # the head first
    score: NotRequired[float]


class Passage(TypedDict):
    text: str
    corpus: str
    document: str
    offset: int
    id: NotRequired[str]
    findings: NotRequired[list[Marked]]


class Found(NamedTuple):
    """A finding without a Doc, so that its text can be edited."""

    label: str
    roles: dict[str, list[Range]]  # the head first
    score: float = 1.0

    @property
    def head(self) -> list[Range]:
        return next(iter(self.roles.values()))


def read(path: Path) -> list[Passage]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def write(path: Path, passages: Iterable[Passage]) -> None:
    with path.open("w", encoding="utf-8", buffering=1) as file:
        for passage in passages:
            file.write(json.dumps(passage, ensure_ascii=False) + "\n")


def findings_of(passage: Passage) -> list[Found]:
    return [
        Found(
            finding["label"],
            {role: [(start, end) for start, end in filler["spans"]] for role, filler in finding["roles"].items()},
            finding.get("score", 1.0),
        )
        for finding in passage["findings"]
    ]


def with_findings(passage: Passage, findings: Iterable[Found]) -> Passage:
    marked = [
        Marked(label=label, roles={role: Filler(spans=spans) for role, spans in roles.items()}, score=score)
        for label, roles, score in findings
    ]
    return {**passage, "findings": marked}


def plain(finding: Finding) -> Found:
    return Found(finding.label, {role: list(unit.offsets) for role, unit in finding.roles.items()}, finding.score)


def example(nlp: Language, passage: Passage) -> Example:
    doc, found = nlp.make_doc(passage["text"]), findings_of(passage)
    findings = [Finding(f.label, {role: Unit(doc, tuple(spans)) for role, spans in f.roles.items()}) for f in found]
    return Example(doc, findings, weights=[finding.score for finding in found])


def source(corpus: str, document: str) -> str:
    """What must stay on one side of a split: a document, or all the contracts of one filer."""
    return re.sub(r"[^a-z]", "", document.split("_")[0].lower())[:8] if corpus == "contracts" else document


def is_held_out(corpus: str, document: str) -> bool:
    """Whether the document is among the tenth on which settings are chosen and scores calibrated."""
    return crc32(source(corpus, document).encode()) % 10 == 0


def split(passages: Iterable[Passage]) -> tuple[list[Passage], list[Passage]]:
    """Those to learn from, and those that are held out."""
    sides: tuple[list[Passage], list[Passage]] = [], []
    for passage in passages:
        if source(passage["corpus"], passage["document"]) not in FILERS_OF_NORMS:
            sides[is_held_out(passage["corpus"], passage["document"])].append(passage)
    return sides


def draw(raw: Path, labels: Path, task: str, words: int, seed: int = 0) -> list[Passage]:
    """About that many words of unlabelled passages, in a seeded order. Most of them have one of the task's cues."""
    tests = [passage for path in labels.glob("*-test.jsonl.gz") for passage in read(path)]
    tested = {source(passage["corpus"], passage["document"]) for passage in tests} | FILERS_OF_NORMS
    test_runs = {run for passage in tests for run in runs(passage["text"])}
    labelled = {(p["document"], p["offset"]) for p in read(labels / f"{task}-train.jsonl.gz")}
    drawn = []
    for corpus, share in SHARES[task].items():
        wanted = words * share / sum(SHARES[task].values())
        with gzip.open(raw / f"{corpus}.jsonl.gz", "rt", encoding="utf-8") as file:
            documents = [json.loads(line) for line in file]
        pool = [
            Passage(text=text, corpus=corpus, document=document["id"], offset=offset)
            for document in documents
            if source(corpus, document["id"]) not in tested and not is_held_out(corpus, document["id"])
            for offset, text in cut(document["text"])
            if (document["id"], offset) not in labelled
        ]
        pool.sort(key=lambda passage: _turn(passage["text"], task, seed))
        for passage in pool:
            if wanted > 0 and _is_prose(passage["text"]) and not repeats(passage["text"], test_runs):
                drawn.append(passage)
                wanted -= len(passage["text"].split())
    return random.Random(seed).sample(drawn, len(drawn))


def _turn(text: str, task: str, seed: int) -> int:
    """A text's place in a draw, which does not depend on the other texts."""
    return crc32(text.encode(), seed) * (1 if CUES[task].search(text) else 4)


def cut(text: str) -> Iterator[tuple[int, str]]:
    """Passages of whole paragraphs, with their offsets. A list stays with its lead-in."""
    paragraphs = list(_PARAGRAPH.finditer(text))
    start, size, in_list = None, 0, False
    for paragraph, after in zip(paragraphs, [*paragraphs[1:], None], strict=False):
        start, words = paragraph.start() if start is None else start, paragraph[0].rstrip()
        size += len(words.split())
        in_list = words.endswith(":") or (in_list and after is not None and bool(_ITEM.match(after[0])))
        if after is None or size > LONGEST - 80 or (size >= ENOUGH and not in_list and _FINISHED.search(words)):
            if SHORTEST <= size <= LONGEST:
                yield start, text[start : paragraph.end()].rstrip()
            start, size, in_list = None, 0, False


def runs(text: str) -> list[str]:
    """Each run of ten words."""
    words = re.findall(r"\w+", text.lower())
    return [" ".join(words[at : at + 10]) for at in range(len(words) - 9)]


def repeats(text: str, known: set[str]) -> bool:
    """Whether a fifth of the text's runs are known, as those of boilerplate may be."""
    own = runs(text)
    return 5 * sum(run in known for run in own) >= len(own)


def _is_prose(text: str) -> bool:
    return sum(map(str.isalpha, text)) > 0.78 * len("".join(text.split()))
