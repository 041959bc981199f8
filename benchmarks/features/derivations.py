"""Derivations: proving, working a problem, checking a line, exporting and stepping."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from benchmarks.timing import Row, best_time, python_time
from svmlab import InvalidInputError, Problem, datasets
from svmlab.derivations import NAMES, Derivation, derive, steps
from svmlab.derivations.algebra.parser import parse
from svmlab.widgets.stepper import stepper

LINE = "sum_i alpha_i - sum_i sum_j alpha_i alpha_j y_i y_j x_i·x_j"


def prove_all() -> None:
    parse.cache_clear()
    steps._leftover.cache_clear()
    for name in NAMES:
        derive(name)


def refuse(derivation: Derivation) -> None:
    with suppress(InvalidInputError):
        derivation.check("(b + C + t + c + N + d + α₁ + α₂)^20", after=15)


def rows() -> Iterator[Row]:
    yield Row("prove every derivation", "API", "any N, d", best_time(prove_all))
    first = python_time("-c", "import svmlab; svmlab.derive('hard_margin_dual')")
    yield Row("first derivation, with imports", "API", "any N, d", first)
    check = partial(derive("hard_margin_dual").check, LINE)
    yield Row("check a student's line", "API", "any N, d", best_time(check))
    for N in (2, 20):
        X, y = datasets.overlapping(N, seed=11)
        problem, size = Problem(X.round(2), y, C=2), f"N = {N}"
        for name in ("soft_margin_dual", "smo_update"):
            yield Row(f"worked {name}", "API", size, best_time(partial(derive, name, problem)))
        worked = derive("soft_margin_dual", problem)
        yield Row(
            "derivation as Beamer", "API", size, best_time(partial(worked.to_latex, beamer=True))
        )
        yield Row("derivation as Markdown", "API", size, best_time(worked.to_markdown))
        yield Row("refuse a line too large", "API", size, best_time(partial(refuse, worked)))
        widget = stepper(worked)
        yield Row("step to the dual", "widget", size, best_time(partial(widget.go_to, 15)))
        widget.line.value = LINE
        yield Row("check a student's line", "widget", size, best_time(widget.submit))
