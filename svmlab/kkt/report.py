"""The KKT report: the conditions as a table, each failure in words, and a row per point."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from svmlab.kkt.conditions import Condition, conditions
from svmlab.model.arrays import as_positive
from svmlab.model.kernels import valid_by_theorem
from svmlab.model.solution import TOLERANCE, Solution, require_solution
from svmlab.model.validity import MOST_TESTED, require_valid_kernel
from svmlab.words.numbers import ROUNDING_NOISE, show, show_residual, show_vector, symbol
from svmlab.words.phrases import LANGUAGES, require_choice, say
from svmlab.words.report import Block, Heading, Report, Table, Verdict

if TYPE_CHECKING:
    import pandas as pd


def check_kkt(solution: Solution, tol: float | None = None, *, lang: str = "en") -> "KKTReport":
    """Judge an answer by the KKT conditions, which hold at the optimum and nowhere else.

    Parameters
    ----------
    solution
        Anyone's answer. No number is taken on trust: f(x) and both objectives come from the data.
    tol
        The largest residual that passes. By default, the one that the solution was solved to.
    lang
        "en" or "zh".

    Raises
    ------
    NotPSDError
        If the kernel is not valid, for then the conditions would not prove an optimum.

    Examples
    --------
    >>> from svmlab import Problem
    >>> problem = Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> check_kkt(Solution(problem, alpha=[0.25, 0, 0.25], b=-2)).ok
    True
    >>> [row.name for row in check_kkt(Solution(problem, [0.125, 0, 0.125])).failures]
    ['margin', 'complementarity', 'gap']
    """
    require_solution(solution)
    require_choice("lang", lang, LANGUAGES)
    require_valid_kernel(solution.problem)
    tol = solution.tol if tol is None else tol and as_positive("tol", tol)
    if 0 < tol != solution.tol:  # Which slacks are mere rounding depends on the tolerance.
        problem, alpha, given = solution.problem, solution.alpha, solution.given
        solution = Solution(problem, alpha, **given, tol=tol, method=solution.method)
    return KKTReport(solution, tol, tuple(conditions(solution, tol)), lang)


@dataclass(frozen=True, repr=False, eq=False)
class KKTReport(Report):
    """What `check_kkt` found. ``report["balance"]`` is one of its `conditions`."""

    solution: Solution
    tol: float
    conditions: tuple[Condition, ...]
    lang: str = "en"

    def __getitem__(self, name: str) -> Condition:
        return {row.name: row for row in self.conditions}[name]

    @property
    def failures(self) -> list[Condition]:
        """The conditions that do not hold."""
        return [row for row in self.conditions if not row.ok]

    @property
    def ok(self) -> bool:
        """Whether every condition holds."""
        return not self.failures

    @property
    def gap(self) -> Any:
        """The primal objective less the dual."""
        return self.solution.primal_objective - self.solution.dual_objective

    @property
    def kinds(self) -> list[str]:
        """The kind of each point, by its multiplier and its place.

        With α = 0, "outside" or "touching" the margin; "free"; with α = C, "bound" on the right
        side of the boundary or "misclassified". A wrong answer may also have points that are
        "violating" the margin with α = 0, or free but "stray" from it.
        """
        solution, margins = self.solution, self.solution.margins
        near = 0 if solution.exact else self.tol
        kinds = np.full(len(margins), "touching", dtype=object)
        kinds[margins > 1 + near] = "outside"
        kinds[margins < 1 - near] = "violating"
        kinds[solution.free] = np.where(abs(margins[solution.free] - 1) > near, "stray", "free")
        kinds[solution.bound] = np.where(margins[solution.bound] < -near, "misclassified", "bound")
        return kinds.tolist()

    @property
    def points(self) -> "pd.DataFrame":
        """A row per point, named x₁, x₂, …, with y, α, y·f(x), ξ, μ and the kind of point."""
        import pandas as pd

        solution = self.solution

        def clean(values: Any, scale: float) -> Any:
            if solution.exact:
                return values
            return np.where(abs(values) <= ROUNDING_NOISE * scale, 0.0, values)

        kinds = self.kinds
        words = {kind: str(say(f"kkt.kind_{kind}", self.lang)) for kind in set(kinds)}
        columns = {
            "y": solution.problem.y,
            "α": clean(solution.alpha, solution.alpha_unit),
            "y·f(x)": clean(solution.margins, 1),
            "ξ": clean(solution.xi, 1),
            "μ": clean(solution.mu, solution.alpha_unit),
            str(say("kkt.kind", self.lang)): [words[kind] for kind in kinds],
        }
        return pd.DataFrame(columns, index=[symbol("x", i) for i in range(len(kinds))])

    def points_table(self, rows: Any = slice(None)) -> Table:
        """Some rows of `points` as a block of a report. The hard margin has no ξ or μ to show."""
        frame = self.points.iloc[rows]
        numbers = ["y", "α", "y·f(x)"] + ["ξ", "μ"] * (not self.solution.problem.hard)
        cells = zip(frame.index, frame.iloc[:, -1], *(map(show, frame[name]) for name in numbers))
        return Table([say("kkt.point"), say("kkt.kind"), *numbers], list(cells), text_columns=2)

    def explain(self, row: Condition) -> str:
        """Why a condition fails: the worst point, what holds there and what should."""
        solution, i = self.solution, row.worst or 0
        # Enough digits to see the fault: 0.999998 must not show as 1.
        digits = int(np.clip(3 - np.log10(float(row.residual) or 1), 4, 15))
        name = "hard_margin" if row.name == "margin" and solution.problem.hard else row.name
        linear = solution.problem.linear
        return say(
            f"kkt.why_{name}",
            self.lang,
            **{key: symbol(sign, i) for key, sign in [("x", "x"), ("a", "α"), ("s", "ξ")]},
            alpha=show(solution.alpha[i], digits=digits),
            xi=show(solution.xi[i], 1, digits),
            margin=show(solution.margins[i], 1, digits),
            needed=show(1 - solution.xi[i], 1, digits),
            C=show(solution.data.C, digits=digits),
            positive=show(solution.alpha[solution.problem.y > 0].sum(), digits=digits),
            negative=show(solution.alpha[solution.problem.y < 0].sum(), digits=digits),
            w=show_vector(solution.w, digits=digits) if linear else "",
            rebuilt=show_vector(solution.w_from_alpha, digits=digits) if linear else "",
            primal=show(solution.primal_objective, digits=digits),
            dual=show(solution.dual_objective, digits=digits),
        )

    def blocks(self) -> list[Block]:
        """The table, the objectives, and the verdict with its reasons."""
        solution, problem = self.solution, self.solution.problem

        def cells(row: Condition) -> list[str | Verdict]:
            verdict: str | Verdict = Verdict(
                row.ok, say("report.pass" if row.ok else "report.fail")
            )
            if row.ok and row.by_construction:
                verdict = say("kkt.by_construction")
            return [say(f"kkt.{row.name}"), row.formula, verdict, show_residual(row.residual)]

        columns = [say(f"kkt.{name}") for name in ("condition", "formula", "verdict", "residual")]
        primal, dual = show(solution.primal_objective), show(solution.dual_objective)
        exact = solution.exact and not any(row.residual for row in self.conditions)
        outcome = "kkt.exact" if exact else "kkt.optimal" if self.ok else "kkt.not_optimal"
        fitted = solution.method == "scikit-learn" and self.tol > TOLERANCE
        sampled = len(problem.y) > MOST_TESTED and not valid_by_theorem(problem.kernel)
        return [
            Heading(say("kkt.title")),
            Table(columns, [cells(row) for row in self.conditions], text_columns=3),
            say("kkt.objectives", primal=primal, dual=dual),
            Verdict(self.ok, say(outcome, tol=show(self.tol))),
            *[say("kkt.fitted", tol=show(self.tol))] * fitted,
            *map(self.explain, self.failures),
            *[say("kkt.scaled", tol=show(self.tol))] * (not self.ok),
            *[say("kernel.sampled", tested=MOST_TESTED, total=len(problem.y))] * sampled,
        ]
