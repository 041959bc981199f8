"""The part of the plane on show. The browser sees only pixels, so units and offsets cannot hurt."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from matplotlib.ticker import MaxNLocator

from svmlab.model.arrays import Matrix, Vector
from svmlab.model.problem import Problem
from svmlab.plot.scatter import LOPSIDED, feature_names
from svmlab.widgets.markup import Element, element, label, path
from svmlab.words.numbers import show

WIDTH, HEIGHT = 560, 430
LEFT, TOP, RIGHT, BOTTOM = 38, 4, 556, 394
MIDDLE = np.array([LEFT + RIGHT, TOP + BOTTOM]) / 2
SIZE = np.array([RIGHT - LEFT, BOTTOM - TOP])
ROOM = 1.3  # The window's size over the data's.


@dataclass(frozen=True, eq=False)
class Window:
    """The point at the middle, and the length of a pixel along each of one or two features."""

    centre: Vector
    pixel: Vector
    names: list[str]

    @classmethod
    def around(cls, problem: Problem) -> Self:
        """A window with room around the points, and true right angles where the units allow."""
        X = problem.X
        d, ranges = X.shape[1], np.ptp(X, axis=0)
        ranges = np.where(ranges > 0, ranges, ranges.max() or abs(X).max() or 1)
        pixel = ROOM * ranges / SIZE[:d]
        if ranges.max() <= LOPSIDED * ranges.min():
            pixel[:] = pixel.max()
        return cls(X.min(axis=0) + np.ptp(X, axis=0) / 2, pixel, feature_names(problem))

    @property
    def radius(self) -> float:
        """Half the longer side, in the data's units."""
        return float((self.pixel * SIZE[: len(self.pixel)]).max() / 2)

    def pixels(self, X: Matrix) -> Matrix:
        """Where points are drawn. With one feature they lie on a level line."""
        offsets = np.zeros((len(X), 2))
        offsets[:, : len(self.pixel)] = (X - self.centre) / self.pixel
        return MIDDLE + offsets * [1, -1]

    def points(self, pixels: Matrix) -> Matrix:
        """The inverse of `pixels`."""
        return self.centre + ((pixels - MIDDLE) * [1, -1])[:, : len(self.pixel)] * self.pixel

    def point_at(self, u: float, v: float) -> Vector:
        """The point under the pointer, with no more decimals than a pixel can tell apart."""
        [point] = self.points(np.clip([[u, v]], [LEFT, TOP], [RIGHT, BOTTOM])).tolist()
        return np.array([round(x, -math.floor(math.log10(p))) for x, p in zip(point, self.pixel)])

    def coordinate(self, value: float, axis: int) -> str:
        """A coordinate, with enough digits to tell it from the next pixel's."""
        pixel = self.pixel[axis]
        return show(value, pixel * 1e6, int(np.log10(max(abs(value) / pixel, 1e3))) + 2)

    @cached_property
    def axes(self) -> Element:
        """The frame, the ticks and the features' names."""
        corners = self.points(np.array([[LEFT, BOTTOM], [RIGHT, TOP]]))
        parts = [element("rect", "frame", x=LEFT, y=TOP, width=SIZE[0], height=SIZE[1])]
        for axis, (low, high) in enumerate(corners.T):
            most = 7 if len(self.coordinate(high, axis)) < 9 else 4
            for tick in MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high):
                offset = (tick - self.centre[axis]) / self.pixel[axis]
                if abs(offset) > SIZE[axis] / 2 - 12:
                    continue
                text = self.coordinate(tick, axis)
                if axis == 0:
                    u = MIDDLE[0] + offset
                    mark, name = [(u, BOTTOM), (u, BOTTOM + 4)], label("tick", text, u, BOTTOM + 16)
                else:
                    v = MIDDLE[1] - offset
                    mark, name = [(LEFT, v), (LEFT - 4, v)], label("tick", text, LEFT - 8, v, False)
                parts += [path("frame", [mark]), name]
        parts.append(label("", self.names[0], MIDDLE[0], HEIGHT - 4))
        parts += [label("", name, 13, MIDDLE[1], upright=False) for name in self.names[1:]]
        return element("g", "", *parts)
