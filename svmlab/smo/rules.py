"""Four ways to choose the next pair. Each is an endless generator of (i, j, the reason).

A rule is asked only while the violation exceeds the tolerance, and looks at the state afresh
after each update.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from svmlab.model.arrays import Indices, Vector
from svmlab.model.problem import Problem, box
from svmlab.smo.pair import FLAT
from svmlab.words.numbers import symbol
from svmlab.words.phrases import say

Choice = tuple[int, int, str]


class State:
    """Where the iteration stands: β = yα, the bias b and the errors Eᵢ = f(xᵢ) − yᵢ."""

    def __init__(self, problem: Problem, alpha: Vector, centred_b: Any, tol: float) -> None:
        self.problem, self.tol = problem, tol
        self.lower, self.upper = box(problem)
        self.beta, self.b = alpha * problem.y, centred_b
        self.E = problem.space.combine(self.beta) + centred_b - problem.y

    @property
    def can_rise(self) -> Vector:
        """Which β are below their upper bound."""
        return self.beta < self.upper

    @property
    def can_fall(self) -> Vector:
        """Which β are above their lower bound."""
        return self.beta > self.lower

    @property
    def free(self) -> Indices:
        """The points with 0 < α < C."""
        return np.flatnonzero(self.can_rise & self.can_fall)

    def violates(self, i: int) -> bool:
        """Whether point i breaks its KKT condition, given the current b."""
        if self.E[i] < 0:
            return self.E[i] < -self.tol / 2 and self.beta[i] < self.upper[i]
        return self.E[i] > self.tol / 2 and self.beta[i] > self.lower[i]

    def partners(self, i: int) -> Vector:
        """Which points make a pair with i that can raise the objective."""
        up = self.can_rise[i] & self.can_fall & (self.E > self.E[i] + self.tol)
        down = self.can_fall[i] & self.can_rise & (self.E < self.E[i] - self.tol)
        return up | down


def choice(reason: str, i: Any, j: Any) -> Choice:
    """A pair, with the catalogue's sentence on why it was chosen."""
    return int(i), int(j), say(f"smo.{reason}", xi=symbol("x", i), xj=symbol("x", j))


def second_order(state: State, random: np.random.Generator) -> Iterator[Choice]:
    """The worst violator, and the partner that promises most: (Eᵢ − Eⱼ)²/η (Fan et al., 2005)."""
    space = state.problem.space
    while True:
        i = np.where(state.can_rise, state.E, np.inf).argmin()
        eta = space.diagonal[i] + space.diagonal - 2 * space.gram([i])[0]
        slope = np.where(state.can_fall, state.E - state.E[i], 0)
        gain = np.maximum(slope, 0) ** 2 / np.maximum(eta, FLAT * space.spread)
        yield choice("second_order", i, gain.argmax())


def maximal_violation(state: State, random: np.random.Generator) -> Iterator[Choice]:
    """The pair with the steepest feasible slope Eⱼ − Eᵢ (Keerthi et al., 2001)."""
    while True:
        i = np.where(state.can_rise, state.E, np.inf).argmin()
        j = np.where(state.can_fall, state.E, -np.inf).argmax()
        yield choice("maximal_violation", i, j)


def platt(state: State, random: np.random.Generator) -> Iterator[Choice]:
    """Platt's heuristics (1998): sweep the free points until they settle, then all the points.

    A violator's partner is the free point with the largest |Eᵢ − Eⱼ|. If that pair cannot move,
    any free point will do, and failing that any point.
    """
    everyone = True
    while True:
        changed = False
        for i in np.arange(len(state.E)) if everyone else state.free:
            if not state.violates(i) or not (partners := state.partners(i)).any():
                continue
            free, changed = state.free, True
            if len(free) and partners[j := free[abs(state.E[free] - state.E[i]).argmax()]]:
                yield choice("platt_largest", i, j)
            elif partners[free].any():
                yield choice("platt_free", i, random.choice(free[partners[free]]))
            else:
                yield choice("platt_any", i, random.choice(np.flatnonzero(partners)))
        everyone = not everyone and not changed


def simplified(state: State, random: np.random.Generator) -> Iterator[Choice]:
    """The rule of course notes: each violator in turn, with a partner drawn at random.

    The notes stop after a few idle sweeps, which can be too soon; here the KKT conditions decide.
    """
    N = len(state.E)
    for turn in count():
        i = turn % N
        if state.violates(i) and state.partners(i)[j := (i + random.integers(1, N)) % N]:
            yield choice("simplified", i, j)


RULES = {rule.__name__: rule for rule in (second_order, maximal_violation, platt, simplified)}
