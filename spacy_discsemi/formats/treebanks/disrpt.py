"""Predictions as DISRPT's scorer reads them: marks on words, and the 17 labels that its 2025 corpora share."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...doc import annotations as ann
from ...errors import AnnotationError, PipelineError
from ...files import read_lines, replacing
from ...plugins import Annotate, Task
from .tokens import Treebank, read_treebank

_GOLD_MARK = re.compile(r"\s*(?:(?:Begin)?Seg|Conn|Discourse|PDTB) *=", re.IGNORECASE)  # the last two are GUM's
_SHARED = {  # GUM's relations, then the PDTB-3 senses of the second level
    "alternation": "joint-disjunction expansion.disjunction",
    "attribution": "attribution-negative attribution-positive",
    "causal": "causal-cause causal-result contingency.cause contingency.negative-cause",
    "comment": "evaluation-comment",
    "concession": "adversative-concession comparison.concession comparison.concession+speechact",
    "condition": "contingency-condition contingency.condition contingency.condition+speechact "
    "contingency.negative-condition contingency.negative-condition+speechact",
    "conjunction": "joint-list joint-other expansion.conjunction",
    "contrast": "adversative-antithesis adversative-contrast comparison.contrast expansion.exception "
    "expansion.substitution",
    "elaboration": "elaboration-additional elaboration-attribute expansion.instantiation expansion.level-of-detail",
    "explanation": "explanation-evidence explanation-justify explanation-motivation contingency.cause+belief "
    "contingency.cause+speechact",
    "frame": "context-background",
    "mode": "mode-manner mode-means comparison.similarity expansion.manner",
    "organization": "organization-heading organization-phatic organization-preparation",
    "purpose": "purpose-attribute purpose-goal contingency.purpose",
    "query": "topic-question topic-solutionhood hypophora",
    "reformulation": "restatement-partial restatement-repetition expansion.equivalence",
    "temporal": "context-circumstance joint-sequence temporal.asynchronous temporal.synchronous",
}
SHARED_LABELS = {label: shared for shared, labels in _SHARED.items() for label in (shared, *labels.split())}


def shared_label(label: str) -> str:
    if label.lower() not in SHARED_LABELS:
        raise AnnotationError(
            f"The label {label!r} has no shared DISRPT label: only GUM's relations and PDTB-3's senses do."
        )
    return SHARED_LABELS[label.lower()]


def write_marks(path: Path, output: Path, nlp: Language, annotate: Annotate, task: Task | None) -> None:
    """Copy a `.tok` or `.conllu` file with the pipeline's marks in place of all its own.

    It sees the text alone, and CoNLL-U's sentences. Without a task, a file that marks only connectives gets
    connectives, and any other gets segments.
    """
    sources = list(read_treebank(path))
    task = task or _task_of(sources)
    marks: dict[int, str] = {}
    docs = [source.to_bare_doc(nlp, path) for source in sources]
    for source, doc in zip(sources, annotate(docs), strict=True):
        if doc is None:
            continue
        if ann.stored(doc)["edus" if task == "segments" else "connectives"] is None:
            raise PipelineError(f"The pipeline does not mark {task}. Choose another model.")
        marks |= dict.fromkeys(source.lines, "Seg=O" if task == "segments" else "Conn=O")
        marks |= {source.lines[word]: mark for word, mark in _marks(source, doc, task)}
    lines = [_marked(line, marks.get(number)) + "\n" for number, line in read_lines(path)]
    with replacing(output) as scratch:
        scratch.write_text("".join(lines), encoding="utf-8", newline="\n")


def _task_of(sources: list[Treebank]) -> Task:
    has_connectives = any(source.connectives is not None for source in sources)
    return "connectives" if has_connectives and not any(source.edu_starts for source in sources) else "segments"


def _marked(line: str, mark: str | None) -> str:
    """The line without its gold marks, and with the new one. Fused forms and empty nodes get none."""
    if line.startswith("#") or not line.strip():
        return line
    *columns, misc = line.rstrip().split("\t")
    items = [item for item in misc.split("|") if item.strip("_ ") and not _GOLD_MARK.match(item)]
    return "\t".join([*columns, "|".join([*items, mark] if mark else items) or "_"])


def _marks(source: Treebank, doc: Doc, task: Task) -> Iterator[tuple[int, str]]:
    """The words that the Doc's annotations touch. Each part of a split connective begins anew."""
    starts, ends = [start for start, _ in source.words], [end for _, end in source.words]
    if task == "segments":
        # A list marker belongs to no EDU here, but DISRPT's units leave no word out: it opens the next.
        ranges = ann.edu_offsets(doc)
        for start, before in zip((start for start, _ in ranges), [0, *(end for _, end in ranges)], strict=False):
            yield min(bisect_left(starts, before), bisect_right(ends, start), len(starts) - 1), "Seg=B-seg"
        return
    for start, end in (piece for connective in ann.get_connectives(doc) for piece in connective.offsets):
        for i, word in enumerate(range(bisect_right(ends, start), bisect_left(starts, end))):
            yield word, "Conn=I-conn" if i else "Conn=B-conn"
