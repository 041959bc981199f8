"""Solve any CVXPY program with settings that give a right answer or raise."""

import warnings

import cvxpy as cp

from svmlab.words.errors import ConvergenceError
from svmlab.words.phrases import say

# CVXPY's default for a QP, OSQP, can stop at its iteration limit with wrong values and no error.
# Clarabel's own tolerances are 1e-8, and at those it takes a thin margin for infeasibility.
SETTINGS = {
    "solver": cp.CLARABEL,
    **dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], 1e-12),
    **dict.fromkeys(["tol_infeas_abs", "tol_infeas_rel"], 1e-16),
    # Short of 1e-12, Clarabel reports "inaccurate" only if it has reached these.
    **dict.fromkeys(["reduced_tol_gap_abs", "reduced_tol_gap_rel", "reduced_tol_feas"], 1e-8),
}


def solve_program(program: cp.Problem) -> cp.Problem:
    """Solve one of the five programs, or your own, in place, and return it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        try:
            program.solve(**SETTINGS)
        except cp.SolverError:
            raise ConvergenceError(say("solve.program", status=cp.SOLVER_ERROR)) from None
    if program.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
        raise ConvergenceError(say("solve.program", status=program.status))
    return program
