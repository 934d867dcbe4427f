"""θ: the directions in feature space that the auxiliary classifiers share (Hernault et al. 2011, section 3.1)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .matrices import Matrices, Matrix, Weights, apply, count, narrow, used_columns
from .problems import solve_sampled, solve_together

FEWEST_PAIRS = 200  # with less raw text there is no θ
FEWEST_USES = 3  # of a feature in the raw text
MOST_FEATURES = 30_000  # of a block


class AuxiliaryTask(NamedTuple):
    """Auxiliary problems of one kind: a column of answers for each, and a row for each raw pair."""

    answers: Matrix
    masks: tuple[str, ...] = ()
    sampled: bool = False


def learn_theta(blocks: Matrices, tasks: Sequence[AuxiliaryTask], size: int, *, scaled: bool) -> Weights:
    """θ transposed, block by block; empty if the raw text poses no problem.

    Unless `scaled`, it is the paper's: each block's leading left singular vectors. Otherwise one SVD spans all
    blocks, so that a structural feature means the same in each, and the vectors keep their singular values.
    """
    if count(blocks) < FEWEST_PAIRS:
        return {}
    used = {name: used_columns(X, FEWEST_USES, MOST_FEATURES) for name, X in blocks.items()}
    columns = {name: kept for name, kept in used.items() if len(kept) and any(name not in t.masks for t in tasks)}
    if not columns:
        return {}
    X = sparse.hstack([narrow(blocks[name], kept) for name, kept in columns.items()], "csr")
    owner = np.repeat(list(columns), [len(kept) for kept in columns.values()])
    parts = [_solve(X, task, ~np.isin(owner, task.masks)) for task in tasks]
    W = sparse.hstack(parts, "csr") if any(map(sparse.issparse, parts)) else np.hstack(parts)
    if not W.shape[1]:
        return {}
    whole = _leading(W, size, scaled=True) if scaled else None
    return {
        name: (kept, _leading(W[owner == name], size, scaled=False) if whole is None else whole[owner == name])
        for name, kept in columns.items()
    }


def project(theta: Weights, blocks: Matrices) -> Matrices:
    """θx under the name "theta", or nothing if there is no θ."""
    return {"theta": apply(theta, blocks)} if theta else {}


def _solve(X: Matrix, task: AuxiliaryTask, visible: np.ndarray) -> Matrix:
    masked = X @ sparse.diags_array(visible.astype("float32"))
    return (solve_sampled if task.sampled else solve_together)(masked, task.answers)


def _leading(W: Matrix, size: int, *, scaled: bool) -> np.ndarray:
    """`size` columns: the leading left singular vectors, then zeros if there are too few."""
    from sklearn.utils.extmath import randomized_svd  # late, because it is slow to import

    U, strengths, _ = randomized_svd(W, size, n_iter=3, random_state=0)
    U = U * (strengths if scaled else strengths > 1e-4 * strengths[0])
    return np.pad(U, ((0, 0), (0, size - U.shape[1]))).astype("float32")
