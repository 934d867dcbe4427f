"""One finding or relation, from an object whose words are given by offsets or as quotations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any

from spacy.tokens import Doc

from ....doc import annotations as ann
from ....doc import context
from ....doc.annotations import Pair, Relation, Unit
from ....doc.findings import Finding
from ....errors import AnnotationError
from ....layout.quotations import Quotable
from ...arguments import OTHER_SIDE, Argument, Turn, in_text_order, place, place_roles, turns
from ...json_text import Record
from ...labels.projects import is_rule
from ...losses import left_out
from . import format2
from .remarks import Remarks, maker_of
from .stale import check_quotation


def with_turns(items: Sequence[Record]) -> Iterator[tuple[Record, Turn]]:
    """Items are equal if they give one label to the same words."""
    said = (isinstance(item, dict) and [item.get(key) for key in ("label", "arg1", "arg2", "roles")] for item in items)
    return zip(items, turns([repr(values).casefold() for values in said]), strict=True)


def read_finding(doc: Doc, item: Record, quotable: Quotable, remarks: Remarks, turn: Turn) -> Finding:
    if not isinstance(item, dict) or "label" not in item or not isinstance(item.get("roles"), dict):
        raise AnnotationError('it must be an object with "label", and with "roles" that map names to words.')
    given = {name: value for name, value in item["roles"].items() if value is not None}
    if not given:
        raise AnnotationError("it has no role.")
    scheme = item.get("scheme") or "custom"
    head = item.get("head") or _usual_head(item["label"], scheme, list(item["roles"]))
    if not isinstance(head, str) or head not in given:
        raise AnnotationError(f"its head {head!r} is none of its roles, which are {', '.join(given)}.")
    fillers = {name: _fillers(doc, name, value, quotable) for name, value in given.items()}
    placed = place_roles(quotable, fillers, head, turn=turn)
    roles = {name: remarks.note(Unit(doc, placed[name]), given[name]) for name in given}
    score = 1.0 if item.get("score") is None else item["score"]
    if not isinstance(score, Real | Decimal):
        raise AnnotationError(f"its score must be a number from 0 to 1, not {score!r}.")
    score = float(score)
    return Finding(_label(item["label"]), roles, scheme, score, head, maker_of(item) or "person")


def _usual_head(label: object, scheme: object, roles: list[str]) -> str:
    """The first role. A rule's is its action, since programs reorder the keys of JSON."""
    is_of_rules = scheme == "rules" or is_rule(str(label), set(roles) - {"action"})
    return "action" if is_of_rules and "action" in roles else roles[0]


def _fillers(doc: Doc, role: str, value: Any, quotable: Quotable) -> list[Argument]:
    """A role that is filled twice may be a list."""
    try:
        fillers = [_argument(doc, part, quotable) for part in (value if isinstance(value, list) else [value]) if part]
    except (TypeError, ValueError, OverflowError) as error:
        cause = error if isinstance(error, AnnotationError) else 'its "spans" must be a list of [start, end].'
        raise AnnotationError(f"the role {role!r}: {cause}") from None
    texts = (f if isinstance(f, str) else "".join(quotable.text[start:end] for start, end in f) for f in fillers)
    if not fillers or not all(text.strip() for text in texts):
        raise AnnotationError(f"the role {role!r} is empty. Fill it in, or leave it out.")
    return fillers


def read_relation(doc: Doc, item: Record, quotable: Quotable, remarks: Remarks, turn: Turn) -> Relation:
    if not isinstance(item, dict) or "arg1" not in item or "label" not in item:
        raise AnnotationError('it must be an object with "label", "arg1" and, unless it is a single unit, "arg2".')
    item = item if maker_of(item) else format2.migrated(item)
    given = item["arg1"], item.get("arg2") or item["arg1"]
    arg1, arg2 = (_argument(doc, value, quotable) for value in given)
    placed = place(quotable, arg1, arg2, turn)
    first, second = (remarks.note(Unit(doc, offsets), value) for offsets, value in zip(placed, given, strict=True))
    pair = in_text_order(first, second, item.get("head") or None)
    moved: dict[Any, Any] = {} if pair.arg1 is first else OTHER_SIDE
    relation = Relation(
        pair.arg1,
        pair.arg2,
        label=_label(item["label"]),
        scheme=item.get("scheme", "rst"),
        score=item.get("score", 1.0),
        head=pair.head,
        nuclearity=moved.get(item.get("nucleus"), item.get("nucleus")),
        marker=_connective(doc, item["connective"], pair, quotable) if item.get("connective") else None,
        kind=item.get("kind"),
        source=maker_of(item) or "person",
    )
    return _with_roles(relation, {role: moved.get(side, side) for role, side in (item.get("roles") or {}).items()})


def _label(value: Any) -> Any:
    """A number names a class as it does in a table, where 1.0 is 1."""
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        return value
    number = str(value)
    return number.partition(".")[0] if float(value).is_integer() else number


def _argument(doc: Doc, value: str | Record, quotable: Quotable) -> Argument:
    if isinstance(value, dict) and value.get("spans"):
        unit = Unit(doc, value["spans"])
        if value.get("text") and value["text"] != context.quotation(unit, quotable.text):
            check_quotation(value["text"], unit.offsets, quotable)
        return unit.offsets
    quotation = value.get("text", "" if "spans" in value else None) if isinstance(value, dict) else value
    if not isinstance(quotation, str):
        raise AnnotationError('it must be a quotation, or an object with "spans" or "text".')
    return quotation


def _connective(doc: Doc, value: str | Record, pair: Pair, quotable: Quotable) -> Unit | None:
    """A quoted connective is the occurrence nearest the start of the dependent."""
    connective = _argument(doc, value, quotable)
    places = quotable.find(connective) if isinstance(connective, str) else [connective]
    left_out("connectives that the text does not have", not places)
    start = ann.dependent_and_head(pair)[0].start_char
    return Unit(doc, min(places, key=lambda offsets: abs(offsets[0][0] - start))) if places else None


def _with_roles(relation: Relation, roles: dict[str, str]) -> Relation:
    """Roles that do not follow from the label are a user's own names."""
    if not roles or roles == relation.role_sides:
        return relation
    names = {side: role for role, side in roles.items()}
    if len(roles) != 2 or names.keys() != OTHER_SIDE.keys():
        raise AnnotationError('"roles" must map one name to "arg1" and another to "arg2".')
    head = relation.head or "arg1"
    return replace(relation, sides=(names[OTHER_SIDE[head]], names[head]))
