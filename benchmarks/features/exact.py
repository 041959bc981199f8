"""Exact answers, on floats with all their digits. The time includes the certificate."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.timing import Row, best_time
from svmlab import Linear, Polynomial, Problem, datasets, solve_exact
from svmlab.model.kernels import Kernel


def _solve(data: datasets.Data, C: float | None, kernel: Kernel) -> None:
    solve_exact(Problem(*data, C, kernel))  # A new problem each time, so that nothing is cached.


def rows() -> Iterator[Row]:
    """Small and ten times larger, in the plane and in twenty dimensions."""
    for N in (10, 100, 300):
        X = np.random.default_rng(41).normal(size=(N, 20))
        cases = {
            "hard margin": (datasets.separable(N, seed=41), None, Linear()),
            "soft margin": (datasets.overlapping(N, seed=41), 10, Linear()),
            "cubic kernel": (datasets.moons(N, seed=41, noise=0.3), 10, Polynomial(3, coef0=1)),
            "20 features": ((X, np.arange(N) % 2), 1, Linear()),
        }
        for name, case in cases.items():
            budget = ("budget", 2.0) if N == 100 and name != "20 features" else ("", 0.0)
            seconds = best_time(partial(_solve, *case), 0.3)
            yield Row(f"solve_exact, {name}", "API", f"{N} points", seconds, *budget)
