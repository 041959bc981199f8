"""CVXPY's expression trees as formulas that the parser reads."""

import cvxpy as cp
import numpy as np
from cvxpy import Expression
from cvxpy.atoms.axis_atom import AxisAtom
from cvxpy.atoms.elementwise.elementwise import Elementwise

from svmlab.convex.conjugates import MatrixPower
from svmlab.convex.reading.trees import ZERO, Tree, is_number, nodes
from svmlab.derivations.from_cvxpy import texts
from svmlab.derivations.from_cvxpy.leaves import Leaves
from svmlab.derivations.from_cvxpy.texts import At, Level, Text, barred, chain, product, transposed
from svmlab.words.notation import INDICES, subscripted

UNCHANGED = ("Promote", "broadcast_to", "psd_wrap", "nsd_wrap", "nonneg_wrap", "symmetric_wrap")
ARITHMETIC = ("AddExpression", "NegExpression", "multiply", "DivExpression")
OF_EACH_ENTRY = {
    **{"exp": "exp({})", "log": "log({})", "log1p": "log(1 + {})"},
    **{"logistic": "log(1 + exp({}))", "maximum": "max({})", "minimum": "min({})"},
}
OF_ALL_ENTRIES = {"max": "max({})", "min": "min({})", "Trace": "tr({})", "log_det": "log(det({}))"}
# Each norm's subscript, by the number of axes of its argument.
NORMS = {("norm1", 1): "₁", ("norm_inf", 1): "∞", ("sigma_max", 2): "₂", ("normNuc", 2): "_*"}


def _kind(tree: Tree) -> str:
    kind = type(tree).__name__.removesuffix("Approx")
    key = tree.key if kind == "special_index" and isinstance(tree.key, tuple) else [0]
    new_axis = all(k is None or (isinstance(k, slice) and k == slice(None)) for k in key)
    return "reshape" if new_axis else kind


def by_rows(tree: Tree) -> bool:
    """Whether it holds a function of each row or column, which reads best with an index."""
    return any(isinstance(n, AxisAtom) and n.ndim == 1 < n.args[0].ndim for n in nodes(tree))


def _written_shape(tree: Tree) -> tuple[int, ...]:
    """A number that CVXPY has spread over an array is written once."""
    if _kind(tree) in UNCHANGED + ARITHMETIC or isinstance(tree, Elementwise):
        return np.broadcast_shapes(*map(_written_shape, tree.args))
    if _kind(tree) == "reshape" and tree.shape == tree.args[0].shape:
        return _written_shape(tree.args[0])
    return () if is_number(tree) or (_kind(tree) == "reshape" and tree.size == 1) else tree.shape


def _is_array(tree: Expression, at: At) -> bool:
    """Whether the entry `at` of a result takes more than one number from this operand."""
    axes = len(_written_shape(tree))
    return axes > 0 and (not at or ":" in at[-axes:])


