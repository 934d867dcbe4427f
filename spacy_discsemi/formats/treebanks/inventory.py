"""The relations that an `.rs3` file declares, which are all that its editor offers."""

from spacy.tokens import Doc

from ...doc import annotations as ann
from ...doc.trees import SAME_UNIT, UNLINKED

Inventory = set[tuple[str, str]]  # names with their types, "rst" or "multinuc"

_GUM_SATELLITES = """adversative-antithesis adversative-concession attribution-negative attribution-positive
causal-cause causal-result context-background context-circumstance contingency-condition elaboration-additional
elaboration-attribute evaluation-comment explanation-evidence explanation-justify explanation-motivation mode-manner
mode-means organization-heading organization-phatic organization-preparation purpose-attribute purpose-goal
restatement-partial topic-question topic-solutionhood""".split()
_GUM_MEMBERS = "adversative-contrast joint-disjunction joint-list joint-other joint-sequence restatement-repetition"
GUM: Inventory = {
    *((name, "rst") for name in _GUM_SATELLITES),
    *((name, "multinuc") for name in (*_GUM_MEMBERS.split(), SAME_UNIT)),
}


def remember(doc: Doc, declared: Inventory) -> None:
    ann.store(doc, inventory=sorted(pair for pair in declared if pair[0] and pair[1] in ("rst", "multinuc")))


def inventory_of(doc: Doc, used: Inventory) -> Inventory:
    """The relations in use, with those of the file that the Doc came from, or with GUM's if they are among them."""
    known = {(name, kind) for name, kind in ann.stored(doc)["inventory"] or ()}
    if not known and _names(used) - {UNLINKED} <= _names(GUM):
        known = GUM
    return used | known


def extended(inventory: Inventory, others: Inventory) -> Inventory:
    """A name that is there already gains no second type, which could change how the tree is read."""
    names = {name.lower() for name in _names(inventory)}
    return inventory | {(name, kind) for name, kind in others if name.lower() not in names}


def _names(inventory: Inventory) -> set[str]:
    return {name for name, _ in inventory}
