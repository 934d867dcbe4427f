"""A run of labelling: the work, which is saved at every step, its undo, and the next passage."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from ..errors import DiscsemiError, FileError
from ..views.colours import own_hues
from ..views.texts import direction, drawable, shown_name
from . import steps
from .cards import Card, CardFinding, findings_from_json
from .coach import RANDOM_SHARE, Advice
from .cutting import words_of
from .estimate import estimate
from .scheme import Scheme
from .storage import Storage, Work
from .student import Hints

UNDO = 500  # steps
SAVING = "Saving the model…"
LATE_LABEL = "Finished passages count as having none of a new label. Reopen those that have it."


class OutdatedError(DiscsemiError):
    """A step was made on a page that no longer shows the work as it is."""


class Session:
    """`changed` is the lock of all its state, and is notified when there may be something new to learn.

    With `is_sample` it checks whole documents that were drawn at random, and no finder learns from them.
    """

    def __init__(self, storage: Storage, labels: Sequence[str], roles: Hints, *, is_sample: bool = False) -> None:
        self.storage, self.is_sample, self.changed = storage, is_sample, threading.Condition()
        self.advice, self.revision = Advice(is_partial=True), 0
        self.history: deque[Work] = deque(maxlen=UNDO)
        self.measuring = False  # whether all passages are random
        self.wants_model = False
        self.notices: dict[str, str] = {}  # by topic
        self._estimated: tuple[object, Any] = None, None
        work = self._read()
        scheme = work.scheme.with_labels(name for name in labels if not work.scheme.present_name(name))
        self._named = {scheme.present_name(name): name for name in reversed(list(roles))}  # whose roles were given
        for name in self._named.values():
            scheme = scheme.with_roles(name, roles[name])
        self.work = steps.with_scheme(work, scheme)

    def _read(self) -> Work:
        work = self.storage.read()
        if any(card.is_drawn != self.is_sample for card in work.cards):
            kind = "passages that the page chose" if self.is_sample else "a random sample, which --check continues"
            raise FileError(self.storage.path, f"holds {kind}. Choose another name.")
        drafts = tuple(card for card in work.drafts if card.is_drawn == self.is_sample)
        return steps.with_scheme(replace(work, drafts=drafts), work.scheme)

    def adopt(self, known: Scheme, *, new_labels: bool) -> None:
        """Take a model's roles for the labels that the command gave none, and maybe its other labels too."""
        with self.changed:
            scheme = before = self.work.scheme
            if new_labels:
                scheme = scheme.with_labels(name for name in known.labels if not scheme.present_name(name))
            for name, names in known.labels.items():
                if label := scheme.present_name(name):
                    scheme = scheme if label in self._named else scheme.extended(label, names)
                    scheme = scheme if self.work.finished else replace(scheme, name=known.name)
            if scheme != before:
                self._note_labels(before, scheme)
                self.work, self.revision = steps.with_scheme(self.work, scheme), self.revision + 1
                self.history.clear()

    def _note_labels(self, before: Scheme, after: Scheme) -> None:
        if self.work.finished and len(after.labels) > len(before.labels):
            self.notices["labels"] = LATE_LABEL

    def by_present_name(self, values: Hints) -> dict[str, Sequence[str]]:
        """The values of labels that have been merged follow each other."""
        named: dict[str, Sequence[str]] = {}
        for name, words in values.items():
            if label := self.work.scheme.present_name(name):
                named[label] = [*named.get(label, ()), *words]
        return named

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
                self._note_labels(before.scheme, self.work.scheme)
            self.changed.notify_all()

    def _step(self, action: Mapping[str, Any]) -> Callable[[Work], Work]:
        match action:
            case {"do": "edit", "findings": list(items)}:
                return partial(steps.edit, findings=findings_from_json(items, steps.current(self.work).passage.text))
            case {"do": "finish"}:
                return steps.finish
            case {"do": "skip"}:
                return steps.skip
            case {"do": "reopen", "key": str(key)}:
                return partial(steps.reopen, key=key, disputes=self._disputes(key))
            case {"do": "add", "name": str(name)}:
                return partial(replace, scheme=self.work.scheme.with_labels([name]))
            case {"do": "rename", "label": str(label), "name": str(name)} if not self.is_sample:
                return partial(steps.with_scheme, scheme=self.work.scheme.with_name(label, name))
        raise DiscsemiError("There is no such step.")

    def _disputes(self, key: str) -> list[CardFinding]:
        """Those that the user has not settled since the finder last learned."""
        if key not in self.advice.disputes or key not in self.work.finished:
            return []
        settled = {finding.identity for finding in self.work.finished[key].card.findings}
        named = map(self.work.scheme.fit, self.advice.disputes[key])
        return [finding for finding in named if finding.identity not in settled]

    def _set(self, work: Work) -> None:
        if not work.drafts and (card := self._next(work)):
            work = replace(work, drafts=(steps.fitted(card, work.scheme),))
        self.storage.write(work)
        self.work, self.revision = work, self.revision + 1

    def _next(self, work: Work) -> Card | None:
        """Random passages take their turn once there is a finder to be measured."""
        queues = [self.advice.chosen, self.advice.random]
        if self.advice.learned is not None and (self.measuring or len(work.finished) % RANDOM_SHARE == 0):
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
            work, cards = self.work, self.work.cards
            if self._estimated[0] is not work.finished:
                self._estimated = work.finished, estimate(cards, by_head=work.scheme.is_wide)
            counts = Counter(finding.label for card in cards for finding in card.accepted)
            hues = own_hues(work.scheme.labels)
            return {
                "revision": self.revision,
                "labels": [
                    {"name": label, "hue": hues[label], "count": counts[label], "roles": work.scheme.roles_of(label)}
                    for label in work.scheme.labels
                ],
                "roles": work.scheme.roles_of(""),
                "sample": len(self.advice.chosen) if self.is_sample else None,
                "passage": self._shown(work.drafts[-1]) if work.drafts else None,
                "finished": [self._listed(card) for card in reversed(cards)],
                "estimate": self._estimated[1],
                "learned": self.advice.learned,
                "taught": self.advice.is_taught,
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
            "findings": list(map(asdict, card.findings)),
            "reopened": card.key in self.work.finished,
        }

    def _listed(self, card: Card) -> dict[str, Any]:
        opening = drawable(" ".join(card.passage.text[:120].split()))
        disputed = bool(self._disputes(card.key))
        return {"key": card.key, "opening": opening, "findings": len(card.accepted), "disputed": disputed}
