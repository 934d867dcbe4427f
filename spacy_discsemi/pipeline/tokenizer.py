"""A tokenizer for any language that needs no dictionary."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import pairwise

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import DummyTokenizer, registry
from spacy.vocab import Vocab

from ..layout.scripts import UNSPACED, WIDE_PUNCTUATION
from ..layout.tokenizing import language_rules
from ..ml.checkpoints import Checkpoint
from ..ml.transformer import load_tokenizer

_RUN = re.compile(f"(?P<run>[{UNSPACED}]+|[{WIDE_PUNCTUATION}])(?P<space> ?)")


@registry.tokenizers("discsemi.MultilingualTokenizer.v1")
def make_tokenizer(lang: str, name: str, revision: str | None, digest: str | None) -> Callable:
    """spaCy's rules for `lang`, and the word pieces of the transformer `name` for scripts without spaces."""
    return lambda nlp: MultilingualTokenizer(nlp.vocab, lang, Checkpoint(name, revision, digest))


class MultilingualTokenizer(DummyTokenizer):
    def __init__(self, vocab: Vocab, lang: str, checkpoint: Checkpoint) -> None:
        self.vocab, self.checkpoint = vocab, checkpoint
        self.rules = language_rules(vocab, lang)

    def __call__(self, text: str) -> Doc:
        if not _RUN.search(text):
            return self.rules(text)
        words, spaces = zip(*self._tokens(text), strict=True)
        return Doc(self.vocab, list(words), list(spaces))

    def _tokens(self, text: str) -> Iterator[tuple[str, bool]]:
        """Each token, and whether a space follows it."""
        position = 0
        for match in _RUN.finditer(text):
            yield from self._ruled_tokens(text[position : match.start()])
            *pieces, last = self._pieces(match["run"])
            yield from ((piece, False) for piece in pieces)
            yield last, bool(match["space"])
            position = match.end()
        yield from self._ruled_tokens(text[position:])

    def _ruled_tokens(self, text: str) -> list[tuple[str, bool]]:
        return [(token.text, bool(token.whitespace_)) for token in self.rules(text)] if text else []

    def _pieces(self, run: str) -> list[str]:
        """A vowel sign or other mark stays with its letter."""
        offsets = load_tokenizer(self.checkpoint).encode(run, add_special_tokens=False).offsets
        cuts = {start for start, _ in offsets if start < len(run) and unicodedata.category(run[start])[0] != "M"}
        return [run[start:end] for start, end in pairwise(sorted({0, *cuts, len(run)}))]


def is_multilingual(nlp: Language) -> bool:
    return isinstance(nlp.tokenizer, MultilingualTokenizer)
