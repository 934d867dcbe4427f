"""SciDTB's `.dep` files: JSON with a dependency tree over EDUs, in which node 0 is an artificial root."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ...doc.trees import Link, Links
from ...errors import FileError
from ...files import read_text
from ..json_text import parse_json
from .rst import check_heads, from_edus

_FIELDS = {"id": int, "parent": int, "text": str, "relation": str}


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    data = parse_json(read_text(path), path, strict=False)
    if not isinstance(data, dict) or not isinstance(data.get("root"), list):
        raise FileError(path, 'must be an object with a list of nodes under "root".')
    for place, node in enumerate(data["root"], 1):
        if isinstance(node, dict):
            node.update({key: _whole(node.get(key)) for key in ("id", "parent")})
        if not isinstance(node, dict) or not all(isinstance(node.get(key), kind) for key, kind in _FIELDS.items()):
            raise FileError(path, f'entry {place} of "root" needs a whole id and parent, a text and a relation.')
    edus: list[tuple[str, bool]] = []
    links: Links = []
    for node in sorted((node for node in data["root"] if node["id"]), key=lambda node: node["id"]):
        text, label = " ".join(node["text"].replace("<S>", " ").split()), node["relation"].strip()
        if node["id"] != len(edus) + 1:
            raise FileError(path, f"expected node {len(edus) + 1}, not node {node['id']}.")
        if not text or not label:
            raise FileError(path, f"node {node['id']}: its text or its relation is empty.")
        edus.append((text, False))
        links.append(None if node["parent"] in (0, -1) else Link(node["parent"] - 1, label))
    check_heads(links, path, [None] * len(links))
    yield from_edus(nlp, path, edus, links, nuclearity=False)


def _whole(value: Any) -> Any:
    """A script may have saved the number 3 as 3.0 or "3"."""
    number = re.fullmatch(r"(-?\d{1,9})(?:\.0)?", str(value)) if isinstance(value, str | float) else None
    return int(number[1]) if number else value
