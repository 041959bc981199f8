"""The five programs, as they stand on the blackboard. Their likeness is the lesson.

Each takes plain arrays, with y = ±1, and returns a CVXPY problem for `solve_program`.
Pass Φ(X) for X to work in an explicit feature space.
"""

import math

import cvxpy as cp

from svmlab.formulations.inputs import checked, quadratic
from svmlab.model.arrays import Matrix, Vector


def hard_margin_primal(X: Matrix, y: Vector) -> cp.Problem:
    """min ½‖w‖²  subject to  yᵢ(w·xᵢ + b) ≥ 1.  The constraint's multiplier is α."""
    X, y = checked(X, y)
    w, b = cp.Variable(X.shape[1], name="w"), cp.Variable(name="b")
    return cp.Problem(
        cp.Minimize(cp.sum_squares(w) / 2),
        [(cp.multiply(y, X @ w + b) >= 1).set_label("margin")],
    )


def hard_margin_dual(X: Matrix, y: Vector) -> cp.Problem:
    """max Σαᵢ − ½‖Σαᵢyᵢxᵢ‖²  subject to  Σαᵢyᵢ = 0,  αᵢ ≥ 0.  The equality's multiplier is b."""
    X, y = checked(X, y)
    alpha = cp.Variable(len(y), name="alpha")
    w = X.T @ cp.multiply(alpha, y)
    return cp.Problem(
        cp.Maximize(cp.sum(alpha) - cp.sum_squares(w) / 2),
        [
            (y @ alpha == 0).set_label("balance"),
            (alpha >= 0).set_label("lower"),
        ],
    )


def soft_margin_primal(X: Matrix, y: Vector, C: float) -> cp.Problem:
    """min ½‖w‖² + CΣξᵢ  subject to  yᵢ(w·xᵢ + b) ≥ 1 − ξᵢ,  ξᵢ ≥ 0.  The multipliers: α and μ."""
    X, y = checked(X, y, C)
    w, b = cp.Variable(X.shape[1], name="w"), cp.Variable(name="b")
    xi = cp.Variable(len(y), name="xi")
    return cp.Problem(
        cp.Minimize(cp.sum_squares(w) / 2 + C * cp.sum(xi)),
        [
            (cp.multiply(y, X @ w + b) >= 1 - xi).set_label("margin"),
            (xi >= 0).set_label("slack"),
        ],
    )


def soft_margin_dual(X: Matrix, y: Vector, C: float) -> cp.Problem:
    """max Σαᵢ − ½‖Σαᵢyᵢxᵢ‖²  subject to  Σαᵢyᵢ = 0,  0 ≤ αᵢ ≤ C.  The multiplier of α ≤ C is ξ."""
    X, y = checked(X, y, C)
    alpha = cp.Variable(len(y), name="alpha")
    w = X.T @ cp.multiply(alpha, y)
    return cp.Problem(
        cp.Maximize(cp.sum(alpha) - cp.sum_squares(w) / 2),
        [
            (y @ alpha == 0).set_label("balance"),
            (alpha >= 0).set_label("lower"),
            (alpha <= C).set_label("upper"),
        ],
    )


def kernel_dual(K: Matrix, y: Vector, C: float = math.inf) -> cp.Problem:
    """max Σαᵢ − ½ΣΣαᵢαⱼyᵢyⱼKᵢⱼ  subject to  Σαᵢyᵢ = 0,  0 ≤ αᵢ ≤ C.

    The points are gone: only their Gram matrix K is left. C = ∞ is the hard margin.
    """
    K, y = checked(K, y, None if math.inf == C else C)
    alpha = cp.Variable(len(y), name="alpha")
    return cp.Problem(
        cp.Maximize(cp.sum(alpha) - quadratic(alpha, y, K) / 2),
        [
            (y @ alpha == 0).set_label("balance"),
            (alpha >= 0).set_label("lower"),
            *([(alpha <= C).set_label("upper")] if math.inf > C else []),
        ],
    )
