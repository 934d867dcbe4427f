"""The bundled pipeline, alone and as a guest."""

import json
import pickle
import textwrap

import numpy as np
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

import spacy_discsemi
from spacy_discsemi import Pair, Relation
from spacy_discsemi.doc.annotations import dependent_and_head, edu_offsets
from spacy_discsemi.layout import outline
from spacy_discsemi.store import store

TEXT = "The ferry stayed in port because the wind rose."


@pytest.fixture(scope="module")
def texts(root):
    return [
        TEXT,
        "",
        "Hello",
        " \n ",
        "We waited. Nobody came to New York.",
        (root / "assets/examples/ferry.md").read_text(),
    ]


@pytest.fixture(scope="module")
def host():
    host = spacy.blank("en")
    host.add_pipe("tok2vec")
    host.add_pipe("sentencizer")
    ruler = host.add_pipe("entity_ruler")
    host.initialize()
    ruler.add_patterns([{"label": "GPE", "pattern": "New York"}])
    host.add_pipe("discsemi")
    return host


def assert_one_projective_tree(doc):
    edus, text = edu_offsets(doc), doc.text
    assert all(text[start:end] == text[start:end].strip() != "" for start, end in edus)
    links = [dependent_and_head(relation) for relation in doc._.relations]
    heads = {dependent.start_char: head.start_char for dependent, head in links}
    units = {unit.offsets for link in links for unit in link}
    assert len(heads) == len(links) == max(len(units) - 1, 0)
    assert len(edus) < 2 or sorted(piece for unit in units for piece in unit) == edus
    root = {unit[0][0] for unit in units} - set(heads)
    arcs = sorted((min(arc), -max(arc)) for arc in [*heads.items(), *((-1, node) for node in root)])
    ends = []
    for start, end in arcs:
        while ends and ends[-1] <= start:
            ends.pop()
        assert not ends or -end <= ends[-1]
        ends.append(-end)
    for node in heads:
        path = []
        while node not in root:
            path.append(node)
            node = heads[node]
            assert len(path) <= len(heads)
        root.update(path)
    assert all(r.head == "arg1" for r in doc._.relations if r.nuclearity == "both")


def test_a_plain_sentence(nlp):
    (relation,) = nlp(TEXT)._.relations
    assert (relation.scheme, relation.label) == ("rst", "causal-cause")
    assert (relation.nucleus.text, relation.satellite.text) == ("The ferry stayed in port", "because the wind rose.")


@pytest.mark.parametrize("name", ["en", "en_open"])
def test_connectives_senses_and_coherence(name):
    nlp = spacy_discsemi.load(name)
    assert nlp.disabled == ["pdtb", "discsemi_coherence", "discsemi_syntax", "causal", "rules"]
    assert ("NC" in nlp.meta["license"]) == (name == "en")
    for component in nlp.disabled:
        nlp.enable_pipe(component)
    doc = nlp("We have waited since Monday. Call us as soon as the ferry arrives. If it rains, then we will stay.")
    found = [unit.text for unit in doc._.connectives]
    assert "since" not in found and "If then" in found
    assert "as soon as" in found or name == "en_open"  # which misses its first word
    senses = {r.connective.split()[0]: r.label for r in doc._.relations if r.scheme == "pdtb" and r.connective}
    assert senses["If"] == "contingency.condition"
    story = "The ferry stayed in port. The wind had risen, and the captain would not sail. {} The ferry left at dawn."
    middles = "The passengers waited in the port all night.", "Enzymes lower the activation energy of reactions."
    whole, broken = (nlp(story.format(middle)) for middle in middles)
    assert whole._.coherence > broken._.coherence


@pytest.mark.parametrize("name", ["en", "en_open"])
@pytest.mark.parametrize(
    ("text", "cause", "effect"),
    [
        ("The outage was caused by a bad config.", "a bad config", "The outage"),
        ("The site went down due to a bad config.", "a bad config", "The site went down"),
        ("The delay resulted from a strike.", "a strike", "The delay"),
        ("The bug resulted in data loss.", "The bug", "data loss"),
    ],
)
def test_causes(name, text, cause, effect):
    nlp = spacy_discsemi.load(name)
    nlp.disable_pipe("discsemi_classifier")
    nlp.enable_pipe("causal")
    (relation,) = nlp(text)._.relations
    assert (relation.scheme, relation.label, relation.head) == ("causal", "cause", relation.role_sides["effect"])
    assert {role: unit.text for role, unit in relation.roles.items()} == {"cause": cause, "effect": effect}


def test_results_do_not_depend_on_batch_or_process(nlp, texts, summary):
    alone = [summary(nlp(text)) for text in texts]
    assert [summary(doc) for doc in nlp.pipe(texts)] == alone
    assert [summary(doc) for doc in nlp.pipe(texts, n_process=2, batch_size=2)] == alone
    assert [summary(doc) for doc in pickle.loads(pickle.dumps(nlp)).pipe(texts)] == alone  # as where processes spawn
    assert [summary(nlp(nlp(text))) for text in texts] == alone
    assert [summary(doc) for doc in DocBin(docs=nlp.pipe(texts)).get_docs(nlp.vocab)] == alone


def test_wrapping_and_quoting_change_no_relation(nlp):
    text = f"{TEXT} Although the sea was calmer by noon, the captain said that nobody should sail before Tuesday."
    wrapped = textwrap.indent(textwrap.fill(text, 36), "> ")
    assert [(r.label, r.score) for r in nlp(wrapped)._.relations] == [(r.label, r.score) for r in nlp(text)._.relations]


