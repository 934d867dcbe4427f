"""What a finder learns from: a text, its findings, and how much of it is known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from spacy.tokens import Doc

from ..store import stored
from ..store.entries import Fields
from .annotations import Pair, Relation, get_relations, pair_of
from .findings import DIRECTED, SINGLE, UNDIRECTED, Finding, as_finding, as_relation, unpaired_findings
from .roles import TREE_SCHEMES
from .rows import NONE, labels_by_pair
from .units import Ranges


@dataclass(frozen=True)
class Example:
    """An annotated document, or a row of a sheet. A finder reads the text of `doc`, and none of its annotations.

    `whole` is the mask. In an annotated document, whatever is not marked is no finding. Otherwise only the findings
    are known, and one with the label `none` says that there is nothing at its place. Rows may share a Doc.
    """

    doc: Doc
    findings: Sequence[Finding] = ()
    whole: bool = True
    weights: Sequence[float] | None = None  # a teacher's probability for each finding; None for a person's labels
    name: str = ""  # of its document, whose examples are held out together; empty if unknown
    place: str = ""  # where the user finds it, such as "sheet.xlsx, row 7"
    in_context: bool = True  # False for a row that is cut out of its document
    spans: tuple[Ranges, ...] = ()  # where such a row says that each argument lies in the document
    importance: float = 1.0  # how much it counts beside other examples, for the network
    states: np.ndarray | None = field(default=None, compare=False)  # a teacher's, a row a word, to be imitated

    @cached_property
    def pairs(self) -> dict[Pair, tuple[str, ...]]:
        """Findings of one or two roles as pairs, each once, with its labels in alphabetical order."""
        return labels_by_pair(map(as_relation, self.findings))

    @property
    def chances(self) -> list[float]:
        """The probability that each of the pairs is related."""
        if self.weights is None:
            return [1.0] * len(self.pairs)
        return list(dict(zip(map(as_pair, self.findings), self.weights, strict=True)).values())

    @property
    def places(self) -> list[str]:
        """Where the user finds each of the pairs."""
        if len(self.pairs) == 1 and not self.whole:
            return [self.place]
        return [f"{self.place}, pair {number}" for number, _ in enumerate(self.pairs, 1)]


def is_annotated(doc: Doc) -> bool:
    """Whether it has relations or findings, or says that it has none."""
    return stored(doc)["relations"] is not None or stored(doc)["findings"] is not None


def is_whole(doc: Doc) -> bool:
    """Whether all that is not marked in the Doc is no finding. Not so if it was made from rows, or marks `none`."""
    return is_annotated(doc) and not stored(doc)["rows"] and all(r["label"].lower() != NONE for r in _records(doc))


def marked(doc: Doc) -> list[Finding]:
    """Its findings of every scheme. The parser's links count too, but without the names of their sides."""
    paired = (replace(finding_of(r, r.label, r.sides), scheme=r.scheme, source=r.source) for r in get_relations(doc))
    return [*unpaired_findings(doc), *paired]


def schemes_to_use(docs: Iterable[Doc], wanted: str) -> set[str]:
    """All that the Docs have. If one, or a table, has several: the wanted one, or else those not of the parser."""
    docs = list(docs)
    by_doc = [{record["scheme"] for record in _records(doc)} for doc in docs]
    of_rows = {record["scheme"] for doc in docs if stored(doc)["rows"] for record in _records(doc)}
    schemes: set[str] = set().union(*by_doc)
    if all(len(own) < 2 for own in (*by_doc, of_rows - {"custom"})):
        return schemes
    return schemes & {wanted} or schemes.difference(TREE_SCHEMES) or schemes


def _records(doc: Doc) -> list[Fields]:
    return [*(stored(doc)["relations"] or ()), *(stored(doc)["findings"] or ())]


def by_text(examples: Iterable[Example]) -> dict[Doc, list[Example]]:
    """The examples of each Doc, so that it is read once. Annotated documents of a person come first."""
    examples = list(examples)
    grouped: dict[Doc, list[Example]] = {e.doc: [] for e in examples if e.whole and e.weights is None}
    for example in examples:
        grouped.setdefault(example.doc, []).append(example)
    return grouped


def finding_of(pair: Pair | Relation, label: str, names: Sequence[str] | None = None) -> Finding:
    """`names` are those of the dependent and the head, or the name of a single unit. They need a pair with a head."""
    plain = as_finding(Relation(pair.arg1, pair.arg2, label, "custom", pair.score, pair.head))
    if not names or len(names) != len(plain.roles) or tuple(plain.roles) == UNDIRECTED:
        return plain
    return replace(plain, roles=dict(zip(reversed(names), plain.roles.values(), strict=True)), head="")


def names_of(finding: Finding) -> list[str] | None:
    """The names of its roles, the head's last; None if they have none of their own."""
    return None if tuple(finding.roles) in (SINGLE, DIRECTED, UNDIRECTED) else list(reversed(finding.roles))


def as_pair(finding: Finding) -> Pair:
    return pair_of(as_relation(finding))
