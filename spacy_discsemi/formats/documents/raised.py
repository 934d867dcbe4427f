"""Superscripts and subscripts in plain text, so that they never join the number before them."""

import re

_ABOVE = dict(
    zip("0123456789+-−–=()abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ", strict=True)
)
_BELOW = dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True))
_ORDINAL = re.compile(r"st|nd|rd|th|ers?|[eè]?res?|[eè]mes?|nde?|TM|SM", re.IGNORECASE)


def superscript(text: str) -> str:
    """`10⁵`, or `10^(2.5)` where Unicode has no such signs. The ending of `1st`, and ®, stay as they are."""
    return text if _ORDINAL.fullmatch(text.strip()) else _shifted(text, _ABOVE, "^")


def subscript(text: str) -> str:
    """`H₂O`, or `C_max` where Unicode has no such signs."""
    return _shifted(text, _BELOW, "_")


def _shifted(text: str, signs: dict[str, str], mark: str) -> str:
    words = text.strip()
    if not any(sign.isalnum() or sign in "+-−" for sign in words):
        return text
    if all(sign in signs for sign in words) and sum(map(str.isalpha, words)) < 2:
        return text.replace(words, "".join(signs[sign] for sign in words))
    is_closed = words.isalnum() or re.fullmatch(r"\([^()]*\)|\[[^][]*\]", words)
    return text.replace(words, mark + words if is_closed else f"{mark}({words})")
