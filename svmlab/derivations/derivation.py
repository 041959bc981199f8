"""A finished derivation, and the list of those there are."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from svmlab.derivations.attempt import Attempt, attempt
from svmlab.derivations.display import Formulas, Mathematics
from svmlab.derivations.scripts import duals, features, margins, optimality, update
from svmlab.derivations.slides import frames
from svmlab.derivations.steps import Proof, Step
from svmlab.model.problem import Problem, require_problem
from svmlab.smo import textbook
from svmlab.words import render
from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import LANGUAGES, require_choice, say
from svmlab.words.report import Block, Heading, Verdict

MOST_POINTS, MOST_FEATURES = 20, 6  # The dual of 20 points already has 230 terms.

SCRIPTS: dict[str, Callable[[Proof, Any], None]] = {
    "width": margins.width,
    "hard_margin_primal": margins.hard_margin_primal,
    "hard_margin_dual": duals.hard_margin_dual,
    "soft_margin_dual": duals.soft_margin_dual,
    "kernel_dual": duals.kernel_dual,
    "bias": optimality.bias,
    "duality_gap": optimality.duality_gap,
    "polynomial_features": features.polynomial_features,
    "smo_update": update.smo_update,
}
NAMES = tuple(SCRIPTS)


@dataclass(frozen=True, repr=False)
class Derivation(Mathematics):
    """The `steps` of the derivation called `name`. In Jupyter it shows whole."""

    name: str
    steps: tuple[Step, ...]
    lang: str = "en"

    @property
    def title(self) -> str:
        """What is derived."""
        return say(f"derivation.title_{self.name}", self.lang)

    @property
    def verified(self) -> bool:
        """Whether all the algebra is proved, and every computed answer certified."""
        return all(step.ok for step in self.steps)

    @property
    def ok(self) -> bool:
        """The same as `verified`."""
        return self.verified

    @property
    def verdict(self) -> Verdict:
        """How many steps are proved, and how many rest on theorems."""
        if not self.verified:
            first = next(step.number for step in self.steps if not step.ok)
            return Verdict(False, say("derivation.not_verified", self.lang, number=first))
        kinds = [step.kind for step in self.steps]
        counts = {"proved": kinds.count("algebra"), "theorems": kinds.count("theorem")}
        return Verdict(True, say("derivation.verified", self.lang, **counts))

    def check(self, line: str, after: int | None = None) -> Attempt:
        """Check a line of your own, written in plain letters, LaTeX or Unicode.

        Parameters
        ----------
        line
            An equation, a constraint, or an expression that continues the chain of equations.
        after
            The number of the step that it follows; by default the last.

        Examples
        --------
        >>> dual = derive("hard_margin_dual")
        >>> dual.check("L = sum_i alpha_i - 1/2 ||w||^2").ok
        True
        >>> dual.check("dL/db = sum_i alpha_i y_i", after=5).leftover
        '2 Σᵢ αᵢyᵢ'
        """
        after = len(self.steps) if after is None else after
        if not isinstance(after, Integral) or not 0 <= after <= len(self.steps):
            raise InvalidInputError(say("derivation.no_step", value=after, last=len(self.steps)))
        return attempt(line, self.steps[: after + 1], self.lang)

    def content(self) -> list[Block | Formulas]:
        """The title, every step and the verdict."""
        parts = [part for step in self.steps for part in step.content()]
        return [Heading(self.title), *parts, self.verdict]

    def to_latex(self, *, beamer: bool = False) -> str:
        """A fragment for an article, or Beamer frames. It needs amsmath, and ctex for Chinese."""
        if not beamer:
            return super().to_latex()
        contents = [step.content() for step in self.steps]
        return frames(self.title, render.in_language(contents, self.lang))


def derive(
    name: str, problem: Problem | textbook.Step | None = None, *, lang: str = "en"
) -> Derivation:
    """A derivation whose algebra is proved line by line, for any N and d.

    Parameters
    ----------
    name
        "width", "hard_margin_primal", "hard_margin_dual", "soft_margin_dual", "kernel_dual",
        "bias", "duality_gap", "polynomial_features" or "smo_update".
    problem
        A small problem, whose own numbers are then shown with the steps. "smo_update" shows the
        first step from α = 0; give it a step from `smo_step` or `smo_steps` to see another.
    lang
        "en" or "zh".

    Examples
    --------
    >>> derivation = derive("hard_margin_dual", Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1]))
    >>> derivation.verified, derivation.steps[17].lines[0]
    (True, 'α₁ = 1/4, α₂ = 0, α₃ = 1/4')
    """
    require_choice("name", name, NAMES)
    require_choice("lang", lang, LANGUAGES)
    if isinstance(problem, textbook.Step) and name == "smo_update":
        _require_small(problem.problem)
    elif problem is not None:
        _require_small(problem)
    proof = Proof(lang=lang)
    SCRIPTS[name](proof, problem)
    return Derivation(name, tuple(proof.steps), lang)


def _require_small(problem: Any) -> None:
    require_problem(problem)
    N, d = problem.X.shape
    if N > MOST_POINTS or d > MOST_FEATURES:
        limits = {"points": MOST_POINTS, "features": MOST_FEATURES}
        raise InvalidInputError(say("derivation.too_large", N=N, d=d, **limits))
