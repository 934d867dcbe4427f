import random

import pytest
import spacy
from spacy.util import fix_random_seed

from spacy_discsemi import formats
from spacy_discsemi.annotations import stored
from spacy_discsemi.layout import read_blocks
from spacy_discsemi.training import distillation, silver
from spacy_discsemi.training.corpus import make_example
from spacy_discsemi.training.excerpts import Excerpt

PARAGRAPH = "The harbour lies south of the lighthouse. It rained. We stayed in the village. Nobody came."
LISTENER = {"model": {"tok2vec": {"@architectures": "spacy.Tok2VecListener.v1", "width": 48, "upstream": "*"}}}


def test_reshaping_gives_other_layouts():
    excerpt = Excerpt("\n\n".join([PARAGRAPH] * 4), True, False)
    assert silver.reshape(excerpt, 0, random.Random(0)) == excerpt
    texts = [silver.reshape(excerpt, 1, random.Random(seed)).text for seed in range(40)]
    assert {block.kind for text in texts for block in read_blocks(text)} == {"paragraph", "heading", "item"}
    assert any(PARAGRAPH.upper() in text for text in texts) and any("it rained\n" in text for text in texts)
    dialogue = excerpt._replace(text="\n\n".join(["“We sail at noon,” said the captain."] * 12))
    assert "captain" not in silver.reshape(dialogue, 1, random.Random(0)).text


def test_a_student_learns_its_teachers_analysis(nlp, gold, tmp_path):
    formats.write(silver.label(nlp, [Excerpt(doc.text, True, True) for doc in gold]), tmp_path / "silver.spacy")
    fix_random_seed(0)
    student = spacy.blank("en")
    encoder = {"@architectures": "discsemi.Encoder.v1", "width": 48, "depth": 1, "rows": 500, "pieces": "minilm-16"}
    student.add_pipe("tok2vec", config={"model": encoder})
    for name in ("segmenter", "pairs", "classifier"):
        student.add_pipe(f"discsemi_{name}", config=LISTENER)
    docs = list(formats.read(tmp_path / "silver.spacy", student))
    for relation, chances in zip(docs[1]._.relations, stored(docs[1], "soft")["rst"], strict=True):
        assert relation.label in chances and sum(chances.values()) <= 1.01
    examples = [make_example(student, doc) for doc in docs]
    student.initialize(lambda: examples)
    batches = [distillation.prepare(student, docs, None, raw=False)] * 120
    losses = list(distillation.train(student, batches, None, steps=120, rate=0.01, dropout=0))
    assert all(losses[-1][name] < loss / 2 for name, loss in losses[0].items())
    scores = student.evaluate(examples)
    assert scores["links_f"] == pytest.approx(1) and scores["rst_coarse_acc"] > 0.85
