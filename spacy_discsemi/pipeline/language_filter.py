"""Keeping documents in other languages from an English model."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..doc.annotations import doc_id
from ..errors import LanguageError, place_of
from ..layout import language_of
from .languages import is_english_only

TOGETHER = 200  # documents that are judged as one text


def check_language(text: str, path: Path, line: int | None = None, name: object = None) -> None:
    """Refuse a document that is clearly not English. `name` is its id."""
    if language := language_of(text):
        place = place_of(path, line)
        is_named = name is None or path.name in str(name)
        raise LanguageError(place if is_named else f"{place}, document {name}", language)


@dataclass(frozen=True)
class LanguageFilter:
    nlp: Language
    skipped: Callable[[LanguageError], object]

    def passes(self, text: str, path: Path, line: int | None = None, name: object = None) -> bool:
        try:
            if is_english_only(self.nlp):
                check_language(text, path, line, name)
        except LanguageError as error:
            self.skipped(error)
            return False
        return True

    def docs(self, docs: Iterable[Doc], path: Path) -> Iterator[Doc]:
        """The documents of a file that the model can read. If there are none, that is an error at the end.

        The rows of a table are too short to be judged alone, so the first documents are judged together too.
        """
        faults: list[LanguageError] = []
        texts: list[str] = []
        collecting = LanguageFilter(self.nlp, faults.append)
        for doc in docs:
            if collecting.passes(doc.text, path, name=doc_id(doc)):
                texts += [doc.text] * (len(texts) < TOGETHER)
                yield doc
        if faults and not texts:
            raise LanguageError(place_of(path), faults[0].language)
        if is_english_only(self.nlp):
            check_language(".\n\n".join(texts), path)  # rows often lack a full stop
        for fault in faults:
            self.skipped(fault)
