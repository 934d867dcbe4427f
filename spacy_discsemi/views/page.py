"""The viewer: one self-contained HTML page, for a browser or a notebook."""

from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from pathlib import Path

from spacy.tokens import Doc

from ..errors import AnnotationError
from ..files import read_bytes
from .diagram import diagrams
from .listing import Part, prepare
from .schemes import selections
from .svg import to_svg
from .templates import fill, static
from .texts import drawable


@dataclass(frozen=True, repr=False)
class Rendering:
    """Shows itself in a notebook. `html` is the whole page, and `svg` a picture of one document."""

    docs: list[Doc]

    @property
    def html(self) -> str:
        return to_html(map(prepare, self.docs))

    @property
    def svg(self) -> str:
        if len(self.docs) != 1:
            raise AnnotationError(f"A picture shows one document, not {len(self.docs)}. Render each by itself.")
        return to_svg(self.docs[0])

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script apart from the notebook's.
        height = min(320 + 5 * max(map(len, self.docs), default=0), 640)
        return (
            f'<iframe title="Discourse analysis" sandbox="allow-scripts allow-downloads" srcdoc="{escape(self.html)}" '
            f'style="width:100%;height:{height}px;border:1px solid #d0d7de;border-radius:8px;resize:vertical"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<Rendering of {len(self.docs)} document(s): use .html or .svg>"


def render(docs: Doc | Iterable[Doc]) -> Rendering:
    """The findings, units and relations of one Doc or several, drawn."""
    return Rendering([docs] if isinstance(docs, Doc) else list(docs))


def to_html(prepared: Iterable[Part]) -> str:
    parts = list(prepared)
    labels = (entry["label"] for part in parts for entry in part["findings"])
    drawings, hues = diagrams([part["diagram"] for part in parts], labels)
    arcs = [arc for drawn in drawings for arc in drawn.arcs]
    chosen = selections(parts, drawings, hues)
    searched = dict.fromkeys(drawable(scheme) for part in parts for scheme in part["rows"]["tabulated"])
    found = {selection["name"] for selection in chosen}
    has_findings = not chosen[0]["is_tree"]
    return fill(
        __package__,
        ["findings.js", "tree.js", "page.js"],
        title="Findings" if has_findings else "Discourse analysis",
        names=[part["document"]["name"] for part in parts],
        data={"documents": [part["document"] for part in parts], "selections": chosen},
        selections=chosen,
        not_found=[scheme for scheme in searched if scheme not in found],
        view="sentences" if has_findings or any(arc.is_own for arc in arcs) else "text",
        diagrams=drawings if chosen[-1]["is_tree"] else [],
        styles={arc.style for arc in arcs},
        has_layers=any(arc.layer for arc in arcs),
        has_connectives=any(marked for drawn in drawings for row in drawn.rows for _, marked in row.parts),
    )


def is_page(path: Path) -> bool:
    """Whether a file is a page of the viewer or of counts. Each kind opens alike."""
    openings = (static(__package__, name).partition("{")[0] for name in ("page.html", "counts.html"))
    return read_bytes(path).startswith(tuple(opening.encode() for opening in openings))


def assemble(parts: Iterable[Part], path: Path) -> None:
    """Write the page of what `prepare` made of some documents."""
    path.write_text(to_html(parts), encoding="utf-8", newline="\n")
