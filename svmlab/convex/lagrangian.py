"""The Lagrangian, collected by variable.

A weight is pushed down each expression through the adjoints of its affine atoms, by
⟨weight, A·u⟩ = ⟨Aᵀ·weight, u⟩, until it meets a constant, a variable or a nonlinear atom.
"""

from collections.abc import Hashable, Iterator

import cvxpy as cp
import numpy as np
from cvxpy import Expression
from cvxpy.atoms.affine.affine_atom import AffAtom
from scipy import sparse

from svmlab.convex.conjugates import outside_the_table
from svmlab.convex.reading.names import Names
from svmlab.convex.reading.trees import Tree, dense, key, kind
from svmlab.convex.rewriting.entries import without_units
from svmlab.convex.rewriting.tidy import inner, tidy

STACKS = ("hstack", "vstack", "concatenate")
Slot = tuple[int | slice, int | slice]


class Lagrangian:
    """L = Σ constants + Σ ⟨coefficient, variable⟩ + Σ ⟨weight, atom⟩."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.constants: list[Expression] = []
        self.coefficients: dict[cp.Variable, list[Expression]] = {}
        self.atoms: dict[Hashable, tuple[Tree, list[Expression]]] = {}

    def add(self, weight: Expression, tree: Expression) -> None:
        """Add ⟨weight, tree⟩. The two have the same shape."""
        if weight.shape != tree.shape:  # Broadcasting that we did not see would give a wrong dual.
            raise outside_the_table(tree)
        if tree.is_constant():
            self.constants.append(inner(weight, tree))
        elif isinstance(tree, cp.Variable):
            self.coefficients.setdefault(tree, []).append(weight)
        elif not isinstance(tree, AffAtom):
            self.atoms.setdefault(key(tree), (tree, []))[1].append(weight)
        elif _is_of_blocks(tree):
            for at, block in _blocks(tree):
                self.add(cp.reshape(weight[at], block.shape, order="F"), block)
        else:
            for k, arg in enumerate(tree.args):
                if not arg.is_constant() or kind(tree) in ("addexpression", *STACKS):
                    self.add(self._adjoint(tree, k, weight), arg)

    def coefficient(self, variable: cp.Variable) -> Expression:
        """What multiplies a variable. A symmetric one feels only the symmetric part."""
        total = sum(self.coefficients.get(variable, []), cp.Constant(np.zeros(variable.shape)))
        if variable.attributes["symmetric"]:
            total = (total + total.T) / 2
        return tidy(without_units(total), variable.shape)

    def _adjoint(self, atom: Tree, k: int, w: Expression) -> Expression:
        """The weight on argument k of an affine atom that has the weight w."""
        arg, other = atom.args[k], atom.args[k - 1]
        match kind(atom):
            case "addexpression" | "promote" | "broadcast_to":
                return _summed(w, arg.shape)
            case "negexpression":
                return -w
            case "multiply":
                return _summed(cp.multiply(other, w), arg.shape)
            case "divexpression":
                return _summed(w / other, arg.shape)
            case "mulexpression" if arg.ndim == other.ndim == 1:
                return w * other
            case "mulexpression" if (other.ndim, arg.ndim) == (1, 2):
                return cp.outer(other, w) if k else cp.outer(w, other)
            case "mulexpression" if other.ndim == 2 and arg.ndim in (1, 2):
                return other.T @ w if k else other @ w if arg.ndim == 1 else w @ other.T
            case "sum" if atom.size == 1:
                return cp.sum(w) * np.ones(arg.shape)
            case "sum" if arg.ndim == 2 and atom.axis in (0, 1):
                ones = np.ones(arg.shape[atom.axis])
                return cp.outer(w, ones) if atom.axis else cp.outer(ones, w)
            case "transpose" if arg.ndim == 2 and atom.axes in (None, [1, 0], (1, 0)):
                return w.T
            case "reshape":
                return cp.reshape(w, arg.shape, order=atom.order)
            case "trace" if arg.ndim == 2:
                return w * self.names.array("I", np.eye(arg.shape[0]))
            case "diag_mat" | "diag_vec" if atom.k == 0 and min(arg.shape) > 1:
                return cp.diag(w)
        return self._by_matrix(atom, k, w)

    def _by_matrix(self, atom: Tree, k: int, w: Expression) -> Expression:
        """Any other affine atom, such as an index or a stack: write out its matrix."""
        arg, stack = atom.args[k], kind(atom) in STACKS
        others = atom.args[:k] + atom.args[k + 1 :]
        if not stack and any(other.parameters() or other.variables() for other in others):
            raise outside_the_table(atom)
        values = [np.zeros(a.shape) if stack or a is arg else dense(a.value) for a in atom.args]

        def image(unit: int) -> sparse.csr_array:
            values[k] = np.eye(1, arg.size, unit).reshape(arg.shape, order="F")
            return sparse.csr_array(dense(atom.numeric(values)).reshape(1, -1, order="F"))

        adjoint = sparse.vstack([image(unit) for unit in range(arg.size)], format="csr")
        if atom.size == 1 and arg.size > 1:
            entries = adjoint.toarray().reshape(arg.shape, order="F")
            unit = kind(atom) == "index" and arg.ndim == 1
            name = f"e_{adjoint.nonzero()[0][0] + 1}" if unit else "E"
            return cp.sum(w) * self.names.array(name, entries)
        flat = cp.vec(w, order="F")
        if stack and np.all(np.diff(adjoint.indices) == 1):
            start = int(adjoint.indices[0])
            own = flat[start : start + arg.size] if arg.shape else flat[start]
            return cp.reshape(own, arg.shape, order="F")
        return cp.reshape(self.names.array("S T", adjoint.T).T @ flat, arg.shape, order="F")


def _is_of_blocks(tree: Tree) -> bool:
    return kind(tree) in ("hstack", "vstack") and all(arg.ndim == 2 for arg in tree.args)


def _blocks(tree: Tree, row: int = 0, column: int = 0) -> Iterator[tuple[Slot, Tree]]:
    """The blocks of a matrix, as in `bmat`, each with its place."""
    if _is_of_blocks(tree):
        for arg in tree.args:
            yield from _blocks(arg, row, column)
            row += arg.shape[0] if kind(tree) == "vstack" else 0
            column += arg.shape[1] if kind(tree) == "hstack" else 0
    elif tree.size == 1:
        yield (row, column), tree
    else:
        yield np.s_[row : row + tree.shape[0], column : column + tree.shape[1]], tree


def _summed(w: Expression, shape: tuple[int, ...]) -> Expression:
    """The adjoint of broadcasting from a shape: the sum over each axis that was repeated."""
    if w.shape == shape:
        return w
    padded = (1,) * (w.ndim - len(shape)) + shape
    axes = tuple(axis for axis in range(w.ndim) if padded[axis] != w.shape[axis])
    if np.prod(shape) == 1:
        w = cp.sum(w)
    elif axes:
        w = cp.sum(w, axis=axes[0] if len(axes) == 1 else axes)
    return cp.reshape(w, shape, order="F")
