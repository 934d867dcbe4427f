"""What a user can do. Each step takes the work so far and gives the work after it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..doc.findings import SINGLE
from ..errors import AnnotationError
from ..formats.json_text import Record
from .cards import ACCEPTED, SUGGESTED, Card, CardFinding
from .scheme import PLAIN, Scheme, names_of
from .storage import Finished, Work, item_of


def current(work: Work) -> Card:
    if not work.drafts:
        raise AnnotationError("No passage is open.")
    return work.drafts[-1]


def edit(work: Work, findings: Sequence[CardFinding]) -> Work:
    if any(finding.status == ACCEPTED and finding.label not in work.scheme.labels for finding in findings):
        raise AnnotationError("Give the finding one of the labels.")
    card = replace(current(work), findings=tuple(map(work.scheme.fit, findings)))
    return replace(work, drafts=(*work.drafts[:-1], card))


def finish(work: Work) -> Work:
    card = current(work)
    if any(finding.status == SUGGESTED for finding in card.findings):
        raise AnnotationError("Accept or reject each suggestion first.")
    finished = {**work.finished, card.key: Finished.of(card, work.scheme, work.finished.get(card.key))}
    return replace(work, finished=finished, scheme=with_room(work.scheme, [card]), drafts=work.drafts[:-1])


def skip(work: Work) -> Work:
    """A reopened passage is closed as it was."""
    card = current(work)
    skipped = {card.key} - work.finished.keys()
    if skipped and card.is_drawn:
        raise AnnotationError("Skipping would bias the sample. If the document has no finding, finish it without one.")
    return replace(work, drafts=work.drafts[:-1], skipped=work.skipped | skipped)


def reopen(work: Work, key: str, disputes: Sequence[CardFinding]) -> Work:
    """The passage keeps its place in the file until it is finished again."""
    if key not in work.finished:
        raise AnnotationError("That passage is not finished.")
    card = work.finished[key].card
    reopened = replace(card, findings=(*disputes, *card.findings))
    waiting = [draft for draft in work.drafts if draft.key != key]
    return replace(work, drafts=(*waiting, next((draft for draft in work.drafts if draft.key == key), reopened)))


def with_room(scheme: Scheme, cards: Iterable[Card]) -> Scheme:
    """The scheme with every label and role that was accepted on the cards."""
    for label, names in dict.fromkeys((f.label, f.names) for card in cards for f in card.accepted):
        label = scheme.present_name(label) or label
        has_room = names == SINGLE or (names_of(names) != PLAIN and set(names) <= set(scheme.roles_of(label)))
        scheme = scheme.extended(label, () if has_room else names_of(names))
    return scheme


def with_scheme(work: Work, scheme: Scheme) -> Work:
    """All findings take the scheme's names. It gains what they need, so that none loses a role."""
    scheme = with_room(scheme, [*work.cards, *work.drafts])
    finished = {key: _fitted_line(done, scheme) for key, done in work.finished.items()}
    return replace(work, scheme=scheme, drafts=tuple(fitted(card, scheme) for card in work.drafts), finished=finished)


def fitted(card: Card, scheme: Scheme) -> Card:
    if prediction := card.prediction:
        halved = None if prediction.halved is None else tuple(map(scheme.fit, prediction.halved))
        prediction = replace(prediction, findings=tuple(map(scheme.fit, prediction.findings)), halved=halved)
    return replace(card, findings=tuple(map(scheme.fit, card.findings)), prediction=prediction)


def _fitted_line(done: Finished, scheme: Scheme) -> Finished:
    """Its findings keep the keys that a user has added."""

    def item(old: CardFinding, new: CardFinding) -> Record:
        known = done.items[old.identity]
        if dict(old.roles) == dict(new.roles):
            return known | {"label": new.label}
        others = {key: value for key, value in known.items() if key not in ("arg1", "arg2", "roles")}
        return others | item_of(new, done.card.passage.text, scheme)

    if (card := fitted(done.card, scheme)) == done.card:
        return done
    changes = zip(done.card.accepted, card.accepted, strict=True)
    return Finished.of(card, scheme, replace(done, items={new.identity: item(old, new) for old, new in changes}))
