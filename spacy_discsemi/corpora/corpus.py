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


@registry.readers("discsemi.Corpus.v1")
def read_corpus(
    path: str | None, given: Sequence[str] = (), shuffle: bool = False
) -> Callable[[Language], Iterator[Example]]:
    """Examples from a file or folder in any readable format.

    `given` names the gold layers ("edus", "pairs") that the pipeline gets as input. With `shuffle`, each pass takes
    a folder's files in a new order, for corpora that are streamed.
    """
    if unknown := set(given) - {"edus", "pairs"}:
        raise AnnotationError(f'A corpus can give "edus" and "pairs", not {sorted(unknown)}.')

    def examples(nlp: Language) -> Iterator[Example]:
        if path is None:
            raise AnnotationError("The corpus has no path. Set --paths.train and --paths.dev.")
        files = formats.files_in(Path(path), raw=False)
        for file in random.sample(files, len(files)) if shuffle else files:
            yield from (make_example(nlp, reference, given) for reference in formats.read(file, nlp))

    return examples


def make_example(nlp: Language, reference: Doc, given: Sequence[str] = ()) -> Example:
    """The reference beside its raw text as `nlp` tokenises it."""
    doc = nlp.make_doc(reference.text)
    if "edus" in given:
        ann.set_edus(doc, ann.edu_offsets(reference))
    if "pairs" in given:
        ann.set_pairs(doc, ann.gold_pairs(reference))
    return Example(doc, reference)
