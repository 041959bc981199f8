"""The table of conjugates.

Each row gives the least value over v of w·f(v) − ⟨z, v⟩, which is −(w·f)*(z), with the conditions
for it to be finite and, where there is a formula, the v that attains it. A concave atom stands for
f = −atom, so the weight w is never negative. Where w is itself a multiplier, the value is the
perspective of the conjugate, which is concave in z and w together.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import cvxpy as cp
import numpy as np
from cvxpy import Constraint, Expression

from svmlab.convex.reading.trees import ZERO, Tree, broadcast, dense, is_plain, kind, rebuilt
from svmlab.convex.rewriting.tidy import inner, relation, terms, tidy, unsigned
from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import say

WELL_CONDITIONED = 1e-8  # Below this ratio of eigenvalues, an inverse has lost half of its digits.
New = Callable[[tuple[int, ...]], cp.Variable]


class Minimum(NamedTuple):
    """One row of the table, filled in."""

    value: Expression
    conditions: tuple[Constraint, ...] = ()
    argmin: Expression | None = None


class MatrixPower(cp.Constant):
    """P⁻¹ or P^±½, for a constant P that is positive semidefinite."""

    def __init__(self, base: Tree, exponent: Fraction) -> None:
        self.base: Tree = base.args[0] if kind(base).endswith("_wrap") else base
        self.exponent = exponent
        values, vectors = np.linalg.eigh(dense(base.value))
        values[values < len(values) * np.finfo(float).eps * values.max()] = 0  # Mere rounding.
        power = vectors * values ** float(exponent) @ vectors.T
        name = self.base.name() if not self.base.args else "P"
        super().__init__((power + power.T) / 2, name=f"{name}^{exponent}")

    def is_psd(self) -> bool:
        """True by construction. CVXPY's own test has an absolute tolerance."""
        return True


def invertible(P: Expression) -> bool:
    """Whether the matrix of a quadratic form is safely positive definite."""
    values = np.linalg.eigvalsh(dense(P.value))
    if values[0] < -WELL_CONDITIONED * abs(values).max():
        raise InvalidInputError(say("convex.not_psd", eigenvalue=f"{values[0]:.3g}"))
    return bool(values[0] > WELL_CONDITIONED * values[-1])


def _full(w: Expression, like: Expression) -> Expression:
    return tidy(w, like.shape)


def _between(z: Expression, w: Expression) -> tuple[Constraint, ...]:
    return relation(z, ">="), relation(w - z, ">=")


def _square(f: Expression, z: Expression, w: Expression, new: New) -> Minimum:
    numbers = {abs(term.number) for term in terms(z)}
    common = numbers.pop() if len(numbers) == 1 else 1  # ‖2u‖²/4 is ‖u‖².
    size = unsigned(z / common)
    if w.is_constant() and w.shape:
        value = cp.sum(cp.square(size) / w)
    elif w.is_constant():
        value = (cp.sum_squares(size) if z.shape else cp.square(size)) / w
    elif w.shape:
        value = cp.sum([cp.quad_over_lin(size[i], w[i]) for i in np.ndindex(z.shape)])
    elif is_plain(size):
        value = np.sum(dense(size.value) ** 2) * cp.inv_pos(w)
    else:
        value = cp.quad_over_lin(size, w)
    return Minimum(-(common**2) * value / 4, (), (z / 2) / w)


def _quad_form(f: Tree, z: Expression, w: Expression, new: New) -> Minimum:
    P, size = f.args[1], unsigned(z)
    if P.parameters():
        if w.is_constant():
            return Minimum(-cp.matrix_frac(size, P) / (4 * w))
        return Minimum(-cp.matrix_frac(size, w * P) / 4)
    inverse = MatrixPower(P, Fraction(-1))
    if w.is_constant():
        value = cp.quad_form(size, inverse) / w
    else:
        value = cp.quad_over_lin(MatrixPower(P, Fraction(-1, 2)) @ size, w)
    return Minimum(-value / 4, (), inverse @ z / (2 * w))


def _norm(f: Tree, z: Expression, w: Expression, new: New) -> Minimum:
    """The conjugate of a norm is 0 on the unit ball of the dual norm."""
    z, axis = unsigned(z), getattr(f, "axis", None)
    match f:
        case cp.norm1():
            size: Expression = cp.norm_inf(z, axis=axis)
        case cp.norm_inf():
            size = cp.norm1(z, axis=axis)
        case cp.sigma_max():
            size = cp.normNuc(z)
        case cp.normNuc():
            size = cp.sigma_max(z)
        case _:
            size = cp.pnorm(z, 2 if f.p == 2 else Fraction(f.p) / (f.p - 1), axis=axis)
    return Minimum(ZERO, (size <= _shaped(w, size),))


