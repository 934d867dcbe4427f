"""The words of the arguments. Those that open an argument are left to `edges`, so that they can be masked."""

from .view import Features, View


def words(view: View) -> Features:
    """Each argument's words, by its role."""
    return ((f"{role} {word}", 0.3) for role, argument in view.by_role() for word in argument[1:])


def either(view: View) -> Features:
    """Words, stems and two-word phrases, whichever argument they are in."""
    for argument in view.words:
        for word, following in zip(argument, [*argument[1:], ""], strict=True):
            yield word, 0.3
            yield f"{word[:5]}-", 0.3
            yield f"{word} {following}", 0.2
