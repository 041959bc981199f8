"""Expressions as one would write them: no product with 1, no double sign, like terms gathered."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from fractions import Fraction

import cvxpy as cp
import numpy as np
from cvxpy import Constraint, Expression
from cvxpy.atoms.affine.add_expr import AddExpression
from cvxpy.atoms.affine.affine_atom import AffAtom
from cvxpy.atoms.affine.binary_operators import DivExpression, MulExpression
from cvxpy.atoms.affine.promote import Promote
from cvxpy.atoms.affine.sum import Sum
from cvxpy.atoms.affine.transpose import transpose
from cvxpy.atoms.affine.unary_operators import NegExpression

from svmlab.convex.reading.trees import (
    ZERO,
    Tree,
    dense,
    is_identity,
    is_number,
    is_plain,
    key,
    rebuilt,
)

CANCELLED = 1e-14  # 0.1 + 0.2 − 0.3 is not 0 in float64, but it is this small beside its terms.
LARGEST_DIVISOR = 499  # That reads better than a decimal: 1/300, but 0.002.


@dataclass(frozen=True, eq=False)
class Term:
    """number · scalars · array / divisors. Without an array, it is the same in every entry."""

    number: float
    scalars: tuple[Expression, ...] = ()
    divisors: tuple[Expression, ...] = ()
    array: Expression | None = None

    def __mul__(self, other: "Term") -> "Term":
        arrays = [term.array for term in (self, other) if term.array is not None]
        arrays.sort(key=lambda array: not array.is_constant())
        array = cp.multiply(*arrays) if len(arrays) == 2 else next(iter(arrays), None)
        scalars, divisors = self.scalars + other.scalars, self.divisors + other.divisors
        return Term(self.number * other.number, scalars, divisors, array)

    def __neg__(self) -> "Term":
        return replace(self, number=-self.number)

    @property
    def factors(self) -> list[Expression]:
        """What is multiplied, with the constants first."""
        arrays = [] if self.array is None else [self.array]
        return sorted(self.scalars, key=lambda scalar: not scalar.is_constant()) + arrays

    @property
    def constant(self) -> bool:
        """Whether it holds no variable."""
        return all(factor.is_constant() for factor in self.factors)

    @property
    def likeness(self) -> Hashable:
        """Equal for like terms."""
        return tuple(map(key, self.factors)), tuple(map(key, self.divisors))

    def on(self, array: Expression) -> "Term":
        """The same multiple of another array, or of a scalar."""
        return replace(self, array=None) * _factor(array)


def terms(tree: Expression) -> list[Term]:
    """An expression multiplied out, with its like terms added up."""
    like: dict[Hashable, list[Term]] = {}
    for term in _multiplied_out(tree):
        like.setdefault(term.likeness, []).append(term)
    sums = [(sum(term.number for term in group), group[0]) for group in like.values()]
    return [replace(term, number=n) for n, term in sums if abs(n) > CANCELLED * abs(term.number)]


def _factor(tree: Expression) -> Term:
    if is_plain(tree):
        with np.errstate(all="ignore"):
            value = dense(tree.value)
        if value.min() == value.max() and np.isfinite(value.max()):
            return Term(float(value.max()))
    return Term(1, array=tree) if tree.shape else Term(1, (tree,))


def _array(term: Term, shape: tuple[int, ...]) -> Expression:
    return cp.Constant(np.ones(shape)) if term.array is None else term.array


def _spread(tree: Expression, shape: tuple[int, ...]) -> list[Term]:
    """The terms of an argument that is broadcast to a shape."""

    def spread(array: Expression) -> Expression:
        return cp.sum(array) if array.size == 1 else cp.broadcast_to(array, shape)

    return [
        t if t.array is None or t.array.shape == shape else t.on(spread(t.array))
        for t in terms(tree)
    ]


def _multiplied_out(tree: Tree) -> list[Term]:
    args, shape = tree.args, tree.shape
    if not args:
        return [_factor(tree)]
    match tree:
        case AddExpression() | Promote() | cp.broadcast_to():
            return [term for arg in args for term in _spread(arg, shape)]
        case NegExpression():
            return [-term for term in terms(args[0])]
        case cp.multiply():
            return [a * b for a in _spread(args[0], shape) for b in _spread(args[1], shape)]
        case MulExpression():
            return [_product(a, b, tree) for a in terms(args[0]) for b in terms(args[1])]
        case DivExpression():
            below = _spread(args[1], shape)
            if len(below) == 1 and below[0].array is None:
                inverse = Term(1 / below[0].number, below[0].divisors, below[0].scalars)
                return [term * inverse for term in _spread(args[0], shape)]
        case cp.abs() | cp.norm1() | cp.norm_inf() | cp.Pnorm() if tree.is_atom_convex():
            return [_factor(rebuilt(tree, [unsigned(args[0])]))]
        case AffAtom() if len(args) == 1:
            return [t.on(_linear(tree, _array(t, args[0].shape))) for t in terms(args[0])]
    return [_factor(rebuilt(tree, [tidy(arg, arg.shape) for arg in args]))]


def _linear(atom: Tree, arg: Tree) -> Expression:
    """A linear atom on another argument, unless it would change nothing."""
    if isinstance(atom, cp.reshape):
        if isinstance(arg, cp.reshape) and arg.order == atom.order:
            arg = arg.args[0]
        if arg.shape == atom.shape:
            return arg
    if isinstance(atom, transpose) and arg.ndim == 2:
        if isinstance(arg, transpose):
            return arg.args[0]
        if type(arg) is MulExpression and arg.args[0].shape[1:] == (1,):  # (uvᵀ)ᵀ = vuᵀ
            u, v = (tidy(cp.vec(part, order="F"), (part.size,)) for part in arg.args)
            return cp.outer(v, u)
        fixed = arg.is_constant() and not arg.parameters()
        if np.array_equal(dense(arg.value), dense(arg.value).T) if fixed else arg.is_symmetric():
            return arg
    inner_product = isinstance(atom, Sum) and not atom.shape and isinstance(arg, cp.multiply)
    if inner_product and isinstance(arg.args[0], cp.Constant) and is_identity(arg.args[0].value):
        return cp.trace(arg.args[1])
    return arg if isinstance(atom, Sum) and not arg.shape else rebuilt(atom, [arg])


def _product(a: Term, b: Term, tree: Tree) -> Term:
    """The matrix product of two terms. An inner product with 1 is a sum."""
    left, right = _array(a, tree.args[0].shape), _array(b, tree.args[1].shape)
    scale = replace(a, array=None) * replace(b, array=None)
    if left.ndim == right.ndim == 1:
        if is_number(left) or is_number(right):
            return scale.on(cp.sum(right if is_number(left) else left))
        left, right = (right, left) if right.is_constant() > left.is_constant() else (left, right)
    return scale.on(MulExpression(left, right))


def _gathered(parts: list[Term]) -> list[Term]:
    """Aα − Aβ as A(α − β), and likewise for sums."""
    groups: dict[Hashable, list[tuple[Term, Tree]]] = {}
    for term in parts:
        last = term.factors[-1] if term.factors else None
        label: Hashable = term
        if isinstance(last, Sum | MulExpression) and last.args[-1].is_affine():
            *fixed, varying = last.args
            if all(arg.is_constant() for arg in fixed) and (
                last.shape or not varying.is_constant()
            ):
                others = tuple(map(key, [*term.factors[:-1], *fixed]))
                shapes = (type(last), repr(last.get_data()), varying.shape)
                label = (abs(term.number), others, tuple(map(key, term.divisors)), shapes)
        groups.setdefault(label, []).append((term, last))
    found = []
    for (first, last), *rest in groups.values():
        if rest:
            group = [(first, last), *rest]
            inside = written(
                [Term(t.number / first.number) * _factor(u.args[-1]) for t, u in group]
            )
            outside = Term(first.number, tuple(first.factors[:-1]), first.divisors)
            first = outside.on(rebuilt(last, [*last.args[:-1], inside]))
        found.append(first)
    return found


def _magnitude(term: Term) -> Expression:
    """A term without its sign, with a number such as ¼ as a divisor."""
    number, above, below = abs(term.number), term.factors, list(term.divisors)
    top, bottom = Fraction(number).limit_denominator(LARGEST_DIVISOR).as_integer_ratio()
    if (below or (above and top == 1)) and math.isclose(top / bottom, number, rel_tol=CANCELLED):
        number, below = top, below if bottom == 1 else [cp.Constant(float(bottom)), *below]
    if number != 1:
        above.insert(0, cp.Constant(float(number)))

    def product(factors: list[Expression]) -> Expression:
        *first, last = factors or [cp.Constant(1.0)]
        return cp.multiply(product(first), last) if first else last

    return product(above) / product(below) if below else product(above)


def written(parts: list[Term], shape: tuple[int, ...] = ()) -> Expression:
    """The sum of some terms, led by a positive one where there is one."""
    parts = _gathered(parts)
    if parts and parts[0].number < 0:
        parts.sort(key=lambda term: term.number < 0)
    signed = [_magnitude(t) if t.number > 0 else -_magnitude(t) for t in parts]
    total = sum(signed[1:], signed[0]) if signed else ZERO
    return Promote(total, shape) if shape and not total.shape else total


def tidy(tree: Expression, shape: tuple[int, ...] = ()) -> Expression:
    """An equal expression. What is the same in every entry is a scalar, unless `shape` is given.

    >>> x, C = cp.Variable(2, name="x"), cp.Parameter(name="C")
    >>> print(tidy(np.ones(2) @ (x + C) - cp.sum(x) - C))
    C
    """
    return written(terms(tree), shape)


def unsigned(tree: Expression) -> Expression:
    """z or −z, whichever has fewer minus signs: for the argument of an even function."""
    parts = terms(tree)
    flip = 2 * sum(term.number < 0 for term in parts) > len(parts)
    return written([-term for term in parts] if flip else parts, tree.shape)


def relation(tree: Expression, sense: str) -> Constraint:
    """tree == 0, >= 0 or >> 0, arranged as in the books: α ≤ C, Σα = 1, Aᵀν + c ≥ 0."""
    parts = terms(tree)
    if sense == ">>":
        return cp.constraints.PSD(written(parts, tree.shape))
    shape = tree.shape
    if sense == ">=" and len(parts) == 1:  # 2λ ≥ 0, even in every entry, only says that λ ≥ 0.
        shape = () if parts[0].array is None else shape
        parts = [replace(parts[0], number=math.copysign(1, parts[0].number))]
    varying = [term.number for term in parts if not term.constant]
    flip = bool(varying) and (varying[0] if sense == "==" else max(varying)) < 0
    parts = sorted([-term for term in parts] if flip else parts, key=lambda term: term.constant)
    moved = [term for term in parts if term.constant]
    if not varying or any(term.number > 0 for term in moved):
        moved = []
    left = written([term for term in parts if term not in moved], shape)
    right = written([-term for term in moved])
    return left == right if sense == "==" else left <= right if flip else left >= right


def inner(a: Expression, b: Expression) -> Expression:
    """⟨a, b⟩, for any shape."""
    return a @ b if a.ndim == b.ndim == 1 else cp.sum(cp.multiply(a, b)) if b.shape else a * b
