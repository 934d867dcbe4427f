"""Which passages are still to be labelled, and asking about several at once."""

import asyncio
import heapq
import random
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ...errors import AnnotationError, DiscsemiError, FileError
from ...training.raw import Passage
from ..cutting import cut
from .answers import Placed, read_answer
from .endpoint import Endpoint, NoAnswerError
from .output import Line, Output, digest, name_of_passage
from .prompts import Prompter, asking_again

PATIENCE = 10  # passages that may fail in a row

_CHANGES = {"llm": "another model", "guide": "another guide", "examples": "other examples or roles"}


class Outcome(NamedTuple):
    passage: Passage
    findings: set[Placed]
    failure: NoAnswerError | None = None


def output_of(path: Path, prompter: Prompter, llm: str) -> Output:
    examples = prompter.scheme.name, prompter.scheme.roles, prompter.shots
    return Output(path, prompter.scheme, {"llm": llm, "guide": digest(prompter.guide), "examples": digest(examples)})


class Run:
    """With a `limit`, the passages with the lowest digests are taken: an even sample, which a higher limit extends.

    A line is outdated if its setup or its document's text has changed, unless a person has edited it.
    """

    def __init__(
        self, documents: Iterable[Passage], prompter: Prompter, output: Output, *, limit: int | None, force: bool
    ) -> None:
        self.prompter, self.output = prompter, output
        self._documents: set[str] = set()
        self._order: dict[str, int] = {}  # of their passages, by digest
        lines = output.read()
        fresh = self._fresh_passages(documents)
        chosen = heapq.nsmallest(limit, fresh) if limit else sorted(fresh)
        if not chosen:
            raise AnnotationError("The documents have no prose to label, other than that of the examples.")
        changes = {line.source: change for line in lines if (change := self._change(line))}
        if changes and not force:
            problem = f"has passages that were labelled {next(iter(changes.values()))}. Choose another name, or add"
            raise FileError(output.path, f"{problem} --force to replace them. Lines that you edited stay.")
        self._outdated = set(changes)
        kept = [line for line in lines if line.source not in changes]
        self._ids, done = {line.id for line in kept}, {line.key for line in kept}
        self.passages = [passage for key, passage in chosen if key not in done]
        self.earlier = len(chosen) - len(self.passages)

    def label(self, endpoint: Endpoint, jobs: int) -> Generator[Outcome, None, None]:
        """Each outcome, once it is saved. Outdated lines stay until the first new one takes their place."""
        # Passages that always fail must not come first in every run, or they would always end it.
        passages = random.sample(self.passages, len(self.passages))
        saved = failures = 0
        try:
            with closing(_side_by_side(passages, self.prompter, endpoint, jobs)) as outcomes:
                for outcome in outcomes:
                    failures = failures + 1 if outcome.failure else 0
                    if not outcome.failure:
                        if not saved:
                            self.output.rewrite(self._order, self._outdated)
                            self._outdated = set()
                        self.output.add(self._new_id(outcome.passage), outcome.passage, outcome.findings)
                        saved += 1
                    yield outcome
                    if failures == PATIENCE and saved + failures < len(passages):
                        raise DiscsemiError(f"{PATIENCE} passages in a row failed, so no more are sent.")
        finally:
            if saved or (self._outdated and not passages):
                self.output.rewrite(self._order, self._outdated)

    def _fresh_passages(self, documents: Iterable[Passage]) -> Iterator[tuple[str, Passage]]:
        """Each text once, with its digest, unless it is one of the examples."""
        for document in documents:
            self._documents.add(document.document)
            for passage in cut(document):
                if (key := digest(passage.text)) not in self._order and passage.text not in self.prompter.labelled:
                    yield key, passage
                self._order.setdefault(key, len(self._order))

    def _change(self, line: Line) -> str | None:
        if line.is_edited:
            return None
        if changed := [words for key, words in _CHANGES.items() if line.setup.get(key) != self.output.setup[key]]:
            return "with " + " and ".join(changed)
        if line.document in self._documents and line.key not in self._order:
            return f"before the text of {line.document} changed"
        return None

    def _new_id(self, passage: Passage) -> str:
        """A kept line may have the same place in an earlier text."""
        name = name_of_passage(passage)
        if name in self._ids:
            name = f"{name} ({digest(passage.text)[:6]})"
        self._ids.add(name)
        return name


def _side_by_side(
    passages: Sequence[Passage], prompter: Prompter, endpoint: Endpoint, jobs: int
) -> Generator[Outcome, None, None]:
    """Outcomes as they come. When it ends, the requests that are still open are dropped."""
    waiting, running = iter(passages), set[asyncio.Task[Outcome]]()
    with asyncio.Runner() as runner:
        try:
            while True:
                for passage in islice(waiting, jobs - len(running)):
                    running.add(runner.get_loop().create_task(_label(passage, prompter, endpoint)))
                if not running:
                    return
                done, _ = runner.run(asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED))
                for task in sorted(done, key=lambda task: task.exception() is not None):
                    running.remove(task)
                    yield task.result()
        finally:
            runner.run(_end(running, endpoint))


async def _end(tasks: set[asyncio.Task[Outcome]], endpoint: Endpoint) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    await endpoint.close()


async def _label(passage: Passage, prompter: Prompter, endpoint: Endpoint) -> Outcome:
    """A second answer must mend each fault. One that only drops findings would store them as absent."""
    messages, scheme = prompter.messages(passage.text), prompter.scheme
    try:
        answer = await endpoint.ask(messages, scheme.json_schema)
        findings, faults = read_answer(answer, passage.text, scheme)
        if faults:
            messages += asking_again(answer, faults, some_kept=bool(findings))
            second = await endpoint.ask(messages, scheme.json_schema)
            mended, remaining = read_answer(second, passage.text, scheme)
            if remaining or len(mended - findings) < len(faults):
                raise NoAnswerError(f"asking again did not help; {(remaining or faults)[0].cause}")
            findings |= mended
    except NoAnswerError as failure:
        return Outcome(passage, set(), failure)
    return Outcome(passage, findings)
