"""A start by Newton's method on the primal, where Φ(x) is short. This part is not SMO.

Round off the corner of the hinge over a band of width ε, and the primal is smooth in only d + 1
unknowns (Chapelle, 2007). Its optimum has w = Σαᵢyᵢxᵢ and Σαᵢyᵢ = 0, with
αᵢ = C·clip((1 − yᵢf(xᵢ))/ε, 0, 1): a feasible α that breaks the KKT conditions by at most ε.
Shrink ε until few points are left in the band, and leave those to SMO.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg.lapack import dposv

from svmlab.model.arrays import Matrix, Vector
from svmlab.smo.active import Watcher

NARROWING = 4


def smooth_start(X: Matrix, y: Vector, C: float, watch: Watcher) -> Vector:
    """A nearly optimal α, not quite balanced, for centred points X."""
    N, d = X.shape
    Z = np.empty((N, d + 1))  # Rows yᵢ(xᵢ, 1), so that the margins are Zθ with θ = (w, b).
    np.multiply(X, y[:, None], out=Z[:, :d])
    Z[:, d] = y
    penalty = np.append(np.full(d, 1 / C), 0)  # The objective over C is ½Σ penalty·θ² + Σ hinge.
    theta, shortfall, width = np.zeros(d + 1), np.ones(N), 2.0
    band, narrow = np.arange(N), False
    for _ in range(200):
        fraction, rows = _fraction(shortfall, width), Z.take(band, axis=0) if len(band) < N else Z
        if narrow:  # Expect the band's points to crowd into the narrower one, and the rest to stay.
            width /= NARROWING
            fraction[band] *= NARROWING
        gradient = penalty * theta - fraction @ Z
        hessian = rows.T @ rows  # Times ε. A little ridge covers an empty band.
        diagonal = hessian.ravel()[:: d + 2]
        diagonal += penalty * width + 1e-10 * (diagonal + (penalty == 0))
        _, step, failed = dposv(hessian, -width * gradient)
        if failed:
            break

        gain, pull, decrement = Z @ step, penalty * step, -(gradient @ step)
        slope = partial(_slope, shortfall, gain, width, pull @ theta, pull @ step)
        length = 1 if narrow else _line_search(slope, decrement)
        theta += length * step
        shortfall -= length * gain
        band = ((shortfall > 0) & (shortfall < width)).nonzero()[0]
        watch(width)
        # The last ε must settle best: α gives back w only at the optimum, and SMO sees only α.
        last = len(band) <= d + 2 or width < 1e-4
        narrow = not narrow and decrement <= width * (len(band) + 1) / (3000 if last else 100)
        if narrow and last:
            break
    return C * _fraction(shortfall, width)


def _fraction(shortfall: Vector, width: float) -> Vector:
    """α/C, the slope of the smoothed hinge."""
    return np.minimum(np.maximum(shortfall, 0), width) / width


def _slope(
    shortfall: Vector, gain: Vector, width: float, start: float, curve: float, length: float
) -> float:
    """The slope of the objective, some length along a step."""
    return start + length * curve - _fraction(shortfall - length * gain, width) @ gain


def _line_search(slope: Callable[[float], float], decrement: float) -> float:
    """A length at which the slope, which starts at −decrement and only grows, is near 0."""
    short, long, length = (0.0, -decrement), None, 1.0
    for _ in range(40):
        value = slope(length)
        if abs(value) <= 0.4 * decrement:
            break
        if value < 0:
            short = length, value
        else:
            long = length, value
        if long is None:
            length *= 2
        else:
            share = min(max(short[1] / (short[1] - long[1]), 0.1), 0.9)
            length = short[0] + share * (long[0] - short[0])
    return length
