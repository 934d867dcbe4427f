"""Solving auxiliary problems. Each solver returns weights with a row for each feature and a column for each problem."""

import numpy as np
from scipy import linalg, sparse

from .matrices import Matrix, Sparse, narrow, used_columns

FEWEST_POSITIVES = 30
NEGATIVES = 2  # for each positive
MOST_ANSWERS = 200  # of one kind that are solved together
DIRECTIONS = 48  # of the answers that are solved together; θ keeps no more than their leading ones
RIDGE = 5.0
STEPS = 15


def solve_together(X: Sparse, answers: Matrix) -> np.ndarray:
    """One ridge regression onto all answers, which are scaled to a total variance of one."""
    from sklearn.utils.extmath import randomized_svd  # late, because it is slow to import

    if sparse.issparse(answers):
        answers = narrow(answers, used_columns(answers, FEWEST_POSITIVES, MOST_ANSWERS)).toarray()
        answers = answers / np.abs(answers).mean(axis=0) ** 0.25
    Y = answers - answers.mean(axis=0)
    if not Y.any():
        return np.zeros((X.shape[1], 0), dtype="float32")
    U, strengths, _ = randomized_svd(Y / np.sqrt(Y.var(axis=0).sum()), DIRECTIONS, random_state=0)
    return _ridge(X, U * strengths, RIDGE, STEPS)


def solve_sampled(X: Sparse, answers: Sparse) -> Sparse:
    """A least-squares classifier for each answer that has enough positives, on those and twice as many negatives."""
    by_answer = narrow(answers, used_columns(answers, FEWEST_POSITIVES)).tocsc()
    random, total = np.random.default_rng(0), X.shape[0]
    solved = [sparse.csr_array((0, X.shape[1]), dtype="float32")]
    for positives in np.split(by_answer.indices, by_answer.indptr[1:])[:-1]:
        drawn = random.choice(total, min((NEGATIVES + 1) * len(positives), total), replace=False)
        negatives = drawn[~np.isin(drawn, positives)][: NEGATIVES * len(positives)]
        sample = X[np.concatenate([positives, negatives])]
        y = np.repeat(np.array([1, -1], dtype="float32"), [len(positives), len(negatives)])
        solved.append(sparse.csr_array(_ridge(sample, y[:, None], RIDGE, STEPS).T))
    return sparse.vstack(solved, "csr").T


def _ridge(X: Sparse, Y: np.ndarray, penalty: float, steps: int) -> np.ndarray:
    """Ridge regression with an intercept. Few rows are solved exactly, and many by conjugate gradients."""
    Y = Y - Y.mean(axis=0)
    if len(Y) <= 300:
        K = (X @ X.T).toarray()
        K = K - K.mean(axis=0) - K.mean(axis=1, keepdims=True) + K.mean()
        return X.T @ linalg.solve(K + penalty * np.eye(len(Y), dtype="float32"), Y, assume_a="pos")
    means = X.mean(axis=0)
    diagonal = (X.multiply(X).sum(axis=0) + penalty)[:, None]
    residual = X.T @ Y
    W, direction, size = np.zeros_like(residual), 0.0, 1.0
    for _ in range(steps):
        scaled = residual / diagonal
        before, size = size, (residual * scaled).sum(axis=0) + 1e-20
        direction = scaled + size / before * direction
        image = X.T @ (X @ direction - means @ direction) + penalty * direction
        step = size / ((direction * image).sum(axis=0) + 1e-20)
        W += step * direction
        residual -= step * image
    return W
