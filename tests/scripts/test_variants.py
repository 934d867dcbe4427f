from random import Random

import passages
import pytest
import variants
from passages import Found


def passage(text, *findings):
    def span(words):
        return text.index(words), text.index(words) + len(words)

    found = [Found(label, {role: [span(words)] for role, words in roles.items()}) for label, roles in findings]
    return passages.with_findings({"text": text, "corpus": "news", "document": "a", "offset": 0}, found)


def quoted(passage):
    return [
        (label, {role: "|".join(passage["text"][a:b] for a, b in spans) for role, spans in roles.items()})
        for label, roles, _ in passages.findings_of(passage)
    ]


SELL = passage(
    "Buyer may sell it within a day.",
    ("permission", {"action": "may sell it within a day", "subject": "Buyer", "deadline": "within a day"}),
)
PAY = passage("Buyer shall pay.", ("obligation", {"action": "shall pay", "subject": "Buyer"}))
RUST = passage("Damp causes rust.", ("cause", {"effect": "rust", "cause": "Damp"}))


def test_other_words_for_a_modal_verb_change_the_label():
    made = {p["text"]: quoted(p) for p in (variants.remodalled(SELL, Random(seed)) for seed in range(200))}
    roles = {"action": "may not sell it within a day", "subject": "Buyer", "deadline": "within a day"}
    assert made["Buyer may not sell it within a day."] == [("prohibition", roles)]
    assert made["Buyer is required to sell it within a day."][0][0] == "obligation"
    assert made["Buyer need not sell it within a day."] == []
    neither = passage("No buyer may sell.", ("permission", {"action": "may sell", "subject": "No buyer"}))
    assert variants.remodalled(neither, Random(0)) is None


def test_an_inverted_rule_is_a_prohibition():
    roles = {"action": "In no case may Buyer sell it within a day", "subject": "Buyer", "deadline": "within a day"}
    assert [("prohibition", roles)] in [quoted(variants.inverted(SELL, Random(seed))) for seed in range(20)]


def test_a_denied_cause_is_none():
    denied = variants.doubted(RUST, Random(0))
    assert denied["text"].endswith((" that damp causes rust.", " whether damp causes rust.")) and not denied["findings"]


@pytest.mark.parametrize("seed", range(20))
def test_spans_follow_their_words(seed):
    (label, roles), old = quoted(variants.listed([SELL, PAY], Random(seed)))
    assert (label == "prohibition") == (" not" in roles["action"]) and [old] == quoted(SELL)
    assert (roles["subject"], roles["deadline"]) == ("Buyer", "within a day")
    assert "pay" in roles["action"].lower() and roles["action"].lower().endswith(("pay", "a day"))
    for _, roles in quoted(variants.reworded([RUST], Random(seed))):
        assert {role: words.lower() for role, words in roles.items()} == {"effect": "rust", "cause": "damp"}
    long = {**SELL, "text": SELL["text"] * 9}
    assert variants.restyled(long, Random(seed))["text"].lower().replace("\n", " ") == long["text"].lower()


@pytest.mark.parametrize("seed", range(5))
def test_each_item_gets_the_condition_of_its_lead_in(seed):
    late = passage("We may leave if it rains.", ("permission", {"action": "may leave", "condition": "if it rains"}))
    items = quoted(variants.conditioned([RUST, SELL, PAY, late], Random(seed)))[:-1]
    expected = [(label, roles | {"condition": "If it rains"}) for label, roles in quoted(PAY) + quoted(SELL)]
    assert sorted(items, key=lambda item: item[0]) == expected
    made = [quoted(variants.conditioned([RUST, PAY, PAY, PAY, late], Random(seed + n)))[:-1] for n in range(4)]
    assert [True, True, False] in [["condition" in roles for _, roles in rules] for rules in made]


def test_a_list_stays_with_its_lead_in():
    opening, items = "Word " * 140 + "shall:", "\n\n(a) pay.\n\n(b) leave."
    after = "Word " * 50 + "ends."
    text = f"{opening}{items}\n\n{after}"
    assert list(passages.cut(text)) == [(0, opening + items), (text.index(after, len(opening)), after)]


def test_no_source_of_a_test_is_learned_from():
    for task in passages.SHARES:
        sides = [
            *passages.split(passages.read(passages.LABELS / f"{task}-train.jsonl.gz")),
            passages.read(passages.LABELS / f"{task}-test.jsonl.gz"),
        ]
        train, held, test = ({passages.source(p["corpus"], p["document"]) for p in side} for side in sides)
        test.discard("18F/handbook:index.md")  # several pages of the handbook have this name
        assert held and test and not train & (held | test | passages.FILERS_OF_NORMS) and not held & test
