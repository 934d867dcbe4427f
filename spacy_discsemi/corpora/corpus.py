"""A corpus reader for `spacy train` that keeps documents whole, and with them their annotations."""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry

from .. import formats
from ..doc import annotations as ann
from ..errors import AnnotationError
from ..store import bare_copy


@registry.readers("discsemi.Corpus.v1")
def read_corpus(
    path: str | None, given: Sequence[str] = (), shuffle: bool = False, keep_tokens: bool = False
) -> Callable[[Language], Iterator[Example]]:
    """Examples from a file or folder in any readable format.

    `given` names the gold layers ("edus", "pairs") that the pipeline gets as input. With `shuffle`, each pass takes
    a folder's files in a new order, for corpora that are streamed. With `keep_tokens`, the pipeline gets the tokens of
    a DocBin in place of its own, for a corpus in several languages.
    """
    if unknown := set(given) - {"edus", "pairs"}:
        raise AnnotationError(f'A corpus can give "edus" and "pairs", not {sorted(unknown)}.')

    def examples(nlp: Language) -> Iterator[Example]:
        if path is None:
            raise AnnotationError("The corpus has no path. Set --paths.train and --paths.dev.")
        files = formats.files_in(Path(path), raw=False)
        for file in random.sample(files, len(files)) if shuffle else files:
            for reference in formats.read(file, nlp):
                yield make_example(nlp, reference, given, keep_tokens=keep_tokens)

    return examples


def make_example(nlp: Language, reference: Doc, given: Sequence[str] = (), *, keep_tokens: bool = False) -> Example:
    """The reference beside its raw text as `nlp` tokenises it, or beside its own bare tokens."""
    doc = bare_copy(reference, nlp.vocab) if keep_tokens else nlp.make_doc(reference.text)
    if "edus" in given:
        ann.set_edus(doc, ann.edu_offsets(reference))
    if "pairs" in given:
        ann.set_pairs(doc, ann.gold_pairs(reference))
    return Example(doc, reference)
