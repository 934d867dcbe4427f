"""The XML of RSTTool and rstWeb: `.rs3`, and `.rs4`, which adds secondary edges and signals."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat
from xml.sax.saxutils import escape

from spacy.language import Language
from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc import trees
from ...errors import AnnotationError, FileError
from ...files import read_text
from ...layout import outline
from ..losses import left_out, left_out_extras, left_out_findings
from ..single import write_each
from .inventory import Inventory, extended, inventory_of, remember
from .rst import Node, Role, check_nesting, from_edus, links_of

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")


@dataclass
class _Element:
    tag: str
    line: int
    attributes: dict[str, str]
    parts: list[str] = field(default_factory=list)

    def __getitem__(self, name: str) -> str:
        return self.attributes.get(name, "").strip()


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    elements = _elements(path)
    left_out("secondary edges", sum(element.tag == "secedge" for element in elements))
    left_out("signals", sum(element.tag == "signal" for element in elements))
    inventory = {(e["name"], e["type"].lower()) for e in elements if e.tag in ("rel", "schema")}
    declared = {(name.lower(), kind) for name, kind in inventory}
    groups = _group_types(elements, declared)
    nodes: dict[str, Node] = {}
    edus: list[tuple[str, bool]] = []
    gap = ""
    for element in (e for e in elements if e.tag in ("segment", "group")):
        name, parent, label = element["id"], element["parent"], element["relname"]
        if not name or name in nodes:
            raise FileError(path, f"each {element.tag} needs an id of its own, not {name!r}.", element.line)
        node = nodes[name] = Node(element.line, parent or None, _role(label, groups.get(parent), declared), label)
        if element.tag == "segment" and (text := "".join(element.parts)).strip():
            node.edu = len(edus)
            edus.append((text.strip(), bool(_BLANK_LINE.search(f"{gap}|{text[: -len(text.lstrip())]}"))))
            gap = text[len(text.rstrip()) :]
    for name, node in nodes.items():
        if node.parent == "0" and "0" not in nodes:  # rstWeb's name for no parent
            node.parent = None
        if node.parent in nodes and not node.label:
            raise FileError(path, f"node {name}: it has a parent but no relname.", node.line)
    doc = from_edus(nlp, path, edus, links_of(nodes, path))
    remember(doc, inventory)
    yield doc


def _group_types(elements: list[_Element], declared: Inventory) -> dict[str, str]:
    """A group that has members and no nucleus is multinuclear, whatever type it was given."""
    labels = defaultdict(list)
    for element in elements:
        labels[element["parent"]].append(element["relname"].lower())
    types = {}
    for group in (element for element in elements if element.tag == "group"):
        roles = [_role(label, "multinuc", declared) for label in labels[group["id"]]]
        is_multinuclear = roles.count("member") > 1 and "nucleus" not in roles
        types[group["id"]] = "multinuc" if is_multinuclear else group["type"].lower()
    return types


def _role(label: str, parent_type: str | None, declared: Inventory) -> Role:
    """As in RSTTool, a name that is declared both ways is multinuclear under a multinuclear group."""
    name = label.lower()
    if name == trees.SPAN or (name, "") in declared:  # a name without a type is a schema
        return "nucleus"
    member = (name, "multinuc") in declared or (name, "rst") not in declared
    return "member" if parent_type == "multinuc" and member and name != trees.UNLINKED else "satellite"


def _elements(path: Path) -> list[_Element]:
    """All elements in file order. No entity is expanded but XML's own five."""
    elements: list[_Element] = []
    inside = [_Element("", 0, {})]
    parser = expat.ParserCreate()

    def start(tag: str, attributes: dict[str, str]) -> None:
        elements.append(_Element(tag.lower(), parser.CurrentLineNumber, attributes))
        if inside[-1].tag == "segment":
            raise FileError(path, f"a segment holds <{tag}>. Write < in its text as &lt;.", parser.CurrentLineNumber)
        check_nesting(len(inside), path, parser.CurrentLineNumber)
        inside.append(elements[-1])

    def refuse(name: str, *_: object) -> None:
        problem = f"the entity {name!r} is not expanded. Write its text in its place."
        raise FileError(path, problem, parser.CurrentLineNumber)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: inside.pop()
    parser.CharacterDataHandler = lambda text: inside[-1].parts.append(text)
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    # The declaration has done its work, and expat would refuse one that follows a blank line.
    source = re.sub(r"\A(\s*)<\?xml[^>\n]*\?>", r"\1", read_text(path))
    try:
        parser.Parse(source, True)
    except expat.ExpatError as error:
        problem = f"not well-formed XML ({expat.ErrorString(error.code)}, column {error.offset + 1})."
        raise FileError(path, problem, error.lineno) from None
    return elements


def write(docs: Iterable[Doc], path: Path) -> None:
    """The files of a folder declare each other's relations too, so their headers are written last."""
    inventories: dict[Path, Inventory] = {}

    def write_body(doc: Doc, file: Path) -> None:
        body, inventories[file] = _body(doc)
        file.write_text(body, encoding="utf-8", newline="\n")

    write_each(docs, path, write_body)
    everything = set().union(*inventories.values())
    for file, inventory in inventories.items():
        file.write_bytes(_header(extended(inventory, everything)).encode() + file.read_bytes())


