"""Equal expressions that are nearer to the table of conjugates."""

from fractions import Fraction

import cvxpy as cp
import numpy as np
from cvxpy import Expression

from svmlab.convex.conjugates import MatrixPower, invertible
from svmlab.convex.reading.trees import (
    Tree,
    dense,
    is_identity,
    is_plain,
    kind,
    rebuilt,
    substitute,
)
from svmlab.convex.rewriting.tidy import inner, terms, tidy, unsigned, written


def _is_square(tree: Tree) -> bool:
    return kind(tree) == "power" and tree.p.value == 2


def _positive(tree: Expression) -> bool:
    return tree.is_constant() and not tree.parameters() and bool(np.all(dense(tree.value) > 0))


def identity(tree: Tree) -> Expression | None:
    """An equal expression that is nearer to the table, if there is one."""
    u, axis = tree.args[0], getattr(tree, "axis", None)
    keepdims = getattr(tree, "keepdims", False)
    match kind(tree), tree.args:
        case "power", _ if tree.p.value in (0, 1):
            return u if tree.p.value else cp.Constant(np.ones(u.shape))
        case "power", _ if _is_square(tree) and kind(u) == "pnorm" and u.p == 2:
            return cp.sum(cp.square(u.args[0]), axis=u.axis, keepdims=u.keepdims)
        case "power", _ if _is_square(tree) and kind(u) == "abs":
            return cp.square(u.args[0])
        case "sum", _ if _is_square(u) and u.shape and not tree.shape:
            return cp.sum_squares(u.args[0])
        case "quad_over_lin", [_, k] if k.is_constant():
            if not (is_plain(k) and k.value == 1):
                return rebuilt(tree, [u, cp.Constant(1.0)]) / k
            if not u.shape:
                return cp.square(u)
            if tree.shape:
                return cp.sum(cp.square(u), axis=axis, keepdims=keepdims)
            if kind(u) == "reshape":
                return cp.sum_squares(u.args[0])
        case "quadform", [_, P] if not tree.is_atom_convex():
            return -cp.quad_form(u, -P, assume_PSD=True)
        case "quadform", [_, P] if not P.parameters() and is_identity(P.value):
            return cp.sum_squares(u)
        case "quadform", [_, P] if not P.parameters() and not invertible(P):
            return cp.sum_squares(MatrixPower(P, Fraction(1, 2)) @ u)
        case "minimum", args:
            return -cp.maximum(*(-arg for arg in args))
        case "maximum", [_, v] if u.is_constant():
            return cp.maximum(v, u)
        case "max", _ if u.size == 1:  # CVXPY writes the 1-norm of a column so.
            return cp.reshape(u, tree.shape, order="F") if tree.shape else cp.sum(u)
        case "max", _ if kind(u) == "abs" and axis is None and not keepdims and u.ndim == 1:
            return cp.norm_inf(u.args[0])
        case "norm1", _ if u.is_nonneg() and not u.is_affine():
            return cp.sum(u, axis=axis, keepdims=keepdims)
        case "pnorm", _ if tree.p == 2 and kind(u) == "reshape" and not tree.shape:
            return cp.pnorm(u.args[0], 2)  # The Frobenius norm.
        case "min", _:
            return -cp.max(-u, axis=axis, keepdims=keepdims)
        case "log1p", _:
            return cp.log(1 + u)
        case "kl_div", [_, v]:
            return cp.rel_entr(u, v) - u + v
        case "rel_entr", [_, v] if _positive(v):
            return -cp.entr(u) - cp.multiply(cp.log(v), u)
        case "rel_entr", [_, v] if _positive(u):
            return -cp.entr(u) - cp.multiply(u, cp.log(v))
    return _multiplied_out(tree)


def _multiplied_out(tree: Tree) -> Expression | None:
    """‖v − a‖² as ‖v‖² − 2a·v + ‖a‖², so that all the squares of v share one conjugate."""
    summed = kind(tree) == "sum" and _is_square(tree.args[0])
    square = tree.args[0] if summed else tree
    whole = kind(tree) == "quad_over_lin" and tree.args[1].is_constant()
    if not (whole or _is_square(square)) or not square.args[0].is_affine():
        return None
    u = square.args[0]
    varying = [term for term in terms(u) if not term.constant]
    if len(varying) != 1 or len(varying[0].factors) != 1 or varying[0].divisors:
        return None
    (v,), number = varying[0].factors, varying[0].number
    a = written([-term for term in terms(u) if term.constant], u.shape)
    if isinstance(v, cp.Variable) and v.shape == u.shape and u is not v and not summed:
        size, product = (cp.sum_squares, inner) if whole else (cp.square, cp.multiply)
        return tidy(
            number**2 * size(v) - 2 * number * product(a, v) + size(unsigned(a)), tree.shape
        )
    if u.ndim == 2 and (whole or (summed and tree.ndim == 1)):  # Distances to many points.
        a, v = (a.T, v.T) if tree.axis in (0, -2) else (a, v)
        if _in_every_row(v):
            (c,) = v.variables()
            rows = (
                number**2 * cp.sum_squares(c)
                - 2 * number * (a @ (cp.vec(c, order="F") if c.ndim > 1 else c))
                + cp.sum(cp.square(unsigned(a)), axis=1)
            )
            return tidy(cp.sum(rows) if whole else rows, tree.shape)
    return None


def _in_every_row(tree: Expression) -> bool:
    """Whether a matrix only repeats one vector variable, however the repeating was written."""
    c, *others = tree.variables()
    fits = tree.ndim == 2 and c.shape and c.size == tree.shape[1] < tree.size
    if others or tree.parameters() or not fits:
        return False
    trials = np.random.default_rng(0).normal(size=(2, c.size))  # An affine map cannot fake this.
    return all(
        np.all(substitute(tree, {c: cp.Constant(row.reshape(c.shape, order="F"))}).value == row)
        for row in trials
    )
