"""The words that open and close the arguments, where most connectives stand."""

from .view import Features, View


def edges(view: View) -> Features:
    for side, (role, words) in enumerate(view.by_role()):
        for key in (f"first {words[0]}", f"two {' '.join(words[:2])}", f"last {words[-1]}"):
            yield f"{role} {key}", 0.7
            yield f"{side} {view.head} {key}", 0.7
        yield f"either first {words[0]}", 0.7
        yield from ((f"{role} early {word}", 0.5) for word in words[:3])
        yield from ((f"{role} suffix {word[-3:]}", 0.3) for word in words[:2])
        yield f"{role} shape {''.join(map(_shape, view.forms[side][:3]))}", 0.4
        yield f"{role} before {view.places[side].before.lower()}", 0.5
        yield f"{role} after {view.places[side].after.lower()}", 0.5
    yield from ((f"at the border {word}", 0.4) for word in view.words[-1][:5])
    yield f"after the border {view.words[-1][0]}", 0.5


def _shape(form: str) -> str:
    first = form[0]
    return "X" if first.isupper() else "x" if first.isalpha() else "d" if first.isdigit() else first


def openings(view: View) -> Features:
    """Each argument's first word, as an answer to predict."""
    return ((f"{role} {words[0]}", 1.0) for role, words in view.by_role())


def connectives(view: View) -> Features:
    """The word that opens an argument inside a sentence. In most languages that is where a connective stands."""
    return ((words[0], 1.0) for words, place in zip(view.words, view.places, strict=True) if not place.opens_sentence)
