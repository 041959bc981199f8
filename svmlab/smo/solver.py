"""SMO at speed. The pair update is the textbook's; each module around it adds one idea.

* `block`: pair steps on a few hundred points, with few NumPy calls each.
* `newton`: a finish that moves all the free multipliers at once.
* `active` and `choice`: blocks and shrinking, for problems whose Gram matrix is too large to hold.
* `rough`: float32 for the early work, and for the points far from their margin.
* `start`: where to begin, which is rarely α = 0; with few features, see `smooth`.

Whatever the start, the last word is SMO's own stopping test, on every point.
"""

from contextlib import suppress

import numpy as np

from svmlab.model.arrays import Vector
from svmlab.model.problem import Problem, box
from svmlab.model.threads import own_threads
from svmlab.smo.active import ActiveSet, Watcher, solve_block
from svmlab.smo.block import Block
from svmlab.smo.rough import Rough
from svmlab.smo.start import feasible_start, suits_smoothing
from svmlab.words.errors import ConvergenceError
from svmlab.words.numbers import show
from svmlab.words.phrases import say

ONE_BLOCK = 400  # Up to this many points, the whole problem is one block.
MOST_NOISE = 1e-4  # Give up once α is so large that rounding moves f(x) by this much.


def optimise(problem: Problem, tol: float, earlier: Vector | None, watch: Watcher) -> Vector:
    """An α whose violation is below `tol`, or is no more than rounding."""
    with own_threads():
        beta = feasible_start(problem, earlier, watch)
        if len(beta) <= ONE_BLOCK:
            return abs(_in_one_block(problem, beta, tol))
        rough = None
        if not (beta.any() and suits_smoothing(problem)):  # A smoothed start is past rough work.
            with suppress(ConvergenceError):
                rough = Rough(problem, beta, watch)
                beta = rough.beta.copy()
        fine = ActiveSet(problem, problem.space, beta, MOST_NOISE, watch)
        if rough is None:
            fine.admit(np.arange(len(beta)))
            fine.settle(tol)
            return abs(beta)
        while True:  # Each further round hands over more points, so this ends.
            rough.hand_over(fine)
            fine.settle(tol)
            if rough.vouches_for(fine):
                return abs(beta)


def _in_one_block(problem: Problem, beta: Vector, tol: float) -> Vector:
    """At classroom sizes go well past `tol`: it costs little, and students read α itself."""
    block = Block(problem.space, np.arange(len(beta)), beta, problem.y, *box(problem))
    variation = min(1, max(problem.C * problem.space.spread, 1e-3))  # Of f(x), at a small C.
    target, floor = min(tol / 2, 1e-11 * variation), 0.0
    for _ in range(5):
        block.gradient = problem.y + block.eta @ block.beta / 2  # Afresh, so free of drift.
        if block.violation <= max(target, 2 * floor):
            return block.beta
        floor = solve_block(block, target, MOST_NOISE, exact=True)
    if block.violation > max(tol / 2, 2 * floor):
        raise ConvergenceError(say("smo.unsettled", tol=show(tol)))
    return block.beta
