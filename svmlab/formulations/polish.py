"""From an interior point to exact zeros.

An interior-point solver ends near the optimum, with every multiplier slightly positive, and no
fixed cut finds the support vectors: a true 0 can come back as 1e-5, and a true multiplier can be
1e-13. Complementarity does: of a multiplier and the room in its constraint, the smaller is 0.
With that decided, the KKT conditions are linear equations, which give the remaining digits.
"""

import numpy as np
from scipy.optimize import lsq_linear

from svmlab.model.arrays import Matrix, Vector
from svmlab.words.errors import ConvergenceError

ROUNDING = 1e-10  # In y·f(x).


def polish(
    X: Matrix, y: Vector, C: float, alpha: Vector, w: Vector, b: float
) -> tuple[Vector, Vector, float]:
    """The sharpened α, w and b."""
    room = y * (X @ w + b) - 1
    zero = alpha <= alpha.max() * np.maximum(room, 0)
    bound = ~zero & (C - alpha <= alpha.max() * np.maximum(-room, 0))
    return _settle(X, y, C, np.where(zero, 0, np.where(bound, C, alpha)), b)


def raise_C(
    X: Matrix, y: Vector, C: float, alpha: Vector, w: Vector, b: float
) -> tuple[Vector, Vector, float]:
    """Carry an optimum with some α at the bound up to a larger C.

    Once C is large the hyperplane stops moving, and only α grows. If that is so here, keep w as
    it is: rebuilt from huge multipliers it would lose its digits.
    """
    old, free = alpha.max(), (alpha > 0) & (alpha < alpha.max())
    share = alpha / old
    if free.any():
        # α = C·share would multiply w by C/old. Can the free multipliers take that back?
        system = np.vstack([X[free].T * y[free], y[free]])
        excess = np.append(w, 0) * (1 - old / C)
        room = (-old * share[free], old * (1 - share[free]))
        fit = lsq_linear(system, -excess, room, "bvls", tol=1e-14)
        if abs(fit.fun).max() <= 1e-9 * (abs(w).max() + 1 / abs(X).max()):
            share[free] += fit.x / old
            return np.clip(share, 0, 1) * C, w, b
    if C * abs(X).max() ** 2 > 1e9:  # A w rebuilt from α would be wrong, and KKT could not tell.
        raise ConvergenceError
    return _settle(X, y, C, share * C, b)


def _settle(
    X: Matrix, y: Vector, C: float, alpha: Vector, b: float
) -> tuple[Vector, Vector, float]:
    """Put the free points on the margin. A point that was a close call may change sides."""
    free = (alpha > 0) & (alpha < C)
    w = (alpha * y) @ X  # From here on it is kept apart: at a huge C it has digits that α lacks.
    for _ in range(100):
        if free.any():
            move, change = _correction(X[free], y[free], w, float(alpha @ y), alpha.sum())
            ends = np.where(move > 0, C, 0)
            with np.errstate(all="ignore"):
                reach = np.fmin(abs((ends - alpha[free]) / move), 1)
            k = reach.argmin()
            alpha[free], w = np.clip(alpha[free] + reach[k] * move, 0, C), w + reach[k] * change
            if reach[k] < 1:
                stopped = np.flatnonzero(free)[k]
                alpha[stopped], free[stopped] = ends[k], False
                continue
            b = float(np.mean(y[free] - X[free] @ w))
        room = y * (X @ w + b) - 1
        wrong = np.where(free, 0, np.where(alpha > 0, room, -room))
        if wrong.max() <= ROUNDING:
            break
        free[wrong.argmax()] = True
    return alpha, w, b


def _correction(
    X: Matrix, y: Vector, w: Vector, imbalance: float, size: float
) -> tuple[Vector, Vector]:
    """The least changes in α and w that balance α and put these points on the margin."""
    share = -imbalance / len(y) * (abs(imbalance) > 1e-14 * size)
    move, change = np.full(len(y), share), share * X.sum(axis=0)
    edges = X - X[0]
    U, lengths, V = np.linalg.svd(edges - edges.mean(axis=0), full_matrices=False)
    real = lengths > 1e-13 * abs(X).max()
    U, lengths, V = U[:, real], lengths[real], V[real]
    for _ in range(3):  # Iterative refinement.
        miss = y - y[0] - edges @ (w + change)
        miss -= miss.mean()
        parts = miss @ U
        parts *= abs(parts) > 1e-13 * (lengths < 1e-6 * abs(X).max())  # Do not magnify rounding.
        move, change = move + U @ (parts / lengths**2), change + (parts / lengths) @ V
    if abs(miss).max() > ROUNDING * (1 + 1e-4 * abs(X).max() * abs(w).sum()):
        # Too many points for one hyperplane. Moving α along their misses leaves w alone.
        miss -= U @ (miss @ U)
        move += miss * (size / (abs(miss).max() or 1))
    return (move - move.mean() + share) * y, change
