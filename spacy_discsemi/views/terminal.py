"""A document's units and relations, and tables of scores, for the terminal."""

import json
import textwrap
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from rich.cells import cell_len
from rich.table import Table
from rich.text import Span, Text
from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.annotations import Range, Relation
from ..doc.context import shown
from ..doc.findings import is_finding, unpaired_findings
from ..layout import outline
from ..metrics.scoring import coarse
from . import printable
from .figures import percent, table
from .findings import by_label, show_findings, show_outcomes, with_extents

Line = tuple[str, str, list[tuple[int, int, str]]]  # a styled text as plain data

_COLOURS = {
    "adversative": "red",
    "attribution": "blue",
    "causal": "yellow",
    "contingency": "magenta",
    "explanation": "yellow",
    "purpose": "green",
}
_SURE = 0.3  # a relation with a lower score is dimmed
_MEASURES = {
    "edus_f": "EDU starts from raw text, F1",
    "attachment": "Attachment over gold EDUs",
    "links_f": "Links from raw text, F1",
    "directed_f": "Links with their head, F1",
    "labelled_coarse_f": "Links with the coarse class, F1",
    "labelled_f": "Links with the label, F1",
    **{
        f"parseval_{setting}_{key}": f"Parseval {name}, {key}"
        for setting, name in (("gold", "on gold EDUs"), ("raw", "from raw text"))
        for key in ("span", "nuclearity", "relation", "full")
    },
    "connectives_f": "Connectives from raw text, F1",
    "coarse_acc": "Coarse class of gold pairs, accuracy",
    "coarse_macro_f": "Coarse class of gold pairs, macro-F1",
    "acc": "Label of gold pairs, accuracy",
    "macro_f": "Label of gold pairs, macro-F1",
}


def to_line(text: Text) -> Line:
    return text.plain, str(text.style), [(span.start, span.end, str(span.style)) for span in text.spans]


def from_line(line: Line) -> Text:
    plain, style, spans = line
    return Text(plain, style, spans=[Span(*span) for span in spans])


def show_doc(doc: Doc, width: int, drawn: Collection[str] = (), *, units: bool = True) -> Iterator[Text]:
    """The units with the links of the parser and of the schemes in `drawn`, and then the findings.

    Without `units`, links are listed as findings are.
    """
    relations = ann.get_relations(doc)
    links = [r for r in relations if units and (r.scheme in drawn or not is_finding(r))]
    others = [with_extents(r) for r in relations if not units or (is_finding(r) and r.scheme not in drawn)]
    findings = sorted([*unpaired_findings(doc), *others], key=lambda finding: finding.start_char)
    if units:
        yield from _show_units(doc, links, width)
    else:
        count = f"  {len(findings)} finding" + "s" * (len(findings) != 1)
        yield Text.assemble((printable(ann.doc_id(doc)), "bold"), (count, "dim"))
    yield from show_findings(findings, width)


def _show_units(doc: Doc, relations: list[Relation], width: int) -> Iterator[Text]:
    """A line or more for each unit: its number, its text, and its relations with the number of the other unit."""
    layout = outline(doc)
    pieces = {piece for r in relations for unit in (r.arg1, r.arg2) for piece in unit.offsets}
    edus = ann.edu_offsets(doc) or sorted(pieces)
    yield Text.assemble(
        (printable(ann.doc_id(doc)), "bold"), (f"  {len(edus)} units, {len(relations)} relations", "dim")
    )
    if not edus or not layout.blocks:
        return
    notes, depths = _notes(edus, relations, layout.sentence[layout.words_in(edus)[:, 0]])
    blocks = layout.block[layout.words_in(edus)[:, 0]]
    digits = len(str(len(edus)))
    room = max(
        min(width, 130)
        - digits
        - 4
        - max((note.cell_len for line_notes in notes.values() for note in line_notes), default=0),
        24,
    )
    page_starts = ann.stored(doc)["pages"] or ()
    pages = [bisect_right(page_starts, start) for start, _ in edus]
    for i, (start, end) in enumerate(edus):
        if i == 0 or blocks[i] != blocks[i - 1]:
            yield Text()
        if pages[i] and (i == 0 or pages[i] != pages[i - 1]):
            yield Text(f"Page {pages[i]}", "dim")
        block = layout.blocks[blocks[i]]
        indent = "  " * min(depths[i], 4)
        lines = textwrap.wrap(
            printable(shown(doc, [(start, end)])), room, initial_indent=indent, subsequent_indent=indent
        )
        for row, (line, note) in enumerate(zip_longest(lines, notes[i], fillvalue="")):
            number = ("" if row else str(i + 1)).rjust(digits)
            padding = " " * (room + 2 - cell_len(str(line))) if note else ""
            yield Text.assemble((number + "  ", "dim"), (str(line), "bold" * (block.kind == "heading")), padding, note)


