import json
import random

import distillation
import numpy as np
import pytest
import spacy
from reshaping import reshape
from spacy.util import fix_random_seed

from spacy_discsemi.corpora.corpus import make_example
from spacy_discsemi.corpora.excerpts import Excerpt
from spacy_discsemi.layout import outline, read_blocks

PARAGRAPH = "The harbour lies south of the lighthouse. It rained. We stayed in the village. Nobody came."
LISTENER = {"model": {"tok2vec": {"@architectures": "spacy.Tok2VecListener.v1", "width": 48, "upstream": "*"}}}


def test_reshaping_gives_other_layouts():
    excerpt = Excerpt("\n\n".join([PARAGRAPH] * 4), True, False)
    assert reshape(excerpt, 0, random.Random(0)) == excerpt
    texts = [reshape(excerpt, 1, random.Random(seed)).text for seed in range(40)]
    assert {block.kind for text in texts for block in read_blocks(text)} == {"paragraph", "heading", "item"}
    assert any(PARAGRAPH.upper() in text for text in texts) and any("it rained\n" in text for text in texts)
    dialogue = excerpt._replace(text="\n\n".join(["“We sail at noon,” said the captain."] * 12))
    assert "captain" not in reshape(dialogue, 1, random.Random(0)).text


def word_states(docs):
    return np.concatenate([doc.tensor[outline(doc).tokens] for doc in docs])


def test_a_student_learns_its_teachers_analysis(nlp, gold):
    fix_random_seed(0)
    student = spacy.blank("en")
    encoder = {"@architectures": "discsemi.Encoder.v1", "width": 48, "depth": 1, "rows": 500, "pieces": "minilm-16"}
    student.add_pipe("tok2vec", config={"model": encoder})
    for name in ("segmenter", "pairs", "classifier"):
        student.add_pipe(f"discsemi_{name}", config=LISTENER)
    for label in nlp.get_pipe("discsemi_classifier").labels:
        student.get_pipe("discsemi_classifier").add_label(label)
    docs = [nlp(doc.text) for doc in gold]
    examples = [make_example(student, doc) for doc in docs]
    student.initialize(lambda: examples)
    batch = distillation.with_teacher(distillation.prepare(student, docs), nlp, word_states(docs))
    list(distillation.train(student, [batch] * 150, steps=150, rate=0.01))
    scores = student.evaluate(examples)
    assert scores["links_f"] > 0.9 and scores["rst_coarse_acc"] > 0.85


def test_soft_losses_are_least_at_the_teachers_probabilities(nlp, gold):
    docs = [nlp(doc.text) for doc in gold]
    batch = distillation.with_teacher(distillation.prepare(nlp, docs), nlp, word_states(docs))
    states = np.concatenate([doc.tensor for doc in docs])
    assert len(batch.queries) == 4
    for name, (query, loss) in batch.queries.items():
        own = nlp.get_pipe(name).model.get_ref("body").predict((states, query))
        assert abs(loss(own / distillation.TEMPERATURE)[1]).max() < 1e-3
        logits, direction = np.random.default_rng(0).normal(size=(2, *own.shape))
        slope = (loss(logits + 1e-5 * direction)[0] - loss(logits - 1e-5 * direction)[0]) / 2e-5
        assert slope == pytest.approx((loss(logits)[1] * direction).sum(), rel=1e-4)


def test_the_stages_run_one_after_another(root, tiny_gum, gold, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(root / "scripts")
    monkeypatch.chdir(root)
    import convert_gum
    import distil
    import scorer

    raw, encoder, student = (tmp_path / name for name in ("raw.jsonl", "encoder", "student"))
    raw.write_text("".join(json.dumps({"text": f"{gold[i % 4].text} Part {i}."}) + "\n" for i in range(40)))
    convert_gum.main(tiny_gum, tmp_path)
    distil.main(encoder, "r", 2, raw, config=root / "configs/coherence.cfg")
    distil.main(student, "gr", 2, raw, start=encoder, corpus=tmp_path)
    scorer.main(student, raw, tmp_path / "done", steps=3)
    before, after = (spacy.load(path)(gold[0].text) for path in (student, tmp_path / "done"))
    assert before._.relations == after._.relations and before._.coherence != after._.coherence
