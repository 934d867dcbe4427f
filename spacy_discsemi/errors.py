"""The errors that a user can cause and mend. Each message says what was found, where, and what to do."""

import os
from pathlib import Path


def name_of(path: Path) -> str:
    """The path as text that can be stored, though its bytes be no UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


class DiscsemiError(ValueError):
    """Base of the package's errors."""


class PipelineError(DiscsemiError):
    """A pipeline is missing, untrained or put together wrongly."""


class AnnotationError(DiscsemiError):
    """Annotations are invalid, or absent where they are needed."""


class FileError(DiscsemiError):
    """A file cannot be read or written."""

    def __init__(self, path: Path, problem: str, line: int | None = None) -> None:
        super().__init__(path, problem, line)
        self.path, self.problem, self.line = path, problem, line

    def __str__(self) -> str:
        name = "standard input" if str(self.path) == "-" else name_of(self.path)
        return f"{name}{f', line {self.line}' if self.line else ''}: {self.problem}"


class NoTextError(FileError):
    """A file is whole, but holds no documents: a table without a column of texts, say."""
