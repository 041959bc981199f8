"""The five kinds of exercise: what each asks, how it goes wrong, and how it is worked."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from numbers import Integral
from typing import Any

from svmlab.exact import solve_exact
from svmlab.exercises import draw
from svmlab.exercises.exercise import Exercise, Slip
from svmlab.exercises.grading import Mark, mark_choice
from svmlab.exercises.tables import points_table
from svmlab.kkt import Condition, check_kkt
from svmlab.model.solution import Solution
from svmlab.smo.textbook import Step
from svmlab.words.errors import InvalidInputError
from svmlab.words.numbers import show, symbol
from svmlab.words.phrases import LANGUAGES, require_choice, say
from svmlab.words.report import Block, Report, Table

KINDS = ("hard_margin", "soft_margin", "kernel", "smo_step", "kkt")
ROUNDED = 0.03  # A residual that two-place decimals could explain.


def homework(kind: str, seed: int = 0, *, lang: str = "en") -> Exercise:
    """An exercise to solve by hand: a few points with whole coordinates, and one tidy answer.

    Parameters
    ----------
    kind
        "hard_margin", "soft_margin", "kernel", "smo_step" or "kkt".
    seed
        A whole number from 0. It gives the same exercise on every machine, in either language.
    lang
        "en" or "zh".

    Examples
    --------
    >>> exercise = homework("soft_margin", seed=7)
    >>> list(exercise.answers), exercise.grade(**exercise.answers).ok
    (['alpha', 'w', 'b', 'xi', 'width'], True)
    """
    require_choice("kind", kind, KINDS)
    require_choice("lang", lang, LANGUAGES)
    if not isinstance(seed, Integral) or seed < 0:
        raise InvalidInputError(say("input.at_least", name="seed", value=seed, least=0))
    seed = int(seed)
    dice = draw.Dice(f"{kind} {seed}")
    if kind == "smo_step":
        return OneStep(kind, seed, *draw.one_step(dice), lang=lang)
    if kind == "kkt":
        return Judging(kind, seed, *draw.claimed(dice), lang=lang)
    return Solving(kind, seed, getattr(draw, kind)(dice), lang=lang)


def _derivation(name: str, subject: Any, lang: str, general: slice = slice(None)) -> list[Report]:
    """The steps that have numbers in them; of those that restate the theory, only `general`."""
    from svmlab.derivations import derive  # SymPy is slow to import, and grading does not need it.

    steps = derive(name, subject, lang=lang).steps
    computed = [step for step in steps if step.kind == "computation"]
    restated = [step for step in steps if step.numbers and step not in computed][general]
    kept = sorted(restated + computed, key=lambda step: step.number)
    return [replace(step, number=number) for number, step in enumerate(kept, 1)]


def _kkt_tables(solution: Solution, lang: str) -> list[Report | Block]:
    report = check_kkt(solution, lang=lang)
    return [report, report.points_table()]


def _failures(claim: Solution) -> list[Condition]:
    """What a student's answer breaks, leaving out what rounding explains unless that is all."""
    coarse, fine = (check_kkt(claim, tol).failures for tol in (ROUNDED, 0))
    return [row for row in coarse if row.name != "gap"] or [r for r in fine if r.name != "gap"]


@dataclass(frozen=True, repr=False, eq=False)
class Solving(Exercise):
    """Find the optimum."""

    @property
    def answers(self) -> dict[str, Any]:
        """α, b and the width; w for the linear kernel; ξ for the soft margin."""
        asked = ["alpha", *["w"] * self.problem.linear, "b", *["xi"] * (not self.problem.hard)]
        return {name: getattr(self.solution, name) for name in [*asked, "width"]}

    def question(self) -> list[Block]:
        """The task and the points."""
        kernel = "(x·z + 1)²" if getattr(self.problem.kernel, "coef0", 0) else "(x·z)²"
        task = say(f"homework.task_{self.kind}", C=show(self.solution.data.C), kernel=kernel)
        return [task, points_table(self.problem)]

    def working(self) -> list[Report | Block]:
        """The dual in this problem's numbers, and the KKT conditions at its optimum."""
        derivation = _derivation(f"{self.kind}_dual", self.problem, self.lang, slice(-3, None))
        return [say("homework.from_dual"), *derivation, *_kkt_tables(self.solution, self.lang)]

    def _shown(self, value: Any) -> str:
        if not isinstance(value, float):
            return super()._shown(value)
        square = 4 / self.solution.w_norm_squared
        root = Fraction(*map(math.isqrt, square.as_integer_ratio()))
        return show(root) if root**2 == square else f"√({show(square)}) ≈ {show(value, digits=4)}"

    def _slips(self) -> Iterator[Slip]:
        solution, y, C = self.solution, self.problem.rational.y, self.solution.data.C
        # Σα − ‖w‖², with the ½ dropped, peaks at half the α that the true dual has for 2C.
        doubled = solve_exact(self.problem.replace(C=2 * C))
        for name in {"alpha", "w"} & self.answers.keys():
            yield "half_dual", name, getattr(doubled, name) / 2
            yield "half_dual", name, getattr(solution, name) / 2
        yield "half_primal", "alpha", 2 * solution.alpha
        yield "signed_alpha", "alpha", y * solution.alpha
        yield "sign_of_b", "b", -solution.b
        on_margin = solution.b + y * (1 - solution.margins)  # The b that puts each point there.
        for k in solution.bound:
            yield "bound_b", "b", on_margin[k]
        yield "bound_b", "b", on_margin[solution.support].mean()
        yield "half_width", "width", solution.geometric_margin

    def _broken(self, stated: dict[str, list[Any]]) -> list[Condition]:
        alpha = stated.get("alpha", self.solution.alpha)
        b, w, xi = (stated.get(name) for name in ("b", "w", "xi"))
        return _failures(Solution(self.problem, alpha, b, w, xi))


