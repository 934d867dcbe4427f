"""The coach in a process of its own, so that the page never waits for training."""

import multiprocessing
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import srsly
from threadpoolctl import threadpool_limits

from ..errors import DiscsemiError, PipelineError, name_of
from ..files import has_content
from ..training.saving import save
from ..training.train import train
from ..workers import end_with_parent
from .coach import Coach, Offered
from .scheme import Scheme
from .session import SAVING, Session
from .student import Hints, hints_in_use

EMPTY = "Finish a passage that has a finding first."


class Trainer:
    """Keeps a session's advice up to date, and saves the model when the page asks."""

    def __init__(self, session: Session, seeds: Hints, base: str | None, lang: str | None) -> None:
        self.session, self.seeds = session, seeds
        self.options: dict[str, Any] = {"base": base, "lang": lang}
        self.passages: Offered | None = None  # those that the coach has not been given yet
        self.seen: object = None  # the finished and skipped passages of the last round, and its scheme
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, base, lang), daemon=True)
        self.process.start()
        theirs.close()

    def loaded(self) -> Scheme:
        """Wait for the base to be loaded, which may fail. If it is a finder, these are its labels."""
        return self._receive()

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def offer(self, passages: Offered) -> None:
        with self.session.changed:
            self.passages = passages
            self.session.changed.notify_all()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """`function(coach, *arguments)`, run in the other process."""
        self.connection.send((function, arguments))
        return self._receive()

    def _receive(self) -> Any:
        result = self.connection.recv()
        if isinstance(result, DiscsemiError):
            raise result
        return result

    def _run(self) -> None:
        while True:
            try:
                self._round()
            except DiscsemiError as error:
                self._give_up(str(error))
            except (EOFError, OSError):
                self._give_up("The finder's process has ended. Your labels are saved. Run the command again.")

    def _give_up(self, problem: str) -> None:
        session = self.session
        with session.changed:
            session.notices |= {"training": "", "problem": problem}
            session.advice = replace(session.advice, is_partial=False)
            if session.notices.get("model") == SAVING:
                session.notices["model"] = "The model was not saved."

    def _has_news(self) -> bool:
        session = self.session
        has_changed = self.seen != (session.work.finished, session.work.skipped, session.work.scheme)
        return bool(self.passages) or session.wants_model or session.advice.is_partial or has_changed

    def _round(self) -> None:
        session = self.session
        with session.changed:
            session.changed.wait_for(self._has_news)
            work, passages, wants_model = session.work, self.passages, session.wants_model
            seeds = session.by_present_name(self.seeds)
            self.seen, self.passages, session.wants_model = (work.finished, work.skipped, work.scheme), None, False
            session.notices["training"] = "Learning…"
        cards = work.cards
        if passages:
            self._call(Coach.offer, passages, seeds)
        if wants_model:
            used = {finding.label for card in cards for finding in card.accepted}
            options = self.options | {"seeds": hints_in_use(seeds, used), "scheme": work.scheme.name}
            session.notices["model"] = self._call(_save_model, session.storage.path, options) if used else EMPTY
        advice = self._call(Coach.advise, cards, work.skipped, work.scheme, seeds)
        with session.changed:
            session.advice = advice
            session.notices |= {"training": "", "problem": advice.problem}


def _serve(connection: Connection, base: str | None, lang: str | None) -> None:
    end_with_parent()
    threadpool_limits(1)
    try:
        coach = Coach(base, lang)
    except DiscsemiError as error:
        connection.send(error)
        return
    result: object = coach.known
    with suppress(EOFError, OSError):  # the server is gone
        while True:
            connection.send(result)
            function, arguments = connection.recv()
            try:
                result = function(coach, *arguments)
            except Exception as error:  # the labels are safe, and the next round may go well
                result = PipelineError(f"The finder could not be trained ({error!r}). Your labels are saved.")


def _save_model(coach: Coach, path: Path, options: Mapping[str, Any]) -> str:
    """Train as `discsemi train` would, and say what became of it."""
    try:
        nlp = train(path, warn=lambda note: None, **options)
        nlp.meta["labelled_in"] = name_of(Path(path.name))
        folder = _model_folder(path)
        return save(nlp, folder)
    except DiscsemiError as error:
        return f"The model was not saved: {error}"


def _model_folder(path: Path) -> Path:
    """Beside the labels. Only a model that the page saved from the same file is replaced."""

    def is_free(folder: Path) -> bool:
        try:
            return srsly.read_json(folder / "meta.json")["labelled_in"] == name_of(Path(path.name))
        except (OSError, ValueError, LookupError, TypeError):
            return not folder.is_file() and not has_content(folder)

    names = chain([f"{path.stem}-model"], (f"{path.stem}-model-{number}" for number in count(2)))
    return next(filter(is_free, map(path.with_name, names)))
