"""Word's equations on one line."""

from collections.abc import Callable

from lxml.etree import _Element as Node

from .. import formulas
from ..runs import APART

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
STRUCTURES = frozenset(
    M + name for name in "acc bar d eqArr f func limLow limUpp m nary oMath phant rad sPre sSub sSubSup sSup".split()
)


def equation(node: Node, text_in: Callable[[Node], str]) -> str:
    """`text_in` gives the text of a part, with the structures inside it."""
    kind = node.tag.removeprefix(M)
    if kind == "oMath":
        return APART + text_in(node) + APART
    if kind == "m":
        return formulas.matrix(map(text_in, row.findall(M + "e")) for row in node.findall(M + "mr"))
    bases = [text_in(base) for base in node.findall(M + "e")]
    parts = {part.tag.removeprefix(M): text_in(part) for part in node if part.tag not in (M + "e", node.tag + "Pr")}
    if not any(bases) and not any(parts.values()):  # it was deleted or is hidden
        return ""
    return _written(node, bases, parts)


def _written(node: Node, bases: list[str], parts: dict[str, str]) -> str:
    def setting(name: str, default: str) -> str:
        found = node.find(f"{node.tag}Pr/{M}{name}")
        return default if found is None else found.get(M + "val", default)

    base, below, above = "".join(bases), parts.get("sub", ""), parts.get("sup", "")
    match node.tag.removeprefix(M):
        case "f" if setting("type", "") == "noBar":
            return f"{parts.get('num', '')}; {parts.get('den', '')}"
        case "f":
            return formulas.fraction(parts.get("num", ""), parts.get("den", ""))
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(bases) + setting("endChr", ")")
        case "eqArr":
            return "; ".join(bases).replace("&", "")  # it marks where the lines align
        case "rad":
            return formulas.root(base, parts.get("deg", ""))
        case "nary":
            return f"{formulas.scripted(setting('chr', '∫'), below, above)} {base}"
        case "func":
            return APART + parts.get("fName", "") + ("" if base.startswith("(") else " ") + base
        case "sPre":
            return APART + formulas.scripted("", below, above) + base
        case "limLow":
            return formulas.scripted(base, below=parts.get("lim", ""))
        case "acc":
            return base + setting("chr", "\u0302")
        case "bar":
            return "".join(sign + ("\u0305" if setting("pos", "") == "top" else "\u0332") for sign in base)
        case "phant" if setting("show", "on") in ("0", "off", "false"):
            return ""
    return formulas.scripted(base, below, above or parts.get("lim", ""))
