"""What the programs need of their arrays. CVXPY itself would accept far more, and be wrong."""

from typing import Any

import numpy as np

from svmlab.model.arrays import Matrix, Vector, as_points, as_positive, as_vector
from svmlab.model.validity import check_gram
from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import say

MOST_KERNEL_POINTS = 3000


def checked(X: Any, y: Any, C: float | None = None) -> tuple[Matrix, Vector]:
    """X as a matrix and y as a flat vector with both −1 and +1.

    A column y would broadcast, and it or a single class would give an "optimal" w = 0.
    """
    X = as_points(X)
    y = as_vector("y", y, len(X))
    if set(y) != {-1, 1}:
        raise InvalidInputError(say("input.signs", values=np.unique(y)[:5].tolist()))
    if C is not None:
        as_positive("C", C)
    return X, y


def require_kernel_size(N: int) -> None:
    """Refuse a Gram matrix that an interior-point solver would take minutes over."""
    if N > MOST_KERNEL_POINTS:
        raise InvalidInputError(say("solve.too_many_points", N=N, limit=MOST_KERNEL_POINTS))


def gram_factor(K: Matrix) -> Matrix:
    """F with K = FFᵀ, which exists exactly when K is positive semidefinite.

    `cvxpy.quad_form` tests that to an absolute 1e-10, and so rejects valid matrices in large units.
    """
    from scipy.linalg.lapack import dpstrf

    if K.shape != (len(K), len(K)):
        raise InvalidInputError(say("input.kernel_shape", wanted=(len(K),) * 2, shape=K.shape))
    require_kernel_size(len(K))
    check_gram(K).require()
    factor, order, rank, _ = dpstrf(K, tol=1e-15 * K.diagonal().max(), lower=True)
    return np.tril(factor)[np.argsort(order), : max(rank, 1)] * (rank > 0)
