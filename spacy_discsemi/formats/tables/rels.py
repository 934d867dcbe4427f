"""DISRPT's `.rels`: a pair of units a row, with columns that are found by their names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...doc.annotations import Pair, Relation, Side, Unit, set_relations, store
from ...errors import FileError
from ...files import read_lines, replacing
from ..losses import left_out
from ..treebanks.senses import is_sense
from ..treebanks.tokens import Treebank, check_unmasked, read_treebank
from .grid import Line
from .labels import tidy

_REQUIRED = ("doc", "unit1_toks", "unit2_toks", "dir")
_OWN_CONTEXT = (("s1_toks", "unit1_sent"), ("s2_toks", "unit2_sent"))
_SPANS = re.compile(r"\d{1,9}(?:-\d{1,9})?(?:,\d{1,9}(?:-\d{1,9})?)*")
_QUOTED = re.compile(r'"(?! )(?:[^"]|"")*+"')
_HEADS: dict[str, Side | None] = {"1>2": "arg2", "1<2": "arg1", "_": None, "": None}


@dataclass(frozen=True)
class RelsRow:
    line: int
    cells: list[str]
    columns: dict[str, int]

    def __getitem__(self, column: str) -> str:
        return self.cells[self.columns[column]].strip()

    @property
    def has_units(self) -> bool:
        """Some corpora have `_` for an argument that is not in the text."""
        return all(self[column].strip("_") for column in ("unit1_toks", "unit2_toks"))


class Rels:
    """The rows of a `.rels` file, and the documents that they point into."""

    def __init__(self, path: Path) -> None:
        self.path = path
        lines = _unquoted([(number, line.split("\t")) for number, line in read_lines(path) if line.strip()])
        at = next((i for i, (_, cells) in enumerate(lines) if "unit1_toks" in map(_name, cells)), None)
        if at is None:
            raise FileError(path, f"no header with the tab-separated columns {', '.join(_REQUIRED)}.", 1)
        self.header_line, self.header = lines[at]
        self.columns = {_name(cell): i for i, cell in enumerate(self.header)}
        self.require(*_REQUIRED)
        self.rows = []
        last = max(i for i, name in enumerate(self.header) if name.strip())
        for number, cells in lines[at + 1 :]:
            # An editor may have trimmed the tab before an empty label.
            short = len(cells) < last + (_name(self.header[last]) != "label")
            if short or any(cell.strip() for cell in cells[len(self.header) :]):
                raise FileError(path, f"the header has {last + 1} columns, but this row has {len(cells)}.", number)
            self.rows.append(RelsRow(number, (cells + [""] * len(self.header))[: len(self.header)], self.columns))

    def require(self, *columns: str) -> None:
        if missing := [column for column in columns if column not in self.columns]:
            raise FileError(self.path, f"the header lacks the column {', '.join(missing)}.", self.header_line)

    def documents(self, nlp: Language) -> Iterator[tuple[Doc, list[RelsRow], list[Pair]]]:
        """Each document with its rows and their pairs. No label is read, and rows that lack a unit are left out."""
        rows = defaultdict(list)
        for row in self.rows:
            if row.has_units:
                rows[row["doc"]].append(row)
            else:
                left_out("rows that lack a unit")
        context = next(filter(Path.is_file, map(self.path.with_suffix, (".conllu", ".tok"))), None)
        sources = {source.name: source for source in read_treebank(context)} if context else {}
        for name, doc_rows in rows.items():
            if context and name not in sources:
                raise FileError(self.path, f"the document {name!r} is not in {context}.", doc_rows[0].line)
            source, index = (sources[name], None) if context else self._from_sentences(name, doc_rows)
            doc = source.to_doc(nlp, context or self.path)
            yield doc, doc_rows, [self._pair(row, doc, source, index) for row in doc_rows]

    def write(self, labels: dict[int, str], path: Path) -> None:
        """Write a copy whose `label` column has these labels, by line number, and `_` in the other rows."""
        at = self.columns.get("label", len(self.header))
        rows = [[*row.cells[:at], labels.get(row.line, "_"), *row.cells[at + 1 :]] for row in self.rows]
        header = self.header if "label" in self.columns else [*self.header, "label"]
        with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines("\t".join(cells) + "\n" for cells in (header, *rows))

    def _spans(self, row: RelsRow, column: str) -> list[tuple[int, int]]:
        cell = row[column].replace(" ", "")
        if _SPANS.fullmatch(cell):
            spans = sorted((int(part.split("-")[0]), int(part.split("-")[-1])) for part in cell.split(","))
            if all(0 < first <= last for first, last in spans):
                return spans
        raise FileError(self.path, f"{column} must be word numbers such as 2-8,12-19, not {cell!r}.", row.line)

    def _pair(self, row: RelsRow, doc: Doc, source: Treebank, index: dict[int, int] | None) -> Pair:
        direction = row["dir"].replace(" ", "")
        if direction not in _HEADS:
            raise FileError(self.path, f"dir must be 1>2 or 1<2, not {direction!r}.", row.line)
        units = []
        for column in ("unit1_toks", "unit2_toks"):
            pieces: list[tuple[int, int]] = []
            for first, last in self._spans(row, column):
                try:
                    start, end = source.span(index[first], index[last]) if index else source.span(first - 1, last - 1)
                except LookupError:
                    raise FileError(self.path, f"{column} {row[column]} lies outside the text.", row.line) from None
                if pieces and start < pieces[-1][1]:
                    start, end = pieces[-1][0], max(pieces.pop()[1], end)
                pieces.append((start, end))
            units.append(Unit(doc, tuple(pieces)))
        head = _HEADS[direction]
        if units[0].start_char > units[1].start_char:
            units, head = units[::-1], head and ("arg1" if head == "arg2" else "arg2")
        return Pair(units[0], units[1], head)

    def _from_sentences(self, name: str, rows: Sequence[RelsRow]) -> tuple[Treebank, dict[int, int]]:
        """A document put together from the rows' sentence columns, and where each word number went."""
        self.require(*(column for pair in _OWN_CONTEXT for column in pair))
        words: dict[int, str] = {}
        firsts: set[int] = set()
        for row in rows:
            for numbers, sentence in _OWN_CONTEXT:
                spans = self._spans(row, numbers)
                forms = [form for form in row[sentence].split(" ") if form.strip() and form != "<*>"]
                check_unmasked(forms, self.path, row.line)
                if len(forms) != sum(last - first + 1 for first, last in spans):
                    problem = f"{sentence} has {len(forms)} words, which does not fit {numbers} {row[numbers]}. "
                    raise FileError(self.path, problem + "Put the corpus' .conllu or .tok file beside it.", row.line)
                words.update(zip((n for first, last in spans for n in range(first, last + 1)), forms, strict=True))
                firsts.update(first for first, _ in spans)
        source, length = Treebank(name, rows[0].line), 0
        parts: list[str] = []
        for number in sorted(words):
            bare = number in firsts and not re.search(r"[.!?…。！？\"”’)\]]$", words.get(number - 1, ""))
            gap = "" if not parts else "\n\n" if bare else " "
            parts.append(gap + words[number])
            length += len(parts[-1])
            source.words.append((length - len(words[number]), length))
        source.text = "".join(parts)
        return source, {number: i for i, number in enumerate(sorted(words))}