def show_uses(doc: Doc, *, central: bool, chunks: bool) -> Iterator[Text]:
    """The summary and the chunks that `annotate` has kept with the Doc."""
    uses = json.loads(ann.stored(doc)["extra"] or "{}")
    if central:
        yield Text("\nCentral units", "bold")
        yield from (Text(printable(" ".join(unit["text"].split()))) for unit in uses["central"])
    for i, chunk in enumerate(uses["chunks"] if chunks else (), 1):
        title = f"\nChunk {i}  {chunk['start']}–{chunk['end']}  {' > '.join(chunk['headings'])}"
        yield Text(printable(title.rstrip()), "bold")
        yield Text(printable(chunk["text"].replace("\r", "")))


def _notes(
    edus: list[Range], relations: list[Relation], sentences: Sequence[int]
) -> tuple[dict[int, list[Text]], list[int]]:
    """What stands beside each unit, and how far it is indented: once for each nucleus above it in its sentence."""
    number = {start: i for i, (start, _) in enumerate(edus)}
    notes: dict[int, list[Text]] = defaultdict(list)
    above: dict[int, tuple[int, int]] = {}
    for relation in relations:
        dependent, head = (number.get(unit.start_char) for unit in ann.dependent_and_head(relation))
        if dependent is None or head is None:
            continue
        sign = "+" if relation.nuclearity == "both" else "↑" if head < dependent else "↓"
        colour = _COLOURS.get(coarse(relation.label), "cyan") if relation.score >= _SURE else "dim"
        target = f" {sign}{head + 1}" * (relation.arg1 != relation.arg2)
        label = printable(relation.label if relation.scheme == "rst" else f"{relation.scheme}: {relation.label}")
        notes[dependent].append(Text.assemble((f"{relation.score:.2f} ", "dim"), (label + target, colour)))
        if relation.head and sentences[dependent] == sentences[head]:
            above.setdefault(dependent, (head, relation.nuclearity != "both"))
    for unit in {unit for relation in relations for unit in (relation.arg1, relation.arg2)}:
        first, *later = (number.get(start) for start, _ in unit.offsets)
        for piece in later:
            if first is not None and piece is not None:
                notes[piece].append(Text(f"     continues {first + 1}", "dim"))
                above[piece] = (first, 0)
    depths = []
    for i in range(len(edus)):
        steps: list[int] = []
        while i in above and len(steps) < 12:
            i, step = above[i]
            steps.append(step)
        depths.append(sum(steps))
    return notes, depths


def show_scores(scores: dict[str, Any]) -> Iterator[Table | Text]:
    """The result of `evaluate`."""
    model = scores["model"]
    if scores.get("findings"):
        yield from show_outcomes(scores["findings"])
    if scores.get("findings") and (len(scores["counts"]) < 2 or model["acc"] is None):
        return
    has_classes = any(coarse(label) != label for label in scores["counts"])
    overall = table(f"{scores['documents']} document" + "s" * (scores["documents"] != 1), "model", "baseline")
    for key, name in _MEASURES.items():
        if model.get(key) is not None and (has_classes or "coarse" not in key):
            overall.add_row(name, percent(model[key]), percent(scores["baseline"].get(key)))
    yield overall
    parsing = "sentences as units, each hung on the one before, with " * (model.get("edus_f") is not None)
    yield Text(f"Baseline: {parsing}the majority label.\n", "dim")
    if model["per_type"]:
        counted = {label: figures | {"count": scores["counts"][label]} for label, figures in model["per_type"].items()}
        yield by_label("Label of gold pairs", counted)
