"""What `train` is told, and what it tells."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import AnnotationError, LanguageError, warn_of
from ..progress import Track, untracked
from .assembly import Recipe

logger = logging.getLogger("spacy_discsemi")

Words = Mapping[str, Sequence[str]]  # by label
Report = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Options:
    """How `train` reads and fits, and whom it tells.

    `show` gets the report with the text of its examples, which the pipeline does not keep. `skipped` is told of each
    document that an English base cannot read.
    """

    lang: str | None = None
    base: str | Path | None = None
    teacher: str | Path | None = None
    scheme: str = "custom"
    label_column: str = "label"
    syntax: str | None = None
    recipe: Recipe | None = None
    jobs: int = 1
    scheduler: str | None = None

    warn: Callable[[str], object] = logger.warning
    skipped: Callable[[LanguageError], object] = warn_of
    show: Callable[[Report], object] = lambda report: None
    track: Track = untracked

    def __post_init__(self) -> None:
        if not self.scheme.strip():
            raise AnnotationError("The scheme needs a name.")
