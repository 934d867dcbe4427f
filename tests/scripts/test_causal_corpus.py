import json

import causal_corpus
import pytest

from spacy_discsemi import formats
from spacy_discsemi.doc.annotations import dependent_and_head, doc_id

# Each word is its form, lemma, class, head and role.
TREES = {
    "It/it/PRON/3/nsubj:pass was/be/AUX/3/aux:pass caused/cause/VERB/0/root by/by/ADP/6/case bad/bad/ADJ/6/amod "
    "data/data/NOUN/3/obl:agent ././PUNCT/3/punct": [("bad data", "it")],
    "Rain/rain/NOUN/2/nsubj led/lead/VERB/0/root to/to/ADP/4/case floods/flood/NOUN/2/obl": [("rain", "floods")],
    "Paths/path/NOUN/2/nsubj led/lead/VERB/0/root to/to/ADP/4/case farms/farm/NOUN/2/obl": [],
    "We/we/PRON/2/nsubj left/leave/VERB/0/root due/due/ADJ/5/case to/to/ADP/3/fixed rain/rain/NOUN/2/obl": [
        ("rain", "we left")
    ],
    "Rain/rain/NOUN/3/nsubj never/never/ADV/3/advmod causes/cause/VERB/0/root fires/fire/NOUN/3/obj": [],
}


def causes(doc):
    return [tuple(unit.text for unit in dependent_and_head(relation)) for relation in doc._.relations]


def read_tree(tree, folder):
    rows = [word.split("/") for word in tree.split()]
    lines = ["\t".join([str(i), *row[:3], "_", "_", *row[3:], "_", "_"]) for i, row in enumerate(rows, 1)]
    (folder / "tree.conllu").write_text("\n".join(lines) + "\n\n", encoding="utf-8")
    return causal_corpus.read_words(folder / "tree.conllu")


@pytest.mark.parametrize(
    ("spaced", "natural"),
    [
        ("The city ’ s 20 - year-old ( RDP ) houses , too .", "The city’s 20-year-old (RDP) houses, too."),
        ("`` We do n't know , '' he said - twice .", '"We don\'t know," he said - twice.'),
        ('A " fair deal " for the workers \' union', 'A "fair deal" for the workers\' union'),
        ("We stay , \" she said of the ' dastardly ' act .", "We stay,\" she said of the 'dastardly' act."),
    ],
)
def test_spacing_is_made_natural(blank, spaced, natural):
    assert causal_corpus.respaced(blank(spaced), blank).text == natural


@pytest.mark.parametrize("tree", TREES)
def test_causes_are_read_off_the_syntax(tmp_path, tree):
    words = read_tree(tree, tmp_path)
    found = [*causal_corpus.verb_causes(words), *causal_corpus.preposition_causes(words)]
    assert [tuple(" ".join(word.form for word in side) for side in cause) for cause in found] == TREES[tree]
    assert causal_corpus.doubtful_sentences(words, found) == (set() if found else {0})


def test_corpus(tmp_path, tiny_gum, blank):
    text = "Then , the city ’ s staff struck over pay ( again ) ."
    relation = {"label": "cause", "head": "arg1", "arg1": {"spans": [[7, 32]]}, "arg2": {"spans": [[38, 51]]}}
    (tmp_path / "cnc.jsonl").write_text(json.dumps({"id": "cnc_1", "text": text, "relations": [relation]}))
    causal_corpus.main(tmp_path / "cnc.jsonl", tiny_gum, tmp_path / "causal.jsonl")

    docs = list(formats.read(tmp_path / "causal.jsonl", blank))
    assert {doc_id(doc).split("#")[0] for doc in docs} == {"cnc_1", "GUM_news_ferry", "GUM_whow_bread"}
    assert [cause for doc in docs for cause in causes(doc)] == [
        ("pay (again)", "the city’s staff struck"),
        ("the wind rose", "The ferry stayed in port"),
        ("the sea calms", "the boat will sail at noon"),
        ("cold water slows the yeast", "Warm the water"),
        ("the dough sticks", "dust the table"),
    ]
    assert {(r.scheme, r.label) for doc in docs for r in doc._.relations} == {("causal", "cause")}
