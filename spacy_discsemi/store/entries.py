"""What the store of a Doc may hold. It is plain data, and its tuples come back from a file as lists."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

Layer = Literal["edus", "pairs", "relations", "connectives", "sentence_starts", "nesting", "extents"]
Offsets = Sequence[int]  # of a first character and the one after the last
Fields = dict[str, Any]  # of a Pair, Relation or Finding, with each unit as a list of offsets


class Entries(TypedDict, total=False):
    version: int | None
    id: object  # the document's name in its file

    edus: Sequence[Offsets] | None
    pairs: Sequence[Fields] | None
    relations: Sequence[Fields] | None
    findings: Sequence[Fields] | None  # those that are no relations
    deleted: Sequence[Fields] | None  # what a person has removed
    connectives: Sequence[Sequence[Offsets]] | None
    sentence_starts: Sequence[int] | None
    nesting: Sequence[Sequence[int] | None] | None  # for each EDU, its head and the height at which it joins that
    coherence: Sequence[tuple[int, int, float]] | None  # each sentence's offsets and score
    pages: Sequence[int] | None  # where each begins
    extents: Sequence[Sequence[Sequence[Offsets]]] | None  # links' arguments and extents, once others are filtered out
    columns: Mapping[str, Sequence[str]] | None  # the schemes that tables show with a column a role, and those roles

    certainty: Sequence[float] | None  # of each EDU's start; None where a user gave the EDUs
    proposed: bool | None  # whether the pairs are a model's
    proposed_sentences: bool | None
    proposed_connectives: bool | None
    schemes: Sequence[str] | None  # those that a model has looked for
    foreign: str | None  # the language of a text that an English model left alone
    annotated: bool | None  # whether it is a model's output, in which a person's edits are kept
    trained_on: bool | None  # whether that model had learned from this text

    extra: str | None  # the other keys of its line of JSONL, as JSON
    remarks: str | None  # the other keys of its units and relations, likewise
    inventory: Sequence[Sequence[str]] | None  # the relations that an .rs3 file declares, each with its type
    rows: bool | None  # whether it was made from rows, so that what is not marked is unknown
    origin: str | None  # the same for rows that may speak of one pair
    excerpt: Sequence[bool] | None  # whether raw text for training opens and closes its document
