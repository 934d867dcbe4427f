"""A document's name and text as a reader sees them."""

import re
from pathlib import PurePosixPath, PureWindowsPath

from spacy.tokens import Doc

from ..doc.context import hidden, lead_ins, shown
from ..doc.findings import Finding
from . import printable

UNSEEN = "\0"  # takes the place of a character that is not shown

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


def shown_name(name: object) -> str:
    """An id for a file that is shared. Of an absolute path, which tells of its author, only the file's name shows."""
    text = "" if name is None else str(name)
    paths = (path for path in (PurePosixPath(text), PureWindowsPath(text)) if path.is_absolute())
    return next((path.name for path in paths), text)


def drawable(text: str) -> str:
    """The text with a stand-in for each character that a page or a picture cannot hold. Offsets stay."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(re.sub(r"[\r\f\v\x85]", "\n", text.replace("\r\n", " \n"))))


def shown_text(doc: Doc) -> str:
    """The drawable text, a block a line, with `UNSEEN` for marks and empty lines. Offsets stay."""
    text, parts, position = drawable(doc.text), [], 0
    for start, end, stand_in in hidden(doc):
        parts += [text[position:start], drawable(stand_in).ljust(end - start, UNSEEN)[: end - start]]
        position = end
    return re.sub(r"\n[\s\0]*(?=\n)", lambda blank: UNSEEN * len(blank[0]), "".join(parts) + text[position:])


def lead_in(finding: Finding) -> str:
    """What introduces the list in which a finding's head stands. "shall not:" there reverses it."""
    return drawable(shown(finding.doc, lead_ins(finding.doc, [finding.roles[finding.head]])))


def seen(text: str) -> str:
    """What shows of a stretch of `shown_text`."""
    return text.replace(UNSEEN, "")


def direction(text: str) -> str:
    """The way that most of the text's words run, "ltr" or "rtl"."""
    words = re.findall(r"[^\W\d_]+", text) if _RIGHT_TO_LEFT.search(text) else []
    return "rtl" if 2 * sum(bool(_RIGHT_TO_LEFT.match(word)) for word in words) > len(words) else "ltr"
