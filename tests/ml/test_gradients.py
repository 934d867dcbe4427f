import numpy as np
import pytest
from distillation import regress
from thinc.api import Model, set_dropout_rate

from spacy_discsemi.ml import heads, lstm, splits
from spacy_discsemi.ml.cliques import Cliques, build_coherence
from spacy_discsemi.ml.encoder import WordEncoder, Words
from spacy_discsemi.ml.layers import Dense
from spacy_discsemi.ml.lstm import BiLSTM, StackedBiLSTM

UNITS = heads.Groups(
    np.array([0, 1, 4, 2, 3, 4, 5]), np.array([3, 1, 3]), np.array([[0, 5], [1, 5], [0, 6]]), np.array([2, 1])
)
LINKS = heads.LinkBatch(np.array([0, 0, 1, 2]), np.array([1, 0, 2, 0]), np.array([[0, 3], [1, 3], [1, 4], [0, 3]]))
SPLITS = splits.Splits(
    *np.array([[0, 0, 0, 1], [1, 2, 1, 2], [3, 3, 2, 3]]), np.array([[0, 3], [1, 3], [1, 4], [0, 3]])
)


def states(rows, width):
    return np.random.normal(size=(rows, width)).astype("float32")


@pytest.mark.parametrize("dropout", [0.0, 0.3])
@pytest.mark.parametrize("lengths", [[3, 1, 5, 3], [7], [2, 0, 2]])
def test_lstm(check_gradients, lengths, dropout):
    inputs = (states(sum(lengths), 5), np.array(lengths))
    model = StackedBiLSTM(6, 2).initialize(X=inputs)
    check_gradients(set_dropout_rate(model, dropout), inputs, inputs[0])


def test_lstm_matches_its_definition_on_each_sequence():
    X, lengths = states(9, 4), np.array([2, 4, 3])
    model = BiLSTM(6).initialize(X=(X, lengths))
    W, U, b = (model.get_param(name) for name in "WUb")

    def run(rows, direction):
        h = c = np.zeros(3)
        for x in rows:
            i, f, o, g = np.split(x @ W[direction] + h @ U[direction] + b[direction, 0], 4)
            c = c / (1 + np.exp(-2 * f)) + np.tanh(g) / (1 + np.exp(-2 * i))
            h = np.tanh(c) / (1 + np.exp(-2 * o))
            yield h

    expected = [np.hstack([list(run(rows, 0)), list(run(rows[::-1], 1))[::-1]]) for rows in np.split(X, [2, 6])]
    assert model.predict((X, lengths)) == pytest.approx(np.vstack(expected), abs=1e-5)


def test_word_encoder(check_gradients):
    words = Words(
        states(6, 3), np.random.randint(99, size=(6, 2)), np.random.randint(99, size=(6, 2)), np.array([2, 4])
    )
    check_gradients(set_dropout_rate(WordEncoder(4, 2, 7).initialize(X=words), 0.3), words, words.vectors)


@pytest.mark.parametrize(
    ("build", "sizes", "query"),
    [
        (heads.build_segmenter, [5], np.array([[0, 1], [1, 2], [4, 5]])),
        (heads.build_attacher, [4, 5], (UNITS, LINKS)),
        (splits.build_span_attacher, [4, 6], (UNITS, LINKS, SPLITS)),
        (heads.build_classifier, [4, 5, 6], heads.Arguments(UNITS, LINKS, UNITS, np.array([0, 0, 2]))),
    ],
)
def test_heads(check_gradients, build, sizes, query):
    model = build(Model("tok2vec", None, dims={"nO": 3}), *sizes)
    if "output" in model.ref_names:
        model.get_ref("output").set_dim("nO", 3)
    model.initialize()
    X = states(6, 3)
    check_gradients(set_dropout_rate(model.get_ref("body"), 0.2), (X, query), X)


@pytest.mark.parametrize(("width", "interactions"), [(None, False), (5, True)])
def test_cliques(check_gradients, width, interactions):
    model = build_coherence(Model("tok2vec", None, dims={"nO": 4}), 6, width, interactions, overlap=interactions)
    model.get_ref("output").set_dim("nO", 2)
    members, bags = np.array([[-1, 0, 1], [0, 1, 2], [2, 0, -1]]), np.array([[1], [3], [6]], dtype="uint64")
    X, query = states(6, 4), Cliques(UNITS.rows, UNITS.lengths, members, bags)
    check_gradients(model.initialize().get_ref("body"), (X, query), X)


def test_regression():
    X, targets, direction = states(7, 3), states(7, 4), states(7, 3)
    regressor = Dense(4).initialize(X=X)
    above, below = (regress(regressor, X + step * direction, targets)[0] for step in (1e-2, -1e-2))
    assert (above - below) / 2e-2 == pytest.approx((regress(regressor, X, targets)[1] * direction).sum(), rel=0.01)


def test_the_fused_lstm_agrees():
    pytest.importorskip("torch")
    inputs, dY = (states(12, 5), np.array([3, 1, 5, 3])), states(12, 6)
    results = []
    for run in (lstm.forward, lstm.fused_forward):
        np.random.seed(0)
        model = BiLSTM(6).initialize(X=inputs)
        Y, backprop = run(model, inputs, True)
        results.append([Y, backprop(dY.copy()), *map(model.get_grad, "WUb")])
    for ours, fused in zip(*results, strict=True):
        assert ours == pytest.approx(fused, abs=1e-5)


def test_equal_rows_are_multiplied_once_with_the_same_result():
    inputs = states(9, 5)[np.random.randint(9, size=150)], np.array([100, 1, 49])
    model = BiLSTM(6, repeats=True).initialize(X=inputs)
    assert model.predict(inputs) == pytest.approx(model.begin_update(inputs)[0], abs=1e-5)
    inputs[0][0, 1] += 1  # a row that differs where the search for equal ones does not look
    assert model.predict(inputs) == pytest.approx(model.begin_update(inputs)[0], abs=1e-5)
