"""A model's output, as the documents that are counted."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import isnan
from pathlib import Path

from ...analysis.counts import Document
from ...analysis.mentions import Mention
from ...analysis.rows import Cell, column_name, own_cells
from ...errors import FileError
from ...files import extension
from ...formats.documents.jsonl.keys import own_keys
from ...formats.json_text import Record
from ...formats.mentions import MentionReader
from ...formats.samples import distinct, distinct_records, named
from ...formats.tables.sheets import EXTENSIONS
from .sample import Documents, Sample, as_records

MOST_PARTS, MOST_LABELS = 500, 500


class Findings:
    """Read once. Names that no document has are refused at the end, lest a slip give an empty table."""

    def __init__(
        self,
        source: Documents,
        sample: Sample | None,
        *,
        by: str | None,
        per: str | None,
        where: Mapping[str, Sequence[str]],
        only: str | None,
    ) -> None:
        self.source, self.sample, self.by, self.per, self.only = source, sample, by, per, only
        self.path = Path(source) if isinstance(source, str | Path) else Path("the findings")
        words = {role: [given] if isinstance(given, str) else given for role, given in where.items()}
        self.patterns = {role: _any_of(given) for role, given in words.items()}
        self.condition = " and ".join(f"{role} has {' or '.join(map(repr, given))}" for role, given in words.items())
        self.left_out: list[Mention] = []  # by `where`; kept only for groups
        self._schemes: set[str] = set()
        self._labels: set[str] = set()
        self._roles: set[str] = set()
        self._fields: dict[str, None] = {}
        self._parts: dict[str, Cell] = {}

    def __iter__(self) -> Iterator[Document]:
        reader, documents = MentionReader(self.path, self.only), 0
        for record in self._records():
            documents += 1
            mentions = self._of_scheme(reader.read(record))
            checked = self.sample.join(record, mentions) if self.sample else None
            if self.by and self.patterns:
                self.left_out += [mention.cut() for mention in mentions if not self._is_wanted(mention)]
            wanted = checked and list(filter(self._is_wanted, checked))
            yield Document(self._part(record), list(filter(self._is_wanted, mentions)), wanted)
        if not documents:
            raise FileError(self.path, "has no documents.")
        self._check_names()
        if self.sample:
            self.sample.check_join(self.path, {self.only} if self.only else self._schemes, self._labels)
            for role in filter(None, (self.by, *self.patterns)):
                self.sample.check_role(role)

    def _records(self) -> Iterator[Record]:
        if not isinstance(self.source, str | Path):
            return distinct(as_records(self.source), self.path)
        if extension(self.path) in EXTENSIONS:
            problem = "is a table, so it lacks the documents in which nothing was found."
            raise FileError(self.path, f"{problem} Give the JSONL output of `discsemi annotate`.")
        return distinct_records(self.path)

    def _of_scheme(self, mentions: list[Mention]) -> list[Mention]:
        self._schemes.update(mention.scheme for mention in mentions)
        if self.only:
            mentions = [mention for mention in mentions if mention.scheme == self.only]
        elif len(schemes := sorted(self._schemes)) > 1:
            raise FileError(self.path, f"has the schemes {', '.join(schemes)}. Choose one with --only.")
        for mention in mentions:
            self._labels.add(mention.label.lower())
            self._roles.update(mention.roles)
        if len(self._labels) > MOST_LABELS:
            raise FileError(self.path, f"has more than {MOST_LABELS} different labels. Merge some.")
        return mentions

    def _is_wanted(self, mention: Mention) -> bool:
        return all(pattern.search(mention.words(role)) for role, pattern in self.patterns.items())

    def _part(self, record: Record) -> Cell:
        """2019 and "2019" are one value, and so are "North" and "north "."""
        if not self.per:
            return None
        cells = own_cells(dict(_fields(own_keys(record))) | {"id": record["id"]})
        self._fields |= dict.fromkeys(cells)
        alike = (cell for key, cell in cells.items() if column_name(key) == column_name(self.per or ""))
        value = cells[self.per] if self.per in cells else next(alike, None)
        key = "" if value is None else str(value).strip().lower().removesuffix(".0")
        if len(self._parts) >= MOST_PARTS and key not in self._parts:
            raise FileError(self.path, f"{self.per!r} has more than {MOST_PARTS} values. Split by a coarser field.")
        return self._parts.setdefault(key, value if key else None)

    def _check_names(self) -> None:
        if self.only and self._schemes and self.only not in self._schemes:
            raise FileError(self.path, f"has no scheme {self.only!r}. It has {named(sorted(self._schemes))}.")
        roles = sorted(map(str.lower, self._roles))
        for role in filter(None, (self.by, *self.patterns)):
            if roles and role.lower() not in roles:
                raise FileError(self.path, f"no finding has the role {role!r}. The roles are {', '.join(roles)}.")
        if self.per and self._parts.keys() == {""}:
            fields = ", ".join(list(self._fields)[:30])
            raise FileError(self.path, f"no document has a value under {self.per!r}. The fields are {fields}.")


def _fields(keys: Record) -> Iterator[tuple[str, object]]:
    """With those one level down, such as `meta.year`. NaN is how pandas leaves a value out."""
    for key, value in keys.items():
        inner = {f"{key}.{name}": own for name, own in value.items()} if isinstance(value, dict) else {key: value}
        yield from ((name, own) for name, own in inner.items() if not (isinstance(own, float) and isnan(own)))


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, words))})(?!\w)", re.IGNORECASE)
