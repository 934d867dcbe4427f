"""Arguments as files give them: in either order."""

from ..doc.annotations import Pair, Side, Unit

OTHER_SIDE: dict[str | None, Side] = {"arg1": "arg2", "arg2": "arg1"}


def in_text_order(first: Unit, second: Unit, head: Side | None) -> Pair:
    """The pair of two arguments, swapped together with its head if the second comes first in the text."""
    if first.start_char <= second.start_char:
        return Pair(first, second, head)
    return Pair(second, first, OTHER_SIDE.get(head, head))
