"""spaCy's rules for tokens, with what raw documents need besides."""

import re
from collections.abc import Callable
from functools import partial

from spacy import util
from spacy.language import BaseDefaults, Language
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from .. import limits
from ..errors import PipelineError

_GLUE = (
    r"&(?:[a-z]{2,6}|#\d{2,5}|#x[\da-fA-F]{2,4});|[<>\u200b\ufeff\u2060]",
    r"(?<=[\w)\]\"”])[.!?,;:]+(?=[<&\u200b\ufeff\u2060¹²³⁰⁴-⁹]|\[\d)",
    r"(?<=[\w)])[!?]+(?=[A-Z])|(?<=[\d)])\.(?=[A-Z][a-z])|(?<=[a-z]{2})[.,](?=\d)|(?<=[a-z])[;:](?=\(\w)",
    r"(?<=[a-z]{2})[!?]+(?=[a-z]+(?:[!?]|\.[A-Z]|\Z))",
)
_TOO_LONG = re.compile(rf"(?s).{{{limits.WORD + 1}}}")


@util.registry.callbacks("discsemi.split_glued.v1")
def make_splitter() -> Callable[[Language], Language]:
    """For `[initialize.before_init]`. The trained pipeline's tokenizer keeps the rules."""
    return split_glued


def split_glued(nlp: Language) -> Language:
    """Let the tokenizer split where a sentence may end without a space after it."""
    if isinstance(nlp.tokenizer, Tokenizer):
        nlp.tokenizer.infix_finditer = _infixes(nlp.Defaults).finditer
    return nlp


def bound_words(nlp: Language) -> Language:
    """Make a very long run without white space one token, in place of splitting it in quadratic time."""
    if isinstance(nlp.tokenizer, Tokenizer) and nlp.tokenizer.token_match is None:
        nlp.tokenizer.token_match = _TOO_LONG.match
    return nlp


def blank(lang: str) -> Language:
    try:
        return split_glued(bound_words(util.get_lang_class(lang)(max_length=limits.DOCUMENT)))
    except ImportError as error:
        raise PipelineError(
            f"spaCy cannot tokenise the language {lang!r}. Give a code such as en or de, or use xx_trf. {error}"
        ) from None


def language_rules(vocab: Vocab, lang: str) -> Tokenizer:
    """That language's tokenizer, or the general one if spaCy has none or it needs a dictionary."""
    try:
        language = util.get_lang_class(lang)
    except ImportError:
        language = Language
    has_rules = language.default_config["nlp"]["tokenizer"]["@tokenizers"] == "spacy.Tokenizer.v1"
    defaults = language.Defaults if has_rules else Language.Defaults
    return Tokenizer(
        vocab,
        rules=defaults.tokenizer_exceptions,
        prefix_search=util.compile_prefix_regex(defaults.prefixes or ()).search,
        suffix_search=util.compile_suffix_regex(defaults.suffixes or ()).search,
        infix_finditer=_infixes(defaults).finditer,
        token_match=partial(_is_one_token, defaults.token_match),
        url_match=defaults.url_match,
    )


def _is_one_token(token_match: Callable | None, text: str) -> bool:
    return bool(_TOO_LONG.match(text) or (token_match and token_match(text)))


def _infixes(defaults: type[BaseDefaults]) -> re.Pattern:
    return util.compile_infix_regex([*_GLUE, *(defaults.infixes or ())])
