"""The coach in a process of its own, so that the page never waits for training."""

import multiprocessing
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import count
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
from .coach import Coach, Hints
from .session import Session


class Trainer:
    """Keeps a session's advice up to date, and saves the model when the page asks."""

    def __init__(self, session: Session, seeds: Hints, base: str | None, lang: str | None) -> None:
        self.session, self.seeds, self.options = session, seeds, {"base": base, "lang": lang}
        self.passages: Sequence[Passage] | None = None  # those that the coach has not been given yet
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
        session, seen = self.session, None
        while True:
            with session.changed:
                while not (self.passages or session.wants_model or session.advice.is_partial):
                    if seen != (session.work.finished, session.work.skipped):
                        break
                    session.changed.wait()
                work, passages, self.passages = session.work, self.passages, None
                seeds, roles = map(session.by_present_name, (self.seeds, session.roles))
                wants_model, session.wants_model = session.wants_model, False
                seen, session.notices["training"] = (work.finished, work.skipped), "Learning…"
            try:
                if wants_model:
                    session.notices["model"] = self._call(_save_model, session.storage.path, seeds, roles, self.options)
                if passages:
                    self._call(Coach.offer, passages, seeds)
                cards = [done.card for done in work.finished.values()]
                advice, problem = self._call(Coach.advise, cards, work.skipped, seeds), ""
            except DiscsemiError as error:
                advice, problem = replace(session.advice, is_partial=False), str(error)
            except (EOFError, OSError):
                session.notices |= {"training": "", "problem": "The finder's process has ended. Run the command again."}
                return
            with session.changed:
                session.advice = advice
                session.notices |= {"training": "", "problem": problem}


def _serve(connection: Any, base: str | None, lang: str | None) -> None:
    end_with_parent()
    threadpool_limits(1)
    try:
        coach = Coach(base, lang)
    except DiscsemiError as error:
        connection.send(error)
        return
    connection.send(None)
    while True:
        function, arguments = connection.recv()
        try:
            connection.send(function(coach, *arguments))
        except Exception as error:  # the labels are safe, and the next round may go well
            connection.send(PipelineError(f"The finder could not be trained ({error!r}). Your labels are saved."))


def _save_model(coach: Coach, path: Path, seeds: Hints, roles: Hints, options: Mapping[str, Any]) -> str:
    """Train as `discsemi train` would, and say what became of it."""
    used = {relation["label"] for record in srsly.read_jsonl(path) for relation in record["relations"]}
    if not used:
        return "Finish a passage that has a relation first."
    seeds, roles = ({label: hints[label] for label in used & hints.keys()} for hints in (seeds, roles))
    try:
        nlp = train(path, seeds=seeds, roles=roles, warn=lambda note: None, **options)
        nlp.meta["labelled_in"] = name_of(Path(path.name))
        folder = _model_folder(path)
        save(nlp, folder)
    except DiscsemiError as error:
        return f"The model was not saved: {error}"
    licence = f" It contains the base's weights, whose licence is {nlp.meta['license']}." * bool(nlp.meta["license"])
    return f"Saved in {name_of(folder)}, with its report in report.txt.{licence}"


def _model_folder(path: Path) -> Path:
    """Beside the labels. Only a model that the page saved from the same file is replaced."""

    def is_free(folder: Path) -> bool:
        try:
            return srsly.read_json(folder / "meta.json")["labelled_in"] == name_of(Path(path.name))
        except (OSError, ValueError, LookupError, TypeError):
            return not folder.is_file() and not has_content(folder)

    names = (f"{path.stem}-model" + f"-{number}" * (number > 1) for number in count(1))
    return next(filter(is_free, map(path.with_name, names)))
