"""Which points go into the next block, and which can be set aside."""

import numpy as np

from svmlab.model.arrays import Indices, Vector
from svmlab.smo.pair import extremes

FIRST_BLOCK, CROWDED_BLOCK, LARGEST_BLOCK = 384, 2000, 3000
SPARE = 60  # Room in a block for points that are only near their margin.


class Survey:
    """How some points stand towards their KKT conditions.

    Attributes
    ----------
    violation
        The largest over all pairs; −∞ if no pair can move.
    urgency
        By how much each point breaks its condition. Below 0, it is the room that it has.
    wanted
        The points that break it or are free.
    """

    def __init__(self, gradient: Vector, beta: Vector, lower: Vector, upper: Vector) -> None:
        self.gradient, self.can_rise, self.can_fall = gradient, beta < upper, beta > lower
        top, bottom = extremes(gradient, beta, lower, upper)
        self.violation = top - bottom
        self.free = self.can_rise & self.can_fall
        self.free_count = int(self.free.sum())
        middle = (top + bottom) / 2 if self.violation > -np.inf else 0
        b = gradient[self.free].mean() if self.free_count else middle
        excess = gradient - b
        self.urgency = np.where(self.free, abs(excess), np.where(self.can_rise, excess, -excess))
        self.wanted = (self.urgency > 0) | self.free
        self.wanted_count = int(self.wanted.sum())

    def in_play(self) -> Vector:
        """The points within reach of their margin. The violation hints how far f(x) may move."""
        # A negative one is the width of b's interval, whose two ends must stay in play.
        return self.urgency > -min(max(abs(self.violation), 0.05), 3)

    @property
    def crowded(self) -> bool:
        """Whether the free points are too many to keep in every block."""
        return self.free_count > LARGEST_BLOCK / 2 and self.wanted_count > LARGEST_BLOCK

    def block(self, among: Indices, random: np.random.Generator) -> tuple[Indices, Indices]:
        """Split some of the points into the next block and the rest.

        Violators are drawn at random. The worst ones lie together and are all mended by one small
        move, whereas a fair sample holds opposing points that can move a long way.
        """
        size = min(FIRST_BLOCK + 3 * self.free_count, SPARE + self.wanted_count * 4 // 3)
        size = CROWDED_BLOCK if self.crowded else min(size, LARGEST_BLOCK)
        if size >= len(among):
            return among, among[:0]
        luck = random.random(len(self.urgency))
        # Free points come first, as it is they that give way to newcomers. In a crowd they queue.
        luck = luck * abs(self.urgency) ** 0.4 if self.crowded else luck + self.free
        rank = np.where(self.wanted, luck, self.urgency)
        # The worst pair is always in, so that every block makes progress.
        rank[np.where(self.can_rise, self.gradient, -np.inf).argmax()] = np.inf
        rank[np.where(self.can_fall, self.gradient, np.inf).argmin()] = np.inf
        order = among[np.argpartition(-rank[among], size)]
        return order[:size], order[size:]
