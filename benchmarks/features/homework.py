"""Making exercises, grading them, checking a solver, and writing a class's sheets."""

import tempfile
from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.timing import Row, best_time, python_time
from svmlab import Problem, check_solver, homework, solve
from svmlab.exercises import KINDS, Exercise


def _make(count: int) -> list[Exercise]:
    return [homework(KINDS[k % len(KINDS)], 7000 + k) for k in range(count)]


def _grade(exercises: list[Exercise]) -> None:
    """Wrong answers, which cost most: the slips and the broken conditions have to be found."""
    for exercise in exercises:
        name = "alpha" if "alpha" in exercise.answers else "w"
        exercise.grade(**{name: [str(value + 1) for value in exercise.answers[name]]})


def _solver(X: Any, y: Any, C: float, kernel: Any) -> tuple[Any, float]:
    solution = solve(Problem(X, y, C, kernel))
    return solution.alpha, solution.b


def rows() -> Iterator[Row]:
    """Small and ten times larger."""
    for count in (10, 100):
        size = f"{count} exercises"
        yield Row("homework", "API", size, best_time(partial(_make, count), 0.5))
        yield Row("grade", "API", size, best_time(partial(_grade, _make(count)), 0.5))
    yield Row("check_solver", "API", "12 problems", best_time(partial(check_solver, _solver), 0.5))
    for variants, budget in [(3, ("", 0.0)), (30, ("budget", 30.0))]:
        with tempfile.TemporaryDirectory() as folder:
            options = ["--variants", str(variants), "--seed", "7000", "--overwrite"]
            seconds = python_time("-m", "svmlab", "homework", folder, *options)
        yield Row("svmlab homework", "command", f"{variants} variants", seconds, *budget)
