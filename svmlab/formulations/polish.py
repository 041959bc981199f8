"""From an interior point to exact zeros.

An interior-point solver ends near the optimum, with every multiplier slightly positive, and no
fixed cut finds the support vectors: a true 0 can come back as 1e-5, and a true multiplier can be
1e-13. Complementarity does: of a multiplier and the room in its constraint, the smaller is 0.
With that decided, the KKT conditions are linear equations, which give the remaining digits.
"""

import numpy as np

from svmlab.model.arrays import Matrix, Vector

ROUNDING = 1e-12


def polish(
    X: Matrix, y: Vector, C: float, alpha: Vector, w: Vector, b: float
) -> tuple[Vector, Vector, float | None]:
    """The sharpened α, w and b. Without a free support vector to fix it, b is None."""
    size, known = alpha.max(), None
    for _ in range(20):
        room = y * (X @ w + b) - 1
        if known is not None:  # From now on a room is either real or mere rounding.
            room[abs(room) < 1000 * ROUNDING] = 0
        zero = alpha <= size * (room + ROUNDING)
        bound = ~zero & (C - alpha <= size * (ROUNDING - room))
        free = ~zero & ~bound
        if np.array_equal(known, [zero, bound]):
            break
        known = [zero, bound]
        alpha = np.where(zero, 0, np.where(bound, C, alpha))
        if free.any():
            alpha, w, b = _on_margin(X, y, alpha, free)
        else:
            w = (alpha * y) @ X
    return np.clip(alpha, 0, C), w, b if free.any() else None


def _on_margin(X: Matrix, y: Vector, alpha: Vector, free: Vector) -> tuple[Vector, Vector, float]:
    """The least change to the free multipliers that balances α and puts them on the margin."""
    beta = alpha * y
    beta[free] -= beta.sum() / free.sum()
    w = beta @ X
    centre = X[free].mean(axis=0)
    inverse = np.linalg.pinv(X[free] - centre, rcond=1e-13)
    for _ in range(3):  # w is corrected apart from α, since at a huge C it has digits that α lacks.
        miss = y[free] - X[free] @ w
        change = inverse @ (miss - miss.mean())
        move = change @ inverse
        w, beta[free] = w + change, beta[free] + move - move.mean()
    return beta * y, w, float(y[free].mean() - centre @ w)
