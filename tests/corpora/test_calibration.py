import numpy as np
import spacy

from spacy_discsemi import Relation
from spacy_discsemi.corpora.calibration import calibrate
from spacy_discsemi.corpora.corpus import make_example


def test_scores_fall_to_the_share_that_is_right():
    """The gold agrees with the parser on the link in 4 of 5 copies, and on the label in 3 of 4."""
    nlp = spacy.load("spacy_discsemi")
    examples = []
    for i in range(100):
        doc = nlp.make_doc("If the rash spreads, call your doctor.")
        label = "contingency-condition" if i % 4 else "context-circumstance"
        doc._.relations = [Relation(doc[: 5 if i % 5 else 6], doc[5 if i % 5 else 6 :], label, head="arg2")]
        examples.append(make_example(nlp, doc))
    (relation,) = calibrate(nlp, examples)(examples[0].text)._.relations
    assert np.isclose(relation.score, 4 / 5 * 3 / 4, atol=0.1)
