"""Named matrices with a row for each pair. A sparse one has a column for each hash of a feature's name."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from murmurhash import hash as murmurhash3
from scipy import sparse

HASHES = 1 << 31

Sparse: TypeAlias = sparse.csr_array
Matrix: TypeAlias = np.ndarray | Sparse
Matrices = dict[str, Matrix]
Weights = dict[
    str, tuple[np.ndarray | None, np.ndarray]
]  # for a matrix: the columns, if it is sparse, and a row for each


def hashed(rows: Iterable[Mapping[str, float]]) -> Sparse:
    columns: list[int] = []
    values: list[float] = []
    ends = [0]
    for row in rows:
        columns += [murmurhash3(name) % (2 * HASHES) >> 1 for name in row]
        values += row.values()
        ends.append(len(columns))
    arrays = np.array(values, dtype="float32"), np.array(columns, dtype=int), np.array(ends)
    return sparse.csr_array(arrays, shape=(len(ends) - 1, HASHES))


def one_hot(*hashes: np.ndarray) -> Sparse:
    """A row for each entry of the arrays, with a feature for its hash in each array."""
    columns = (np.stack(hashes, axis=1) + np.arange(len(hashes))) % HASHES
    ends = len(hashes) * np.arange(len(columns) + 1)
    return sparse.csr_array((np.ones(columns.size, dtype="float32"), columns.ravel(), ends), (len(columns), HASHES))


def bags_of(rows: int, owners: np.ndarray, hashes: np.ndarray) -> Sparse:
    """Rows of length one, or empty, each with the hashes that it owns. The owners are in order."""
    sizes = np.bincount(owners, minlength=rows)
    values = (sizes[owners] ** -0.5).astype("float32")
    return sparse.csr_array((values, hashes, np.append(0, sizes.cumsum())), (rows, HASHES))


def unit_rows(X: np.ndarray) -> np.ndarray:
    """Each row scaled to length one, unless it is zero."""
    return X / (np.linalg.norm(X, axis=1, keepdims=True) + np.float32(1e-6))


def used_columns(X: Sparse, fewest: int = 1, most: int | None = None) -> np.ndarray:
    """The columns that at least `fewest` rows fill, in order; of those, the `most` commonest."""
    columns, counts = np.unique(X.indices, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:most]
    return np.sort(columns[commonest[counts[commonest] >= fewest]])


def narrow(X: Sparse, columns: np.ndarray) -> Sparse:
    """`X[:, columns]` for ordered columns, at a cost that does not depend on the width of X."""
    places = columns.searchsorted(X.indices)
    kept = np.append(columns, -1)[places] == X.indices
    ends = np.append(0, kept.cumsum())[X.indptr]
    arrays = X.data[kept], places[kept].astype("int32"), ends.astype("int32")
    return sparse.csr_array(arrays, shape=(X.shape[0], len(columns)))


def apply(weights: Weights, matrices: Matrices) -> np.ndarray:
    """The sum of the products of each matrix with its weights."""
    return np.asarray(sum(_product(matrices[name], columns, W) for name, (columns, W) in weights.items()))


def _product(X: Matrix, columns: np.ndarray | None, W: np.ndarray) -> np.ndarray:
    return (X if columns is None else narrow(X, columns)) @ W


def stack(parts: Sequence[Matrices]) -> Matrices:
    """The rows of one part after another."""
    return {
        name: sparse.vstack([p[name] for p in parts], "csr")
        if sparse.issparse(X)
        else np.vstack([p[name] for p in parts])
        for name, X in parts[0].items()
    }


def take(matrices: Matrices, rows: np.ndarray | Sequence[int]) -> Matrices:
    return {name: X[rows] for name, X in matrices.items()}


def count(matrices: Matrices) -> int:
    return next((X.shape[0] for X in matrices.values()), 0)
