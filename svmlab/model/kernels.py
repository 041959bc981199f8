"""Kernels K(x, z) = Φ(x)·Φ(z), with parameters as in scikit-learn's SVC.

A kernel is any callable ``k(A, B)`` that returns the matrix of K(aᵢ, bⱼ) over the rows of A and B.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from svmlab.model.arrays import Matrix, Vector, as_number, as_points, as_positive
from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import say

Kernel: TypeAlias = Callable[[Matrix, Matrix], Matrix]

FAR = 1e3  # Past this γ‖a‖², expanding ‖a − b‖² into inner products loses over three digits.


def _inner_products(A: Any, B: Any) -> Matrix:
    A, B = np.atleast_2d(A, B)
    return (A.astype(float) if A.dtype.kind in "biu" else A) @ B.T


@dataclass(frozen=True)
class Linear:
    """K(x, z) = x·z."""

    def __call__(self, A: Matrix, B: Matrix) -> Matrix:
        return _inner_products(A, B)

    def features(self, X: Matrix) -> Matrix:
        """Φ(x) = x."""
        return np.asarray(X)


@dataclass(frozen=True)
class Polynomial:
    """K(x, z) = (gamma · x·z + coef0) ^ degree.

    >>> Polynomial(degree=2, coef0=1)([[1, 2]], [[3, 1]])
    array([[36.]])
    """

    degree: int = 3
    gamma: Any = 1.0
    coef0: Any = 0.0

    def __post_init__(self) -> None:
        if as_positive("degree", self.degree) % 1:
            raise InvalidInputError(say("input.whole", name="degree", value=self.degree))
        object.__setattr__(self, "degree", int(self.degree))
        for name, read in [("gamma", as_positive), ("coef0", as_number)]:
            number = read(name, getattr(self, name))
            if not isinstance(getattr(self, name), Real):  # A Fraction stays exact.
                object.__setattr__(self, name, number)

    def __call__(self, A: Matrix, B: Matrix) -> Matrix:
        return self.of_products(_inner_products(A, B))

    def of_products(self, base: Matrix) -> Matrix:
        """The kernel from the inner products x·z, which it overwrites."""
        exact = base.dtype == object
        base *= self.gamma if exact else float(self.gamma)
        base += self.coef0 if exact else float(self.coef0)
        K = base * base if self.degree > 1 else base
        for _ in range(self.degree - 2):  # Many times faster than NumPy's general power.
            K *= base
        return K

    def features(self, X: Matrix) -> Matrix:
        """Φ(x): every monomial of the kernel, times the root of its multinomial coefficient.

        >>> Polynomial(degree=2).features([[1, 3]]).round(3)  # x₁², √2 x₁x₂, x₂²
        array([[1.   , 4.243, 9.   ]])
        """
        if self.coef0 < 0:
            raise InvalidInputError(say("solve.no_features", kernel=f"coef0 = {self.coef0}"))
        factors = list(as_points(X).T * math.sqrt(self.gamma))
        if self.coef0 > 0:
            factors.insert(0, np.full_like(factors[0], math.sqrt(self.coef0)))
        columns = []
        for chosen in combinations_with_replacement(range(len(factors)), self.degree):
            repeats = math.prod(map(math.factorial, Counter(chosen).values()))
            weight = math.sqrt(math.factorial(self.degree) // repeats)
            columns.append(weight * np.prod([factors[k] for k in chosen], axis=0))
        return np.column_stack(columns)


@dataclass(frozen=True)
class RBF:
    """The Gaussian kernel K(x, z) = exp(−gamma · ‖x − z‖²). With a width σ, gamma = 1/(2σ²)."""

    gamma: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "gamma", as_positive("gamma", self.gamma))

    def __call__(self, A: Matrix, B: Matrix) -> Matrix:
        A, B = as_points(np.atleast_2d(A)), as_points(np.atleast_2d(B))
        centre = B.mean(axis=0)
        return np.exp(self.exponents(self.augment(A, centre), self.augment(B, centre)))

    def augment(self, X: Matrix, centre: Vector) -> Matrix:
        """Centred rows (√(2γ) x, −γ‖x‖², 1), from which one matrix product gives `exponents`."""
        rows = np.empty((len(X), X.shape[1] + 2))
        scaled = np.subtract(X, centre, out=rows[:, :-2])
        scaled *= math.sqrt(2 * self.gamma)
        rows[:, -2], rows[:, -1] = np.einsum("ij,ij->i", scaled, scaled) / -2, 1
        return rows

    @staticmethod
    def exponents(A: Matrix, B: Matrix) -> Matrix:
        """−γ‖a − b‖² = 2γ a·b − γ‖a‖² − γ‖b‖², for augmented rows."""
        swapped = A.copy()
        swapped[:, -2], swapped[:, -1] = A[:, -1], A[:, -2]
        exponents = swapped @ B.T
        if A[:, -2].min(initial=0) < -FAR:
            # Two close points far from the centre: the three terms cancel, so subtract first.
            far = np.flatnonzero(A[:, -2] < -FAR)
            i, j = np.nonzero(exponents[far] > A[far, -2:-1] * 1e-5 - 50)
            difference = A[far[i], :-2] - B[j, :-2]
            exponents[far[i], j] = np.einsum("ij,ij->i", difference, difference) / -2
        return exponents


@dataclass(frozen=True)
class Sigmoid:
    """K(x, z) = tanh(gamma · x·z + coef0). Often not a valid kernel: see `check_kernel`."""

    gamma: float = 1.0
    coef0: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "gamma", as_positive("gamma", self.gamma))
        object.__setattr__(self, "coef0", as_number("coef0", self.coef0))

    def __call__(self, A: Matrix, B: Matrix) -> Matrix:
        return np.tanh(self.gamma * _inner_products(A, B) + self.coef0)


@dataclass(frozen=True)
class FeatureMap:
    """The kernel Φ(x)·Φ(z) of your own map; `features` takes and returns a row per point.

    >>> FeatureMap(lambda X: X**2)(np.array([[1.0, 2.0]]), np.array([[3.0, 1.0]]))
    array([[13.]])
    """

    features: Callable[[Matrix], Matrix]

    def __call__(self, A: Matrix, B: Matrix) -> Matrix:
        return _inner_products(as_points(self.features(A)), as_points(self.features(B)))


def feature_count(kernel: Kernel, X: Matrix) -> float:
    """The length of Φ(x) where the kernel has an explicit map, and otherwise ∞.

    >>> feature_count(Polynomial(degree=3, coef0=1), np.zeros((1, 100)))
    176851
    """
    if isinstance(kernel, Polynomial) and kernel.coef0 >= 0:
        return math.comb(X.shape[1] + bool(kernel.coef0) + kernel.degree - 1, kernel.degree)
    if isinstance(kernel, Linear):
        return X.shape[1]
    if isinstance(kernel, FeatureMap):
        return as_points(kernel.features(X[:2])).shape[1]
    return math.inf


def valid_by_theorem(kernel: Kernel) -> bool:
    """Whether every Gram matrix of this kernel is known to be positive semidefinite."""
    if isinstance(kernel, Polynomial):
        return kernel.coef0 >= 0
    return isinstance(kernel, Linear | RBF | FeatureMap)
