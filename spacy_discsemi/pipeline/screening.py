"""Keeping documents in other languages from an English model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..doc.annotations import doc_id
from ..errors import LanguageError, place_of
from ..layout import language_of
from .languages import is_english_only


def check_language(text: str, path: Path, line: int | None = None, name: object = None) -> None:
    """Refuse a document that is clearly not English. `name` is its id."""
    if language := language_of(text):
        place = place_of(path, line)
        is_named = name is None or path.name in str(name)
        raise LanguageError(place if is_named else f"{place}, document {name}", language)


@dataclass(frozen=True)
class Screen:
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

    def docs(self, docs: Sequence[Doc], path: Path) -> list[Doc]:
        """The documents of a file that the model can read. It is an error if there are none.

        The rows of a table are too short to be judged alone, so they are judged together too.
        """
        if not is_english_only(self.nlp):
            return list(docs)
        faults: list[LanguageError] = []
        quiet = Screen(self.nlp, faults.append)
        kept = [doc for doc in docs if quiet.passes(doc.text, path, name=doc_id(doc))]
        if faults and not kept:
            raise LanguageError(place_of(path), faults[0].language)
        check_language("\n\n".join(doc.text for doc in kept), path)
        for fault in faults:
            self.skipped(fault)
        return kept
