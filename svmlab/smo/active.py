"""Blocks and shrinking: SMO without the whole Gram matrix.

Take a block of points that break the KKT conditions, solve the dual on it, and update the gradient
of the others once, by a matrix product. Points far from their margin are set aside ("shrinking",
Joachims, 1999) and cost nothing until they are admitted again for a last check.
"""

from collections.abc import Callable

import numpy as np

from svmlab.model.arrays import Indices, Vector
from svmlab.model.problem import Problem, box
from svmlab.model.space import Space
from svmlab.smo.block import Block, pair_steps
from svmlab.smo.newton import newton_cost, newton_step
from svmlab.smo.pair import extremes
from svmlab.words.errors import ConvergenceError
from svmlab.words.numbers import show
from svmlab.words.phrases import say

FIRST_BLOCK, CROWDED_BLOCK, LARGEST_BLOCK = 384, 2000, 3000
SPARE = 100  # Room in a block for points that are only near their margin.
NEAR = 0.2  # Points this close to their margin, in f(x), are never set aside.

Watcher = Callable[[float], None]  # Is told the violation now and then.


def solve_block(block: Block, target: float, most_noise: float, exact: bool) -> float:
    """Alternate pair steps and Newton steps, giving each about the same time.

    An `exact` solve goes on to its target; any other stops after two turns. Returns the least
    violation that rounding allows.
    """
    steps, previous = len(block.beta) // 3 if exact else len(block.beta), np.inf
    for _ in range(300 if exact else 2):
        pair_steps(block, steps + newton_cost(len(block.free)), max(target, block.noise))
        if (violation := block.violation) > target:
            newton_step(block)
            violation = block.violation
        if not (noise := block.noise) <= most_noise:
            raise ConvergenceError(say("solve.rounding", noise=show(noise, digits=1)))
        if violation <= max(target, 4 * noise):
            break
        if previous <= violation <= 4 * block.worst_noise:
            return violation
        steps, previous = 0, violation
    return 4 * noise


class ActiveSet:
    """β for all the points, and an up-to-date gradient for those that are `active`."""

    def __init__(
        self, problem: Problem, space: Space, beta: Vector, most_noise: float, watch: Watcher
    ) -> None:
        self.space, self.beta, self.most_noise, self.watch = space, beta, most_noise, watch
        self.lower, self.upper = box(problem)
        self.active: Indices = np.arange(0)
        self.gradient = problem.y.astype(float)
        self.known = np.zeros(len(beta)), self.gradient.copy()  # A β with its whole gradient.
        self.random = np.random.default_rng(0)
        self.floor = 0.0  # The least violation that rounding allows.
        self.crowded = False  # Whether the free points are too many for one block.

    def admit(self, new: Indices) -> None:
        """Make more points active."""
        beta, gradient = self.known
        self.gradient[new] = gradient[new] - self.space.combine(self.beta - beta, new)
        self.active = np.concatenate([self.active, new])
        if len(self.active) == len(beta):
            self.known = self.beta.copy(), self.gradient.copy()

    def admit_all(self) -> None:
        """Make every point active."""
        aside = np.ones(len(self.beta), bool)
        aside[self.active] = False
        self.admit(aside.nonzero()[0])

    def improve(self, goal: float) -> bool:
        """Bring the violation among the active points down to `goal`; say if there was work."""
        for done in range(2000 + len(self.beta) // 10):
            at = self.active
            state = self.gradient[at], self.beta[at], self.lower[at], self.upper[at]
            top, bottom = extremes(*state)
            if (violation := top - bottom) == -np.inf:  # No active pair can move at all.
                return done > 0
            self.watch(violation)
            urgency, free = _urgency(*state, middle=(top + bottom) / 2)
            near = still_in_play(urgency, violation)
            self.active, urgency, free = at[near], urgency[near], free[near]
            if violation <= max(goal, 2 * self.floor):
                return done > 0

            wanted, loose = int(((urgency > 0) | free).sum()), int(free.sum())
            size = min(FIRST_BLOCK + 3 * loose, SPARE + wanted * 4 // 3, LARGEST_BLOCK)
            # Violators are drawn at random. The worst lie together and are all mended by one
            # small move, whereas a fair sample holds opposing points that can move a long way.
            luck = self.random.random(len(urgency))
            self.crowded = loose > LARGEST_BLOCK / 2 and wanted > LARGEST_BLOCK
            if self.crowded:  # The free points must take turns with the others.
                size, rank = (
                    CROWDED_BLOCK,
                    np.where(urgency > 0, luck * abs(urgency) ** 0.4, urgency),
                )
            else:  # The free points come first, since it is they that give way to newcomers.
                rank = np.where((urgency > 0) | free, luck + free, urgency)
            chosen, rest = self._split(rank, size)
            # A block with every violator in it may be the last, and is worth solving outright.
            last = size >= wanted and (violation < 1 or size < FIRST_BLOCK)
            exact = last and self.space.rows.dtype == np.float64
            target = goal / 100 if exact else max(goal / 2, violation / 10 * bool(len(rest)))
            self._update(chosen, rest, target, exact)
        raise ConvergenceError(say("smo.stalled", violation=show(violation, digits=2)))

    def _split(self, rank: Vector, size: int) -> tuple[Indices, Indices]:
        """The active points of highest rank, and the rest. The worst pair is always among them."""
        active = self.active
        if size >= len(active):
            return active, active[:0]
        gradient, beta = self.gradient[active], self.beta[active]
        rank[np.where(beta < self.upper[active], gradient, -np.inf).argmax()] = np.inf
        rank[np.where(beta > self.lower[active], gradient, np.inf).argmin()] = np.inf
        order = np.argpartition(-rank, size)
        return active[order[:size]], active[order[size:]]

    def _update(self, chosen: Indices, rest: Indices, target: float, exact: bool) -> None:
        """Solve one block, and tell the rest."""
        block = Block(self.space, chosen, self.beta, self.gradient, self.lower, self.upper)
        self.floor = solve_block(block, target, self.most_noise, exact)
        move = np.zeros(len(self.beta))
        move[chosen] = block.beta - self.beta[chosen]
        self.beta[chosen] = block.beta
        self.gradient[chosen] = block.gradient - self.space.diagonal[chosen] @ move[chosen] / 2
        self.gradient[rest] -= self.space.combine(move, rest)


def still_in_play(urgency: Vector, violation: float) -> Vector:
    """The points within reach of their margin. The violation hints how far f(x) may yet move."""
    return urgency > -min(max(violation / 2, NEAR), 2)


def _urgency(
    gradient: Vector, beta: Vector, lower: Vector, upper: Vector, middle: float
) -> tuple[Vector, Vector]:
    """By how much each point breaks its KKT condition (below 0: has room), and which are free."""
    can_rise, can_fall = beta < upper, beta > lower
    free = can_rise & can_fall
    excess = gradient - (gradient[free].mean() if free.any() else middle)  # That is, less b.
    return np.where(free, abs(excess), np.where(can_rise, excess, -excess)), free