@dataclass(frozen=True, repr=False, eq=False)
class OneStep(Exercise):
    """Carry out the SMO `step` from `start`."""

    start: Solution
    step: Step

    @property
    def answers(self) -> dict[str, Any]:
        """The pair's two errors, η, L, H, and all of α and b after the step."""
        names = ("eta", "L", "H", "alpha", "b")
        return {"E": (self.step.E_i, self.step.E_j)} | {k: getattr(self.step, k) for k in names}

    def question(self) -> list[Block]:
        """The task, and the points with their multipliers."""
        i, j = self.step.i, self.step.j
        names = {"ai": symbol("α", i), "aj": symbol("α", j)}
        names |= {"Ei": symbol("E", i), "Ej": symbol("E", j)}
        numbers = {"C": show(self.start.data.C), "b": show(self.start.b)}
        task = say("homework.task_smo_step", **names, **numbers)
        return [task, points_table(self.problem, self.start.alpha)]

    def working(self) -> list[Report | Block]:
        """The update in this step's numbers, and how far from optimal it leaves us."""
        derivation = _derivation("smo_update", self.step, self.lang)
        after = say("homework.after_step")
        return [*derivation, after, *_kkt_tables(self.step.solution, self.lang)]

    def draw(self, ax: Any = None) -> Any:
        """The step inside its box."""
        from svmlab import plot

        return plot.smo_box(self.step, ax, lang=self.lang)

    def _slips(self) -> Iterator[Slip]:
        step, y = self.step, self.problem.rational.y
        unclipped, change = step.before.copy(), step.unclipped - step.before[step.j]
        unclipped[step.j] += change
        unclipped[step.i] -= y[step.i] * y[step.j] * change
        yield "clipping", "alpha", unclipped
        late = unclipped.copy()
        late[step.j] = step.clipped
        yield "clipped_late", "alpha", late
        yield "signed_alpha", "alpha", y * step.alpha
        yield "sign_of_b", "b", -step.b
        for k in (step.i, step.j):
            yield "bound_b", "b", step.b + y[k] * (1 - step.solution.margins[k])
        yield "sign_of_E", "E", (-step.E_i, -step.E_j)
        yield "sign_of_eta", "eta", -step.eta

    def _broken(self, stated: dict[str, list[Any]]) -> list[Condition]:
        # One step need not reach the optimum, but it must stay feasible.
        claim = Solution(self.problem, stated.get("alpha", self.step.alpha))
        return [row for row in _failures(claim) if row.name in ("balance", "lower", "upper")]


@dataclass(frozen=True, repr=False, eq=False)
class Judging(Exercise):
    """Say which KKT condition, if any, the `claim` breaks."""

    claim: Solution

    @property
    def choices(self) -> dict[str, str]:
        """The letter on the sheet for each condition, and for "none"."""
        own = ["margin"] if self.problem.hard else ["upper", "slack_complementarity"]
        names = ["balance", "lower", "complementarity", *own]
        ordered = [row.name for row in check_kkt(self.claim).conditions if row.name in names]
        return dict(zip("ABCDEF", [*ordered, "none"]))

    @property
    def answers(self) -> dict[str, Any]:
        """The claim's w, and the name of the condition that fails."""
        return {"w": self.claim.w, "condition": (draw.broken(self.claim) or ["none"])[0]}

    def question(self) -> list[Block]:
        """The task, the claim and the choices."""
        report, claim = check_kkt(self.claim), self.claim
        key = "homework.task_kkt_hard" if self.problem.hard else "homework.task_kkt_soft"
        rows = [
            [letter, say("homework.all_hold"), ""]
            if name == "none"
            else [letter, say(f"kkt.{name}"), report[name].formula]
            for letter, name in self.choices.items()
        ]
        return [
            say(key, C=show(claim.data.C), b=show(claim.b)),
            points_table(self.problem, claim.alpha),
            Table([say("homework.choice"), say("kkt.condition"), say("kkt.formula")], rows, 3),
        ]

    def working(self) -> list[Report | Block]:
        """The KKT conditions at the claim, overall and point by point."""
        return _kkt_tables(self.claim, self.lang)

    def draw(self, ax: Any = None) -> Any:
        """The claimed boundary and margins."""
        from svmlab import plot

        return plot.boundary(self.claim, ax, lang=self.lang)

    def _mark(self, name: str, answer: Any, true: Any) -> Mark:
        if name == "condition":
            return mark_choice(answer, true, self.choices)
        return super()._mark(name, answer, true)

    def _shown(self, value: Any) -> str:
        letters = {name: letter for letter, name in self.choices.items()}
        return letters[value] if isinstance(value, str) else super()._shown(value)
