"""What a user can do. Each step takes the work so far and gives the work after it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from ..doc.rows import NONE
from ..errors import AnnotationError
from ..formats.tables import tidy
from ..training.examples import MOST_LABELS
from ..views import printable
from .cards import ACCEPTED, SUGGESTED, Card, CardRelation
from .storage import Finished, Work

LONGEST_LABEL = 60


def current(work: Work) -> Card:
    if not work.drafts:
        raise AnnotationError("No passage is open.")
    return work.drafts[-1]


def edit(work: Work, links: Sequence[CardRelation]) -> Work:
    if any(link.status == ACCEPTED and link.label not in work.labels for link in links):
        raise AnnotationError("Give the relation one of the labels.")
    return replace(work, drafts=(*work.drafts[:-1], replace(current(work), links=tuple(links))))


def finish(work: Work) -> Work:
    card = current(work)
    if any(link.status == SUGGESTED for link in card.links):
        raise AnnotationError("Accept or reject each suggestion first.")
    finished = {**work.finished, card.key: Finished.of(card, work.finished.get(card.key))}
    return replace(work, finished=finished, drafts=work.drafts[:-1])


def skip(work: Work) -> Work:
    """A reopened passage is closed as it was."""
    skipped = {current(work).key} - work.finished.keys()
    return replace(work, drafts=work.drafts[:-1], skipped=work.skipped | skipped)


def reopen(work: Work, key: str, disputes: Sequence[CardRelation]) -> Work:
    """The passage keeps its place in the file until it is finished again."""
    if key not in work.finished:
        raise AnnotationError("That passage is not finished.")
    card = work.finished[key].card
    reopened = replace(card, links=(*disputes, *card.links))
    waiting = [draft for draft in work.drafts if draft.key != key]
    return replace(work, drafts=(*waiting, next((draft for draft in work.drafts if draft.key == key), reopened)))


def spelling(work: Work, name: str) -> str:
    """The name as a label: that of the label which differs from it in case alone, if there is one."""
    name = tidy(name)
    if not 0 < len(name) <= LONGEST_LABEL or ";" in name or name.lower() == NONE or printable(name) != name:
        raise AnnotationError(f"A label has 1 to {LONGEST_LABEL} characters and no semicolon, and is not {NONE!r}.")
    return next((label for label in work.labels if label.lower() == name.lower()), name)


def add_labels(work: Work, names: Iterable[str]) -> Work:
    for name in names:
        work = replace(work, labels=tuple(dict.fromkeys([*work.labels, spelling(work, name)])))
    if len(work.labels) > MOST_LABELS:
        raise AnnotationError(f"There can be at most {MOST_LABELS} labels.")
    return work


def rename(work: Work, old: str, name: str) -> Work:
    """Giving the name of another label merges the two."""
    if old not in work.labels:
        raise AnnotationError(f"There is no label {old!r}.")
    new = spelling(replace(work, labels=tuple(label for label in work.labels if label != old)), name)

    def changed(label: str) -> str:
        return new if label == old else label

    renamed = {former: changed(label) for former, label in work.renamed.items()} | {old.lower(): new}
    return replace(
        work,
        labels=tuple(dict.fromkeys(map(changed, work.labels))),
        renamed=renamed,
        drafts=tuple(relabelled(draft, changed) for draft in work.drafts),
        finished={key: _relabelled_line(done, changed) for key, done in work.finished.items()},
    )


def present_name(work: Work, name: str) -> str:
    """What a label is called now, or "" if there is no such label."""
    names = {**work.renamed, **{label.lower(): label for label in work.labels}}
    return names.get(tidy(name).lower(), "")


def relabelled(card: Card, change: Callable[[str], str]) -> Card:
    def changed(links: Iterable[CardRelation]) -> tuple[CardRelation, ...]:
        return tuple(replace(link, label=change(link.label)) for link in links)

    if prediction := card.prediction:
        halved = None if prediction.halved is None else changed(prediction.halved)
        prediction = replace(prediction, links=changed(prediction.links), halved=halved)
    return replace(card, links=changed(card.links), prediction=prediction)


def _relabelled_line(done: Finished, change: Callable[[str], str]) -> Finished:
    card, links = relabelled(done.card, change), zip(done.card.accepted, done.record["relations"], strict=True)
    items = [item | {"label": change(link.label)} for link, item in links]
    return Finished.of(card, Finished(card, done.record | {"relations": items}))
