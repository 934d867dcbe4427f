"""Whether prose is English, or clearly in another language."""

import re
from functools import cache
from typing import TYPE_CHECKING

from spacy.util import get_lang_class

from .scripts import UNSPACED

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

SAMPLE = 8000  # characters that are read of a long text, in stretches from all over it
STRETCH = 400
LONG = 1000  # characters, from which a text needs no sentence ends to be judged
FEWEST_WORDS, FEWEST_UNSPACED_WORDS = 8, 6  # different ones, besides names
FEWEST_FOREIGN_WORDS = 2  # function words, or ones with letters beyond ASCII, in a single sentence
SURE = 0.99  # the least probability of all foreign languages together
LIKELY = 0.4  # and of the likeliest, which may have close relatives

_FUNCTION_WORDS = frozenset(  # those that are rare in other languages, unlike "at", "in" and "we"
    "about and any are because been can from have his if it must not of our she should than that the their there "
    "these they this were what when which with would you your".split()
)
_ENGLISH_WORDS = _FUNCTION_WORDS | frozenset("at be but for had he how is its may on or said shall to who".split())
_FOREIGN_WORDS = frozenset(  # function words of languages in Latin script that are no English words
    "aber auch auf aus bei bis das dass dem den der des ein eine einem einen einer es ich im ist kann mit muss nach "
    "nicht noch nur oder sich sie sind und vom von weil wenn werden wir wird zu zum zur avec ce dans du elle est et il "
    "je la le les ne nous pas qui que si sont sur un une vous al como con de del el en la las los para pero por porque "
    "se una che della di gli nel sono da em na uma dat een het ik naar niet te voor wij zijn att det inte och ikke og "
    "jest nie".split()
)
_NOT_THE_WRITERS = re.compile(
    r"""```[^`]*+``` | `[^`]*+`                                          # code
      | “[^“”]*+” | „[^“”„]*+[“”] | «[^«»]*+» | 「[^「」]*+」 | 『[^『』]*+』  # quotations
      | (?<!\w)"[^"]*+" | ‘[^‘’]*+’ | (?<!\w)'[^'\n]*+'(?!\w) | ^[ \t]*+>.*
      | \([^()]*+\) | \*[^*\n]++\*                                       # brackets and italics
      | (?<![!-~])(?=[!-~]*[\\/_=@{}<>\d])[!-~]++                        # paths, addresses and identifiers""",
    re.MULTILINE | re.VERBOSE,
)
_ASCII_SIGNS = r"!-&(-@\[-`{-~"  # all but the apostrophe, with the digits
_WORD = re.compile(rf"[{UNSPACED}]{{1,2}}|[^\s{_ASCII_SIGNS}，。、{UNSPACED}]+")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_FOREIGN_LETTER = re.compile(r"[^\W\x00-\x7f]")
_CLOSED = re.compile(r"[.!?।؟۔]\W*\Z")
_SECOND_SENTENCE = re.compile(r"""[^.\s]{3}\s?[.!?।؟۔]["”“»]?\s+[„«¿¡]?[^\W\d]""")
_UNSPACED_SENTENCE = re.compile(rf"[。！？។။]|[{UNSPACED}]{{15}}")
_NOT_FOREIGN = ("en", "pcm", "zxx", "la")  # English, Nigerian Pidgin, no language, and Latin, which also is filler
_SAME = {"wuu": "zh", "yue": "zh", "ary": "ar", "arz": "ar"}


def has_english_words(text: str) -> bool:
    """Whether function words show English prose, where they are about a quarter of the words, or a good part of it."""
    words = _WORD.findall(_own_words(text).lower())
    found = [word for word in words if word in _FUNCTION_WORDS]
    least_share = 0.05 if len(set(found)) >= 4 else 0.15
    return len(found) >= max(least_share * len(words), 1)


def foreign_code(text: str) -> str | None:
    """The code of the text's language, if that is very likely not English."""
    if has_english_words(text):
        return None
    prose = _WORD.sub(lambda word: "" if word[0].istitle() else word[0], _own_words(text))  # without names
    if len(set(_WORD.findall(prose))) < (FEWEST_UNSPACED_WORDS if _UNSPACED.search(prose) else FEWEST_WORDS):
        return None
    return _identified(prose)


def sentence_code(text: str) -> str | None:
    """The same for a text of one sentence, which must have plainly foreign words, and not only in its names."""
    own = _own_words(text).strip()
    if not _CLOSED.search(own[-5:]) or not (words := _WORD.findall(own)):
        return None
    plain = {word for word in words if word == word.lower()} | {words[0].lower()} & (_FOREIGN_WORDS | _ENGLISH_WORDS)
    foreign = [word for word in plain if word in _FOREIGN_WORDS or _FOREIGN_LETTER.search(word)]
    if len(plain) < 2 * FEWEST_FOREIGN_WORDS or len(foreign) < FEWEST_FOREIGN_WORDS or plain & _ENGLISH_WORDS:
        return None
    is_borrowed = len(foreign) == FEWEST_FOREIGN_WORDS and not plain & _FOREIGN_WORDS  # as "crème brûlée" is
    return None if is_borrowed else _identified(own)


def _identified(prose: str) -> str | None:
    ranking = _identifier().rank(prose)
    code, chance = ranking[0]
    if chance < LIKELY or sum(chance for other, chance in ranking if other not in _NOT_FOREIGN) < SURE:
        return None
    return _SAME.get(code, code)


def is_long_enough(text: str) -> bool:
    """English texts hold lists of foreign names and dishes, so a short one must have sentences."""
    return len(text) >= LONG or bool(_SECOND_SENTENCE.search(text) or _UNSPACED_SENTENCE.search(text))


def language_name(code: str) -> str:
    """Such as "German (de)"."""
    try:
        return f"{get_lang_class(code).__name__} ({code})"
    except ImportError:
        return f"the language {code!r}"


def _own_words(text: str) -> str:
    """A sample of the text without quotations and code."""
    if len(text) > SAMPLE:
        step = len(text) * STRETCH // SAMPLE
        text = "\n".join(text[start : start + STRETCH] for start in range(0, len(text), step))
    return _NOT_THE_WRITERS.sub(" ", text)


@cache
def _identifier() -> "LanguageIdentifier":
    """It takes a second to load, which most English text is spared."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
