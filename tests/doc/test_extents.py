"""Whole arguments, their roles and their context."""

import gc
import pickle
import random
import re
import weakref
from dataclasses import replace

import pytest
from spacy.tokens import DocBin

from spacy_discsemi import DiscsemiError, Relation, Unit
from spacy_discsemi.analysis.records import records
from spacy_discsemi.analysis.rows import LONGEST_CONTEXT, LONGEST_ROLE
from spacy_discsemi.doc import context
from spacy_discsemi.doc.roles import PDTB_CUES, RST_ROLES
from spacy_discsemi.doc.trees import Link, set_links

LABELS = {
    "if": "contingency-condition",
    "cause": "causal-cause",
    "result": "causal-result",
    "detail": "elaboration-attribute",
    "said": "attribution-positive",
    "intro": "organization-preparation",
    "and": "joint-list",
    "unit": "same-unit",
}
EDU = re.compile(r"\{([^{}|]*)(?:\|(\w+) (\d+))?\}")


@pytest.fixture
def parse(blank):
    """A Doc from text in which an EDU is `{words}`, or `{words|label head}`. Write `¦` for a bar."""

    def make(marked):
        doc = blank(EDU.sub(r"\1", marked).replace("¦", "|"))
        edus, links = [], []
        for edu in EDU.finditer(marked):
            start = len(EDU.sub(r"\1", marked[: edu.start()]))
            edus.append((start, start + len(edu[1])))
            links.append(edu[2] and Link(int(edu[3]), LABELS[edu[2]], edu[2] == "and"))
        doc._.edus = edus
        set_links(doc, links)
        return doc

    return make


def first(doc, label="if"):
    return next(relation for relation in doc._.relations if relation.label == LABELS[label])


def texts(relation):
    return relation.extent1.text, relation.extent2.text