def _header(inventory: Inventory) -> str:
    relations = (f'      <rel name="{_attribute(name)}" type="{kind}" />\n' for name, kind in sorted(inventory))
    return f"<rst>\n  <header>\n    <relations>\n{''.join(relations)}    </relations>\n  </header>\n"


def _body(doc: Doc) -> tuple[str, Inventory]:
    """The XML that follows the header, and what that must declare."""
    edus, links = ann.edu_offsets(doc), trees.get_links(doc)
    if not edus:
        raise AnnotationError(
            f"An .rs3 file is a tree over EDUs, but the document {ann.doc_id(doc)!r} has none. Write .jsonl or .ann."
        )
    _note_losses(doc, links)
    nodes = list(trees.build(doc, links).walk())
    groups = [node for node in nodes if node.children]
    ids = {node: node.edus.stop for node in nodes} | {node: i for i, node in enumerate(groups, len(edus) + 1)}
    kinds = {node: "rst" if "S" in node.nuclearity else "multinuc" for node in groups}
    declared = inventory_of(doc, {(_name(node), kind) for node, kind in kinds.items()})
    offered = {kind for _, kind in declared}
    # rstWeb needs a relation of each type to offer.
    declared |= {pair for pair in (("elaboration", "rst"), ("joint", "multinuc")) if pair[1] not in offered}
    types = {ids[node]: "span" if kind == "rst" else kind for node, kind in kinds.items()}
    parents: dict[int, tuple[int, str]] = {}
    for node in groups:
        if kinds[node] == "multinuc":
            parents |= {ids[child]: (ids[node], _name(node)) for child in node.children}
            continue
        nucleus, satellite = (ids[child] for child in sorted(node.children, key=lambda child: child.role))
        if types.get(nucleus) == "multinuc" and (_name(node), "multinuc") in declared:
            # The editors would take this satellite for a member, so a span goes between them.
            between = len(edus) + len(types) + 1
            types[between], parents[nucleus], nucleus = "span", (between, trees.SPAN), between
        parents |= {nucleus: (ids[node], trees.SPAN), satellite: (nucleus, _name(node))}

    def place(i: int) -> str:
        return f' parent="{parents[i][0]}" relname="{_attribute(parents[i][1])}"' if i in parents else ""

    lines = [
        "  <body>",
        *(f'    <segment id="{i}"{place(i)}>{text}</segment>' for i, text in enumerate(_segments(doc), 1)),
        *(f'    <group id="{i}" type="{kind}"{place(i)} />' for i, kind in types.items()),
        "  </body>\n</rst>\n",
    ]
    return "\n".join(lines), declared


def _name(node: trees.Tree) -> str:
    return _editable(node.relation or "")


def _attribute(text: str) -> str:
    return escape(text, {'"': "&quot;"})


def _editable(label: str) -> str:
    """rstWeb drops `:;,` from names, and `span` is taken."""
    return re.sub(r"[:;,\t\r\n]|(?<=^span)$", "_", _NOT_XML.sub("_", label), flags=re.IGNORECASE)


def _segments(doc: Doc) -> Iterator[str]:
    """Each EDU's text as XML. As in RSTTool's files, a blank line before it marks a paragraph."""
    layout, end = outline(doc), 0
    openings = {block.start for block in layout.blocks}
    for start, stop in ann.edu_offsets(doc):
        text = re.sub("[\x0b\x0c\x1c-\x1f]", " ", layout.text[start:stop])
        text, count = _NOT_XML.subn("\ufffd", text if text.strip() else "\ufffd")
        left_out("characters that XML forbids", count)
        left_out("stretches of markup or code between units", bool(layout.text[end:start].strip()))
        yield "\n\n" * (end > 0 and start in openings) + escape(text, {"\r": "&#13;"})
        end = stop
    left_out("stretches of markup or code between units", bool(layout.text[end:].strip()))


def _note_losses(doc: Doc, links: trees.Links) -> None:
    relations, in_tree = ann.get_relations(doc), trees.tree_relations(doc)
    kept = {(r.arg1, r.arg2, r.label, r.head) for r in trees.to_relations(doc, trees.projective(links))}
    left_out("relations of other schemes or without a head", len(relations) - len(in_tree))
    left_out(
        "relations that do not fit one tree",
        len(in_tree) - len(kept & {(r.arg1, r.arg2, r.label, r.head) for r in in_tree}),
    )
    left_out("heads of multinuclear relations", sum(r.nuclearity == "both" and r.head == "arg2" for r in in_tree))
    left_out("spellings of labels that rstWeb refuses", sum(_editable(r.label) != r.label for r in in_tree))
    left_out("scheme names", sum(r.scheme != "rst" for r in in_tree[:1]))
    left_out("scores", sum(r.score < 1 for r in in_tree))
    left_out("relation kinds", sum(bool(r.kind) for r in in_tree))
    left_out("connectives", len({*ann.get_connectives(doc), *(r.marker for r in relations if r.marker)}))
    left_out_findings(doc)
    left_out_extras(doc)