def _unquoted(lines: list[Line]) -> list[Line]:
    """The format has no quoting, but a spreadsheet adds it. Then every quotation mark is in a quoted cell."""
    if not all(_QUOTED.fullmatch(cell) for _, cells in lines for cell in cells if '"' in cell):
        return lines
    return [(number, [c[1:-1].replace('""', '"') if '"' in c else c for c in cells]) for number, cells in lines]


def _name(cell: str) -> str:
    return cell.strip().lower()


def read(path: Path, nlp: Language, *, label_column: str = "label") -> Iterator[Doc]:
    """The file's documents, with a relation for each row that has a label."""
    table = Rels(path)
    table.require(label_column)
    scheme = "pdtb" if any(is_sense(row[label_column]) for row in table.rows) else "rst"
    for doc, rows, pairs in table.documents(nlp):
        relations = []
        for pair, row in zip(pairs, rows, strict=True):
            label = tidy(row[label_column].lower() if scheme == "pdtb" else row[label_column])
            kind = row["rel_type"].lower().strip("_") if "rel_type" in table.columns else None
            if label.strip("_"):
                relations.append(Relation(pair.arg1, pair.arg2, label, scheme, head=pair.head, kind=kind or None))
        set_relations(doc, relations)
        store(doc, rows=True)
        yield doc
