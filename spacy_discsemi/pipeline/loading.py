"""Finding a discourse pipeline by name or folder."""

from pathlib import Path
from typing import Any

from spacy import util
from spacy.language import Language

from ..errors import DiscsemiError, PipelineError

BUNDLED = Path(__file__).parents[1] / "models"


def load_pipeline(model: str | Path, **overrides: Any) -> Language:
    """A bundled pipeline by its name, or a saved one by its folder. No code is imported from the folder."""
    bundled = {path.parent.name: path.parent for path in BUNDLED.glob("*/config.cfg")}
    path = bundled.get(model) if isinstance(model, str) and model in bundled else Path(model).expanduser()
    if path is None or not (path / "config.cfg").is_file():
        raise PipelineError(
            f"There is no pipeline {str(model)!r}. Give {', '.join(sorted(bundled))} "
            "or the folder of a saved pipeline, the one that holds config.cfg."
        )
    try:
        return util.load_model_from_path(path, **overrides)
    except DiscsemiError:
        raise
    except (OSError, ValueError, KeyError) as error:
        raise PipelineError(f"The pipeline in {path} cannot be loaded; save or train it again. {error}") from error


def load_for_coherence(model: str | Path) -> Language:
    """The pipeline with only its encoder and its coherence scorer switched on."""
    nlp = load_pipeline(model)
    factories = {name: nlp.get_pipe_meta(name).factory for name in nlp.component_names}
    if "discsemi_coherence" not in factories.values():
        raise PipelineError(f"The pipeline {str(model)!r} has no coherence scorer. Use en or en_open.")
    for name, factory in factories.items():
        (nlp.enable_pipe if factory in ("tok2vec", "transformer", "discsemi_coherence") else nlp.disable_pipe)(name)
    return nlp


def blank(lang: str) -> Language:
    try:
        return util.get_lang_class(lang)()
    except ImportError as error:
        raise PipelineError(
            f"spaCy cannot tokenise the language {lang!r}. Give a code such as en or de. {error}"
        ) from None
