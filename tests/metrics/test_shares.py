import numpy as np
import pytest
from scipy.stats import binomtest

from spacy_discsemi.metrics.shares import estimate, more_to_halve, wilson

DOCUMENTS, CHECKED = 4000, 200


def world(share, recall, precision):
    """Answers and scores of 0 or 1 for all the documents."""
    answers, scores = np.zeros((2, DOCUMENTS))
    true = round(share * DOCUMENTS)
    right = round(recall * true)
    answers[:true] = scores[:right] = scores[true : true + round(right / precision) - right] = 1
    return answers, scores


@pytest.fixture(scope="module")
def draws():
    generator = np.random.default_rng(0)
    return np.array([generator.choice(DOCUMENTS, CHECKED, replace=False) for _ in range(1500)]).T


def test_wilsons_interval_is_that_of_scipy():
    for hits in (0, 1, 30, 200):
        _, low, high = wilson(np.array(hits / 200), 200)
        assert (low, high) == pytest.approx(binomtest(hits, 200).proportion_ci(method="wilson"), abs=1e-7)


def test_a_finder_that_is_right_or_silent_gives_the_mean_of_its_two_strata():
    # 8 of 10 found documents have the label, and 9 of 90 others; the model finds it in a fifth of all.
    answers = np.array([1] * 8 + [0] * 2 + [1] * 9 + [0] * 81, dtype=float)
    scores = np.array([1] * 10 + [0] * 90, dtype=float)
    assert estimate(answers, scores, np.array(0.2), 10_000).share == pytest.approx(0.2 * 0.8 + 0.8 * 0.1)


def test_a_common_label_agrees_with_ppi_python():
    # The reference is what `python benchmarks/counts.py reference` prints, with ppi-python 0.2.3.
    position = np.arange(200_000)
    chances = (position * 0.6180339887 % 1) ** 2
    answers = (position * 0.4142135624 % 1 < chances).astype(float)
    scores = np.sqrt(chances)
    found = estimate(answers[:2000], scores[:2000], scores.mean(), len(scores))
    assert found == pytest.approx([0.33253, 0.31619, 0.34886], abs=0.001)


@pytest.mark.parametrize(("recall", "precision"), [(0, 1), (0.3, 0.9), (0.9, 0.5), (0.75, 0.75), (0.95, 0.95)])
def test_intervals_hold_the_truth_and_are_never_much_wider_than_the_samples(draws, recall, precision):
    for share in (0.01, 0.02, 0.05, 0.2, 0.5):
        answers, scores = world(share, recall, precision)
        _, low, high = estimate(answers[draws], scores[draws], scores.mean(), DOCUMENTS)
        alone = wilson(answers[draws].mean(axis=0), CHECKED)
        assert np.mean((low <= share) & (share <= high)) >= 0.93, share
        assert np.all(high - low <= 1.05 * (alone.high - alone.low))


def test_a_finder_narrows_the_interval_and_more_documents_halve_it(draws):
    answers, scores = world(0.15, 0.75, 0.75)
    _, low, high = estimate(answers[draws], scores[draws], scores.mean(), DOCUMENTS)
    alone = wilson(answers[draws].mean(axis=0), CHECKED)
    assert np.mean(high - low) < 0.8 * np.mean(alone.high - alone.low)

    generator, size = np.random.default_rng(1), CHECKED + more_to_halve(CHECKED, DOCUMENTS)
    larger = np.array([generator.choice(DOCUMENTS, size, replace=False) for _ in range(200)]).T
    _, later_low, later_high = estimate(answers[larger], scores[larger], scores.mean(), DOCUMENTS)
    assert np.mean(later_high - later_low) == pytest.approx(np.mean(high - low) / 2, rel=0.06)


@pytest.mark.parametrize("documents", [220, 250, 400])
def test_intervals_hold_where_most_documents_are_checked(documents):
    draws = np.random.default_rng(0).random((documents, 1000)).argsort(axis=0)[:CHECKED]
    for true, found in ((5, 6), (12, 13), (6, 5), (3, 0), (50, 56)):
        answers, scores = (np.arange(documents) < np.array([[true], [found]])).astype(float)
        _, low, high = estimate(answers[draws], scores[draws], scores.mean(), documents)
        assert np.mean((low - 1e-9 <= answers.mean()) & (answers.mean() <= high + 1e-9)) >= 0.93, (true, found)


def test_nothing_is_uncertain_once_all_are_checked():
    answers, scores = world(0.1, 0.5, 0.9)
    assert estimate(answers, scores, scores.mean(), DOCUMENTS) == pytest.approx((0.1, 0.1, 0.1))
    assert more_to_halve(DOCUMENTS, DOCUMENTS) == 0


@pytest.mark.parametrize("size", [1, 2, 3, 10])
def test_a_tiny_sample_gives_ordered_shares(size):
    generator = np.random.default_rng(size)
    answers, scores = generator.integers(2, size=(size, 500)), generator.random((size, 500)).round(1)
    share, low, high = estimate(answers, scores, generator.random(500), 50)
    assert np.all((low >= 0) & (low <= share) & (share <= high) & (high <= 1))
