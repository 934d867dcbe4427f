"""Finding a discourse pipeline by name or folder."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy import util
from spacy.language import Language
from thinc.api import Config

from .. import __version__, limits
from ..errors import DiscsemiError, PipelineError
from ..layout.tokenizing import bound_words
from .confinement import check_links, confine, is_inside
from .languages import set_language
from .versions import check_format

BUNDLED = Path(__file__).parents[1] / "models"
SHARED = BUNDLED / "finders"  # weights that several bundled pipelines use

_DIGESTED = ("config.cfg", "cfg", "model", "theta", "tokenizer", "vectors", "key2row", "lookups.bin")


def _folder(model: str | Path) -> Path:
    bundled = {path.parent.name: path.parent for path in BUNDLED.glob("*/config.cfg")}
    path = bundled[model] if isinstance(model, str) and model in bundled else Path(model).expanduser()
    if not (path / "config.cfg").is_file():
        raise PipelineError(
            f"There is no pipeline {str(model)!r}. Give {', '.join(sorted(bundled))} "
            "or the folder of a saved pipeline, the one that holds config.cfg."
        )
    return path


def load_pipeline(model: str | Path, lang: str | None = None, **overrides: Any) -> Language:
    """A bundled pipeline by its name, or a saved one by its folder. The overrides are those of `spacy.load`."""
    path = _folder(model)
    load: Callable[..., Language] = util.load_model_from_path if path.parent == BUNDLED else _load_confined
    try:
        nlp = load(path, **overrides)
    except DiscsemiError:
        raise
    except (OSError, ValueError, KeyError, TypeError, AttributeError, ImportError) as error:
        raise PipelineError(f"The pipeline in {path} cannot be loaded; save or train it again. {error}") from error
    nlp.max_length = limits.DOCUMENT
    return set_language(bound_words(nlp), lang)


def as_pipeline(model: Language | str | Path) -> Language:
    return model if isinstance(model, Language) else load_pipeline(model)


def needs_english(model: str, lang: str | None) -> bool:
    """Whether that pipeline will leave other languages alone. It is not loaded."""
    if lang is not None or model == "none":
        return False
    try:
        config = util.load_config(_folder(model) / "config.cfg")
        parts = config["components"].values()
        checking = (part.get("check_language", part.get("factory") == "discsemi_segmenter") for part in parts)
        return config["nlp"]["lang"] == "en" and any(checking)
    except (OSError, ValueError, KeyError):  # loading says what is wrong
        return False


def _load_confined(path: Path, *, config: dict[str, Any] | None = None, **options: Any) -> Language:
    """As `spacy.load`, but the pipeline is built from the very config that was checked, with its variables filled."""
    check_links(path)
    meta = util.get_model_meta(path)
    check_format(meta)
    overrides = util.dict_to_dot(config or {}, for_overrides=True)
    saved = util.load_config(path / "config.cfg", overrides=overrides)
    filled = saved.interpolate()
    confine(filled, path, overrides)
    nlp = util.load_model_from_config(filled, meta=meta, **options)
    for name in nlp.component_names:  # so that the pipeline is saved with its variables again
        settings = nlp.get_pipe_config(name)
        settings.update(Config(settings).merge(saved["components"][name]))
    return nlp.from_disk(path, exclude=options.get("exclude", ()), overrides=overrides)


def portable(model: str) -> str:
    """A name for the pipeline that holds in any working folder."""
    path = _folder(model)
    return path.name if path.parent == BUNDLED else str(path.resolve())


def fingerprint(model: str) -> str:
    """A digest of the pipeline's files and the package's version."""
    digest = hashlib.sha256(__version__.encode())
    folder = _folder(model)
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        if path.name in _DIGESTED and (folder.parent == BUNDLED or is_inside(path, folder)):
            digest.update(path.read_bytes())
    for path in sorted(SHARED.iterdir()) if folder.parent == BUNDLED else ():
        digest.update(path.read_bytes())
    return digest.hexdigest()


def load_for_coherence(model: str | Path, lang: str | None = None) -> Language:
    """The pipeline with only its encoder and its coherence scorer switched on."""
    nlp = load_pipeline(model, lang)
    factories = {name: nlp.get_pipe_meta(name).factory for name in nlp.component_names}
    if "discsemi_coherence" not in factories.values():
        raise PipelineError(f"The pipeline {str(model)!r} has no coherence scorer. Use en or en_open.")
    for name, factory in factories.items():
        (nlp.enable_pipe if factory in ("tok2vec", "transformer", "discsemi_coherence") else nlp.disable_pipe)(name)
    return nlp
