import pickle
from dataclasses import replace

import pytest
from spacy.tokens import Doc, DocBin

import spacy_discsemi
from spacy_discsemi import DiscsemiError, Finding, Relation, Unit

TEXT = "If an invoice is disputed, the Buyer must say so within ten days."
CAUSES = "The site went down due to a bad config. Heavy rain caused flooding."


def unit(doc, words):
    start = doc.text.index(words)
    return Unit(doc, [(start, start + len(words))])


def duty(doc, **fields):
    words = {"action": "must say so within ten days", "subject": "the Buyer", "deadline": "within ten days"}
    return Finding("obligation", {role: unit(doc, text) for role, text in words.items()}, **fields)


@pytest.fixture(scope="module")
def causal():
    return spacy_discsemi.load(only="causal")


def test_the_head_is_the_first_role_unless_it_is_named(blank):
    doc = blank(TEXT)
    assert (duty(doc).head, duty(doc).source, duty(doc).context.text) == ("action", "person", TEXT)
    assert list(duty(doc, head="subject").roles) == ["subject", "action", "deadline"]
    assert Finding("x", {"who": doc[6:8]}).roles["who"].text == "the Buyer"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"head": "verb"}, "none of the roles"),
        ({"roles": {}}, "at least one role"),
        ({"roles": {"action": "must"}}, "must be a Unit"),
        ({"score": 1.5}, "between 0 and 1"),
        ({"source": "gold"}, "'model' or 'person'"),
    ],
)
def test_a_bad_finding_is_refused(blank, change, message):
    with pytest.raises(DiscsemiError, match=message):
        replace(duty(blank(TEXT)), **change)


def test_findings_survive_storing_joining_and_merging(blank):
    doc = blank(TEXT)
    doc._.findings = findings = [duty(doc, score=0.5, source="model"), Finding("term", {"term": doc[2:3]})]
    (stored,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(doc.vocab)
    for copy in (stored, pickle.loads(pickle.dumps(doc)), Doc(doc.vocab).from_json(doc.to_json())):
        assert copy._.findings == findings and copy._.relations == []
    joined = Doc.from_docs([doc, stored])
    assert [f.roles[f.head].text for f in joined._.findings] == ["must say so within ten days", "invoice"] * 2
    assert joined._.findings[2].start_char == len(TEXT) + 1 + TEXT.index("must")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:3])
    assert doc._.findings[0].roles["subject"].text == "the Buyer"


def test_a_scheme_of_pairs_shows_as_relations_too(blank):
    doc = blank(TEXT)
    roles = {"duty": unit(doc, "must say so"), "trigger": unit(doc, "If an invoice is disputed")}
    doc._.relations = [link := Relation(doc[:5], doc[6:], "contingency-condition", head="arg2", nuclearity="arg2")]
    assert doc._.findings == []
    doc._.findings = findings = [Finding("rule", roles, "mine")]
    assert doc._.relations[0] == link and doc._.findings == findings
    assert (doc._.relations[1].head, doc._.relations[1].roles) == ("arg2", roles)
    doc._.findings = [*findings, duty(doc, scheme="other"), Finding("rule", roles, "other")]
    assert [relation.scheme for relation in doc._.relations] == ["rst", "mine"]
    doc._.findings = []
    assert doc._.relations == [link]


def test_rules_are_never_relations(blank):
    doc = blank(TEXT)
    doc._.findings = [Finding("obligation", {"action": doc[8:11], "subject": doc[6:8]}, "rules")]
    assert doc._.relations == []


@pytest.mark.parametrize(
    ("head", "second", "roles"),
    [("arg2", 6, ["head", "dependent"]), (None, 6, ["arg1", "arg2"]), (None, 0, ["unit"])],
)
def test_a_relation_without_names_gets_plain_roles(blank, head, second, roles):
    doc = blank(TEXT)
    doc._.relations = relations = [Relation(doc[:5], doc[second : second + 5], "x", "mine", head=head, kind="k")]
    assert list(doc._.findings[0].roles) == roles
    doc._.findings = doc._.findings
    assert doc._.relations == relations


def test_only_runs_what_the_scheme_needs(causal):
    assert causal.pipe_names == ["causal"]
    whole = spacy_discsemi.load()
    whole.enable_pipe("causal")
    doc = causal(CAUSES)
    assert doc._.findings == whole(CAUSES)._.findings and {r.scheme for r in doc._.relations} == {"causal"}
    assert [(f.source, f.head, f.roles["cause"].text) for f in doc._.findings] == [
        ("model", "effect", "a bad config"),
        ("model", "effect", "Heavy rain"),
    ]
    with pytest.raises(DiscsemiError, match=r"'casual'.*causal"):
        spacy_discsemi.load(only="casual")


def test_a_finder_leaves_a_persons_edits(causal):
    doc = causal(CAUSES)
    first, second = doc._.findings
    doc._.findings = [replace(first, roles=first.roles | {"cause": unit(doc, "config")})]
    (kept,) = causal(doc)._.findings
    assert (kept.source, kept.roles["cause"].text) == ("person", "config")
    doc._.findings = None
    assert causal(doc)._.findings == [first, second]


def test_the_parser_leaves_a_persons_edits(nlp):
    doc = nlp("We left because it rained. If it snows, we stay.")
    cause, *others = doc._.relations
    doc._.relations = [replace(cause, label="purpose-goal"), others[0]]
    assert [(r.label, r.source) for r in nlp(doc)._.relations] == [
        ("purpose-goal", "person"),
        (others[0].label, "model"),
    ]


def test_a_score_of_one_does_not_make_a_person(causal):
    doc = causal.make_doc(CAUSES)
    roles = {"effect": unit(doc, "The site"), "cause": unit(doc, "config")}
    doc._.findings = [Finding("cause", roles, "causal", 1.0, source="model")]
    assert causal(doc)._.findings == causal(CAUSES)._.findings
