"""The viewer: one self-contained HTML page, for a browser or a notebook."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from html import escape
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from spacy.tokens import Doc

from ..errors import AnnotationError
from ..files import read_bytes
from .diagram import diagram
from .svg import to_svg


@dataclass(frozen=True, repr=False)
class View:
    """Shows itself in a notebook. `html` is the whole page, and `svg` a picture of one document."""

    docs: list[Doc]

    @property
    def html(self) -> str:
        return to_html(self.docs)

    @property
    def svg(self) -> str:
        if len(self.docs) != 1:
            raise AnnotationError(f"A picture shows one document, not {len(self.docs)}. Render each by itself.")
        return to_svg(self.docs[0])

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script apart from the notebook's.
        height = min(260 + 5 * max(map(len, self.docs), default=0), 640)
        return (
            f'<iframe title="Discourse analysis" sandbox="allow-scripts" srcdoc="{escape(self.html)}" '
            f'style="width:100%;height:{height}px;border:1px solid #d0d7de;border-radius:8px;resize:vertical"></iframe>'
        )

    def __repr__(self) -> str:
        return f"<View of {len(self.docs)} document(s): use .html or .svg>"


def render(docs: Doc | Iterable[Doc]) -> View:
    """The units, relations and connectives of one Doc or several, drawn."""
    return View([docs] if isinstance(docs, Doc) else list(docs))


def to_html(docs: Iterable[Doc]) -> str:
    template, style, script = (
        files(__package__).joinpath(f"page.{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js")
    )
    diagrams = [diagram(doc) for doc in docs]
    labels = Counter((arc.label, arc.hue) for drawn in diagrams for arc in drawn.arcs if arc.label)
    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return jinja.from_string(template).render(
        diagrams=diagrams,
        labels=sorted(labels.items()),
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def is_page(path: Path) -> bool:
    """Whether a file is a page of the viewer. They all open alike."""
    opening = files(__package__).joinpath("page.html").read_text(encoding="utf-8").partition("{{")[0]
    return read_bytes(path).startswith(opening.encode())


def write(docs: Iterable[Doc], path: Path) -> None:
    path.write_text(to_html(docs), encoding="utf-8", newline="\n")
