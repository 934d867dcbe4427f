"""What a user says of the labels besides examples: seed words, and names for the two sides."""

from collections.abc import Collection, Mapping, Sequence

from ..doc.rows import NONE
from ..errors import AnnotationError
from ..formats.tables import tidy


def check_seeds(seeds: Mapping[str, Sequence[str]], labels: Collection[str], notes: list[str]) -> dict[str, list[str]]:
    """The seed words of each label, spelt as in the examples. Those of a label without examples get a note."""
    checked: dict[str, list[str]] = {}
    for name, words in seeds.items():
        words = [words] if isinstance(words, str) else list(words)
        if not (words and all(isinstance(word, str) and tidy(word) for word in (name, *words))) or name.lower() == NONE:
            raise AnnotationError(f"Seed words must be a list of words for a label, not {name!r}: {words!r}.")
        label = _spelling(name, labels)
        if labels and label not in labels:
            notes.append(f"The label {name!r} has seed words but no example, so it is never given. Label some.")
        else:
            checked.setdefault(label, []).extend(tidy(word).lower() for word in words)
    owners: dict[str, str] = {}
    for label, word in ((label, word) for label, words in checked.items() for word in words):
        if (first := owners.setdefault(word, label)) != label:
            notes.append(f"The seed word {word!r} is given for {first!r} and {label!r}, and counts only for the first.")
    return checked


def check_roles(
    roles: Mapping[str, Sequence[str]], labels: Collection[str], *, two: bool = True
) -> dict[str, list[str]]:
    """The names of each label's roles, the head last. With `two`, those are a dependent and a head."""
    checked = {}
    for name, sides in roles.items():
        names = [] if isinstance(sides, str) else [tidy(side) for side in sides if isinstance(side, str)]
        if not names or len(set(names) - {""}) != len(names) or (two and len(names) != 2):
            wanted = "two names, the dependent's and the head's" if two else "different names, the head's last"
            raise AnnotationError(f"The roles of {name!r} must be {wanted}, not {sides!r}.")
        if (label := _spelling(name, labels)) not in labels:
            raise AnnotationError(f"There are roles for {name!r}, but the labels are {', '.join(sorted(labels))}.")
        checked[label] = names
    return checked


def _spelling(name: str, labels: Collection[str]) -> str:
    return next((label for label in labels if label.lower() == tidy(name).lower()), tidy(name))
