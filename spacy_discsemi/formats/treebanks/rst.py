"""What the readers of tree formats share: checking a tree, and putting it on a Doc."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from spacy.language import Language
from spacy.tokens import Doc

from ... import limits
from ...doc.annotations import set_edus
from ...doc.trees import UNLINKED, Link, Links, in_cycles, set_links
from ...errors import FileError
from ..documents.text import make_doc
from .tokens import check_unmasked

Role = Literal["nucleus", "member", "satellite"]


@dataclass
class Node:
    """A node of a constituency tree. A nucleus or a member is part of its parent; a satellite attaches to all of it."""

    line: int
    parent: str | None = None
    role: Role = "nucleus"
    label: str = ""
    edu: int | None = None


def links_of(nodes: dict[str, Node], path: Path) -> Links:
    """Each node is headed by its first nucleus, and the heads of its other children hang on that."""
    children = defaultdict(list)
    for name, node in nodes.items():
        if node.parent is not None and node.parent not in nodes:
            raise FileError(path, f"node {name}: its parent {node.parent} does not exist.", node.line)
        children[node.parent].append(name)
    order = list(children[None])
    for name in order:
        order += children[name]
    if len(order) < len(nodes):
        seen = set(order)
        name = next(name for name in nodes if name not in seen)
        while name not in seen:
            seen.add(name)
            name = str(nodes[name].parent)
        raise FileError(path, f"node {name}: its parents form a cycle.", nodes[name].line)
    links: Links = [None] * sum(node.edu is not None for node in nodes.values())
    heads: dict[str, int] = {}
    heights = [0] * len(links)
    for name in reversed(order):
        below = sorted((heads[child], nodes[child]) for child in children[name] if child in heads)
        head = nodes[name].edu
        if head is None and below:
            head = next((edu for edu, child in below if child.role != "satellite"), None)
            if head is None:
                raise FileError(path, f"node {name}: it has a satellite but no nucleus.", nodes[name].line)
        if head is None:
            continue
        heads[name] = head
        for edu, child in below:
            if child.role == "member" and edu != head:
                links[edu] = Link(head, child.label, True, heights[head])
        satellites = [(edu, child) for edu, child in below if child.role == "satellite" and child.label != UNLINKED]
        for edu, child in [*(s for s in satellites if s[0] > head), *(s for s in satellites[::-1] if s[0] < head)]:
            heights[head] += 1
            links[edu] = Link(head, child.label, False, heights[head])
        heights[head] += 1
    return links


def check_nesting(depth: int, path: Path, line: int) -> None:
    if depth > limits.NESTING:
        raise FileError(path, f"is nested more than {limits.NESTING:,} levels deep. Split the document.", line)


def check_heads(links: Links, path: Path, lines: Sequence[int | None]) -> None:
    """Refuse a dependency tree with a dangling head or a cycle. Files count their EDUs from 1."""
    for i, link in enumerate(links):
        if link and not 0 <= link.head < len(links):
            raise FileError(path, f"EDU {i + 1}: its head {link.head + 1} is no EDU.", lines[i])
    for i in in_cycles(links):
        raise FileError(path, f"EDU {i + 1}: its heads form a cycle.", lines[i])


def from_edus(
    nlp: Language, path: Path, edus: Sequence[tuple[str, bool]], links: Links, *, nuclearity: bool = True
) -> Doc:
    """A Doc from each EDU's text and whether it opens a paragraph."""
    if not edus:
        raise FileError(path, "holds no EDUs.")
    check_unmasked((word for text, _ in edus for word in text.split()), path, 1)
    parts, ranges, length = [], [], 0
    for text, opens in edus:
        parts.append(("" if not length else "\n\n" if opens else " ") + text)
        length += len(parts[-1])
        ranges.append((length - len(text), length))
    doc = make_doc(nlp, "".join(parts), path.name.removesuffix(".gz").rpartition(".")[0], path)
    set_edus(doc, ranges)
    if any(links):
        set_links(doc, links, nuclearity=nuclearity)
    return doc
