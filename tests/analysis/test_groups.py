import pytest

from spacy_discsemi.analysis import groups
from spacy_discsemi.analysis.groups import UNGROUPED, Groups, by_typicality

KINDS = [
    ["the ladder slipped", "the ladder's feet slid out", "The ladder slid sideways"],
    ["heavy rain", "a rainstorm", "the rain"],
    ["an electric shock", "He received an electrical shock"],
]


def sets(phrases):
    numbers = Groups(phrases).of(phrases)
    return [[p for p, own in zip(phrases, numbers, strict=True) if own == number] for number in dict.fromkeys(numbers)]


def test_phrases_that_mean_the_same_are_one_group():
    assert sets([phrase for kind in KINDS for phrase in kind]) == KINDS


def test_a_phrase_that_makes_up_most_of_the_text_does_not_join_the_rest():
    assert sets(["he lost his balance"] * 300 + [phrase for kind in KINDS for phrase in kind])[1:] == KINDS


@pytest.mark.parametrize(
    "opposites",
    [
        ("guard in place", "guard not in place"),
        ("he was tied off", "he wasn't tied off"),
        ("with a permit", "without a permit"),
        ("the load was secured", "the load was unsecured"),
        ("prices rose", "prices fell"),
        ("the valve was left open", "the valve was left closed"),
        ("the guard was in place", "the guard was out of place"),
        ("the guard was installed", "the guard was removed"),
        ("he wore a harness", "he didnt wear a harness"),
        ("the power was on", "the power was off"),
        ("the circuit was energized", "the circuit was de-energized"),
        ("legal parking", "illegal parking"),
    ],
)
def test_opposites_stay_apart(opposites):
    first, second = opposites
    assert sets([first, first.upper(), second, *KINDS[1]]) == [[first, first.upper()], [second], KINDS[1]]


def test_opposites_stay_apart_in_a_large_group():
    others = [f"training {word}" for word in "problem issue trouble fault matter defect concern error state".split()]
    phrases = ["adequate training", "inadequate training", *others * 2, *KINDS[1]]
    first, second, *_ = Groups(phrases).of(phrases)
    assert first != second


def test_later_phrases_join_the_groups_or_none(monkeypatch):
    monkeypatch.setattr(groups, "FITTED", 30)
    found = Groups([phrase for kind in KINDS for phrase in kind] * 10)
    ladder, rain, *later = found.of(["the ladder slipped", "rain", "a ladder slipped out", "raining", "no rain"])
    assert later == [ladder, rain, UNGROUPED]
    assert len({ladder, rain, UNGROUPED}) == 3


@pytest.mark.parametrize("phrases", [["12"], ["12", "?", "雨"], ["the", "the"]])
def test_phrases_without_english_words_get_a_group(phrases):
    assert UNGROUPED not in Groups(phrases).of(phrases)


def test_the_most_typical_phrase_comes_first():
    phrases = ["he slipped on the wet roof of the barn", "a gust of wind", "he slipped", "his foot slipped"]
    first, *_, last = by_typicality(phrases)
    assert (first, last) == (2, 1)
