"""The words that tell whether a line goes on. They are English, so a text in another language is judged without."""

from typing import NamedTuple

from .language import foreign_code, has_english_words


class Cues(NamedTuple):
    dangling: frozenset[str] = frozenset()  # cannot end a line of chat or a heading
    unfinished: frozenset[str] = frozenset()  # seldom do
    replies: frozenset[str] = frozenset()  # open a message
    openers: frozenset[str] = frozenset()  # have a capital only at the start of a sentence
    conjunctions: frozenset[str] = frozenset()  # stand between the items of a list

    def may_join_items(self, word: str) -> bool:
        """Of the last word of an item. Without a list of conjunctions, any short word in lower case may be one."""
        return word.lower() in self.conjunctions if self.conjunctions else word.islower() and len(word) <= 4


NO_CUES = Cues()
ENGLISH = Cues(
    frozenset("the a an of and or but nor than whose its their our your my because into &".split()),
    frozenset(
        "about after are as at be been before between by can could for from had has have his if in is may must not on "
        "over shall should that these this through to under until was were when which while who will with would".split()
    ),
    frozenset("ah btw haha hey hi hmm im lol nah nope oh ok okay sorry thanks thx yeah yep yes".split()),
    frozenset(
        "After An As At Before But By Do Each For From He However If In It Many Most On Our Please She Some The There "
        "These They This To We When You Your".split()
    ),
    frozenset(("and", "or", "nor", "and/or")),
)


def cues_for(text: str, lang: str = "en") -> Cues:
    """The text decides, so that all readers of a stored Doc see one layout. Where it is too short, `lang` does."""
    is_english = not foreign_code(text) if lang in ("en", "") else has_english_words(text)
    return ENGLISH if is_english else NO_CUES
