"""The ways in to the solvers. An answer leaves here certified, or an error says why not."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from svmlab.kkt import check_kkt
from svmlab.model.arrays import Vector, as_positive, as_vector
from svmlab.model.problem import Problem, require_problem
from svmlab.model.solution import TOLERANCE, Solution, require_solution
from svmlab.model.validity import require_valid_kernel
from svmlab.separability import require_separable
from svmlab.smo import textbook
from svmlab.smo.rules import RULES
from svmlab.words.errors import ConvergenceError
from svmlab.words.numbers import show
from svmlab.words.phrases import require_choice, say
from svmlab.words.progress import progress

METHODS = ("smo", "primal", "dual")


def solve(
    problem: Problem, method: str = "smo", tol: float = TOLERANCE, *, start: Solution | None = None
) -> Solution:
    """Solve a problem by one of three independent routes.

    Parameters
    ----------
    method
        "smo" is our own solver, for any size. "primal" and "dual" go through CVXPY; the primal
        needs an explicit feature map, as the linear and polynomial kernels have.
    tol
        The largest KKT residual that the answer may have.
    start
        An earlier solution on as many points, say for another C, for SMO to begin from.

    Raises
    ------
    NotSeparableError
        The margin is hard and the classes overlap. The error carries the proof.
    NotPSDError
        The kernel is not valid on these points.
    ConvergenceError
        float64 cannot certify an answer to `tol`.

    Examples
    --------
    >>> problem = Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> [solve(problem, method).w.round(9).tolist() for method in METHODS]
    [[0.5, 0.5], [0.5, 0.5], [0.5, 0.5]]
    """
    problem = require_problem(problem)
    require_choice("method", method, METHODS)
    tol = as_positive("tol", tol)
    if method != "smo":
        from svmlab.formulations.routes import require_applicable

        require_applicable(problem, method)
    require_valid_kernel(problem)

    # Below this C the smaller class is all at the bound and α is simply proportional to C. There
    # f(x) varies by less than any tolerance, so solve where it still varies, and scale down.
    smaller_class = (len(problem.y) - abs(problem.y.sum())) / 2
    least_C = 1 / (4 * smaller_class * problem.space.spread)
    if problem.C < least_C / 10:
        found = solve(problem.replace(C=least_C), method, tol, start=start)
        w = found.w / least_C * problem.C if "w" in found.given else None
        return Solution(problem, found.alpha / least_C * problem.C, w=w, tol=tol, method=method)
    if method == "smo":
        return _by_smo(problem, tol, _alpha_of(start, problem))
    return _by_cvxpy(problem, method, tol)


def _by_smo(problem: Problem, tol: float, alpha: Vector | None) -> Solution:
    from svmlab.smo.solver import optimise

    try:
        for _ in range(3):  # Starting again from the answer clears any drift in the gradient.
            with progress(tol) as watch:
                alpha = optimise(problem, tol, alpha, watch)
            solution = Solution(problem, alpha, tol=tol, method="smo")
            # SMO's stopping test is the KKT check, unless rounding may have misled it.
            if 1000 * _noise(problem, alpha) < tol or check_kkt(solution).ok:
                return solution
        raise ConvergenceError(say("solve.rounding", noise=show(_noise(problem, alpha), digits=1)))
    except ConvergenceError:
        require_separable(problem)
        raise


def _by_cvxpy(problem: Problem, method: str, tol: float) -> Solution:
    from svmlab.formulations.routes import answers

    require_separable(problem)
    for solution in answers(problem, method, tol):
        if check_kkt(solution).ok:
            return solution
    raise ConvergenceError(say("solve.uncertified", method=method, tol=show(tol)))


def _noise(problem: Problem, alpha: Any) -> float:
    """About how far rounding can move f(x)."""
    size = max(problem.space.diagonal.max(), problem.space.spread)
    return float(2e-16 * (1 + (alpha @ alpha) ** 0.5 * size))


def _alpha_of(start: Solution | None, problem: Problem) -> Vector | None:
    if start is None:
        return None
    require_solution(start)
    return as_vector("start.alpha", start.alpha, len(problem.y))


def smo_steps(
    problem: Problem,
    rule: str = "second_order",
    *,
    tol: float = TOLERANCE,
    seed: int = 0,
    start: Solution | None = None,
) -> Iterator[textbook.Step]:
    """The textbook iterations of SMO, from α = 0 until the KKT conditions hold.

    Parameters
    ----------
    rule
        How pairs are chosen: "second_order", "maximal_violation", "platt" or "simplified".
    tol
        The violation at which to stop.
    seed
        For the rules that draw at random.
    start
        A feasible α, with its b, to begin from in place of α = 0 and b = 0.

    Examples
    --------
    >>> [step] = smo_steps(Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1]))
    >>> step.i, step.j, step.alpha.round(6).tolist()
    (0, 2, [0.25, 0.0, 0.25])
    """
    problem = require_problem(problem)
    require_choice("rule", rule, RULES)
    require_valid_kernel(problem)
    require_separable(problem)
    first = Solution(problem, np.zeros(len(problem.y)), b=0)
    if start is not None:
        first = Solution(problem, _alpha_of(start, problem), centred_b=start.as_float().centred_b)
        textbook.require_feasible(first)
    return textbook.steps(first, rule, as_positive("tol", tol), seed)
