"""Running one function over many shards, with the same results in the same order wherever it runs."""

import logging
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from importlib import import_module
from multiprocessing import get_context, parent_process
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from threadpoolctl import threadpool_limits

from .errors import DiscsemiError

if TYPE_CHECKING:
    from distributed import Client
    from distributed import Future as DaskFuture

SHARD = 100_000  # about how many characters a shard holds
PATIENCE = 30  # seconds to wait for a scheduler, and for a worker when there is none

T = TypeVar("T")
R = TypeVar("R")
Submit = Callable[..., "Pending"]

logger = logging.getLogger("spacy_discsemi")


class Pending(Protocol):
    def result(self) -> Any: ...


@dataclass(frozen=True)
class Workers:
    """Where shards run: in `jobs` processes, or on the Dask scheduler at that address."""

    jobs: int = 1
    scheduler: str | None = None
    running: tuple[Submit, int] | None = None  # processes that were started ahead, and how many shards they take

    def __post_init__(self) -> None:
        if self.jobs < 1 or (self.jobs > 1 and self.scheduler):
            raise DiscsemiError("Give either --jobs, 1 or more, or --scheduler, whose cluster has its own workers.")

    @contextmanager
    def started(self, module: str) -> Iterator["Workers"]:
        """Have the processes start now and import the module, while this one is still importing its own."""
        if self.jobs == 1:
            yield self
            return
        with _processes(self.jobs) as (submit, ahead):
            for _ in range(self.jobs):
                submit(_preload, module)
            yield replace(self, running=(submit, ahead))

    def map(
        self, function: Callable[[T], R], shards: Iterable[T], known: Callable[[T], R | None] = lambda shard: None
    ) -> Iterator[tuple[T, R]]:
        """Each shard with its result. Few are held at a time, and one whose result is `known` is not run."""
        waiting: deque[tuple[T, Pending]] = deque()
        with self._place() as (submit, ahead):
            for shard in shards:
                result = known(shard)
                waiting.append((shard, submit(_run, function, shard) if result is None else _done(result)))
                while len(waiting) > ahead:
                    yield waiting[0][0], waiting.popleft()[1].result()
            yield from ((shard, future.result()) for shard, future in waiting)

    def _place(self) -> AbstractContextManager[tuple[Submit, int]]:
        if self.running:
            return nullcontext(self.running)
        return _cluster(self.scheduler) if self.scheduler else _processes(self.jobs) if self.jobs > 1 else _here()


def in_shards(items: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    shard, total = [], 0
    for item in items:
        shard.append(item)
        if (total := total + size(item) + 100) >= SHARD:
            yield shard
            shard, total = [], 0
    if shard:
        yield shard


@contextmanager
def collecting_warnings(messages: list[str]) -> Iterator[None]:
    """Keep what this thread logs in the block, so that it reaches the user from any worker."""
    thread = threading.get_ident()

    def is_passed_on(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            messages.append(record.getMessage())
        return record.thread != thread

    logger.addFilter(is_passed_on)
    try:
        yield
    finally:
        logger.removeFilter(is_passed_on)


def _preload(module: str) -> None:
    import_module(module)


def _run(function: Callable[[T], R], shard: T) -> R:
    with threadpool_limits(1, "blas"):  # its rounding depends on the number of threads, and it gains little from more
        return function(shard)


def _done(result: object) -> Future:
    future: Future = Future()
    future.set_result(result)
    return future


@contextmanager
def _here() -> Iterator[tuple[Submit, int]]:
    yield lambda function, *arguments: _done(function(*arguments)), 0


@contextmanager
def _processes(jobs: int) -> Iterator[tuple[Submit, int]]:
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), initializer=end_with_parent)
    try:
        yield pool.submit, 4 * jobs
    except BrokenExecutor:
        raise DiscsemiError("A worker process died, most likely for lack of memory. Use fewer --jobs.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def end_with_parent() -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def watch(parent: Any) -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, args=[parent_process()], daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Submit, int]]:
    """The scheduler gives the shards of a worker that dies to another."""
    try:
        from distributed import Client
    except ImportError:
        raise DiscsemiError(
            "--scheduler needs the extra 'cluster'. In a clone of spacy-discsemi, run: pip install \".[cluster]\""
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DiscsemiError(f"No Dask scheduler answers at {address}. Start it with `dask scheduler`.") from error
    try:
        cluster = _Cluster(client, address)
        yield cluster.submit, 4 * max(cluster.wait_for_threads(), 2)
    finally:
        with suppress(OSError):  # the scheduler may be gone
            client.close(timeout=5)


@dataclass(frozen=True)
class _Cluster:
    """Dask waits for ever for a worker, and has many errors for a lost scheduler. Here each is one message."""

    client: "Client"
    address: str

    def submit(self, function: Callable, *arguments: object) -> Pending:
        with self._connected():
            return _Task(self, self.client.submit(function, *arguments, pure=False))

    def wait_for_threads(self) -> int:
        start, warned = time.monotonic(), False
        while not (threads := self._threads()):
            if time.monotonic() - start > PATIENCE:
                raise DiscsemiError(f"The scheduler at {self.address} has no workers. Start them with `dask worker`.")
            if not warned:
                logger.warning("The scheduler at %s has no workers. Waiting %d s for one.", self.address, PATIENCE)
            warned = True
            time.sleep(0.5)
        return threads

    def result(self, future: "DaskFuture") -> Any:
        from distributed import KilledWorker

        while True:
            try:
                with self._connected(future):
                    with suppress(TimeoutError):
                        future.exception(timeout=2)  # unlike `result`, it only waits
                    if future.done():
                        return future.result()
            except KilledWorker:
                problem = "Several workers died on the same shard, most likely for lack of memory."
                raise DiscsemiError(f"{problem} Give the workers at {self.address} more.") from None
            self.wait_for_threads()

    def _threads(self) -> int:
        with self._connected():
            return sum(self.client.sync(self.client.scheduler.ncores, callback_timeout=PATIENCE).values())

    @contextmanager
    def _connected(self, future: "DaskFuture | None" = None) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if future is not None and future.status == "error":  # raised by the task itself
                raise
            if self.client.status == "running" and not isinstance(error, OSError | CancelledError):
                raise
            raise DiscsemiError(f"The scheduler at {self.address} is gone. Start it and run again.") from None


@dataclass(frozen=True)
class _Task:
    cluster: _Cluster
    future: "DaskFuture"

    def result(self) -> Any:
        return self.cluster.result(self.future)