def test_a_guest_changes_nothing_and_agrees(nlp, host, texts, summary):
    for text, doc in zip(texts, host.pipe(texts), strict=True):
        before = host(text, disable=["discsemi"])
        assert summary(doc) == summary(nlp(text))
        assert np.array_equal(doc.tensor, before.tensor)
        assert doc.to_bytes(exclude=["spans"]) == before.to_bytes(exclude=["spans"])


def test_as_a_guest_of_en_core_web_sm(nlp, texts, summary):
    host = pytest.importorskip("en_core_web_sm").load()
    before = [doc.to_bytes(exclude=["spans"]) for doc in host.pipe(texts)]
    host.add_pipe("discsemi", first=True)
    assert [doc.to_bytes(exclude=["spans"]) for doc in host.pipe(texts)] == before
    host.add_pipe("merge_entities")
    found = [[(r.label, r.score, r.arg1.text) for r in doc._.relations] for doc in host.pipe(texts)]
    assert found == [[(r.label, r.score, r.arg1.text) for r in doc._.relations] for doc in nlp.pipe(texts)]


def test_a_host_saves_its_guest(nlp, tmp_path, texts, summary):
    nlp.to_disk(tmp_path / "trained")
    host = spacy.blank("en")
    host.add_pipe("discsemi", name="mine", config={"model": str(tmp_path / "trained")})
    host.to_disk(tmp_path / "host")
    (tmp_path / "trained").rename(tmp_path / "gone")
    for loaded in (
        spacy.load(tmp_path / "host"),
        spacy.util.load_model_from_config(host.config).from_bytes(host.to_bytes()),
    ):
        assert [summary(doc) for doc in loaded.pipe(texts, n_process=2)] == [summary(nlp(text)) for text in texts]


def test_edus_and_other_schemes_are_kept(host):
    doc = host.make_doc(TEXT)
    doc._.edus = [doc[:2], doc[2:]]
    doc._.relations = [Relation(doc[:2], doc[2:], "odd", "mine")]
    doc = host(host(doc))
    assert [edu.text for edu in doc._.edus] == ["The ferry", "stayed in port because the wind rose."]
    assert [relation.scheme for relation in doc._.relations] == ["mine", "rst"]


def test_a_document_of_100_000_words(nlp, texts):
    doc = nlp("\n\n".join([texts[-1]] * 1400))
    assert len(doc) > 100_000
    assert_one_projective_tree(doc)


FRAGMENTS = [
    *TEXT.split(),
    *" \n\t.,\"'#>*|`-(_",
    "\n\n",
    "\r\n",
    "\n- ",
    "\n    ",
    "```",
    "1. ",
    "\xa0",
    "\u200b",
    "[a](b)",
]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.sampled_from(FRAGMENTS) | st.sampled_from(FRAGMENTS).map(" {}".format) | st.text(max_size=3), max_size=50
    )
)
def test_any_text_gives_a_tree_over_all_its_words(nlp, parts):
    doc = nlp("".join(parts))
    assert_one_projective_tree(doc)
    covered = {i for start, end in edu_offsets(doc) for i in range(start, end)}
    assert covered >= set(outline(doc).starts.tolist())


def test_acceptance_texts(nlp, shared, root, monkeypatch):
    monkeypatch.syspath_prepend(root / "benchmarks")
    import acceptance

    records = [json.loads(line) for line in (shared / "acceptance/texts.jsonl").read_text().splitlines()]
    marks = acceptance.check(nlp, records)
    assert np.mean([right for _, right in marks["boundaries"]]) >= 0.97
    assert np.mean([right for _, right in marks["links"]]) >= 0.85


def test_texts_that_other_segmenters_get_wrong(nlp, root, monkeypatch):
    monkeypatch.syspath_prepend(root / "benchmarks")
    import acceptance

    lines = (root / "tests/fixtures/hard_texts.jsonl").read_text(encoding="utf-8").splitlines()
    marks = acceptance.check(nlp, map(json.loads, lines))
    assert np.mean([right for kind in marks.values() for _, right in kind]) >= 0.95


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
def test_a_rule_under_a_lead_in(nlp, gap):
    items = f"(a) repair the damage within a week; or{gap}(b) pay for the repair."
    doc = nlp(f"If a window breaks, the tenant must:{gap}{items}")
    assert [edu.text for edu in doc._.edus][2:] == ["repair the damage within a week; or", "pay for the repair."]
    (roles,) = (r.roles for r in doc._.relations if r.label == "contingency-condition")
    assert roles["consequence"].text == f"the tenant must:{gap}{items[:-1]}"


def test_given_pairs_are_read_in_their_sentences(nlp):
    doc = nlp.make_doc("The ferry stayed in port. The wind rose. We waited.")
    doc._.edus, doc._.pairs = [], []
    assert len(outline(nlp(doc)).sentences) == 3


def test_a_clear_satellite_takes_no_label_of_a_list(nlp):
    doc = nlp.make_doc("We stayed in because it rained, and we read.")
    doc._.edus = [(0, 12), (13, 31), (32, 44)]
    first, *others = doc._.edus
    doc._.pairs = [Pair(first, other, "arg1") for other in others]
    store(doc, nesting=[None, [0, 1], [0, 1]])
    labelled = nlp.get_pipe("discsemi_classifier").label(nlp.get_pipe("tok2vec")(doc), doc._.pairs, nested=True)
    assert labelled[0].label == "causal-cause"
