"""Names for the two sides of a relation, such as cause and effect."""

from typing import Literal, NamedTuple, Protocol

from .units import Side, Unit

TREE_SCHEMES = ("rst", "pdtb")  # the parser's. What any other scheme holds are findings

# The roles of the bundled finders' schemes, in the order in which they are read.
SCHEME_ROLES = {"rules": ("subject", "action", "condition", "exception", "deadline"), "causal": ("cause", "effect")}
SCHEME_HEADS = {"rules": "action", "causal": "effect"}

# The names of the satellite and the nucleus.
RST_ROLES = {
    "adversative-antithesis": ("antithesis", "thesis"),
    "adversative-concession": ("concession", "claim"),
    "attribution-negative": ("source", "content"),
    "attribution-positive": ("source", "content"),
    "causal-cause": ("cause", "effect"),
    "causal-result": ("effect", "cause"),
    "context-background": ("background", "situation"),
    "context-circumstance": ("circumstance", "situation"),
    "contingency-condition": ("condition", "consequence"),
    "elaboration-additional": ("detail", "subject"),
    "elaboration-attribute": ("detail", "subject"),
    "evaluation-comment": ("comment", "subject"),
    "explanation-evidence": ("evidence", "claim"),
    "explanation-justify": ("justification", "claim"),
    "explanation-motivation": ("motivation", "action"),
    "mode-manner": ("manner", "action"),
    "mode-means": ("means", "action"),
    "organization-heading": ("heading", "content"),
    "organization-preparation": ("preparation", "content"),
    "purpose-attribute": ("goal", "subject"),
    "purpose-goal": ("goal", "action"),
    "restatement-partial": ("restatement", "statement"),
    "topic-question": ("question", "answer"),
    "topic-solutionhood": ("problem", "solution"),
}


class Linked(Protocol):
    """What tells the roles of a relation."""

    @property
    def scheme(self) -> str: ...
    @property
    def label(self) -> str: ...
    @property
    def head(self) -> Side | None: ...
    @property
    def nuclearity(self) -> Literal["arg1", "arg2", "both"] | None: ...
    @property
    def marker(self) -> Unit | None: ...
    @property
    def kind(self) -> str | None: ...
    @property
    def sides(self) -> tuple[str, str] | None: ...


class RoleCues(NamedTuple):
    """Connectives that give the argument that holds them the first of two roles."""

    roles: tuple[str, str]
    subordinators: str = ""  # they open the dependent, before or after its head
    adverbials: str = ""  # they point back, so they stand in the second argument


_BECAUSE = "because, because of, since, as, due to, given, given that, now that, thanks to"
_SO = "so, so that, therefore, thus, hence, consequently, accordingly, as a result"
_IF = "if, if then, only if, when, whenever, where, in case, provided, provided that, as long as, so long as"

# A sense does not say which side is which, and neither does the link's direction: a cause may be the head or not.
PDTB_CUES = {
    "comparison.concession": [
        RoleCues(("concession", "claim"), "although, though, even though, even if, while, despite")
    ],
    "contingency.cause": [RoleCues(("cause", "effect"), _BECAUSE), RoleCues(("effect", "cause"), adverbials=_SO)],
    "contingency.cause+belief": [
        RoleCues(("evidence", "claim"), _BECAUSE),
        RoleCues(("claim", "evidence"), adverbials=_SO),
    ],
    "contingency.condition": [RoleCues(("condition", "consequence"), _IF)],
    "contingency.negative-condition": [RoleCues(("condition", "consequence"), "unless")],
    "contingency.purpose": [RoleCues(("goal", "action"), "in order, in order to, so, so that, so as, so as to")],
    "expansion.exception": [RoleCues(("exception", "rule"), "except")],
    "expansion.instantiation": [RoleCues(("example", "subject"), adverbials="for example, for instance")],
    "expansion.manner": [RoleCues(("means", "action"), "by")],
    "temporal.asynchronous": [
        RoleCues(("earlier", "later"), "after, once, since, as soon as", "previously, earlier"),
        RoleCues(("later", "earlier"), "before, until", "then, later, afterwards, subsequently"),
    ],
}


def role_sides(relation: Linked) -> dict[str, Side]:
    """Which argument plays each role, in text order; empty where the label has no roles or nothing tells."""
    if relation.sides:
        return _by_side(relation.sides, relation.head or "arg1")
    if relation.scheme == "rst":
        return _rst_sides(relation)
    if relation.scheme == "pdtb":
        return _pdtb_sides(relation)
    return {}


def _by_side(names: tuple[str, str], head: Side) -> dict[str, Side]:
    """`names` are those of the other side and of `head`."""
    first, second = names if head == "arg2" else reversed(names)
    return {first: "arg1", second: "arg2"}


def _rst_sides(relation: Linked) -> dict[str, Side]:
    names = RST_ROLES.get(relation.label)
    nucleus = relation.nuclearity or relation.head
    if names is None or nucleus is None or nucleus == "both":
        return {}
    return _by_side(names, nucleus)


def _pdtb_sides(relation: Linked) -> dict[str, Side]:
    holder, phrases = _signal(relation)
    sense = ".".join(relation.label.lower().split(".")[:2])
    for cues in PDTB_CUES.get(sense, ()):
        subordinate = holder != relation.head and phrases.intersection(cues.subordinators.split(", "))
        adverbial = holder == "arg2" and phrases.intersection(cues.adverbials.split(", "))
        if subordinate or adverbial:
            return _by_side(cues.roles, "arg2" if holder == "arg1" else "arg1")
    return {}


def _signal(relation: Linked) -> tuple[Side | None, set[str]]:
    """The argument that the connective belongs to, and the connective. Without one, the dependent's first words."""
    if marker := relation.marker:
        # In PDTB-style gold the connective stands just before its argument.
        sides: tuple[Side, Side] = ("arg1", "arg2")
        pieces = [
            (end, side) for side in sides for _, end in getattr(relation, side).offsets if end > marker.start_char
        ]
        return (min(pieces)[1], {" ".join(marker.text.lower().split())}) if pieces else (None, set())
    if relation.head is None or relation.kind is not None:
        return None, set()
    dependent: Side = "arg1" if relation.head == "arg2" else "arg2"
    words = getattr(relation, dependent).text.lower().split()[:3]
    return dependent, {"if", "unless", "because", "in order to"} & {" ".join(words[:1]), " ".join(words)}
