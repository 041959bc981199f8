"""Blocks and shrinking: SMO without the whole Gram matrix.

Take a block of points that break the KKT conditions, solve the dual on it, and update the gradient
of the others once, by a matrix product. Points far from their margin are set aside ("shrinking",
Joachims, 1999) and cost nothing until they are recalled for a last check.
"""

from collections.abc import Callable

import numpy as np

from svmlab.model.arrays import Indices, Vector
from svmlab.model.problem import Problem, box
from svmlab.model.space import Space
from svmlab.smo.block import Block, pair_steps
from svmlab.smo.choice import FIRST_BLOCK, Survey
from svmlab.smo.newton import newton_cost, newton_step
from svmlab.words.errors import ConvergenceError
from svmlab.words.numbers import show
from svmlab.words.phrases import say

Watcher = Callable[[float], None]  # Is told the violation now and then.


def solve_block(block: Block, target: float, most_noise: float, exact: bool) -> float:
    """Alternate pair steps and Newton steps, giving each about the same time.

    An `exact` solve goes on to its target; any other stops after two turns. Returns the least
    violation that rounding allows.
    """
    steps, previous = len(block.beta) // 6 if exact else len(block.beta), np.inf
    for _ in range(300 if exact else 2):
        pair_steps(block, steps + newton_cost(len(block.free)), max(target, block.noise))
        if (violation := block.violation) > target:
            newton_step(block)
            violation = block.violation
        if not (noise := block.noise) <= most_noise:
            raise ConvergenceError(say("solve.rounding", noise=show(noise, digits=1)))
        if violation <= max(target, 4 * noise):
            return 4 * noise
        if previous <= violation <= 4 * block.worst_noise:
            return violation
        steps, previous = 0, violation
    if exact and block.worst_noise > most_noise:  # It would only crawl on, to the same end.
        raise ConvergenceError(say("solve.rounding", noise=show(block.worst_noise, digits=1)))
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
        self.aside: list[tuple[Indices, Vector]] = []  # Points, and the β when they were left.
        self.random = np.random.default_rng(0)
        self.floor = 0.0  # The least violation that rounding allows.
        self.crowded = False

    def admit(self, points: Indices, then: Vector | float = 0.0) -> None:
        """Make points active. Their gradient catches up with what has changed since β = `then`."""
        self.gradient[points] -= self.space.combine(self.beta - then, points)
        self.active = np.concatenate([self.active, points])

    def set_aside(self, which: Vector) -> None:
        """Stop updating the gradient of some of the active points, given as a mask."""
        if which.any():
            self.aside.append((self.active[which], self.beta.copy()))
            self.active = self.active[~which]

    def recall(self) -> None:
        """Admit all that were set aside."""
        while self.aside:
            self.admit(*self.aside.pop())

    def improve(self, goal: float) -> bool:
        """Bring the violation among the active points down to `goal`; say if there was work."""
        for done in range(2000 + len(self.beta) // 10):
            at = self.active
            survey = Survey(self.gradient[at], self.beta[at], self.lower[at], self.upper[at])
            violation, self.crowded, near = survey.violation, survey.crowded, survey.in_play()
            self.watch(violation)
            if violation <= max(goal, 2 * self.floor):
                self.set_aside(~near)
                return done > 0
            near |= near.mean() > 0.8  # A few are not worth a catching-up of their own.
            self.set_aside(~near)

            chosen, rest = survey.block(near.nonzero()[0], self.random)
            # A block with every violator in it may be the last, and is worth solving outright.
            last = len(chosen) >= survey.wanted_count and (
                violation < 1 or len(chosen) < FIRST_BLOCK
            )
            exact = last and self.space.rows.dtype == np.float64
            target = goal / 100 if exact else max(goal / 2, violation / 10 * bool(len(rest)))
            self._update(at[chosen], at[rest], target, exact)
        raise ConvergenceError(say("smo.stalled", violation=show(violation, digits=2)))

    def settle(self, tol: float) -> None:
        """Improve, until the points that were set aside meanwhile have nothing to add."""
        for _ in range(100):
            self.recall()
            if not self.improve(tol / 2):
                return
        raise ConvergenceError(say("smo.unsettled", tol=show(tol)))

    def _update(self, chosen: Indices, rest: Indices, target: float, exact: bool) -> None:
        """Solve one block, and tell the rest."""
        block = Block(self.space, chosen, self.beta, self.gradient, self.lower, self.upper)
        self.floor = solve_block(block, target, self.most_noise, exact)
        move = np.zeros(len(self.beta))
        move[chosen] = block.beta - self.beta[chosen]
        self.beta[chosen] = block.beta
        self.gradient[chosen] = block.gradient - self.space.diagonal[chosen] @ move[chosen] / 2
        self.gradient[rest] -= self.space.combine(move, rest)
