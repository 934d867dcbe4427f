"""Words with a line through them."""

from bisect import bisect
from collections.abc import Callable

from ..omissions import STRUCK
from .page import Box, Piece

OVERHANG = 1.2  # font sizes by which a stroke may stick out from its words


def with_struck_marked(
    line: list[Piece], rules: list[Box], annotated: list[Box], split: Callable[[Piece], list[Piece]]
) -> list[Piece]:
    """`rules` are horizontal and from the top down. `annotated` are the boxes of StrikeOut annotations."""
    if not rules and not annotated:
        return line
    main = max(line, key=lambda piece: piece.size)
    first, last = (bisect(rules, main.baseline - up * main.size, key=lambda rule: rule.top) for up in (0.6, 0))
    strokes = [rule for rule in rules[first:last] if _strikes(rule, line)]
    strokes += [box for box in annotated if abs(box.centre[1] - main.box.centre[1]) < max(box.height, main.size) / 2]
    for stroke in strokes:
        line = [part for piece in line for part in (split(piece) if _is_met(piece, stroke) else [piece])]
        for piece in line:
            if stroke.left < piece.centre < stroke.right:
                piece.left_out = piece.left_out or STRUCK
    return line


def _is_met(piece: Piece, stroke: Box) -> bool:
    return min(piece.right, stroke.right) - max(piece.left, stroke.left) > min(0.15 * piece.size, piece.width / 2)


def _strikes(rule: Box, line: list[Piece]) -> bool:
    """An underline lies too low for that, and a table's or a chart's line goes on far beyond the words."""
    met = [piece for piece in line if _is_met(piece, rule) and piece.text.strip("_.")]
    if not met:
        return False
    main = max(met, key=lambda piece: piece.size)
    overhangs = min(piece.left for piece in met) - rule.left, rule.right - max(piece.right for piece in met)
    fits = max(overhangs) < OVERHANG * main.size or sum(overhangs) < 0.15 * rule.width
    return fits and 0.14 < (main.baseline - rule.top) / main.size < 0.55
