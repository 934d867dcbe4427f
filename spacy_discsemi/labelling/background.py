"""The coach in a process of its own, so that the page never waits for training."""

import multiprocessing
import threading
from collections.abc import Callable, Mapping, Sequence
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
from ..training.raw import Passage
from ..training.saving import save
from ..training.train import train
from ..workers import end_with_parent
from .coach import Coach, Hints, hints_in_use
from .session import SAVING, Session

EMPTY = "Finish a passage that has a relation first."


class Trainer:
    """Keeps a session's advice up to date, and saves the model when the page asks."""

    def __init__(self, session: Session, seeds: Hints, base: str | None, lang: str | None) -> None:
        self.session, self.seeds = session, seeds
        self.options: dict[str, Any] = {"base": base, "lang": lang}
        self.passages: Sequence[Passage] | None = None  # those that the coach has not been given yet
        self.seen: object = None  # the finished and skipped passages of the last round
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, base, lang), daemon=True)
        self.process.start()
        theirs.close()

    def start(self) -> None:
        """Wait for the base to be loaded, which may fail, and then go on in a thread."""
        self._receive()
        threading.Thread(target=self._run, daemon=True).start()

    def offer(self, passages: Sequence[Passage]) -> None:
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
        session = self.session
        while True:
            try:
                self._round()
                problem = ""
            except DiscsemiError as error:
                problem = str(error)
            except (EOFError, OSError):
                problem = "The finder's process has ended. Your labels are saved. Run the command again."
            with session.changed:
                session.notices |= {"training": "", "problem": problem}
                if problem:
                    session.advice = replace(session.advice, is_partial=False)
                if problem and session.notices.get("model") == SAVING:
                    session.notices["model"] = "The model was not saved."

    def _has_news(self) -> bool:
        session = self.session
        has_changed = self.seen != (session.work.finished, session.work.skipped)
        return bool(self.passages) or session.wants_model or session.advice.is_partial or has_changed

    def _round(self) -> None:
        session = self.session
        with session.changed:
            session.changed.wait_for(self._has_news)
            work, passages, wants_model = session.work, self.passages, session.wants_model
            seeds, roles = session.by_present_name(self.seeds), session.present_roles
            self.seen, self.passages, session.wants_model = (work.finished, work.skipped), None, False
            session.notices["training"] = "Learning…"
        cards = [done.card for done in work.finished.values()]
        if passages:
            self._call(Coach.offer, passages, seeds)
        if wants_model:
            options = self.options | {"seeds": hints_in_use(seeds, cards), "roles": hints_in_use(roles, cards)}
            has_examples = any(card.accepted for card in cards)
            session.notices["model"] = self._call(_save_model, session.storage.path, options) if has_examples else EMPTY
        advice = self._call(Coach.advise, cards, work.skipped, seeds)
        with session.changed:
            session.advice = advice


def _serve(connection: Connection, base: str | None, lang: str | None) -> None:
    end_with_parent()
    threadpool_limits(1)
    try:
        coach = Coach(base, lang)
    except DiscsemiError as error:
        connection.send(error)
        return
    result = None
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
