"""The bracketed trees of the RST Discourse Treebank."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...errors import FileError
from ...files import read_text
from .rst import Node, check_nesting, from_edus, links_of

# An EDU's text may hold brackets. Two files of RST-DT have a stray //TT_ERR.
_PART = re.compile(
    r"\(\s*(?P<role>Root|Nucleus|Satellite)\b"
    r"|\(\s*leaf\s+(?P<leaf>\d{1,9})\s*\)"
    r"|\(\s*rel2par\s+(?P<label>[^\s()]+)\s*\)"
    r"|\(\s*text\s+_!(?P<text>(?:(?!\(\s*text\s+_!).)*?)_!\s*\)"
    r"|(?P<close>\))"
    r"|\(\s*(?:span|prom)[\s\d]*\)|//TT_ERR|\s+"
    r"|(?P<other>.{1,30})",
    re.DOTALL | re.IGNORECASE,
)
_PARAGRAPH = re.compile(r"<P>", re.IGNORECASE)


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    nodes: dict[str, Node] = {}
    edus: list[tuple[str, bool]] = []
    inside: list[str] = []
    line, opens = 1, False
    for part in _PART.finditer(read_text(path).replace("\r\n", "\n").replace("\r", "\n")):
        kind = part.lastgroup
        if kind == "other" or (kind and not inside and (kind != "role" or nodes)):
            raise FileError(path, f"expected one tree of Root, Nucleus and Satellite, not {part[0]!r}.", line)
        if kind == "role":
            role = part["role"].lower()
            node = Node(line, inside[-1] if inside else None, "satellite" if role == "satellite" else "nucleus")
            inside.append(str(len(nodes) + 1))
            nodes[inside[-1]] = node
            check_nesting(len(inside), path, line)
        elif kind == "leaf" and int(part["leaf"]) != len(edus) + 1:
            raise FileError(path, f"expected leaf {len(edus) + 1}, not leaf {part['leaf']}.", line)
        elif kind == "label":
            nodes[inside[-1]].label = part["label"]
        elif kind == "text":
            text = " ".join(_PARAGRAPH.sub(" ", part["text"]).split())
            if not text or nodes[inside[-1]].edu is not None:
                raise FileError(path, "a leaf needs one text that is not empty.", line)
            nodes[inside[-1]].edu = len(edus)
            edus.append((text, opens))
            opens = bool(_PARAGRAPH.search(part["text"]))
        elif kind == "close":
            name = inside.pop()
            if inside and not nodes[name].label:
                raise FileError(path, "the node has no rel2par.", nodes[name].line)
            if nodes[name].edu is None and name == str(len(nodes)):
                raise FileError(path, "the node has neither text nor children.", nodes[name].line)
        line += part[0].count("\n")
    if inside:
        raise FileError(path, "the node's bracket is never closed.", nodes[inside[-1]].line)
    nuclei = Counter(node.parent for node in nodes.values() if node.role == "nucleus")
    for node in nodes.values():
        if node.role == "nucleus" and nuclei[node.parent] > 1:
            node.role = "member"
    yield from_edus(nlp, path, edus, links_of(nodes, path))