class Transcriber:
    """Writes expressions in matrix form, with an index wherever the books use one."""

    def __init__(self, leaves: Leaves) -> None:
        self.leaves = leaves
        self.depth = 0  # How many index letters are in use.

    def __call__(self, tree: Expression, at: At = ()) -> str:
        self.depth = len(at)
        return str(self.text(tree, at))

    def text(self, tree: Tree, at: At = ()) -> Text:
        at = tuple("1" if n == 1 else i for i, n in zip(at[len(at) - tree.ndim :], tree.shape))
        at = () if set(at) <= {":"} else at
        if is_number(tree):
            return self._number(float(tree.value.max()))
        if not tree.args and not isinstance(tree, MatrixPower):
            symbol = self.leaves.symbol(tree)
            return Text(symbol.at(*at)) if ":" not in at else texts.entry(Text(symbol.at()), at)
        found = self._entrywise(tree, at) or self._of_all_entries(tree, at)
        return found or texts.entry(self._of_arrays(tree) or self._function(tree), at)

    def array(self, tree: Expression) -> Text:
        """For a place where the shape matters, as in a product of matrices."""
        if _written_shape(tree) == tree.shape:
            return self.text(tree)
        return product(self.text(tree), self._ones(*tree.shape), bool(_written_shape(tree)))

    def _number(self, value: float) -> Text:
        text = texts.number(value)
        if texts.is_long(text):  # Rounding it would make the line false.
            return Text(self.leaves.number(float(text.body)).name, negative=text.negative)
        return text

    def _ones(self, *shape: int) -> Text:
        return Text(self.leaves.ones(shape).name)

    def _entrywise(self, tree: Tree, at: At) -> Text | None:
        kind, args = _kind(tree), tree.args
        if kind == "reshape" and tree.size == 1:
            return self.text(args[0], ("1",) * args[0].ndim)
        if kind == "reshape" and tree.shape in (args[0].shape, (1, *args[0].shape) if at else None):
            return self.text(args[0], at)
        if kind == "MulExpression" and at[1:] == (":",) and args[0].shape[1:] == (1,):
            return product(self.text(args[0], at), self.text(args[1], at))  # A column times a row.
        scaled = kind == "MulExpression" and not all(arg.ndim for arg in args)
        if not (kind in UNCHANGED + ARITHMETIC or scaled or isinstance(tree, Elementwise)):
            return None
        u, *others = parts = [self.text(arg, at) for arg in args]
        arrays = [_is_array(arg, at) for arg in args]
        match kind:
            case _ if kind in UNCHANGED:
                return u
            case "AddExpression":
                return texts.added(parts)
            case "NegExpression":
                return -u
            case "multiply" | "MulExpression":  # Plain numbers first, and arrays last.
                order = [(bool(_written_shape(arg)), not is_number(arg)) for arg in args]
                first, second = parts if order[0] <= order[1] else parts[::-1]
                return product(first, second, all(arrays))
            case "DivExpression":
                return texts.ratio(*parts)
            case "Power" | "power" if at or tree.ndim < 2 or len(set(tree.shape)) > 1:
                p = float(tree.p.value)
                return Text(f"√({u})", Level.POWER) if p == 1 / 2 else texts.power(u, p)
            case "abs":
                return barred(u, "|")
            case "entr":
                return -product(u, Text(f"log({u})"), arrays[0])
            case "rel_entr" | "kl_div":
                main = product(u, Text(f"log({texts.ratio(*parts)})"), arrays[0])
                return main if kind == "rel_entr" else texts.added([main, -u, *others])
        form = OF_EACH_ENTRY.get(kind) or self.leaves.function(tree).name + "({})"
        return Text(form.format(", ".join(map(str, parts))))

    def _of_all_entries(self, tree: Tree, at: At) -> Text | None:
        """A number from a whole array; or, `at` an index, from one of its rows or columns."""
        kind, inside = _kind(tree), next(iter(tree.args), tree)
        if tree.ndim and not (at and by_rows(tree) and getattr(tree, "axis", None) in (0, 1)):
            return None
        place = (":",) * inside.ndim if not at else (":", *at) if tree.axis == 0 else (*at, ":")
        axes = place.count(":")
        if kind == "Sum" and axes == 2 and _kind(inside) == "multiply" and _are_matrices(inside):
            A, B = inside.args
            turned = _kind(B) == "transpose"
            first = self.array(A if turned or A.is_symmetric() else A.T)
            both = chain(first, self.array(B.args[0] if turned else B))
            return Text(f"tr({both.body})", negative=both.negative)
        if kind in ("Sum", "log_sum_exp"):
            total = self._sum(inside if kind == "Sum" else cp.exp(inside), place)
            return total if kind == "Sum" else Text(f"log({total})")

        def argument() -> Text:
            return self.text(inside, place) if at else self.array(inside)

        if kind == "quad_over_lin":
            order = "_F" if axes == 2 and min(inside.shape) > 1 else ""
            size = barred(argument(), "‖", order) if axes else argument()
            return texts.ratio(texts.power(size, 2), self.text(tree.args[1]))
        if kind == "Pnorm" and axes and (tree.p == 2 or (axes == 1 and tree.p > 1)):
            p = f"{float(tree.p):g}" if round(tree.p, 3) == tree.p else str(tree.p)  # 1.5, but 4/3.
            order = "_F" if axes == 2 else "₂" if p == "2" else f"_{{{p}}}"
            return barred(argument(), "‖", order)
        if (kind, axes) in NORMS:
            return barred(argument(), "‖", NORMS[kind, axes])
        if axes and kind in OF_ALL_ENTRIES:
            return Text(OF_ALL_ENTRIES[kind].format(argument()))
        return None

    def _sum(self, summand: Expression, place: At) -> Text:
        """The sum over the axes that are ":" in the place."""
        written = np.broadcast_shapes(_written_shape(summand), (1,) * summand.ndim)
        depth, at, signs = self.depth, [*place], ""
        for axis, n in enumerate(summand.shape):
            if place[axis] == ":":
                at[axis] = i = INDICES[self.depth]
                self.depth += 1
                sign = subscripted("Σ", i) if written[axis] == n else f"Σ_{{{i}=1}}^{{{n}}}"
                signs += f"{sign} " if n > 1 else ""
        body, self.depth = self.text(summand, (*at,)), depth
        return Text(signs + body.at_least(Level.OPEN), Level.OPEN, body.negative) if signs else body

    def _of_arrays(self, tree: Tree) -> Text | None:
        """What has a notation only as a whole array."""
        kind, args = _kind(tree), tree.args
        match kind:
            case "MatrixPower":
                return texts.power(self.array(tree.base), float(tree.exponent))
            case "transpose" if tree.ndim <= 2:
                turned = tree.ndim == 2 and (tree.size == 1 or not args[0].is_symmetric())
                return transposed(self.array(args[0])) if turned else self.array(args[0])
            case "MulExpression" if all(arg.ndim in (1, 2) for arg in args):
                return self._matrix_product(*args)
            case "QuadForm" | "MatrixFrac" if args[0].ndim == 1:
                x, P = map(self.array, args)
                P = P if kind == "QuadForm" else texts.power(P, -1)
                return chain(chain(transposed(x), P), x)
            case "Sum" if args[0].ndim == 2 and tree.ndim == 1:
                matrix = self.array(args[0] if tree.axis else args[0].T)
                return chain(matrix, self._ones(args[0].shape[tree.axis]))
            case "index" if args[0].ndim and all(key.step in (None, 1) for key in tree.key):
                at = [*map(_run, tree.key, args[0].shape)]
                if sum(":" in index for index in at) < tree.ndim:  # All of an axis of length 1.
                    at = [":" if n == 1 else index for index, n in zip(at, args[0].shape)]
                if sum(":" in index for index in at) == tree.ndim:
                    return texts.entry(self.array(args[0]), (*at,))
            case "diag_vec" | "diag_mat" if tree.k == 0 and tree.size > 1:
                return Text(f"diag({self.array(args[0])})")
            case "Hstack" if tree.ndim == 1 and _is_list(tree):
                return Text(self._list(tree))
            case "Vstack" if min(tree.shape) > 1 and all(map(_is_list, args)):
                return Text(f"({', '.join(map(self._list, args))})")
        return None

    def _list(self, stack: Tree) -> str:
        entries = [str(self.text(arg, ("1",) * arg.ndim)) for arg in stack.args]
        return f"({', '.join(entries)})" if entries[1:] else f"({entries[0]},)"

    def _matrix_product(self, left: Expression, right: Expression) -> Text:
        if left.ndim == right.ndim == 1:
            if by_rows(left) or by_rows(right) or () in map(_written_shape, (left, right)):
                return self._sum(cp.multiply(left, right), (":",))
            return chain(transposed(self.array(left)), self.array(right))
        if left.ndim == 1:
            return chain(self.array(right.T), self.array(left))
        if right.size == 1 and is_number(right):
            return product(self.text(right), self.array(left))
        column, row = _as_vector(left), _as_vector(right)
        if left.shape[1] == 1 and column is not None and row is not None:
            outer = chain(self.array(column), transposed(self.array(row)))
            return outer._replace(level=Level.PRODUCT)
        return chain(self.array(left), self.array(right))

    def _function(self, tree: Tree) -> Text:
        """Any other atom, under its name in CVXPY."""
        arguments = ", ".join(str(self.array(arg)) for arg in tree.args)
        return Text(f"{self.leaves.function(tree).name}({arguments})")


