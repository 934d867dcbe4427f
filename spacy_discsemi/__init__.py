"""Discourse analysis for spaCy: `spacy.load("spacy_discsemi")`, or `nlp.add_pipe("discsemi")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathlib import Path

    from spacy.language import Language

    from . import errors, features, files, formats, plugins, training  # noqa: F401
    from .analysis.central import central
    from .analysis.chunks import chunks
    from .analysis.records import records
    from .doc.annotations import Pair, Relation, Unit
    from .doc.findings import Finding
    from .errors import DiscsemiError
    from .tasks.counting import count
    from .tasks.evaluate import evaluate
    from .tasks.predict import predict
    from .training.train import train
    from .views.page import render

__version__ = "0.1.0"
__all__ = [
    "DiscsemiError",
    "Finding",
    "Pair",
    "Relation",
    "Unit",
    "central",
    "chunks",
    "count",
    "evaluate",
    "load",
    "predict",
    "records",
    "render",
    "train",
]

# Imported on first use, so that `discsemi --help` does not wait for spaCy.
_HOMES = {
    "DiscsemiError": "errors",
    "Finding": "doc.findings",
    "Pair": "doc.annotations",
    "Relation": "doc.annotations",
    "Unit": "doc.units",
    "central": "analysis.central",
    "chunks": "analysis.chunks",
    "count": "tasks.counting",
    "evaluate": "tasks.evaluate",
    "predict": "tasks.predict",
    "records": "analysis.records",
    "render": "views.page",
    "train": "training.train",
}
_MODULES = {"errors", "features", "files", "formats", "plugins", "training"}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        import_module(".training.assembly" if name == "training" else f".{name}", __name__)
        return globals()[name]
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def load(
    model: "str | Path" = "en", *, lang: str | None = None, only: str | None = None, **overrides: Any
) -> "Language":
    """A bundled pipeline by name, or a saved one by folder. `spacy.load("spacy_discsemi")` calls this.

    `lang` is the code of the texts' language. It chooses the tokens of `xx_trf`, and "en" makes an English model read
    every text. `only` names the one scheme to find, and switches off each component that it does not need.
    The overrides are those of `spacy.load`.
    """
    from .pipeline.loading import load_pipeline
    from .pipeline.schemes import run_only

    nlp = load_pipeline(model, lang, **overrides)
    return run_only(nlp, only) if only else nlp
