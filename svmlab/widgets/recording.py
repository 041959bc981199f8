"""The steps that the replay moves through."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from svmlab.model.problem import Problem
from svmlab.model.solution import TOLERANCE, Solution
from svmlab.smo.textbook import Step
from svmlab.solving import smo_steps
from svmlab.words.errors import ConvergenceError

BATCH = 1000  # Textbook SMO can take a million steps, so they are recorded a batch at a time.


class Recording:
    """Some steps already taken, then those that a rule takes from there.

    Attributes
    ----------
    steps
        The steps so far. Position k is the state after k of them, so position 0 is α = 0.
    error
        Why the rule gave up, if it did.
    """

    def __init__(self, problem: Problem, rule: str, taken: Sequence[Step] = ()) -> None:
        self.problem, self.rule, self.steps = problem, rule, list(taken)
        self.error: ConvergenceError | None = None
        self._rest = smo_steps(problem, rule, start=self.solution(len(taken)))
        self.extend()

    @property
    def converged(self) -> bool:
        """Whether the last step reaches the optimum."""
        return bool(self.steps) and self.steps[-1].violation <= TOLERANCE

    @property
    def finished(self) -> bool:
        """Whether there is nothing more to record."""
        return self.converged or self.error is not None

    def extend(self) -> None:
        """Record another batch."""
        try:
            for step in islice(self._rest, 0 if self.finished else BATCH):
                self.steps.append(step)
        except ConvergenceError as error:
            self.error = error

    def solution(self, position: int) -> Solution:
        """The multipliers and the bias at a position."""
        if position:
            return self.steps[position - 1].solution
        return Solution(self.problem, np.zeros(len(self.problem.y)), b=0)
