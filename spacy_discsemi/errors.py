"""The errors that a user can cause and mend. Each message says what was found, where, and what to do."""

import os
import warnings
from pathlib import Path


def name_of(path: Path) -> str:
    """The path as text that can be stored, though its bytes be no UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def place_of(path: Path, line: int | None = None) -> str:
    name = "standard input" if str(path) == "-" else name_of(path)
    return f"{name}, line {line}" if line else name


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
        return f"{place_of(self.path, self.line)}: {self.problem}"


class NoTextError(FileError):
    """A file is whole, but holds no documents: a table without a column of texts, say."""


class BadLabelsError(FileError):
    """A document has findings or relations that cannot be read."""


class LanguageError(DiscsemiError):
    """An English model was given a document that is clearly in another language."""

    def __init__(self, place: str, language: str) -> None:
        super().__init__(place, language)
        self.place, self.language = place, language

    def __str__(self) -> str:
        return (
            f"{self.place}: skipped, because it is in {self.language} and the model reads only English. "
            "Use -m xx_trf. To read it as English, add --lang en."
        )


class LanguageWarning(UserWarning):
    """An English model left a document alone, because it is clearly in another language."""


def warn_of(error: LanguageError) -> None:
    warnings.warn(str(error), LanguageWarning, stacklevel=3)
