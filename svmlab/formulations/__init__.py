"""The SVM as convex programs in CVXPY."""

from svmlab.formulations.programs import (
    hard_margin_dual,
    hard_margin_primal,
    kernel_dual,
    soft_margin_dual,
    soft_margin_primal,
)
from svmlab.formulations.safe import solve_program

__all__ = [
    "hard_margin_dual",
    "hard_margin_primal",
    "kernel_dual",
    "soft_margin_dual",
    "soft_margin_primal",
    "solve_program",
]
