"""The problem that every route solves."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from svmlab.model import arrays, labels
from svmlab.model.arrays import Matrix, Vector
from svmlab.model.kernels import Kernel, Linear, Polynomial
from svmlab.model.space import Space
from svmlab.words.errors import InvalidInputError
from svmlab.words.numbers import show
from svmlab.words.phrases import say


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Problem:
    """Points, labels, a penalty and a kernel. Immutable, and validated once.

    Parameters
    ----------
    X
        A row per point: a list, an array or a data frame. A flat list is one feature.
    y
        Any two labels. The attribute `y` holds them as ±1, and `classes` as (−1's, +1's).
    C
        The penalty on slack. Leave it out for the hard margin, C = ∞.
    kernel
        `Linear` (the default), `Polynomial`, `RBF`, `Sigmoid`, or any callable ``k(A, B)``.
    positive
        The label of the +1 class. Without it numbers go by value, plain pairs such as yes/no
        and 是/否 by meaning, and others by sort order.
    feature_names
        A name per column, for figures. A data frame brings its own.

    Examples
    --------
    >>> problem = Problem([[3, 3], [4, 3], [1, 1]], ["yes", "yes", "no"])
    >>> problem.y.tolist(), problem.classes
    ([1, 1, -1], ('no', 'yes'))
    >>> problem.replace(C=10)
    Problem(N=3, d=2, C=10, kernel=Linear())
    """

    X: Matrix
    y: Vector
    C: Any
    kernel: Kernel
    feature_names: tuple[str, ...] | None
    _pair: Vector
    _given: tuple[Matrix, Any]  # X and C before rounding to float64.

    def __init__(
        self,
        X: Any,
        y: Any,
        C: Any = math.inf,
        kernel: Kernel | None = None,
        *,
        positive: Any = None,
        feature_names: Sequence[str] | None = None,
    ) -> None:
        given = arrays.as_array("X", X)
        points = arrays.as_points(given)
        signs, pair = labels.encode(y, positive)
        if len(points) != len(signs):
            raise InvalidInputError(say("input.lengths", points=len(points), labels=len(signs)))
        kernel = Linear() if kernel is None else kernel
        if not callable(kernel) or isinstance(kernel, type):
            raise InvalidInputError(say("input.kernel", value=kernel))
        names = _column_names(X) if feature_names is None else tuple(map(str, feature_names))
        if names is not None and len(names) != points.shape[1]:
            length, shape = points.shape[1], (len(names),)
            raise InvalidInputError(
                say("input.length", name="feature_names", length=length, shape=shape)
            )
        hard = C is None or (isinstance(C, float) and math.inf == C)
        vars(self).update(
            X=points,
            y=signs,
            C=math.inf if hard else arrays.as_positive("C", C),
            kernel=kernel,
            feature_names=names,
            _pair=pair,
            _given=(points if given.dtype == float else given.reshape(points.shape).copy(), C),
        )

    __setstate__ = arrays.refreeze

    @property
    def classes(self) -> tuple[Any, Any]:
        """The user's labels for −1 and for +1."""
        return tuple(self._pair.tolist())

    @property
    def labels(self) -> Vector:
        """The user's label of every point."""
        return self.label(self.y)

    @property
    def hard(self) -> bool:
        """Whether the margin is hard."""
        return math.inf == self.C

    @property
    def linear(self) -> bool:
        """Whether the kernel is linear, so that w is a vector among the points."""
        return isinstance(self.kernel, Linear)

    @cached_property
    def space(self) -> Space:
        """The centred points and their inner products."""
        return Space(self.X, self.kernel)

    @cached_property
    def rational(self) -> Self:
        """This problem with X, C and the kernel's parameters as Fractions; 0.697 is 697/1000."""
        kernel = self.kernel
        if isinstance(kernel, Polynomial):
            gamma, coef0 = arrays.as_fraction(kernel.gamma), arrays.as_fraction(kernel.coef0)
            kernel = replace(kernel, gamma=gamma, coef0=coef0)
        elif not self.linear:
            raise InvalidInputError(say("input.not_rational", kernel=kernel))
        X, C = self._given
        twin = copy.copy(self)
        vars(twin).pop("space", None)
        vars(twin).update(
            X=arrays.as_fractions(X),
            y=arrays.frozen(self.y.astype(object)),
            C=math.inf if self.hard else arrays.as_fraction(C),
            kernel=kernel,
            rational=twin,
        )
        return twin

    def label(self, values: Vector) -> Vector:
        """The user's label for the sign of each value; 0 counts as +1."""
        return self._pair[(values >= 0).astype(int)]

    def points(self, X: Any) -> Matrix:
        """New points as a matrix with this problem's features, matched by name in a data frame."""
        if hasattr(X, "to_frame") and self.X.shape[1] > 1:  # One row of a data frame.
            X = X.to_frame().T
        names = _column_names(X)
        if names and self.feature_names and names != self.feature_names:
            if not set(self.feature_names) <= set(names):
                raise InvalidInputError(say("input.columns", wanted=self.feature_names, got=names))
            X = X[list(self.feature_names)]
        return arrays.as_points(X, self.X.shape[1])

    def replace(self, **changes: Any) -> "Problem":
        """A new problem with some of the constructor's arguments changed."""
        kept = {"X": self._given[0], "y": self.labels, "C": self._given[1], "kernel": self.kernel}
        if "y" not in changes or set(labels.encode(changes["y"])[1]) == set(self.classes):
            kept["positive"] = self.classes[1]
        X = changes.get("X", self.X)
        if not _column_names(X) and arrays.as_array("X", X).shape[1:] == self.X.shape[1:]:
            kept["feature_names"] = self.feature_names
        return Problem(**kept | changes)

    def subset(self, rows: Any) -> "Problem":
        """The problem on some of its points, chosen by indices or by a mask."""
        return self.replace(X=self._given[0][rows], y=self.labels[rows])

    def __repr__(self) -> str:
        N, d = self.X.shape
        return f"Problem(N={N}, d={d}, C={show(self.C)}, kernel={self.kernel!r})"


def _column_names(X: Any) -> tuple[str, ...] | None:
    columns = tuple(getattr(X, "columns", ()))
    return columns if columns and all(isinstance(name, str) for name in columns) else None


def require_problem(problem: object) -> Problem:
    """The problem, in floats; `InvalidInputError` unless it is one."""
    if not isinstance(problem, Problem):
        raise InvalidInputError(say("input.not_problem", kind=type(problem).__name__))
    return problem.replace() if problem.X.dtype == object else problem


def box(problem: Problem) -> tuple[Vector, Vector]:
    """The bounds on β = yα: 0 ≤ α ≤ C is [0, C] for a positive point, [−C, 0] for a negative."""
    positive = problem.y > 0
    return np.where(positive, 0, -problem.C), np.where(positive, problem.C, 0)
