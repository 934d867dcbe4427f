"""A random sample of whole documents, with a model's findings to correct.

They come in the order of the draw and none can be skipped, so the file is a fair sample wherever the user stops.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..doc import annotations as ann
from ..errors import FileError, name_of
from ..formats.json_text import Record
from ..formats.samples import distinct_records, draw, named
from ..training.assembly import load_base
from ..training.raw import Passage
from .cards import Card
from .coach import Advice
from .cutting import clauses_of
from .session import Session
from .storage import LAYERS
from .teacher import FileTeacher


def open_sample(session: Session, path: Path, size: int, only: str | None, lang: str | None) -> None:
    """Give the session that many of the file's documents, and every label that the file has."""
    teacher, nlp = FileTeacher(only), load_base("none", lang)
    for record in _unlike_earlier(path):
        teacher.read(record)
    if not teacher.labels and not session.work.scheme.labels:
        raise FileError(path, "has no findings. Give the JSONL output of `discsemi annotate`, or name your --labels.")

    def card(record: Record) -> Card:
        passage = Passage(str(record["id"]), record["text"])
        clauses = clauses_of(passage.text, ann.edu_offsets(nlp(passage.text)))
        return Card(passage, clauses, tuple(teacher.read(record) or ()), drawn=record["id"])

    cards = list(map(card, draw(path, max(size, len(session.work.finished)))))
    if not cards:
        raise FileError(path, "has no documents.")
    _keep_to(session, cards, path)
    session.adopt(teacher.scheme, new_labels=True)
    session.advice = Advice(cards)


def _unlike_earlier(path: Path) -> Iterator[Record]:
    """The records that have a new label or role. Reading the findings of all would take long."""
    seen: set[str] = set()
    for record in distinct_records(path):
        items = (item for layer in LAYERS if isinstance(record.get(layer), list) for item in record[layer])
        kinds = {_kind(item) for item in items if isinstance(item, dict)}
        if not kinds <= seen:
            seen |= kinds
            yield record


def _kind(item: Record) -> str:
    names = list(item["roles"]) if isinstance(item.get("roles"), dict) else None
    return repr((item.get("scheme"), item.get("label"), names, item.get("arg1") == item.get("arg2")))


def _keep_to(session: Session, cards: Sequence[Card], path: Path) -> None:
    """What was checked before must be part of this draw. A half-done document that is not is dropped."""
    drawn, work = {card.passage for card in cards}, session.work
    if strangers := [card.passage.document for card in work.cards if card.passage not in drawn]:
        raise FileError(
            session.storage.path,
            f"has documents that are not among the {len(cards):,} drawn from {name_of(path)}, or have another text "
            f"there: {named(strangers)}. If documents were only added, raise --check. Otherwise choose another name.",
        )
    session.work = replace(work, drafts=tuple(card for card in work.drafts if card.passage in drawn))
