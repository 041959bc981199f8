"""The ways in to the solvers."""

from collections.abc import Iterator

from svmlab.model.arrays import as_positive
from svmlab.model.problem import Problem, require_problem
from svmlab.model.solution import TOLERANCE, Solution
from svmlab.model.validity import require_valid_kernel
from svmlab.separability import require_separable
from svmlab.smo import solver, textbook
from svmlab.smo.rules import RULES
from svmlab.words.phrases import require_choice


def solve(problem: Problem, method: str = "smo", tol: float = TOLERANCE) -> Solution:
    """Solve a problem."""
    require_valid_kernel(problem)
    require_separable(problem)
    return Solution(problem, solver.optimise(problem, tol), tol=tol, method=method)


def smo_steps(
    problem: Problem, rule: str = "second_order", *, tol: float = TOLERANCE, seed: int = 0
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

    Examples
    --------
    >>> [step] = smo_steps(Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1]))
    >>> step.i, step.j, step.alpha.round(6).tolist()
    (0, 2, [0.25, 0.0, 0.25])
    """
    require_problem(problem)
    require_choice("rule", rule, RULES)
    require_valid_kernel(problem)
    require_separable(problem)
    return textbook.steps(problem, rule, as_positive("tol", tol), seed)
