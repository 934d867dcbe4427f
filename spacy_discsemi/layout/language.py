"""Whether prose is clearly in another language than English. When in doubt, it is English."""

import re
from functools import cache
from typing import TYPE_CHECKING

from spacy.util import get_lang_class

from .scripts import UNSPACED

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

LONG = 1000  # characters
FEWEST_WORDS = 8  # different ones, besides names and quotations
SAMPLE = 8000  # characters that are read of a long text, in stretches from all over it
STRETCH = 400
ENGLISH_SHARE = 0.03  # of function words. English prose has about a quarter
SURE = 0.99  # the least probability of all foreign languages together
LIKELY = 0.4  # and of the likeliest, which may have close relatives

_FUNCTION_WORDS = frozenset(  # those that are rare in other languages, unlike "at", "in" and "we"
    "the and of that with this you are have not from which it were they his she would can been their there".split()
)
_NO_EVIDENCE = re.compile(
    r"""“[^“”]*+”|(?<!\w)"[^"]*+"|‘[^‘’]*+’|(?<!\w)'[^'\n]*+'(?!\w)|^[ \t]*+>.*|\([^()]*+\)|`[^`]*+`|\*[^*\n]++\*"""
    r"|(?<![!-~])(?=[!-~]*[\\/_=@{}<>\d])[!-~]++",
    re.MULTILINE,
)
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\s\d!-&(-@\[-`{{-~，。、{UNSPACED}]+")
_LATIN = re.compile("[A-Za-zÀ-ɏ]")
_NEXT_SENTENCE = re.compile(r"""[^.\s]{2}\s?[.!?]["”“»]?\s+[„«¿¡]?[^\Wa-z\d]|\n""")
_NOT_FOREIGN = ("en", "pcm", "zxx", "la")  # English, Nigerian Pidgin, no language, and Latin, which also is filler
_SAME = {"wuu": "zh", "yue": "zh", "ary": "ar", "arz": "ar"}


def foreign_language(prose: str) -> str | None:
    """The name and code of the language, such as "German (de)", or None.

    English texts quote single sentences of other languages, so one in the Latin alphabet is too short to tell.
    """
    sample = _sample(prose).strip()
    code = likely_language(sample)
    if code is None:
        return None
    is_latin = 2 * len(_LATIN.findall(sample)) > sum(map(str.isalpha, sample))
    if is_latin and len(sample) < LONG and not _NEXT_SENTENCE.search(sample):
        return None
    try:
        return f"{get_lang_class(code).__name__} ({code})"
    except ImportError:
        return f"the language {code!r}"


def likely_language(prose: str) -> str | None:
    """The code of a language other than English. Quotations, brackets, code and names are no evidence for one."""
    sample = _sample(prose)
    words = _WORD.findall(sample.lower())
    if sum(word in _FUNCTION_WORDS for word in words) >= ENGLISH_SHARE * len(words):
        return None
    evidence = _NO_EVIDENCE.sub(" ", sample)
    if len({word for word in _WORD.findall(evidence) if not word.istitle()}) < FEWEST_WORDS:
        return None
    ranking = _identifier().rank(evidence)
    code, chance = ranking[0]
    if chance < LIKELY or sum(chance for other, chance in ranking if other not in _NOT_FOREIGN) < SURE:
        return None
    return _SAME.get(code, code)


def _sample(text: str) -> str:
    if len(text) <= SAMPLE:
        return text
    step = len(text) * STRETCH // SAMPLE
    return "\n".join(text[start : start + STRETCH] for start in range(0, len(text), step))


@cache
def _identifier() -> "LanguageIdentifier":
    """It takes a second to load, which English text is spared."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
