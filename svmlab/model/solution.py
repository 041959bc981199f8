"""An answer to a problem: a solver's, or anyone's."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from svmlab.model import arrays
from svmlab.model.arrays import Indices, Vector, frozen
from svmlab.model.kernels import Linear, Polynomial
from svmlab.model.problem import Problem, require_problem
from svmlab.words.errors import InvalidInputError
from svmlab.words.numbers import show, show_vector, symbols
from svmlab.words.phrases import say
from svmlab.words.report import Block, Report, Table

TOLERANCE = 1e-6
ROUNDING = 1e-11


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Solution(Report):
    """Multipliers α, and everything that follows from them. Immutable.

    Nothing here assumes that the answer is right, or even feasible: `check_kkt` is the judge.
    Where α holds Fractions and the kernel allows it, every quantity is an exact Fraction too.

    Parameters
    ----------
    problem, alpha
        The problem, and one multiplier per point.
    b, w, xi
        The bias, the weights (linear kernel only) and the slacks. Each follows from α if left out.
    tol, method
        The tolerance that the answer was solved to, and the name of the route that found it.
    centred_b
        In place of b, the bias for the centred points. It keeps its digits at any offset.

    Examples
    --------
    >>> problem = Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
    >>> solution = Solution(problem, [Fraction(1, 4), 0, Fraction(1, 4)])
    >>> solution.b, solution.support.tolist(), solution.dual_objective
    (Fraction(-2, 1), [0, 2], Fraction(1, 4))
    """

    problem: Problem
    alpha: Vector
    tol: float
    method: str | None
    exact: bool
    given: dict[str, Any]  # Those of b, centred_b, w and xi that were not left to follow from α.

    def __init__(
        self,
        problem: Problem,
        alpha: Any,
        b: Any = None,
        w: Any = None,
        xi: Any = None,
        *,
        tol: float = TOLERANCE,
        method: str | None = None,
        centred_b: Any = None,
    ) -> None:
        problem = require_problem(problem)
        N, d = problem.X.shape
        if w is not None and not problem.linear:
            raise InvalidInputError(say("input.no_w", kernel=problem.kernel))
        entries = arrays.as_array("alpha", alpha)
        exact = (
            entries.dtype == object
            and isinstance(problem.kernel, Linear | Polynomial)
            and any(isinstance(entry, Fraction) for entry in entries.flat)
        )

        def read(name: str, values: Any, length: int | None = None) -> Any:
            if length is None:
                number = arrays.as_vector(name, values, 1).item()
                return arrays.as_fractions(values).item() if exact else number
            vector = arrays.as_vector(name, values, length)
            return arrays.as_fractions(values).reshape(length) if exact else vector

        stated = [("b", b, None), ("centred_b", centred_b, None), ("w", w, d), ("xi", xi, N)]
        vars(self).update(
            problem=problem,
            alpha=read("alpha", alpha, N),
            tol=arrays.as_positive("tol", tol),
            method=method,
            exact=exact,
            given={name: read(name, v, length) for name, v, length in stated if v is not None},
        )
        largest = 0 if exact else float(abs(self.alpha).max())
        if largest > 1e70 and largest * max(1, problem.space.spread**0.5) > 1e145:
            raise InvalidInputError(say("input.huge_alpha", value=largest))
        if problem.hard and np.any(self.given.get("xi", 0)):
            raise InvalidInputError(say("input.no_xi"))

    __setstate__ = arrays.refreeze

    @property
    def data(self) -> Problem:
        """The problem in this solution's own arithmetic: floats or Fractions."""
        return self.problem.rational if self.exact else self.problem

    def as_float(self) -> "Solution":
        """This solution in floating point, for drawing."""
        if not self.exact:
            return self
        w = self.w.astype(float) if self.problem.linear else None
        middle = self.decision_function([self.problem.space.centre])[0] if w is not None else self.b
        alpha, xi = self.alpha.astype(float), self.given.get("xi")
        return Solution(
            self.problem, alpha, w=w, xi=xi, tol=self.tol, method=self.method, centred_b=middle
        )

    # ---- The hyperplane ----

    @cached_property
    def _imbalance(self) -> Any:
        """Σαᵢyᵢ where it is more than rounding, for then centring would change the answer."""
        total = self.alpha @ self.data.y
        return total if self.exact or abs(total) > TOLERANCE * abs(self.alpha).sum() else 0

    @cached_property
    def w_from_alpha(self) -> Vector:
        """Σαᵢyᵢxᵢ, for the linear kernel."""
        space = self.data.space
        if not space.linear:
            raise AttributeError(say("input.no_w", kernel=self.problem.kernel))
        return frozen((self.alpha * self.data.y) @ space.rows + self._imbalance * space.centre)

    @cached_property
    def w(self) -> Vector:
        """The normal of the hyperplane. Only the linear kernel has one among the points."""
        w = self.given.get("w", self.w_from_alpha)
        if self.exact or ("w" in self.given and self.method is None):
            return w
        # An entry that is all rounding would tilt a w = 0 at random and, at an offset, spoil b.
        reach = self.problem.space.reach
        noise = 1e-10 * np.minimum(1, abs(self.alpha).max() * reach**2)
        if "w" not in self.given:  # Large multipliers leave more behind when they cancel.
            noise = np.maximum(noise, np.minimum(4e-15 * abs(self.alpha).sum() * reach**2, 1e-7))
        return frozen(np.where(abs(w) * reach < noise, 0.0, w))

    def _scores(self, rows: Any) -> Vector:
        """f(x) without its bias, at prepared points."""
        space = self.data.space
        if space.linear:
            return rows @ self.w
        return space.evaluate(self.alpha * self.data.y, rows) + self._imbalance * space.dropped

    @cached_property
    def _training_scores(self) -> Vector:
        return self._scores(self.data.space.rows)

    @cached_property
    def _shift(self) -> Any:
        """How much centring adds to b."""
        return _scalar(self.w @ self.data.space.centre) if self.problem.linear else 0

    @cached_property
    def _centred_b_interval(self) -> tuple[Any, Any]:
        y = self.data.y
        on_margin = y - self._training_scores  # The b that would put each point on its margin.
        zero = self.alpha <= self._negligible
        at_C = np.zeros_like(zero) if self.problem.hard else self.mu <= self._negligible
        free = ~zero & ~at_C
        if free.any():
            return (_scalar(on_margin[free].mean()),) * 2
        from_below = zero == (y > 0)
        low = _scalar(max(on_margin[from_below], default=on_margin.min()))
        high = _scalar(min(on_margin[~from_below], default=on_margin.max()))
        return (low, high) if low <= high else ((low + high) / 2,) * 2

    @cached_property
    def centred_b(self) -> Any:
        """The bias for the centred points."""
        if "b" in self.given:
            return self.given["b"] + self._shift
        if "centred_b" in self.given:
            return self.given["centred_b"]
        return sum(self._centred_b_interval) / 2

    @property
    def b(self) -> Any:
        """The bias: by default from the free support vectors, else the middle of `b_interval`."""
        return self.given["b"] if "b" in self.given else self.centred_b - self._shift

    @property
    def b_interval(self) -> tuple[Any, Any]:
        """Every b that suits this α, as (low, high). A free support vector makes them equal."""
        low, high = self._centred_b_interval
        return low - self._shift, high - self._shift

    def decision_function(self, X: Any) -> Vector:
        """f(x) = Σαᵢyᵢ K(xᵢ, x) + b at each row of X."""
        points = self.problem.points(X)
        if self.exact:
            kept = np.asarray(X).dtype == object and not hasattr(X, "columns")
            points = arrays.as_fractions(X if kept else points).reshape(points.shape)
        return self._scores(self.data.space.prepare(points)) + self.centred_b

    def predict(self, X: Any) -> Vector:
        """The user's label for the sign of f(x) at each row of X."""
        return self.problem.label(self.decision_function(X))

    # ---- Point by point ----

    @cached_property
    def margins(self) -> Vector:
        """The functional margin yᵢf(xᵢ) of each training point."""
        return frozen(self.data.y * (self._training_scores + self.centred_b))

    @cached_property
    def mu(self) -> Vector:
        """The multipliers μ = C − α of ξ ≥ 0. The hard margin has no such constraint, so 0."""
        return frozen(self.alpha - self.alpha if self.problem.hard else self.data.C - self.alpha)

    @cached_property
    def xi(self) -> Vector:
        """The slacks ξ = max(0, 1 − y·f(x)); all 0 for the hard margin."""
        if "xi" in self.given:
            return self.given["xi"]
        shortfall = 1 - self.margins
        # Below the bound a shortfall within tolerance is rounding, which a huge C would magnify.
        noise = 0 if self.exact else np.where(self.mu > 0, self.tol, ROUNDING)
        real = (shortfall > noise) & (not self.problem.hard)
        return frozen(np.where(real, shortfall, self.alpha - self.alpha))

    @cached_property
    def alpha_unit(self) -> Any:
        """What a multiplier is small against: the largest one, or one that moves f(x) by 1."""
        natural = 1 if self.exact else 1 / self.problem.space.spread
        largest = abs(self.alpha).max() or min(natural, self.data.C)
        return largest if self.exact else min(largest, natural)

    @property
    def _negligible(self) -> Any:
        return 0 if self.exact else TOLERANCE * self.alpha_unit

    def _counts(self, multiplier: Vector, room: Vector) -> Vector:
        """Complementarity decides: a tiny multiplier is real if its constraint is tighter still."""
        if self.exact:
            return multiplier > 0
        return multiplier > self.alpha_unit * np.clip(room, ROUNDING, TOLERANCE)

    @cached_property
    def support(self) -> Indices:
        """The support vectors, α > 0, as ascending indices."""
        return frozen(np.flatnonzero(self._counts(self.alpha, self.margins - 1)))

    @cached_property
    def bound(self) -> Indices:
        """The support vectors at the bound, α = C."""
        below_C = self._counts(self.mu, 1 - self.margins) | self.problem.hard
        return frozen(self.support[~below_C[self.support]])

    @cached_property
    def free(self) -> Indices:
        """The free support vectors, 0 < α < C. They lie on the margin."""
        return frozen(np.setdiff1d(self.support, self.bound, assume_unique=True))

    # ---- Objectives ----

    @cached_property
    def _quadratic(self) -> Any:
        """ΣΣαᵢαⱼyᵢyⱼK(xᵢ, xⱼ)."""
        if self.problem.linear:
            return _scalar(self.w_from_alpha @ self.w_from_alpha)
        return _scalar((self.alpha * self.data.y) @ self._training_scores)

    @property
    def w_norm_squared(self) -> Any:
        """‖w‖², in feature space for a kernel."""
        return _scalar(self.w @ self.w) if self.problem.linear else self._quadratic

    @property
    def geometric_margin(self) -> float:
        """1/‖w‖. It is ∞ where w = 0, that is, where f is constant on the data."""
        flat = self.w_norm_squared <= 0
        if not (self.exact or self.problem.linear):
            size = min(1, abs(self.alpha).max() * self.problem.space.spread)
            flat = flat or np.ptp(self._training_scores) < 1e-10 * size
        return math.inf if flat else 1 / math.sqrt(self.w_norm_squared)

    @property
    def width(self) -> float:
        """2/‖w‖, the distance between the two margins."""
        return 2 * self.geometric_margin

    @property
    def primal_objective(self) -> Any:
        """½‖w‖² + CΣξᵢ."""
        penalty = 0 if self.problem.hard else self.data.C * _scalar(self.xi.sum())
        return self.w_norm_squared / 2 + penalty

    @property
    def dual_objective(self) -> Any:
        """Σαᵢ − ½ΣΣαᵢαⱼyᵢyⱼK(xᵢ, xⱼ)."""
        return _scalar(self.alpha.sum()) - self._quadratic / 2

    def blocks(self) -> list[Block]:
        """A summary."""
        rows = [("w", show_vector(self.w))] if self.problem.linear else []
        count, names = len(self.support), symbols("x", self.support)
        rows += [
            ("b", show(self.b, 1)),
            ("α", show_vector(self.alpha, most=8, digits=4)),
            (
                say("report.support"),
                say("report.some", count=count, total=len(self.alpha), names=names),
            ),
            (say("report.width"), show(self.width)),
            (say("report.primal"), show(self.primal_objective)),
            (say("report.dual"), show(self.dual_objective)),
        ]
        return [Table([say("report.quantity"), say("report.value")], rows, text_columns=2)]


def _scalar(value: Any) -> Any:
    return value if isinstance(value, Fraction) else float(value)


def require_solution(solution: object) -> None:
    """Raise `InvalidInputError` unless this is a `Solution`."""
    if not isinstance(solution, Solution):
        raise InvalidInputError(say("input.not_solution", kind=type(solution).__name__))