@pytest.mark.parametrize(
    ("marked", "condition", "consequence"),
    [
        (
            "{If A fails|if 2} {and B lags,|and 0} {page the team} {that owns it|detail 2} {and wait.|and 2}",
            "If A fails and B lags",
            "page the team that owns it and wait",
        ),
        ("{If A fails,|if 1} {stop.} {Then go home.|and 1}", "If A fails", "stop"),
        ("{If A fails|if 2} {and B lags,|intro 2} {stop.}", "If A fails and B lags", "stop"),
        ("{If A fails,|if 1} {stop|intro 2} {and wait.}", "If A fails", "stop and wait"),
        ("{If A fails,|if 1} {stop;} {otherwise go on.|and 1}", "If A fails", "stop"),
        ("{If A fails,|if 1} {stop,} {and if B fails,|if 3} {wait.|and 1}", "If A fails", "stop"),
        ("{We rest,} {and you may call the team|and 0} {that owns it|detail 1} {if it fails.|if 2}", "if it fails",
         "you may call the team that owns it"),
        ("{If you send ideas,|if 2} {hints or code,|intro 2} {we keep them.}", "If you send ideas, hints or code",
         "we keep them"),
        ("{As it is late,|cause 1} {we stop} {if A fails.|if 1}", "if A fails", "we stop"),
        ("{Read on –|intro 1} {we stop} {if A fails.|if 1}", "if A fails", "we stop"),
        ("{**Note:** We stop} {if A fails.|if 0}", "if A fails", "We stop"),
        ("{We pay} {(or,|detail 0} {if asked,|if 3} {lend)|unit 1} {the sum.|unit 0}", "if asked", "lend"),
        ("{The ferry,} {if it rains,|if 0} {stays in the U.S.|unit 0}", "if it rains", "The ferry stays in the U.S."),
        ("{We stop} {if (i)|if 0} {A fails,|detail 0} {(ii) B lags, or (iii)|and 2} {C burns.|and 0}",
         "if (i) A fails, (ii) B lags, or (iii) C burns", "We stop"),
        ("{Then:} {(a) if A fails,|if 2} {stop;|detail 0} {and (b) pay.|and 2}", "if A fails", "stop"),
        ("{If A fails,|if 1} {you must:|intro 3}\n\n- {page us; and|intro 3}\n- {stop.}\n\n{Go home.|and 3}",
         "If A fails", "you must:\n\n- page us; and\n- stop"),
        ("{If A fails,|if 3} {you must:|intro 2}\n\n- {page us|and 3}\n- {stop}\n- {wait|and 3}",
         "If A fails", "you must:\n\n- page us\n- stop\n- wait"),
        ("{Call us} {if|if 0}\n\n- {A fails|and 0}\n- {B lags|and 2}", "if\n\n- A fails\n- B lags", "Call us"),
        ("{Do the following} {if A fails:|if 0}\n\n- {Stop.|detail 0}\n- {Wait.|and 2}",
         "if A fails", "Do the following Stop.\n- Wait"),
        ("{If A fails,|if 1} {you must:}\n- {stop|unit 1}\n- {wait|and 1}", "If A fails", "you must:\n- stop\n- wait"),
        ("{Call us:}\n\n- {if A fails|if 0}\n- {if B lags|and 1}", "if A fails\n- if B lags", "Call us"),
        ("- {If A fails,|if 1} {check:}\n  - {the disk|detail 1}\n  - {the fan|and 2}\n- {Go home.|and 1}",
         "If A fails", "check:\n  - the disk\n  - the fan"),
        ("(a) {If A fails,|if 1} {check:}\n(1) {the disk;|detail 1}\n(2) {the fan.|and 2}\n(b) {Go home.|and 1}",
         "If A fails", "check:\n(1) the disk;\n(2) the fan"),
        ("{If A fails,|if 1} {stop.}\n\n- {Disks are cheap.|detail 1}", "If A fails", "stop"),
        ("- {If A fails,|if 1} {stop}\n- {Go home|and 1}", "If A fails", "stop"),
        ("{If you send ideas,|if 1} {hints or code,} {we keep them.|and 1}", "If you send ideas, hints or code",
         "we keep them"),
        ("{If A fails, we will, as a remedy,|if 1} {refund you.}", "If A fails", "we will, as a remedy, refund you"),
        ("{If you opt out, the ads|if 1} {you see are random.}", "If you opt out", "the ads you see are random"),
        ("{If you hide|if 1} {such data, (a) we stop.}", "If you hide such data", "we stop"),
        ("{If you use a tool,|if 1} {such as A, cookies are off.}", "If you use a tool, such as A", "cookies are off"),
        ("{If by then, you paid,|if 1} {we stop.}", "If by then, you paid", "we stop"),
        ("{If it hurts,|if 1} {rest, it will pass.}", "If it hurts", "rest, it will pass"),
        ("{If it rains|if 1} {we stay, you know.}", "If it rains", "we stay, you know"),
        ("{If A fails,|if 1} {we may,|cause 3} {but are not bound to,|and 1} {help.}", "If A fails",
         "we may, but are not bound to, help"),
        ("{We stop only} {if A fails.|if 0}", "only if A fails", "We stop"),
        ("{However,} {if A fails,|if 0} {we stop.|unit 0}", "if A fails", "we stop"),
        ("{Otherwise, we stop} {if A fails.|if 0}", "if A fails", "Otherwise, we stop"),
        ("{“If A fails,|if 1} {we stop,” she said.}", "If A fails", "we stop"),
        ("{We pay} {(or,|detail 0} {if asked,|if 3} {lend) the sum.|detail 0}", "if asked", "lend"),
        ("{We pay (in cash,} {if asked)|if 0} {the sum.|unit 0}", "if asked", "We pay (in cash the sum"),
        ("| A | B | C |\n|-|-|-|\n| {disk ¦ We stop} {if it fails ¦ daily|if 0} |", "if it fails", "We stop"),
        ("{Run `ls ¦ wc`} {if A fails.|if 0}", "if A fails", "Run `ls | wc`"),
    ],
)  # fmt: skip
def test_conditions_are_whole(parse, marked, condition, consequence):
    roles = first(parse(marked)).roles
    assert {role: extent.text for role, extent in roles.items()} == {"condition": condition, "consequence": consequence}


def test_members_of_a_coordination_stay_apart(parse):
    doc = parse("{We wash,} {dry what|and 0} {is wet,|detail 1} {and fold.|and 0}")
    members = [texts(relation) for relation in doc._.relations if relation.label == "joint-list"]
    assert members == [("We wash", "dry what is wet"), ("We wash", "fold")]