def _shaped(w: Expression, like: Expression) -> Expression:
    """A weight without the axes that `keepdims` left in it."""
    return tidy(cp.reshape(w, like.shape, order="F")) if w.shape else w


def _abs(f: Expression, z: Expression, w: Expression, new: New) -> Minimum:
    return Minimum(ZERO, (cp.abs(unsigned(z)) <= w,))


def _pos(f: Tree, z: Expression, w: Expression, new: New) -> Minimum:
    """max(v, k) for a constant k."""
    return Minimum(inner(_full(f.args[1], z), _full(w - z, z)), _between(z, w))


def _adds_up(f: Expression, z: Expression, w: Expression) -> Constraint:
    total = cp.sum(z, axis=getattr(f, "axis", None))
    return relation(total - _shaped(w, total), "==")


def _max(f: Expression, z: Expression, w: Expression, new: New) -> Minimum:
    return Minimum(ZERO, (_adds_up(f, z, w), relation(z, ">=")))


def _sum_largest(f: Tree, z: Expression, w: Expression, new: New) -> Minimum:
    return Minimum(ZERO, (_adds_up(f, z, min(f.k, z.size) * w), *_between(z, w)))


def _huber(f: Tree, z: Expression, w: Expression, new: New) -> Minimum:
    """CVXPY's Huber function is v² up to M, and 2M|v| − M² beyond."""
    return Minimum(_square(f, z, w, new).value, (cp.abs(unsigned(z)) <= tidy(2 * f.M * w),))


def _entropy(z: Expression, w: Expression) -> Expression:
    """−Σ z log(z/w)."""
    share = is_plain(w) and not w.shape and 0 < dense(w.value) <= 1  # Such as the 1/N of a mean.
    return w * cp.sum(cp.entr(z / w)) if share else -cp.sum(cp.rel_entr(z, w))


def _exp(f: Expression, z: Expression, w: Expression, new: New) -> Minimum:
    return Minimum(cp.sum(z) + _entropy(z, w), (relation(z, ">="),), cp.log(z / w))


def _log(f: Expression, z: Expression, w: Expression, new: New) -> Minimum:
    w_full = _full(w, z)
    logs = inner(w_full, cp.log(-z / w)) if w.is_constant() else -cp.sum(cp.rel_entr(w_full, -z))
    return Minimum(logs + cp.sum(w_full), (relation(-z, ">="),), w / tidy(-z, z.shape))


def _entr(f: Expression, z: Expression, w: Expression, new: New) -> Minimum:
    if w.is_constant():
        return Minimum(-inner(_full(w, z), cp.exp(z / w - 1)), (), cp.exp(z / w - 1))
    s = new(z.shape)  # CVXPY has no atom for w·exp(z/w − 1), only the cone that bounds it.
    return Minimum(-cp.sum(s), (cp.ExpCone(_full(z - w, z), _full(w, z), s),))


def _logistic(f: Expression, z: Expression, w: Expression, new: New) -> Minimum:
    return Minimum(_entropy(z, w) + _entropy(w - z, w), _between(z, w), cp.log(z) - cp.log(w - z))


def _log_sum_exp(f: Tree, z: Expression, w: Expression, new: New) -> Minimum:
    spread = w
    if w.shape:
        spread = cp.reshape(w, cp.sum(z, axis=f.axis, keepdims=True).shape, order="F")
        spread = broadcast(spread, z.shape)
    return Minimum(_entropy(z, spread), _max(f, z, w, new).conditions)


def _power(f: Tree, z: Expression, w: Expression, new: New) -> Minimum:
    """vᵖ has the conjugate power q, with 1/p + 1/q = 1. It lives on v ≥ 0 unless p = 2, 4, 8, …."""
    p = Fraction(float(f.p.value)).limit_denominator(f.max_denom)
    q, even = p / (p - 1), p > 1 and math.log2(p).is_integer()
    y = tidy(z / float(p) if p > 1 else -z / float(abs(p)), z.shape)
    factor = float(1 - p if p < 0 else -abs(p - 1))
    signs = (relation(y, ">="),) if p < 1 else ()
    if w.is_constant():
        base = y / w if p < 1 else cp.abs(unsigned(y / w)) if even else cp.pos(y / w)
        argmin = None if even else cp.power(base, q - 1)
        return Minimum(factor * inner(_full(w, z), cp.power(base, q)), signs, argmin)
    s, w = new(z.shape), _full(w, z)  # s bounds w·(y/w)^q, for which CVXPY has only a cone.
    if p > 1 and not even:
        y, signs = (above := new(z.shape)), (above >= y,)
    a, b, c, share = (s, w, y, 1 / q) if p > 1 else (y, s, w, p) if p > 0 else (y, w, s, q)
    a, b, c = (cp.vec(part, order="F") for part in (a, b, c))
    return Minimum(factor * cp.sum(s), (*signs, cp.PowCone3D(a, b, c, float(share))))


