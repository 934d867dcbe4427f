"""The finished shards of a run, kept beside its output so that an interrupted run resumes."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import srsly

from ..errors import FileError
from .annotate import Results


class Journal:
    """A file for each shard, named by its content. Changed inputs or options thus never meet old results."""

    def __init__(self, output: Path) -> None:
        self.output, self.folder = output, output.with_name(output.name + ".resume")
        self.keys: list[str] = []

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
            raise FileError(self.output, f"cannot be written ({error.strerror or error}).") from None
        self.keys.append(key)

    def documents(self) -> Iterator[bytes]:
        for key in self.keys:
            if (results := self.get(key)) is None:
                raise FileError(self.folder, "lost a file during the run. Run the same command again.")
            yield from results.documents

    def files(self) -> list[Path]:
        return list(self.folder.glob("*.shard")) if self.folder.is_dir() else []

    def remove(self) -> None:
        with suppress(OSError):
            for file in self.files():
                file.unlink()
            self.folder.rmdir()


@contextmanager
def journal_of(output: Path) -> Iterator[Journal]:
    """The journal is removed when the block succeeds, or fails with too little done to be worth keeping."""
    journal, finished = Journal(output), False
    try:
        yield journal
        finished = True
    finally:
        if finished or len(journal.files()) < 2:
            journal.remove()
