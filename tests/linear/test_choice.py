import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.linear_model import LogisticRegression

from spacy_discsemi.linear.choice import Design, Term, fit_binary, fit_choice, get_chances, get_loss
from spacy_discsemi.linear.matrices import one_hot

GROUPS = np.array([0, 0, 1, 2, 2])


def test_chances_by_hand():
    chances, none = get_chances(np.log([[1, 1], [3, 2], [1, 2]]), np.array([0, 0, 1]))
    assert chances == pytest.approx(np.array([[1 / 8, 1 / 8], [3 / 8, 2 / 8], [1 / 4, 2 / 4]]))
    assert none == pytest.approx([1 / 8, 1 / 4])


@pytest.mark.parametrize("kinds", [1, 3])
def test_the_gradient_through_a_design(kinds):
    random = np.random.default_rng(0)
    sources = {"dense": random.normal(size=(4, 3)).astype("f"), "sparse": one_hot(np.array([5, 9, 5, 2]))}
    term = Term(sources, random.integers(4, size=(5, 3)), random.integers(2, size=(5, 3)), (1.0, 0.5), (0.7, 0.4))
    design = Design(term, {"dense": 0.8, "sparse": 1.3}, kinds)
    targets, importance = random.random((5, kinds)) / 6, np.array([1.0, 0.2, 2.0])

    def loss(point):
        return get_loss(np.zeros((5, kinds)) + design.scores(point), GROUPS, targets, importance)

    point = random.normal(size=design.size)
    numeric = approx_fprime(point, lambda point: loss(point)[0], 1e-3)
    assert design.gradient(loss(point)[1]) == pytest.approx(numeric, abs=0.01)


def test_single_options_are_logistic_regression():
    random = np.random.default_rng(0)
    X = (random.normal(size=(200, 3)) + 2).astype("f")
    truth = X @ [1, -2, 0] + random.normal(size=200) > -1
    scores = fit_binary({"x": X}, truth, {"x": 0.5}).scores([Term.plain({"x": X})])
    assert scores == pytest.approx(LogisticRegression(C=0.25, tol=1e-8).fit(X, truth).decision_function(X), abs=0.1)


def test_kinds_learn_what_one_line_cannot():
    X = np.linspace(-3, 3, 60, dtype="f")[:, None]
    targets = np.hstack([X < -1.5, X > 1.5]).astype(float)
    terms = [Term.plain({"x": X})._replace(kind_spreads=(1.0,))]
    scores = fit_choice(terms, np.arange(60), targets, np.ones(60), {"x": 3.0}).scores(terms)
    assert scores[0] > 0 > scores[30] and scores[-1] > 0
