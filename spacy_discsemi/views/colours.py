"""The colours of labels. A colour only repeats what a label says."""

from collections.abc import Iterable
from itertools import cycle

from ..metrics.scoring import coarse

COLOURS = {  # on light paper and on dark
    "blue": ("#1f5bc4", "#8ab8ff"),
    "red": ("#b4232c", "#ff9492"),
    "green": ("#1a7238", "#6fd58a"),
    "purple": ("#7a3ec2", "#cfa8ff"),
    "orange": ("#9a5200", "#f0b35a"),
    "teal": ("#0b6b78", "#5ed0dc"),
    "pink": ("#ad1a7a", "#ff9bd6"),
    "olive": ("#616a00", "#c9d455"),
    "navy": ("#2b2f8f", "#b4b9ff"),
    "brown": ("#6b3f2a", "#dcb49c"),
    "pine": ("#0d4f43", "#9fe8cf"),
    "plum": ("#6d1f5c", "#ecc3e6"),
    "grey": ("#57606a", "#a3adb8"),
}
PALETTE = [hue for hue in COLOURS if hue != "grey"]  # for a user's own labels, in turn

_CLASS_HUES = {
    **dict.fromkeys(("adversative", "comparison"), "red"),
    **dict.fromkeys(("causal", "explanation"), "orange"),
    **dict.fromkeys(("purpose", "mode"), "green"),
    **dict.fromkeys(("context", "temporal"), "teal"),
    **dict.fromkeys(("attribution", "evaluation"), "blue"),
    "contingency": "purple",
}
_EXPECTED_HUES = {"obligation": "blue", "prohibition": "red", "permission": "green"}


def class_hue(label: str) -> str:
    """The hue of an RST or PDTB label, by its coarse class."""
    return _CLASS_HUES.get(coarse(label), "grey")


def own_hues(labels: Iterable[str]) -> dict[str, str]:
    """A hue for each label of findings: the one that a reader expects of it, or else the next that is free."""
    names = sorted(set(labels))
    expected = {name: _EXPECTED_HUES[name] for name in names if name in _EXPECTED_HUES}
    free = [hue for hue in PALETTE if hue not in expected.values()]
    return expected | dict(zip([name for name in names if name not in expected], cycle(free)))


def hue_styles() -> str:
    """A CSS class for each hue, which sets the variable `--hue`."""
    light, dark = ("".join(f".{hue}{{--hue:{pair[i]}}}" for hue, pair in COLOURS.items()) for i in range(2))
    return f"{light}\n@media screen and (prefers-color-scheme: dark){{{dark}}}\n"
