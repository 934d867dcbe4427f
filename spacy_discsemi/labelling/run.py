"""From documents to a page that is served until the user ends it."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from ..errors import AnnotationError
from ..training.hints import check_roles, check_seeds
from ..training.raw import Passage, TextSampler
from .background import Trainer
from .coach import Hints
from .cutting import cut
from .server import listen
from .session import Session
from .storage import Storage

SAMPLE = 1_500_000  # characters of the documents from which passages are picked
HEAD_START = 3.0  # seconds of reading, after which labelling begins and the rest is read meanwhile


def serve(
    documents: Iterable[Passage],
    output: Path,
    labels: Sequence[str],
    *,
    seeds: Hints,
    roles: Hints,
    base: str | None,
    lang: str | None,
    port: int,
    announce: Callable[[str], object],
) -> None:
    """Serves until Ctrl-C, which is its normal end. `announce` is given the page's address."""
    storage = Storage(output)
    with storage.locked(), ExitStack() as stack:
        session = Session(storage, [*labels, *seeds], roles)
        if not session.work.labels:
            raise AnnotationError("Name your labels, as in --labels obligation,permission.")
        session.roles = check_roles(roles, [*session.work.labels, *session.work.renamed])
        server, address = listen(session, port)
        stack.callback(server.server_close)
        trainer = Trainer(session, check_seeds(seeds, (), []), base, lang)
        stack.callback(trainer.stop)
        samples = _samples(documents)
        if not (passages := next(samples, None)):
            raise AnnotationError("The documents have no prose to label.")
        trainer.offer(passages)
        trainer.start()
        stack.callback(session.changed.acquire)  # a step that is being saved ends first, and no other begins
        threading.Thread(target=server.serve_forever, daemon=True).start()
        stack.callback(server.shutdown)
        with suppress(KeyboardInterrupt):
            announce(address)
            for passages in samples:
                trainer.offer(passages)
            while True:
                time.sleep(60)


def _samples(documents: Iterable[Passage]) -> Iterator[list[Passage]]:
    """An even sample of the passages so far: soon, then at growing intervals, and at the end."""
    sampler, start, due = TextSampler(SAMPLE), time.monotonic(), HEAD_START
    for passage in (passage for document in documents for passage in cut(document)):
        sampler.add(passage)
        if time.monotonic() - start > due:
            yield sampler.passages
            due = 4 * (time.monotonic() - start)
    yield sampler.passages