def _is_list(tree: Tree) -> bool:
    return _kind(tree) == "Hstack" and all(arg.size == 1 for arg in tree.args)


def _are_matrices(both: Tree) -> bool:
    return all(arg.is_affine() and _written_shape(arg) == both.shape for arg in both.args)


def _as_vector(tree: Tree) -> Tree | None:
    """The vector that has only been made a row or a column."""
    if is_number(tree) and tree.size > 1:
        return cp.Constant(np.ravel(tree.value))
    return tree.args[0] if _kind(tree) == "reshape" and tree.args[0].shape == (tree.size,) else None


def _run(key: slice, length: int) -> str:
    """A slice of Python's, counted from 1."""
    if key.stop - key.start == 1:
        return str(key.stop)
    return ":" if key.stop - key.start == length else f"{key.start + 1}:{key.stop}"


def sides(rule: Tree) -> list[tuple[Tree, str, Tree]]:
    """A constraint as relations, each with its left side, its sign and its right side."""
    args = rule.args
    match _kind(rule):
        case "PSD":
            return [(args[0], "⪰", ZERO)]
        case "SOC":
            axis = rule.axis if args[1].ndim == 2 else None
            return [(cp.norm(args[1], 2, axis) if args[1].ndim else cp.abs(args[1]), "≤", args[0])]
        case "RSOC":
            t, u, X = args
            squares = cp.sum(cp.square(X), rule.axis if X.ndim == 2 else None)
            return [(squares, "≤", 2 * cp.multiply(t, u)), (t, "≥", ZERO), (u, "≥", ZERO)]
        case "ExpCone":
            x, y, z = args
            return [(cp.multiply(y, cp.exp(x / y)), "≤", z), (y, "≥", ZERO)]
        case "PowCone3D":
            (x, y, z), a = args, rule.alpha.value
            if np.ptp(a) == 0:
                share = float(a.max())
                mean: Tree = cp.multiply(cp.power(x, share), cp.power(y, 1 - share))
            else:
                mean = cp.exp(cp.multiply(a, cp.log(x)) + cp.multiply(1 - a, cp.log(y)))
            return [(mean, "≥", cp.abs(z))]
        case "PowConeND":
            logs = cp.multiply(rule.alpha.value, cp.log(args[0]))
            mean = cp.exp(cp.sum(logs, rule.axis if logs.ndim > 1 else None))
            return [(mean, "≥", cp.abs(args[1]))]
    # CVXPY keeps a ≥ b as b ≤ a. People put the longer side with the variables first.
    left, right = args
    weight = [
        (bool(side.variables()), sum(not n.args for n in nodes(side)), -len(side.variables()))
        for side in args
    ]
    if _kind(rule) == "Equality":
        return [(left, "=", right) if left.variables() else (right, "=", left)]
    return [(left, "≤", right) if weight[0] >= weight[1] else (right, "≥", left)]
