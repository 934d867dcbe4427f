"""What a feature block sees of a pair."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from spacy.tokens import Token

from ..doc.annotations import Side

Features = Iterable[tuple[str, float]]


class Place(NamedTuple):
    """Where an argument lies in its document. Words, sentences and blocks are counted from 0."""

    first: int
    last: int
    sentence: int
    block: int
    opens_sentence: bool
    closes_sentence: bool
    before: str  # the neighbouring words, or nothing at the ends of the text
    after: str


@dataclass(frozen=True)
class View:
    """A pair's two arguments in text order, or a single unit. Each list has an entry for each argument."""

    forms: list[list[str]]  # the words as they are written; never empty
    places: list[Place]
    tokens: list[list[Token]]  # with lemmas and a parse, if a block needs them; otherwise empty
    head: Side | None

    @cached_property
    def words(self) -> list[list[str]]:
        """The words in lower case."""
        return [[form.lower().replace("’", "'") for form in forms] for forms in self.forms]

    @property
    def roles(self) -> list[str]:
        """What to call each argument: by the direction where it is known, and by the order otherwise."""
        names = {"arg1": ["head", "dependent"], "arg2": ["dependent", "head"], None: ["arg1", "arg2"]}
        return names[self.head][: len(self.words)]

    def by_role(self) -> Iterator[tuple[str, list[str]]]:
        return zip(self.roles, self.words, strict=True)


@dataclass(frozen=True)
class Block:
    """One kind of feature. `extract` gives names with values; a name that comes twice counts once."""

    extract: Callable[[View], Features]
    needs: tuple[str, ...] = ()  # the annotation that it reads from `View.tokens`, such as "LEMMA" or "DEP"
