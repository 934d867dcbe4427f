"""A document's name and text as a reader sees them."""

from itertools import pairwise
from pathlib import PurePosixPath, PureWindowsPath

from ..layout import Outline


def shown_name(name: object) -> str:
    """An id for a file that is shared. Of an absolute path, which tells of its author, only the file's name shows."""
    text = "" if name is None else str(name)
    paths = (path for path in (PurePosixPath(text), PureWindowsPath(text)) if path.is_absolute())
    return next((path.name for path in paths), text)


def without_margins(layout: Outline) -> str:
    """The text with the markers of quoted blocks blanked out between the lines of a block. Offsets stay."""
    parts, position = [], 0
    for block in layout.blocks:
        for (_, end), (start, _) in pairwise(block.lines):
            parts += [layout.text[position:end], layout.text[end:start].replace(">", " ")]
            position = start
    return "".join(parts) + layout.text[position:]