def _geo_mean(f: Tree, z: Expression, w: Expression, new: New) -> Minimum:
    shares = np.array(f.w, dtype=float)
    if np.count_nonzero(shares) < z.size:
        raise outside_the_table(f)
    mean = cp.geo_mean(tidy(-cp.vec(z, order="F") / cp.Constant(shares), shares.shape), list(f.w))
    return Minimum(ZERO, (mean >= w,))


def _log_det(f: Expression, z: Expression, w: Expression, new: New) -> Minimum:
    if not w.is_constant():
        raise outside_the_table(f)
    return Minimum(w * cp.log_det(-z / w) + z.shape[0] * w, (relation(-z, ">>"),))


def _lambda_max(f: Expression, z: Expression, w: Expression, new: New) -> Minimum:
    return Minimum(ZERO, (relation(cp.trace(z) - w, "=="), relation(z, ">>")))


def _quad_over_lin(f: Expression, z: Expression, y: Expression, w: Expression, new: New) -> Minimum:
    """‖u‖²/v grows linearly along each ray, so the least value is 0 or −∞."""
    return Minimum(ZERO, (tidy(-_square(f, z, w, new).value) <= tidy(-y),))


def _rel_entr(f: Expression, z: Expression, y: Expression, w: Expression, new: New) -> Minimum:
    return Minimum(ZERO, (cp.ExpCone(_full(z - w, z), _full(w, z), _full(-y, z)),))


# These rows divide by the weight. A parameter is taken to be positive there, as in the books.
DIVIDING = ("square", "quad_form", "huber", "power", "exp", "log", "entr", "logistic", "log_det")
ROWS: list[Callable[..., Minimum]] = [
    *(_square, _quad_form, _norm, _abs, _pos, _max, _sum_largest, _huber, _power, _geo_mean),
    *(_exp, _log, _entr, _logistic, _log_sum_exp, _log_det, _lambda_max, _quad_over_lin, _rel_entr),
]
TABLE = {row.__name__[1:]: row for row in ROWS}


def minimum(f: Tree, slopes: list[Expression], w: Expression, new: New) -> Minimum:
    """Look an atom up. Where its weight is the number 0, only its domain is left of it."""
    row, z = row_of(f), slopes[0]
    fixed = w.is_constant() and not w.parameters()
    off = np.broadcast_to(dense(w.value) == 0, z.shape) if fixed and row in DIVIDING else False
    if not np.any(off):
        found = TABLE[row](f, *slopes, w, new)
        if terms(z) or row not in ("exp", "log", "log_det", "logistic", "power"):
            return found
        # With no slope against them, −log v and −√v fall without end, and exp v never reaches 0.
        endless = w.is_constant() and f.is_atom_concave()
        return Minimum(ZERO, (ZERO >= 1,)) if endless else found._replace(argmin=None)
    bounded = rebuilt(f, [cp.Variable(z.shape), *f.args[1:]]).domain
    sense = ">=" if any(rule.variables() for rule in bounded) else "=="
    sense = ">>" if row == "log_det" else sense
    if np.all(off):
        return Minimum(ZERO, (relation(-z, sense),))
    value, conditions, _ = TABLE[row](f, z[~off], w[~off], new)
    return Minimum(value, (*conditions, relation(-z[off], sense)))


def row_of(atom: Tree) -> str:
    """Which row of the table an atom belongs to."""
    name, whole = kind(atom), getattr(atom, "axis", None) is None
    summed = name == "quad_over_lin" and atom.args[1].is_constant()
    if summed or (name == "power" and atom.p.value == 2):
        return "square"
    if name in ("norm1", "norm_inf", "sigma_max", "normnuc") or (name == "pnorm" and atom.p > 1):
        return "norm"
    name = {"maximum": "pos", "quadform": "quad_form", "geomean": "geo_mean"}.get(name, name)
    if name not in TABLE or not (whole or name in ("max", "log_sum_exp")):
        raise outside_the_table(atom)
    return name


def outside_the_table(atom: Tree) -> InvalidInputError:
    """The refusal that names an atom whose conjugate we do not have."""
    name = type(atom).__name__.removesuffix("Approx")
    name = f"pnorm(p={atom.p})" if kind(atom) == "pnorm" else name
    return InvalidInputError(say("convex.no_conjugate", atom=name))
