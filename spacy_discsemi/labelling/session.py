"""A run of labelling: the work, which is saved at every step, its undo, and the next passage."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from ..errors import DiscsemiError
from ..views.colours import PALETTE
from ..views.texts import direction, drawable, shown_name
from . import steps
from .cards import Card, CardRelation, links_from_json
from .coach import RANDOM_SHARE, Advice
from .cutting import words_of
from .estimate import estimate
from .storage import Storage, Work

UNDO = 500  # steps
SAVING = "Saving the model…"
LATE_LABEL = "Finished passages count as having none of a new label. Reopen those that have it."


class OutdatedError(DiscsemiError):
    """A step was made on a page that no longer shows the work as it is."""


class Session:
    """`changed` is the lock of all its state, and is notified when there may be something new to learn."""

    def __init__(self, storage: Storage, labels: Sequence[str], roles: Mapping[str, Sequence[str]]) -> None:
        self.storage, self.roles, self.changed = storage, roles, threading.Condition()
        self.advice, self.revision = Advice(is_partial=True), 0
        self.history: deque[Work] = deque(maxlen=UNDO)
        self.measuring = False  # whether all passages are random
        self.wants_model = False
        self.notices: dict[str, str] = {}  # by topic
        self._estimated: tuple[object, Any] = None, None
        work = self._read()
        self.work = steps.add_labels(work, (name for name in labels if not steps.present_name(work, name)))

    def _read(self) -> Work:
        work = self.storage.read()
        used = (link.label for done in work.finished.values() for link in done.card.accepted)
        return replace(work, labels=tuple(dict.fromkeys([*work.labels, *used])))

    def by_present_name(self, values: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
        """The values of labels that have been merged follow each other."""
        named: dict[str, Sequence[str]] = {}
        for name, words in values.items():
            if label := steps.present_name(self.work, name):
                named[label] = [*named.get(label, ()), *words]
        return named

    @property
    def present_roles(self) -> dict[str, Sequence[str]]:
        return {label: names[:2] for label, names in self.by_present_name(self.roles).items()}

    def act(self, action: Mapping[str, Any]) -> None:
        """Take one step that the page asks for. It is on disk when this returns."""
        with self.changed:
            self._catch_up()
            if action["revision"] != self.revision:
                raise OutdatedError("The work was changed in another tab or program. This is how it stands now.")
            if action["do"] == "undo":
                if self.history:
                    self._set(self.history[-1])
                    self.history.pop()
            elif action["do"] == "measure":
                self.measuring = bool(action["on"])
            elif action["do"] == "save":
                self.wants_model, self.notices["model"] = True, SAVING
            else:
                before = self.work
                self._set(self._step(action)(before))
                self.history.append(before)
                if action["do"] == "add" and before.finished:
                    self.notices["labels"] = LATE_LABEL
            self.changed.notify_all()

    def _step(self, action: Mapping[str, Any]) -> Callable[[Work], Work]:
        match action:
            case {"do": "edit", "links": list(items)}:
                return partial(steps.edit, links=links_from_json(items, steps.current(self.work).passage.text))
            case {"do": "finish"}:
                return steps.finish
            case {"do": "skip"}:
                return steps.skip
            case {"do": "reopen", "key": str(key)}:
                return partial(steps.reopen, key=key, disputes=self._disputes(key))
            case {"do": "add", "name": str(name)}:
                return partial(steps.add_labels, names=[name])
            case {"do": "rename", "label": str(label), "name": str(name)}:
                return partial(steps.rename, old=label, name=name)
        raise DiscsemiError("There is no such step.")

    def _disputes(self, key: str) -> list[CardRelation]:
        """Those that the user has not settled since the finder last learned."""
        if key not in self.advice.disputes or key not in self.work.finished:
            return []
        settled = {link.identity for link in self.work.finished[key].card.links}
        named = (replace(link, label=steps.present_name(self.work, link.label)) for link in self.advice.disputes[key])
        return [link for link in named if link.identity not in settled]

    def _set(self, work: Work) -> None:
        if not work.drafts and (card := self._next(work)):
            work = replace(work, drafts=(steps.relabelled(card, partial(steps.present_name, work)),))
        self.storage.write(work)
        self.work, self.revision = work, self.revision + 1

    def _next(self, work: Work) -> Card | None:
        """Random passages take their turn once there is a finder to be measured."""
        queues = [self.advice.chosen, self.advice.random]
        if self.advice.learned and (self.measuring or len(work.finished) % RANDOM_SHARE == 0):
            queues.reverse()
        cards = (card for queue in queues for card in queue)
        return next((card for card in cards if card.key not in work.finished and card.key not in work.skipped), None)

    def _catch_up(self) -> None:
        if self.storage.is_stale():
            self._set(self._read())
            self.history.clear()
            self.changed.notify_all()

    def state(self) -> dict[str, Any]:
        """All that the page shows."""
        with self.changed:
            self._catch_up()
            if not self.work.drafts and self._next(self.work):
                self._set(self.work)
            work, cards = self.work, [done.card for done in self.work.finished.values()]
            if self._estimated[0] is not work.finished:
                self._estimated = work.finished, estimate(cards)
            counts = Counter(link.label for card in cards for link in card.accepted)
            roles = self.present_roles
            return {
                "revision": self.revision,
                "labels": [
                    {"name": label, "hue": PALETTE[i % len(PALETTE)], "count": counts[label], "roles": roles.get(label)}
                    for i, label in enumerate(work.labels)
                ],
                "passage": self._shown(work.drafts[-1]) if work.drafts else None,
                "finished": [self._listed(card) for card in reversed(cards)],
                "estimate": self._estimated[1],
                "learned": self.advice.learned,
                "waiting": self.advice.is_partial or bool(self.notices.get("training")),
                "measuring": self.measuring,
                "undoable": bool(self.history),
                "notices": dict(self.notices),
            }

    def _shown(self, card: Card) -> dict[str, Any]:
        text = card.passage.text
        return {
            "key": card.key,
            "document": drawable(shown_name(card.passage.document)),
            "text": drawable(text),
            "direction": direction(text),
            "words": words_of(text),
            "clauses": card.clauses or words_of(text),
            "links": list(map(asdict, card.links)),
            "reopened": card.key in self.work.finished,
        }

    def _listed(self, card: Card) -> dict[str, Any]:
        opening = drawable(" ".join(card.passage.text[:120].split()))
        disputed = bool(self._disputes(card.key))
        return {"key": card.key, "opening": opening, "relations": len(card.accepted), "disputed": disputed}