def test_a_sentence_too_long_for_the_models_is_still_one(parse):
    duties = " ".join(f"{{and check disk {number},|and 1}}" for number in range(50))
    assert first(parse(f"{{If A fails,|if 1}} {{stop}} {duties} {{and wait.|and 1}}")).extent2.text.endswith("and wait")


def test_context_is_the_sentences_or_the_lead_in_with_its_list(parse):
    doc = parse("{Hello.} {It rained|cause 3} {all day.|detail 1} {We left.|and 0} {Bye.|and 0}")
    assert first(doc, "cause").context.text == "It rained all day. We left."
    assert first(doc, "detail").context.text == "It rained all day."
    doc = parse("{Hi.} {If A fails|if 3} {or B,|and 1} {do this:|detail 0}\n- {Stop.|detail 3}\n- {Wait.}\n\nBye.")
    assert first(doc).context.text == first(doc, "and").context.text == "If A fails or B, do this:\n- Stop.\n- Wait."


def test_records_cut_the_middle_of_long_texts(parse):
    doc = parse("{If A fails,|if 1} {you must:}\n" + "- {stop the pump and close all of its valves|detail 1}\n" * 600)
    rows = records(doc)
    assert rows[0]["extent1"] == "If A fails" and rows[0]["extent2_end"] == len(doc.text) - 1
    for name, longest in (("extent2", LONGEST_ROLE), ("context", LONGEST_CONTEXT)):
        assert " […] " in rows[0][name] and max(len(row[name]) for row in rows) <= longest + len(" […] ")


def test_the_documented_example(nlp):
    text = "If the primary fails and the replica lags, you must"
    for duties in (" (a) page us and (b) stop writes", ":\n\n- page us\n- stop writes"):
        relation = first(nlp(f"{text}{duties}."))
        assert relation.roles["condition"].text == "If the primary fails and the replica lags"
        assert relation.roles["consequence"].text == f"you must{duties}"
        assert relation.context.text == f"{text}{duties}."


def test_cause_and_result_point_opposite_ways(parse):
    assert first(parse("{We left} {as it rained.|cause 0}"), "cause").role_sides == {"effect": "arg1", "cause": "arg2"}
    assert first(parse("{It rained,} {so we left.|result 0}"), "result").roles["cause"].text == "It rained"
    assert first(parse("{It rained} {and it blew.|and 0}"), "and").roles == {}


def test_roles_are_for_labels_that_the_models_have(nlp):
    assert RST_ROLES.keys() <= set(nlp.get_pipe("discsemi_classifier").labels)
    assert PDTB_CUES.keys() <= set(nlp.get_pipe("pdtb").labels)


@pytest.mark.parametrize(
    ("words", "marker", "head", "sense", "roles"),
    [
        ("we left because it rained", 2, "arg1", "contingency.cause", ["effect", "cause"]),
        ("we left because it rained", 2, None, "Contingency.Cause.Reason", ["effect", "cause"]),
        ("it rained so we left", 2, "arg1", "contingency.cause", ["cause", "effect"]),
        ("so we left it rained", 0, "arg1", "contingency.cause", []),
        ("since noon it has rained", 0, "arg2", "temporal.asynchronous", ["earlier", "later"]),
        ("we leave if it rains", None, "arg1", "contingency.condition", ["consequence", "condition"]),
        ("a way to get dry", None, "arg1", "contingency.purpose", []),
        ("we left it was wet", None, "arg1", "contingency.cause", []),
    ],
)
def test_a_pdtb_sense_has_roles_where_words_tell(blank, words, marker, head, sense, roles):
    doc = blank(words)
    connective = None if marker is None else doc[marker : marker + 1]
    relation = Relation(doc[:2], doc[2:], sense, "pdtb", head=head, marker=connective)
    assert relation.role_sides == dict(zip(roles, ("arg1", "arg2"), strict=False))


