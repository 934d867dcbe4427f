"""The finished shards of a run, kept beside its output so that an interrupted run resumes."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import srsly
from filelock import FileLock, Timeout

from ..errors import FileError
from .annotate import Results


class Journal:
    """A file for each shard, named by its content. Changed inputs or options thus never meet old results."""

    def __init__(self, output: Path) -> None:
        self.output, self.folder = output, output.with_name(output.name + ".resume")
        self.keys: list[str] = []
        self._lock = FileLock(self.folder / "lock")

    def open(self) -> None:
        """One run at a time has the folder. The system takes the lock from a run that is killed."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire(timeout=0)
        except Timeout:
            raise FileError(self.output, "another run is writing it. Wait for that, or choose another name.") from None
        except OSError as error:
            raise self._unwritable(error) from None

    def _unwritable(self, error: OSError) -> FileError:
        return FileError(self.output, f"cannot be written ({error.strerror or error}).")

    def get(self, key: str) -> Results | None:
        try:
            return Results(*srsly.msgpack_loads(zlib.decompress((self.folder / f"{key}.shard").read_bytes())))
        except (OSError, zlib.error):  # absent, or cut off by the interruption
            return None

    def add(self, key: str, results: Results) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.get(key):
                (self.folder / f"{key}.shard").write_bytes(zlib.compress(srsly.msgpack_dumps(results), 1))
        except OSError as error:
            raise self._unwritable(error) from None
        self.keys.append(key)

    def documents(self) -> Iterator[object]:
        for key in self.keys:
            if (results := self.get(key)) is None:
                raise FileError(self.folder, "lost a file during the run. Run the same command again.")
            yield from results.documents

    def files(self) -> list[Path]:
        return list(self.folder.glob("*.shard")) if self.folder.is_dir() else []

    def close(self, *, keep: bool) -> None:
        with suppress(OSError):
            for file in () if keep else self.files():
                file.unlink()
        self._lock.release()
        if not keep:
            with suppress(OSError):
                Path(self._lock.lock_file).unlink(missing_ok=True)
                self.folder.rmdir()


@contextmanager
def journal_of(output: Path) -> Iterator[Journal]:
    """The journal is removed when the block succeeds, or fails with too little done to be worth keeping."""
    journal, finished = Journal(output), False
    journal.open()
    try:
        yield journal
        finished = True
    finally:
        journal.close(keep=not finished and len(journal.files()) > 1)
