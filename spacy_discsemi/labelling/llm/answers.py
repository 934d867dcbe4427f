"""Findings as quotations: writing them for an example, and placing those of an answer in the text."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from ...doc.units import Range, Ranges
from ...errors import AnnotationError
from ...formats.arguments import UnplacedError, place_roles, turns
from ...layout.quotations import Quotable, letters
from ...layout.sentences import sentence_starts
from .scheme import Scheme

LONG = 20  # words, above which a quotation is shortened
EDGE = 6  # words that are kept at either end of it. Fewer recur so often that asking again costs more

_ELLIPSIS = re.compile(r"…|\.{3,}")
_FENCE = re.compile(r"\A```\w*|```\Z")

Quotations = dict[str, list[str]]  # of each role that is filled


class Placed(NamedTuple):
    """A finding apart from any Doc. The head is the first role."""

    label: str
    roles: tuple[tuple[str, Ranges], ...]

    @property
    def head(self) -> Ranges:
        return self.roles[0][1]


class Fault(NamedTuple):
    cause: str  # it quotes neither the text nor the answer, so it may be printed
    detail: str = ""  # for the model


class Stretches(Quotable):
    """A text whose quotations are unbroken: an ellipsis stands for the words between, and they are kept."""

    def find(self, quotation: str) -> list[Ranges]:
        places = super().find(quotation)
        return [((place[0][0], place[-1][1]),) for place in places if self._is_certain(quotation, place)]

    def quote(self, stretch: Range) -> str:
        """The stretch as a model should write it: shortened, if that leaves no doubt."""
        words = self.text[slice(*stretch)].split()
        short = " ".join([*words[:EDGE], "…", *words[-EDGE:]])
        return short if len(words) > LONG and self.find(short) == [(stretch,)] else " ".join(words)

    def _is_certain(self, quotation: str, place: Ranges) -> bool:
        """Not so if the same sentence has the first words earlier, or the last words later."""
        pieces = [piece for piece in _ELLIPSIS.split(quotation) if letters(piece)]
        start, end = place[0][0], place[-1][1]
        if len(place) == 1 and (len(pieces) == 1 or _ELLIPSIS.search(self.text, start, end)):
            return True
        bounds = [*sentence_starts(self.text, 0, len(self.text)), len(self.text)]
        before = self.text[max(bound for bound in bounds if bound <= start) : start]
        after = self.text[end : min(bound for bound in bounds if bound >= end)]
        return not (Quotable(before).find(pieces[0]) or Quotable(after).find(pieces[-1]))


def write_answer(findings: Iterable[Placed], text: str, scheme: Scheme) -> str:
    stretches, items = Stretches(text), []
    for label, roles in findings:
        filled = {role: list(map(stretches.quote, offsets)) for role, offsets in roles}
        items.append({"label": label, "roles": {role: filled.get(role, []) for role in scheme.roles[label]}})
    return json.dumps({"findings": items}, ensure_ascii=False)


def read_answer(answer: str, text: str, scheme: Scheme) -> tuple[set[Placed], list[Fault]]:
    """The findings that have a certain place in the text, and a fault for each of the others."""
    try:
        items = json.loads(_FENCE.sub("", answer.strip()))["findings"]
    except (ValueError, TypeError, KeyError, RecursionError):
        items = None
    if not isinstance(items, list):
        return set(), [Fault('the answer is not a JSON object with a list of "findings"')]
    quoted: dict[int, tuple[str, Quotations]] = {}
    faults: dict[str, Fault] = {}
    for number, item in enumerate(items, 1):
        try:
            quoted[number] = _quotations(item, scheme)
        except AnnotationError as error:
            faults.setdefault(str(item), Fault(f"finding {number}: {error}"))
    stretches, placed = Stretches(text), set()
    for (number, (label, roles)), turn in zip(quoted.items(), turns(list(map(str, quoted.values()))), strict=True):
        head = scheme.roles[label][0]
        try:
            placed.add(Placed(label, tuple(place_roles(stretches, roles, head, turn=turn).items())))
        except UnplacedError as error:
            lost = [quotation for given in roles.values() for quotation in given if not stretches.find(quotation)]
            detail = json.dumps(lost or roles[head], ensure_ascii=False)
            faults.setdefault(str((label, roles)), Fault(f"finding {number}: {error}", detail))
    return placed, list(faults.values())


def _quotations(item: object, scheme: Scheme) -> tuple[str, Quotations]:
    """Not every server holds a model to the schema, so case, null and a string for a list are let pass."""
    if not isinstance(item, dict) or not isinstance(item.get("roles"), dict):
        raise AnnotationError('it must be an object with "label" and "roles"')
    label = next((label for label in scheme.roles if label.lower() == str(item.get("label")).lower()), None)
    if label is None:
        raise AnnotationError(f"its label is none of {', '.join(scheme.roles)}")
    given = {role.lower(): value if isinstance(value, list) else [value] for role, value in item["roles"].items()}
    given = {role: filled for role, values in given.items() if (filled := [v for v in values if v not in ("", None)])}
    names = scheme.roles[label]
    roles = {name: given[name.lower()] for name in names if name.lower() in given}
    if len(roles) < len(given) or not all(isinstance(value, str) for values in roles.values() for value in values):
        raise AnnotationError(f"its roles must be among {', '.join(names)}, each with a list of quotations")
    if names[0] not in roles:
        raise AnnotationError(f"it has no {names[0]!r}")
    return label, roles
