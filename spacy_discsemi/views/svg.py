"""A document's analysis as a picture."""

import textwrap
from html import escape
from itertools import groupby
from pathlib import Path

from rich.cells import cell_len
from spacy.tokens import Doc

from ..doc import annotations as ann
from ..doc.context import shown
from ..doc.findings import Finding, unpaired_findings
from .colours import COLOURS
from .diagram import Arc, DiagramRow, diagrams, draft
from .texts import drawable, lead_in, shown_name

COLUMNS, LINE, LANE, MARGIN = 58, 21, 13, 18
LETTER = 8.2  # a generous mean width, because the reader's font is unknown
_DASHES = {"multinuclear": "6 3", "continues": "1.5 3"}


def to_svg(doc: Doc) -> str:
    """Relations are arcs. The findings that are none follow the text, a role a line."""
    findings = sorted(unpaired_findings(doc), key=lambda finding: finding.start_char)
    (drawn,), hues = diagrams([draft(doc, ann.get_relations(doc))], (drawable(finding.label) for finding in findings))
    edge = MARGIN + LANE * drawn.lanes + 8  # where the arcs end
    left = edge + 14 + 8 * len(str(len(drawn.rows)))
    wrapped = [_wrap(row) for row in drawn.rows]
    widest = max((cell_len("".join(letter for letter, _ in line)) for lines in wrapped for line in lines), default=0)
    right = round(left + LETTER * widest + 12)
    width = (
        right
        + MARGIN
        + max((round(7.6 * cell_len(arc.label + _page(arc.page)) + 100) for arc in drawn.arcs), default=0)
    )
    middles: list[int] = []
    shapes, y = [], MARGIN
    for row, lines in zip(drawn.rows, wrapped, strict=True):
        y += 9 * bool(middles and (row.opens or not row.number))
        middles.append(y + 10)
        shapes.append(f'<text x="{left - 9}" y="{y + 15}" text-anchor="end" font-size="12" fill="#57606a">')
        shapes[-1] += f"{row.number or ''}</text>"
        style = {"heading": ' font-weight="700"', "aside": ' fill="#57606a"'}.get(row.kind, "")
        shapes += [
            f'<text x="{left}" y="{y + 15 + LINE * i}"{style}>{_line(line)}</text>' for i, line in enumerate(lines)
        ]
        shapes += [_label(arc, drawn.rows, right, y + 15 + LINE * i) for i, arc in enumerate(row.arcs)]
        y += LINE * max(len(lines), len(row.arcs)) + 6
    longest_first = sorted(drawn.arcs, key=lambda arc: -abs(arc.source - arc.target))
    shapes += [_arc(arc, edge, middles) for arc in longest_first if arc.source != arc.target]
    for finding in findings:
        lines_of_finding, reach = _finding(finding, lead_in(finding), hues[drawable(finding.label)], left, y + 9)
        shapes += lines_of_finding
        width, y = max(width, reach + MARGIN), y + 9 + LINE * len(lines_of_finding) + 6
    height, name = y + MARGIN - 6, drawable(shown_name(ann.doc_id(doc)))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'role="img" font-family="Helvetica, Arial, sans-serif" font-size="15" fill="#1f2328">\n'
        f"<title>{escape(name or 'Discourse units and their relations')}</title>\n"
        f'<rect x="0.5" y="0.5" width="{width - 1}" height="{height - 1}" rx="8" fill="#fff" stroke="#d0d7de"/>\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )


def write(doc: Doc, path: Path) -> None:
    path.write_text(to_svg(doc), encoding="utf-8", newline="\n")


def _wrap(row: DiagramRow) -> list[list[tuple[str, bool]]]:
    """The row's lines, as letters that know whether they belong to a connective."""
    letters = [(" " if letter == "\t" else letter, marked) for text, marked in row.parts for letter in text]
    lines, at = [], 0
    for paragraph in "".join(letter for letter, _ in letters).split("\n"):
        columns = COLUMNS * len(paragraph) // max(cell_len(paragraph), len(paragraph), 1) or COLUMNS
        for line in textwrap.wrap(paragraph, columns, drop_whitespace=False):
            lines.append(letters[at : at + len(line)])
            at += len(line)
        at += 1
    return lines


def _line(letters: list[tuple[str, bool]]) -> str:
    runs = ((escape("".join(c for c, _ in run)), marked) for marked, run in groupby(letters, key=lambda c: c[1]))
    return "".join(
        f'<tspan font-weight="700" text-decoration="underline">{text}</tspan>' if marked else text
        for text, marked in runs
    )


def _label(arc: Arc, rows: list[DiagramRow], x: int, y: int) -> str:
    return (
        f'<text x="{x}" y="{y}" font-size="13" fill="#57606a"><tspan fill="{COLOURS[arc.hue][0]}" font-weight="700">'
        f"{escape(arc.label)}</tspan> {arc.sign}{rows[arc.target].number}{_score(arc.score)}{_page(arc.page)}</text>"
    )


def _finding(finding: Finding, lead: str, hue: str, x: int, y: int) -> tuple[list[str], int]:
    """The lines of a finding, with its roles in text order, and how far to the right they reach."""
    label, notes = drawable(finding.label), _score(finding.score) + _page(finding.page)
    shapes = [
        f'<text x="{x}" y="{y + 15}" font-size="13" fill="#57606a">'
        f'<tspan fill="{COLOURS[hue][0]}" font-weight="700">{escape(label)}</tspan>{notes}</text>'
    ]
    roles = sorted(finding.roles.items(), key=lambda item: item[1].start_char)
    cells = [("lead-in", lead)] if lead else []
    cells += [(role, drawable(shown(finding.doc, unit.offsets))) for role, unit in roles]
    indent = x + round(7.6 * max(cell_len(role) for role, _ in cells)) + 12
    for role, cell in cells:
        name = f'<tspan x="{x}" font-size="13" fill="#57606a">{escape(drawable(role))}</tspan>'
        for number, line in enumerate(_wrap(DiagramRow([(cell, False)]))):
            words = f'<tspan x="{indent}">{_line(line)}</tspan>'
            shapes.append(f'<text y="{y + 15 + LINE * len(shapes)}">{"" if number else name}{words}</text>')
    return shapes, round(max(indent + LETTER * COLUMNS, x + 7.6 * cell_len(label + notes)))


def _score(score: float) -> str:
    return f" · {score:.2f}" if score < 1 else ""


def _page(page: int | None) -> str:
    return f" · p. {page}" if page else ""


def _arc(arc: Arc, edge: int, middles: list[int]) -> str:
    x, colour, drop = edge - 6 - LANE * arc.lane, COLOURS[arc.hue][0], 3 * bool(arc.layer)
    turn = 7 if arc.target > arc.source else -7
    start, end = middles[arc.source] + 6 * arc.shift + drop, middles[arc.target] + drop
    path = f"M{edge} {start}H{x + 7}q-7 0 -7 {turn}V{end - turn}q0 {turn} 7 {turn}H{edge - 2}"
    dashes = f' stroke-dasharray="{_DASHES[arc.style]}"' if arc.style in _DASHES else ""
    tip = f'<path d="M{edge + 1} {end}l-7 -4v8z" fill="{colour}"/>' if arc.has_tip else ""
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{0.8 if arc.layer else 1.5}"{dashes}/>{tip}'
