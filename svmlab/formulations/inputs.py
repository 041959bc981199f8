"""What the programs need of their arrays. CVXPY itself would accept far more, and be wrong."""

from typing import Any, NoReturn

import cvxpy as cp
import numpy as np
from scipy.linalg.lapack import dpotrf, dpstrf

from svmlab.model.arrays import Matrix, Vector, as_points, as_positive, as_vector
from svmlab.model.validity import ROUNDING, check_gram
from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import say

MOST_KERNEL_POINTS = 3000
MOST_ENTRIES = 2_000_000  # Points times features.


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


def refuse(why: str) -> NoReturn:
    """Raise `InvalidInputError` for a problem that is not for CVXPY, and point to SMO."""
    raise InvalidInputError(say("solve.use_smo", why=why))


def require_size(points: int, features: float | None) -> None:
    """Refuse what an interior-point solver would take minutes over. No features means a kernel."""
    if features is None and points > MOST_KERNEL_POINTS:
        refuse(say("solve.too_many_points", N=points, limit=MOST_KERNEL_POINTS))
    if features is not None and points * features > MOST_ENTRIES:
        refuse(say("solve.too_large", N=points, d=features, limit=MOST_ENTRIES))


def factor(K: Matrix, rounding: float) -> Matrix:
    """F with K = FFᵀ, and as few columns as the rounding in K allows."""
    triangle, order, rank, _ = dpstrf(K.T, tol=rounding, lower=True)
    return np.triu(triangle.T[: max(rank, 1)]).take(np.argsort(order), axis=1).T * (rank > 0)


def quadratic(alpha: cp.Variable, y: Vector, K: Matrix) -> cp.Expression:
    """ΣΣαᵢαⱼyᵢyⱼKᵢⱼ, once K is known to be positive semidefinite.

    CVXPY tests that to an absolute 1e-10, which rejects valid matrices in large units; told to
    skip the test, it calls an indefinite problem solved. So the test is ours, relative to scale.
    """
    if K.shape != (len(K), len(K)):
        raise InvalidInputError(say("input.kernel_shape", wanted=(len(K),) * 2, shape=K.shape))
    require_size(len(K), None)
    size = abs(K).max()
    shifted = K.copy()
    shifted.flat[:: len(K) + 1] += ROUNDING * size
    lopsided = (K - K.T).max() > ROUNDING * size
    # A symmetric matrix with a Cholesky factor passes the test, and that is far quicker to find.
    if lopsided or dpotrf(shifted.T, overwrite_a=True, clean=False)[1]:
        check_gram(K).require()
    # Through a factor of K is more accurate and, if it is thin, faster. A corner may rule that out.
    thin = max(200, len(K) // 4)
    F = factor(K[: thin + 1, : thin + 1], 1e-15 * size)
    if F.shape[1] <= thin and len(F) < len(K):
        F = factor(K, 1e-15 * size)
    if F.shape[1] <= thin:
        return cp.sum_squares((F.T * y) @ alpha)
    return cp.quad_form(alpha, K * y * y[:, None], assume_PSD=True)
