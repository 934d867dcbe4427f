"""Keeping a saved pipeline to its folder: what it loads may name no file outside, and bring no code."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import srsly
from thinc.api import Config

from ..errors import PipelineError

_PARTS = ("config.cfg", "meta.json", "tokenizer", "vocab")  # what spaCy reads besides the components
_REGISTRIES = {  # those of networks and components, as against readers and loggers
    *("@architectures", "@layers", "@initializers", "@losses", "@scorers", "@misc", "@callbacks"),
    *("@tokenizers", "@vectors", "@span_getters", "@annotation_setters"),
}
_LOADERS = ("spacy.copy_from_base_model.", "spacy.KBFromFile.")
_OUR_TRANSFORMERS = ("discsemi.FrozenTransformer.", "discsemi.TunedTransformer.", "discsemi.MultilingualTokenizer.")
_PATH_SETTING = re.compile(r"(.*_)?(path|file|filename|dir|directory|folder)s?")
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")

Section = dict[str, Any]


def is_inside(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())


def check_links(folder: Path, parts: Sequence[str | Path] = _PARTS) -> None:
    """A link in these parts of the folder must lead to a file in the folder."""
    for part in (folder / name for name in parts):
        for path in _with_contents(part):
            if path.is_symlink() and not (is_inside(path, folder) and path.is_file()):
                raise _refusal(folder, f"{path.relative_to(folder)} is a link. Put a copy in its place")


def _with_contents(path: Path) -> Iterator[Path]:
    yield path
    yield from path.rglob("*")


def confine(config: Config, folder: Path, overrides: dict[str, Any]) -> None:
    """Check an interpolated config, and turn off its caches. Values among the caller's `overrides` are trusted.

    Loading resolves [nlp] and [components]. The other sections serve training, which a user starts on purpose.
    """
    trusted = [value for section in _sections(overrides) for value in section.values()]
    for name, component in config["components"].items():
        if name in _PARTS or re.search(r"[/\\:]|^\.*$", name):
            raise _refusal(folder, f"a component has the name {name!r}")
        if "source" in component and component["source"] not in trusted:
            raise _refusal(folder, f"the component {name!r} comes from {component['source']!r}")
        check_links(folder, [name])
        if any(_function(section).startswith("spacy-transformers.") for section in _sections(component)):
            _check_saved_transformers(folder, name)
    for section in _sections([config["nlp"], config["components"]]):
        _check_section(section, folder, trusted)
        if _function(section).startswith(_OUR_TRANSFORMERS):
            _confine_transformer(section, folder, trusted)


def _sections(value: object) -> Iterator[Section]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list | tuple) else ():
        yield from _sections(item)


def _function(section: Section) -> str:
    return next((str(value) for key, value in section.items() if key.startswith("@")), "")


def _check_section(section: Section, folder: Path, trusted: list[object]) -> None:
    for key, value in section.items():
        if not value or value in trusted:
            continue
        if key.startswith("@") and (key not in _REGISTRIES or str(value).startswith(_LOADERS)):
            raise _refusal(folder, f"its config calls {value}")
        if key == "*" and "@layers" not in section:
            raise _refusal(folder, f"its config gives {_function(section)} settings without names")
        if key == "trust_remote_code" or (_PATH_SETTING.fullmatch(key) and _leads_out(value, folder)):
            raise _refusal(folder, f"its config sets {key} to {value!r}")


def _leads_out(value: object, folder: Path) -> bool:
    if isinstance(value, list):
        return any(_leads_out(item, folder) for item in value)
    return isinstance(value, str) and not is_inside(Path(value).expanduser(), folder)


def _confine_transformer(section: Section, folder: Path, trusted: list[object]) -> None:
    """Its files are on the hub or in the folder. The cache that served in training is not needed to run it."""
    if "cache" in section and section["cache"] not in trusted:
        section["cache"] = None
    name, revision = section["name"], section.get("revision")
    if revision and revision not in trusted and not _HUB_NAME.fullmatch(revision):
        raise _refusal(folder, f"its transformer has the revision {revision!r}")
    if name in trusted or (_HUB_NAME.fullmatch(name) and not Path(name).exists()):
        return
    if not is_inside(Path(name), folder):
        raise _refusal(folder, f"its transformer lies in {name}. Move that into the folder, and change config.cfg")
    check_links(folder.resolve(), [Path(name).resolve()])


def _check_saved_transformers(folder: Path, name: str) -> None:
    """spacy-transformers unpacks a tokenizer's files from the weights, and loads them with saved options."""
    path = folder / name / "model"
    layers = srsly.read_msgpack(path)["shims"] if path.is_file() else ()
    for saved in (srsly.msgpack_loads(shim) for shims in layers for shim in shims):
        files = dict(saved.get("tokenizer", {}))
        options = files.pop("kwargs", {})
        is_plain = all(re.fullmatch(r"\w[\w.-]*", file) and not file.endswith(".py") for file in files)
        if not is_plain or options.keys() - {"use_fast"}:
            raise _refusal(folder, f"the transformer of {name!r} brings code or paths of its own")


def _refusal(folder: Path, reason: str) -> PipelineError:
    return PipelineError(
        f"The pipeline in {folder} may use nothing outside its folder, but {reason}. "
        "If you trust it, spacy.load opens it as it is."
    )
