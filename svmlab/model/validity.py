"""Is it a kernel? It is when its Gram matrices are symmetric and positive semidefinite."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svmlab.model.arrays import Indices, Matrix, Vector, as_points
from svmlab.model.kernels import Kernel, valid_by_theorem
from svmlab.model.problem import Problem
from svmlab.model.space import Space
from svmlab.words.errors import InvalidInputError, NotPSDError
from svmlab.words.numbers import show, show_vector, symbol
from svmlab.words.phrases import say
from svmlab.words.report import Block, Heading, Report, Table, Verdict

MOST_TESTED = 2000  # Eigenvalues cost N³, so a larger set is tested on a sample of this size.
ROUNDING = 1e-11  # Relative to the largest eigenvalue or entry.


@dataclass(frozen=True, repr=False, eq=False)
class KernelReport(Report):
    """The Gram matrix `K` of the points `tested` out of `total`, and its descending spectrum."""

    K: Matrix
    eigenvalues: Vector
    tested: Indices
    total: int
    lang: str = "en"

    @property
    def symmetric(self) -> bool:
        """Whether K(x, z) = K(z, x)."""
        return bool(abs(self.K - self.K.T).max() <= ROUNDING * abs(self.K).max())

    @property
    def ok(self) -> bool:
        """Whether K is symmetric, with no eigenvalue below zero by more than rounding."""
        floor = -ROUNDING * abs(self.eigenvalues).max()
        return self.symmetric and bool(self.eigenvalues[-1] >= floor)

    @property
    def direction(self) -> Vector:
        """The unit vector v with the least vᵀKv, with one entry for each of the points."""
        v = np.zeros(self.total)
        v[self.tested] = np.linalg.eigh(self.K + self.K.T)[1][:, 0]
        return v

    def _conclusion(self) -> str:
        if not self.symmetric:
            i, j = np.unravel_index(abs(self.K - self.K.T).argmax(), self.K.shape)
            x, z = symbol("x", self.tested[i]), symbol("x", self.tested[j])
            one, other = show(self.K[i, j]), show(self.K[j, i])
            return say("kernel.asymmetric", x=x, z=z, one=one, other=other)
        if self.ok:
            return say("kernel.valid")
        least, largest = show(self.eigenvalues[-1]), show(self.eigenvalues[0])
        return say("kernel.indefinite", least=least, largest=largest, v=show_vector(self.direction))

    def require(self) -> None:
        """Raise `NotPSDError` unless the test is passed."""
        if not self.ok:
            message = say("kernel.refused", why=self._conclusion())
            raise NotPSDError(message, float(self.eigenvalues[-1]), self.direction)

    def blocks(self) -> list[Block]:
        """Both ends of the spectrum, and the verdict."""
        count, scale = len(self.eigenvalues), abs(self.eigenvalues).max()
        shown = range(count) if count <= 8 else [0, 1, 2, 3, count - 3, count - 2, count - 1]
        names = [symbol("λ", k) for k in shown]
        values = [show(self.eigenvalues[k], scale, digits=3) for k in shown]
        sample = say("kernel.sampled", tested=count, total=self.total)
        return [
            Heading(say("kernel.title")),
            Table(names, [values], text_columns=0),
            Verdict(self.ok, self._conclusion()),
            *[sample] * (count < self.total),
        ]


def check_gram(
    K: Matrix, tested: Indices | None = None, total: int = 0, lang: str = "en"
) -> KernelReport:
    """The one test of positive semidefiniteness, which serves every route."""
    tested = np.arange(len(K)) if tested is None else tested
    return KernelReport(K, np.linalg.eigvalsh(K + K.T)[::-1] / 2, tested, total or len(K), lang)


def sample(N: int) -> Indices:
    """All N indices, or the same `MOST_TESTED` of them every time."""
    return np.sort(np.random.default_rng(0).permutation(N)[:MOST_TESTED])


def check_kernel(kernel: Kernel, X: Any, *, lang: str = "en") -> KernelReport:
    """Test a kernel on some points by the eigenvalues of its Gram matrix.

    One negative eigenvalue disproves a kernel. A pass speaks only for these points.

    >>> from svmlab import RBF, Sigmoid
    >>> check_kernel(RBF(1), [0, 1, 2]).ok, check_kernel(Sigmoid(1, 1), [0, 1, 2]).ok
    (True, False)
    """
    if not callable(kernel) or isinstance(kernel, type):
        raise InvalidInputError(say("input.kernel", value=kernel))
    X = as_points(X)
    tested = sample(len(X))
    points, space = X[tested], Space(X[tested], kernel)
    K = kernel(points, points) if space.built_in else space.gram()
    return check_gram(K, tested, len(X), lang)


def require_valid_kernel(problem: Problem) -> None:
    """Raise `NotPSDError` unless the problem is convex."""
    if not valid_by_theorem(problem.kernel):
        check_kernel(problem.kernel, problem.X).require()
