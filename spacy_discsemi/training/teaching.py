"""A finder on a larger base annotates raw text, and the user's finder learns from that too."""

from collections.abc import Iterable, Sequence

from ..doc import annotations as ann
from ..doc.annotations import Pair
from ..layout import outline
from ..linear.logistic import Method
from ..pipeline.finder.component import Finder
from ..pipeline.finder.fitting import Fitter
from ..pipeline.finder.training_set import Case, TrainingSet

SURE = 0.3  # the least probability of a finding whose label is learned


def teach(student: Finder, cases: Sequence[Case], teacher: Finder, texts: Iterable[str], method: Method) -> int:
    """Fit the student anew on its cases and the teacher's findings in the texts. Its calibration stays.

    Returns about how many relations the teacher found.
    """
    silver = [case for text in texts if (case := _silver(student, teacher, text))]
    data = TrainingSet(student.labeller, [*cases, *silver], need_heads=bool(student.roles))
    Fitter(student.labeller, student.finding, data).fit_all(method, data.chances >= SURE)
    return round(sum(chance for case in silver for chance in case.chances))


def _silver(student: Finder, teacher: Finder, text: str) -> Case | None:
    """The text with every finding of the teacher, however unlikely, and the probability that it is related."""
    seen, labeller = teacher.base.parse(text), teacher.labeller
    if not len(outline(seen).tokens):
        return None
    reading = teacher.base.read(seen, labeller.seeds)
    found: dict[Pair, tuple[float, list[str]]] = {}
    for guess in teacher.finding.find(labeller, seen, reading):
        found.setdefault(guess.pair, (guess.related, []))[1].append(guess.label)
    doc = student.base.parse(text)
    chances, labels = [chance for chance, _ in found.values()], [tuple(names) for _, names in found.values()]
    return Case(doc, "", ann.on_doc(found, doc), labels, whole=True, chances=chances)