def test_own_sides_survive_a_docbin(blank):
    doc = blank("If it rains, stay in.")
    named = Relation(doc[:4], doc[4:], "duty", "mine", head="arg2", sides=("condition", "rule"))
    doc._.relations = [named, replace(named, head=None), replace(named, sides=None)]
    (copy,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(doc.vocab)
    assert copy._.relations == doc._.relations
    assert [list(relation.roles) for relation in copy._.relations] == [["condition", "rule"], ["rule", "condition"], []]
    for sides in ("ab", ("a",), ("a", "a"), ("a", "")):
        with pytest.raises(DiscsemiError, match="two different names"):
            replace(named, sides=sides)


def test_only_links_of_the_tree_grow(parse):
    doc = parse("{If A fails|if 2} {and B lags,|and 0} {stop.}")
    link = first(doc)
    others = [replace(link, scheme="mine"), replace(link, sides=("a", "b")), replace(link, arg1=doc[:2])]
    sense = replace(link, scheme="pdtb", label="contingency.condition", nuclearity=None)
    doc._.relations = [*doc._.relations, *others, sense]
    assert texts(link) == texts(sense) == ("If A fails and B lags", "stop")
    for relation in (*others, replace(link, label="causal-cause")):
        assert (relation.extent1, relation.extent2) == (relation.arg1, relation.arg2)


def test_extents_follow_the_store(parse):
    doc = parse("{The ferry} {that left|detail 0} {at noon|detail 1} {sank.|unit 0}")
    outer, inner = doc._.relations
    assert outer.extent2.text == "that left at noon"
    doc._.relations = [outer]
    assert (outer.extent2.text, inner.extent2) == ("that left", inner.arg2)
    doc._.relations = [outer, inner]
    assert pickle.loads(pickle.dumps(doc))._.relations[0].extent2.text == outer.extent2.text == "that left at noon"
    doc._.edus = [doc[:]]
    assert outer.extent2 == outer.arg2


def test_a_doc_is_read_once_on_demand_and_not_kept_alive(parse, monkeypatch):
    calls, outline = [], context.outline
    monkeypatch.setattr(context, "outline", lambda doc: calls.append(1) or outline(doc))
    doc = parse("{If A fails|if 2} {and B lags,|and 0} {stop.}")
    assert doc._.relations and not calls
    assert all(relation.extent1 and relation.context for relation in doc._.relations) and len(calls) == 1
    reference = weakref.ref(doc)
    del doc
    gc.collect()
    assert reference() is None


def test_a_text_without_prose(parse):
    relation = first(parse("```\n{x = 1|if 1}\n{y = 2}\n```"))
    assert texts(relation) == ("x = 1", "y = 2") and relation.context.text == "x = 1\ny = 2"


def test_units_outside_prose_do_not_form_one_endless_sentence(parse):
    doc = parse("```\n{x = 1|if 1}\n{y = 2}\n{z = 3|detail 1}\n```\n\n{We stop.|and 1}")
    assert texts(first(doc)) == ("x = 1", "y = 2")


def random_text(rng):
    """Marked text with any links: they may cross, leave the sentence and form cycles."""
    count, parts = rng.randint(2, 12), []
    for number in range(count):
        opening = rng.choice(["", "", "and ", "if ", "(a) ", "(b) ", "(", "but ", "we ", "Then "])
        closing = rng.choice(["", "", ",", ",", ";", ":", ".", ")", " or"])
        head = rng.choice([i for i in range(count) if i != number])
        link = f"|{rng.choice(list(LABELS))} {head}" if rng.random() < 0.9 else ""
        gap = rng.choice([" "] * 8 + ["\n\n", "\n- ", "\n- ", "\n  - "])
        parts.append(f"{{{opening}word{number}{closing}{link}}}{gap}")
    return "".join(parts)


def characters(unit: Unit):
    return {position for start, end in unit.offsets for position in range(start, end)}


def test_extents_hold_the_units_and_never_overlap(parse):
    rng = random.Random(0)
    for marked in (random_text(rng) for _ in range(500)):
        for relation in parse(marked)._.relations:
            assert not characters(relation.extent1) & characters(relation.extent2), marked
            words = re.findall(r"word\d+", " ".join(texts(relation)))
            context = range(relation.context.start_char, relation.context.end_char)
            for unit, extent in ((relation.arg1, relation.extent1), (relation.arg2, relation.extent2)):
                assert set(re.findall(r"word\d+", unit.text)) <= set(words), marked
                assert characters(extent) <= set(context), marked


def test_a_footer_inside_a_clause_is_in_no_extent(nlp):
    doc = nlp("If you return the bicycle late, you must\n\nPage 2 of 9  Acme Terms\n\f\nleave the key in the box.")
    assert doc._.relations[0].extent2.text == "you must leave the key in the box"
