"""The trained networks that a user's finder starts from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..doc.examples import Example
from ..errors import PipelineError
from ..layout.tokenizing import blank
from ..pipeline.languages import is_english, language_code
from ..pipeline.loading import load_pipeline
from ..pipeline.network import NetworkPipe

COMPONENT = "discsemi_network"

# The bundled finders by name, each with a pipeline that has it and its component there.
FINDERS = {
    "rules": ("en_open", "rules"),
    "causal": ("en_open", "causal"),
    "rules_trf": ("en_trf", "rules"),
    "causal_trf": ("en_trf", "causal"),
}
OPEN = "en_open"  # whose licence and sources are those of them all

# For each base, the finder that a new scheme starts from.
STARTS = {"en": "rules", "en_open": "rules", "en_trf": "rules_trf"}


@dataclass(frozen=True)
class Start:
    """With `is_adapted`, the user asked for this finder, so it keeps its labels. Otherwise it only lends weights."""

    name: str
    config: dict[str, Any]  # of its component
    weights: bytes
    labels: tuple[str, ...]
    meta: dict[str, Any]  # of its pipeline
    is_adapted: bool

    @property
    def scheme(self) -> str:
        return str(self.config["scheme"])

    def pipeline(self, scheme: str, lang: str | None) -> Language:
        """A pipeline of this finder alone, with the licence and sources of its weights."""
        nlp = blank(language_code(lang or self.meta["lang"]))
        check_language = lang is None and nlp.lang == "en" and (self.name in FINDERS or self.config["check_language"])
        own = {"scheme": scheme, "weights": "", "threshold": None, "check_language": check_language}
        nlp.add_pipe(COMPONENT, config=self.config | own)
        network_of(nlp).from_bytes(self.weights)
        nlp.meta.update({key: self.meta[key] for key in ("license", "sources", "requirements") if key in self.meta})
        nlp.meta["base"] = {"name": self.name, "version": self.meta["version"], "license": self.meta["license"]}
        nlp.meta["description"] = f"Findings of the scheme {scheme!r}."
        return nlp


def network_of(nlp: Language) -> NetworkPipe:
    pipe = nlp.get_pipe(COMPONENT)
    assert isinstance(pipe, NetworkPipe)
    return pipe


def named_start(base: str | None) -> Start | None:
    """The finder that `base` names: a bundled one, or a network that `train` saved. None if it names a parser."""
    if base in FINDERS:
        return _bundled(base, is_adapted=True)
    if base and Path(base, COMPONENT).expanduser().is_dir():
        nlp = load_pipeline(base)
        return Start(Path(base).resolve().name, *_component(nlp, COMPONENT), nlp.meta, is_adapted=True)
    return None


def default_start(base: str | None, examples: Sequence[Example]) -> Start:
    """The start for a new scheme. Examples of the scheme `rules`, such as its corrected output, adapt that finder."""
    if base and base not in STARTS:
        raise PipelineError(
            f"Findings with three or more roles, or optional ones, need a trained finder to start from, and the base "
            f"{base!r} has none. Leave out --base, or give one of {', '.join(dict.fromkeys([*STARTS, *FINDERS]))}."
        )
    if any(finding.scheme == "rules" for example in examples for finding in example.findings):
        return _bundled("rules_trf" if base == "en_trf" else "rules", is_adapted=True)
    return _bundled(STARTS[base or "en"], is_adapted=False)


def start_advice(start: Start, lang: str | None) -> list[str]:
    if is_english(lang) or start.name not in FINDERS:
        return []
    return [f"The network starts from {start.name!r}, which knows only English. Expect to need many more examples."]


@cache
def _bundled(name: str, *, is_adapted: bool) -> Start:
    pipeline, component = FINDERS[name]
    nlp = load_pipeline(pipeline)
    meta = nlp.meta if pipeline == OPEN else load_pipeline(OPEN).meta
    return Start(name, *_component(nlp, component), meta, is_adapted)


def _component(nlp: Language, name: str) -> tuple[dict[str, Any], bytes, tuple[str, ...]]:
    config = {key: value for key, value in nlp.config.interpolate()["components"][name].items() if key != "factory"}
    pipe = nlp.get_pipe(name)
    assert isinstance(pipe, NetworkPipe)
    return config, pipe.to_bytes(), pipe.labels
