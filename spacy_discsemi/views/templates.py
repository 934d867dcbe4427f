"""Pages that are one file: a template with its styles and scripts inside. All share the drawing of marked text."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from .colours import hue_styles


def static(package: str, name: str) -> str:
    return files(package).joinpath("static", name).read_text(encoding="utf-8")


def fill(package: str, scripts: Sequence[str], **values: object) -> str:
    """The package's `page.html` with its `page.css` and these scripts. `script_hash` is for the page's policy."""
    style = hue_styles() + static(__package__, "shared.css") + static(package, "page.css")
    script = "".join([static(__package__, "shared.js"), *(static(package, name) for name in scripts)])
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    return render(static(package, "page.html"), style=style, script=script, script_hash=script_hash, **values)


def render(template: str, **values: object) -> str:
    jinja = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    return jinja.from_string(template).render(**values)
