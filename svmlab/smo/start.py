"""Where the fast solver begins. A poor start costs time, never accuracy."""

import numpy as np

from svmlab.model.arrays import Vector
from svmlab.model.kernels import feature_count
from svmlab.model.problem import Problem
from svmlab.smo.active import Watcher
from svmlab.smo.smooth import smooth_start


def feasible_start(problem: Problem, earlier: Vector | None, watch: Watcher) -> Vector:
    """β from an earlier α if there is one, else from the smoothed primal if that pays, else 0."""
    if earlier is not None:
        return _rescaled(problem, earlier)
    if suits_smoothing(problem):
        alpha = smooth_start(problem.space.features, problem.y, problem.C, watch)
        # With none at the bound, C says nothing about their size, and they may be far too large.
        return (_balanced if alpha.max() == problem.C else _rescaled)(problem, alpha)
    return np.zeros(len(problem.y))


def suits_smoothing(problem: Problem) -> bool:
    """Whether Φ has few coordinates, and there are points or penalty enough to slow pair steps."""
    N, d = len(problem.y), feature_count(problem.kernel, problem.X)
    if problem.hard or d > min(1000 if problem.linear else 150, N / 2):
        return False
    penalty = problem.C * problem.space.typical  # C, free of units.
    return penalty > 100 if d > 300 else N > 400 or N * penalty > 400


def _balanced(problem: Problem, alpha: Vector) -> Vector:
    """β with Σβ = 0: the heavier class gives up the excess, from its least multipliers up."""
    excess = alpha @ problem.y
    heavy = ((problem.y * excess > 0) & (alpha > 0)).nonzero()[0]
    heavy = heavy[alpha[heavy].argsort(kind="stable")]
    alpha[heavy] = np.minimum(np.maximum(alpha[heavy].cumsum() - abs(excess), 0), alpha[heavy])
    return alpha * problem.y


def _rescaled(problem: Problem, alpha: Vector) -> Vector:
    """The best feasible multiple of any α.

    It does no worse than α = 0, and SMO only climbs, so no iterate can be much larger than the
    answer and leave its larger rounding errors behind.
    """
    beta = _balanced(problem, np.maximum(alpha, 0.0))
    if not beta.any():
        return beta
    beta /= abs(beta).max()
    used = beta.nonzero()[0]
    curvature = beta[used] @ problem.space.combine(beta, used)
    top = abs(beta).sum() / curvature if curvature > 0 else 1 / problem.space.spread
    return beta * min(top, problem.C)
