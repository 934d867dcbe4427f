"""Which pipeline suits a language, and what an English one must leave alone."""

import re
from typing import Protocol, runtime_checkable

from spacy.language import Language
from spacy.util import find_matching_language

from ..errors import PipelineError
from ..layout.tokenizing import language_rules
from .tokenizer import MultilingualTokenizer

MULTILINGUAL = "xx_trf"
INSTALL = 'pip install ".[transformers]" in a clone of spacy-discsemi'


@runtime_checkable
class _Checking(Protocol):
    """A component that can leave alone what is not English."""

    english_only: bool


def language_code(lang: str) -> str:
    """`de` for `DE`, `de-AT` or `deu`."""
    code = re.split("[-_]", lang.strip().lower())[0]
    if not re.fullmatch("[a-z]{2,3}", code):
        raise PipelineError(f"{lang!r} is not a language's code. Give one such as en, de or zh.")
    return find_matching_language(code) or code


def is_english(lang: str | None) -> bool:
    return lang is None or language_code(lang) == "en"


def default_model(lang: str | None) -> str:
    return "en" if is_english(lang) else MULTILINGUAL


def set_language(nlp: Language, lang: str | None) -> Language:
    """Tell a pipeline its texts' language. A multilingual one takes that language's tokens, and an English one asks
    no further. None leaves it as it is.
    """
    if lang is None:
        return nlp
    code = language_code(lang)
    if isinstance(nlp.tokenizer, MultilingualTokenizer):
        nlp.tokenizer.rules = language_rules(nlp.vocab, code)
        nlp.config["nlp"]["tokenizer"]["lang"] = code
    elif nlp.lang not in (code, "xx"):
        raise PipelineError(
            f"The pipeline is for the language {nlp.lang!r}, not {code!r}. Use {MULTILINGUAL}, or train over it."
        )
    for _, pipe in nlp.components:
        if isinstance(pipe, _Checking):
            pipe.english_only = False
    return nlp


def is_english_only(nlp: Language) -> bool:
    """Whether the pipeline has a model of English, and has not been told that its texts are English."""
    return any(isinstance(pipe, _Checking) and pipe.english_only for _, pipe in nlp.components)
