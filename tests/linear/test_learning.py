import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import approx_fprime
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression, Ridge

from spacy_discsemi.linear import logistic, problems, selection
from spacy_discsemi.linear.logistic import Method, decide, fit
from spacy_discsemi.linear.matrices import hashed, take
from spacy_discsemi.linear.mixing import RIDGE, held_out_loss, variance
from spacy_discsemi.linear.theta import AuxiliaryTask, learn_theta, project


@pytest.fixture
def random():
    return np.random.default_rng(0)


def classes(random, n):
    y = np.arange(n) % 3
    return y, y[:, None] == np.arange(3), (np.eye(3)[y] + 0.4 * random.normal(size=(n, 3))).astype("f")


def test_held_out_loss_leaves_groups_out_and_has_the_right_gradient(random):
    _, Y, X = classes(random, 12)
    Y, groups, point = Y.astype(float), np.arange(12) // 3, np.array([0.2, -0.3, 1.0])
    kernels = np.array([part @ part.T for part in (X, random.normal(size=(12, 4)))], dtype=float)
    _, gradient, logits = held_out_loss(point, kernels, Y, groups)
    K = np.tensordot(np.exp(point[:2]), kernels, 1) + 1
    assert logits[:3] == pytest.approx(np.e * K[:3, 3:] @ np.linalg.solve(K[3:, 3:] + RIDGE * np.eye(9), Y[3:]))
    numeric = approx_fprime(point, lambda p: held_out_loss(p, kernels, Y, groups)[0], 1e-6)
    assert gradient == pytest.approx(numeric, abs=1e-3)


def test_a_useless_source_is_shrunk(random):
    _, Y, X = classes(random, 90)
    model = fit({"a": X, "b": random.normal(size=(90, 20))}, Y, np.arange(90), Method())
    assert model.shares.get("b", 0) < 0.25


@pytest.mark.parametrize("most", [10, 1000])
def test_both_solvers_match_plain_logistic_regression(random, monkeypatch, most):
    monkeypatch.setattr(logistic, "MOST_IN_KERNEL", most)
    y, Y, X = classes(random, 60)
    X += 3
    model = fit({"a": X}, Y, np.arange(60), Method(C=2))
    plain = LogisticRegression(C=2 / variance(X), tol=1e-8, max_iter=1000).fit(X, y)
    assert softmax(model.logits({"a": X}), axis=1) == pytest.approx(plain.predict_proba(X), abs=0.03)


def test_k_is_the_ratio_of_lengths():
    sources = {"a": np.array([[3.0], [0.0]]), "b": np.array([[4.0], [1.0]]), "theta": np.array([[1.0], [2.0]])}
    assert logistic._paper_scales(sources, 5) == {"a": 1, "b": 1, "theta": 5 * (5 + 1) / (1 + 2)}


def test_self_training_reaches_features_that_no_labelled_row_has():
    labelled = {"a": hashed([{"cat": 1}, {"car": 1}] * 3)}
    raw = {"a": hashed([{"cat": 1, "fur": 1}, {"car": 1, "tyre": 1}] * 20)}
    model = fit(
        labelled, np.array([[True, False], [False, True]] * 3), np.arange(6), Method(self_training=True), raw=raw
    )
    assert model.logits({"a": hashed([{"fur": 1}, {"tyre": 1}])}).argmax(axis=1).tolist() == [0, 1]


def test_none_stands_alone_among_several_labels():
    logits = np.array([[2, 1, -1], [-1, -2, -3], [1, -1, 2], [2, -1, 1]])
    assert decide(logits, multi=True, none=2).astype(int).tolist() == [[1, 1, 0], [1, 0, 0], [0, 0, 1], [1, 0, 0]]


@pytest.mark.parametrize("rows", [50, 400])
def test_ridge_matches_scikit_learn(random, rows):
    X = sparse.csr_array(random.random((rows, 20)) * (random.random((rows, 20)) < 0.3))
    Y = random.normal(size=(rows, 2))
    assert problems._ridge(X, Y, 5.0, 30) == pytest.approx(Ridge(5.0).fit(X.toarray(), Y).coef_.T, abs=1e-4)


def test_a_sampled_problem_has_thirty_positives_and_twice_as_many_negatives(random, monkeypatch):
    seen = []
    monkeypatch.setattr(problems, "_ridge", lambda X, y, *_: seen.append(y) or np.ones((X.shape[1], 1)))
    answers = hashed({"common": 1} if i < 30 else {"rare": 1} if i < 59 else {} for i in range(500))
    assert problems.solve_sampled(sparse.csr_array(random.normal(size=(500, 4))), answers).shape == (4, 1)
    assert [((y > 0).sum(), (y < 0).sum()) for y in seen] == [(30, 60)]


@pytest.mark.parametrize(("scaled", "sampled"), [(True, False), (False, True)])
def test_theta_joins_features_that_predict_the_same_answer(scaled, sampled):
    words = ["cat", "dog", "car", "bus"]
    blocks = {"words": hashed({words[i % 4]: 1} for i in range(400))}
    blocks["pairs"] = hashed({str(i % 4 // 2): 1} for i in range(400))
    theta = learn_theta(blocks, [AuxiliaryTask(blocks["pairs"], ("pairs",), sampled)], 1, scaled=scaled)
    assert list(theta) == ["words"]
    cat, dog, car, bus = project(theta, take(blocks, slice(4)))["theta"][:, 0]
    assert cat * dog > 0 and car * bus > 0 and cat * car < 0
    assert learn_theta(take(blocks, slice(20)), [AuxiliaryTask(blocks["pairs"][:20])], 1, scaled=scaled) == {}


def test_picks_cover_every_cluster(random):
    vectors = np.repeat(10 * np.eye(3), [90, 5, 5], axis=0) + random.normal(size=(100, 3)) / 10
    assert sorted(vectors[selection.varied(vectors, 3)].argmax(axis=1)) == [0, 1, 2]
    assert len(set(selection.varied(np.zeros((9, 2)), 4))) == 4


def test_a_labels_name_tips_the_balance(random):
    _, Y, X = classes(random, 30)
    names = {"a": np.array([[0.0, 0, 1], [0, 0, 0], [0, 0, 0]])}
    plain, named = (fit({"a": X}, Y, np.arange(30), Method(), names=own).logits({"a": X}) for own in (None, names))
    assert (named - plain)[:, 2] == pytest.approx(0.3 * (X[:, 0] - X[:, 0].mean()) / X[:, 0].std(), abs=0.01)
