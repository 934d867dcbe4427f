"""From documents to a page that is served until the user ends it."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from ..errors import AnnotationError
from ..formats.json_text import Record
from ..training.hints import check_seeds
from ..training.raw import Passage
from .background import Trainer
from .cards import CardFinding, key_of
from .checking import open_sample
from .coach import Offered
from .cutting import cut
from .scheme import Scheme
from .server import listen
from .session import Session
from .storage import Storage
from .student import Hints
from .teacher import FileTeacher

SAMPLE = 1_500_000  # characters of the documents from which passages are picked
HEAD_START = 3.0  # seconds of reading, after which labelling begins and the rest is read meanwhile


@dataclass(frozen=True, kw_only=True)
class Setup:
    """The options of the command. `announce` is given the page's address."""

    output: Path
    labels: Sequence[str]
    seeds: Hints
    roles: Hints
    only: str | None
    base: str | None
    lang: str | None
    port: int
    announce: Callable[[str], object]


def label(documents: Iterable[Record], setup: Setup) -> None:
    """Serves passages of the documents until Ctrl-C, which is its normal end."""
    with _opened(setup, is_sample=False) as (session, serve), ExitStack() as stack:
        trainer = Trainer(session, check_seeds(setup.seeds, (), []), setup.base, setup.lang)
        stack.callback(trainer.stop)
        teacher = FileTeacher(setup.only, setup.labels)

        def adopt(known: Scheme) -> bool:
            """A session with labels of its own takes none from a model that shares none of them."""
            ours = session.work.scheme
            if fits := not ours.labels or any(map(ours.present_name, known.labels)):
                session.adopt(known, new_labels=not setup.labels)
            return fits and bool(known.labels)

        def offer(passages: Offered) -> None:
            trainer.offer(passages if adopt(teacher.scheme) else dict.fromkeys(passages))

        samples = _samples(documents, teacher)
        if not (passages := next(samples)):
            raise AnnotationError("The documents have no prose to label.")
        offer(passages)
        adopt(trainer.loaded())
        if not session.work.scheme.labels:
            raise AnnotationError("Name your labels, as in --labels obligation,permission, or start from -m rules.")
        trainer.start()
        serve(map(offer, samples))


def check(findings: Path, size: int, setup: Setup) -> tuple[int, int]:
    """Serves a random sample of the file's documents until Ctrl-C. Returns how many are checked, and of how many."""
    with _opened(setup, is_sample=True) as (session, serve):
        open_sample(session, findings, size, setup.only, setup.lang)
        serve(())
        return len(session.work.finished), len(session.advice.chosen)


@contextmanager
def _opened(setup: Setup, *, is_sample: bool) -> Iterator[tuple[Session, Callable[[Iterable[None]], None]]]:
    """The session, and a function that serves its page and meanwhile does the given work."""
    storage = Storage(setup.output)
    with storage.locked():
        labels = [*(setup.labels or setup.roles), *setup.seeds]
        session = Session(storage, labels, setup.roles, is_sample=is_sample)
        server, address = listen(session, setup.port)

        def serve(work: Iterable[None]) -> None:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                with suppress(KeyboardInterrupt):
                    setup.announce(address)
                    list(work)
                    while True:
                        time.sleep(60)
            finally:
                server.shutdown()
                session.changed.acquire()  # a step that is being saved ends first, and no other begins

        try:
            yield session, serve
        finally:
            server.server_close()


def _samples(documents: Iterable[Record], teacher: FileTeacher) -> Iterator[Offered]:
    """An even sample of the passages so far: soon, then at growing intervals, and at the end."""
    kept: dict[Passage, Sequence[CardFinding] | None] = {}
    size, start, due = 0, 0.0, HEAD_START
    for record in documents:
        start = start or time.monotonic()  # the first document waits for imports
        findings = teacher.read(record)
        for passage in cut(Passage(str(record["id"]), record["text"])):
            kept[passage] = findings and [inside for finding in findings if (inside := finding.within(passage))]
            size += len(passage.text)
            if size > SAMPLE:
                kept, size = _thinned(kept), 0
            if time.monotonic() - start > due:
                yield _thinned(kept)
                due = 4 * (time.monotonic() - start)
    yield _thinned(kept)


def _thinned(offered: Offered) -> dict[Passage, Sequence[CardFinding] | None]:
    """The distinct passages with the highest hashes, which do not depend on the order of the files."""
    by_key = {key_of(passage.text): passage for passage in reversed(list(offered))}
    kept, room = {}, SAMPLE
    for _, passage in sorted(by_key.items(), reverse=True):
        if room > 0:
            kept[passage] = offered[passage]
            room -= len(passage.text)
    return kept
