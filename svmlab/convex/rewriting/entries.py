"""A short vector, written entry by entry as a lecturer would: 3x₁ + 2x₂ ≤ 18, x₁ ≥ 0, x₂ ≥ 0."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import replace
from functools import partial

import cvxpy as cp
import numpy as np
from cvxpy import Expression
from cvxpy.atoms.affine.index import index

from svmlab.convex.reading.names import Names
from svmlab.convex.reading.program import Program, Rule
from svmlab.convex.reading.trees import (
    Tree,
    dense,
    holds,
    key,
    kind,
    nodes,
    rebuilt,
    transformed,
    unnamed,
)
from svmlab.convex.rewriting.tidy import Term, terms, written

SHORT = 6  # Up to this many entries, a lecturer would write a line for each.
TYPED_PLACES = 4  # Numbers with more decimals than this are data, and keep a name.


def _uses(x: cp.Variable, trees: list[Tree]) -> list[Tree]:
    return [node for tree in trees for node in nodes(tree) if any(arg is x for arg in node.args)]


def _is_entry(use: Tree) -> bool:
    return isinstance(use, index) and not use.shape


def _spelled_out(use: Tree, x: cp.Variable) -> Expression | None:
    """sum(x), or a @ x for a few typed numbers a, as a sum of entries."""
    if use.shape or not any(arg is x for arg in use.args):
        return None
    if kind(use) == "sum":
        return written([Term(1.0, (x[k],)) for k in range(x.size)])
    for a in (dense(arg.value) for arg in use.args if unnamed(arg)):
        if kind(use) == "mulexpression" and np.all(a.round(TYPED_PLACES) == a):
            return written([Term(a[k], (x[k],)) for k in range(x.size) if a[k]])
    return None


def by_entry(program: Program, whole: Collection[str]) -> Program:
    """Write x ≥ 0 and sum(x) entry by entry, if that leaves a short x used only by its entries."""
    objective, rules = program.objective, list(program.rules)
    for x in (x for x in program.variables if x.ndim == 1 and x.size <= SHORT):
        bounds = [rule for rule in rules if rule.name not in whole and _is_bound(rule, x)]
        uses = _uses(x, [objective, *(rule.constraint for rule in rules if rule not in bounds)])
        spell = partial(_spelled_out, x=x)
        if any(map(_is_entry, uses)) and all(_is_entry(u) or spell(u) is not None for u in uses):
            objective = transformed(objective, spell)
            rules = [new for rule in rules for new in (_split(rule) if rule in bounds else [rule])]
            rules = [replace(r, constraint=transformed(r.constraint, spell)) for r in rules]
    return replace(program, objective=objective, rules=tuple(rules))


def _is_bound(rule: Rule, x: cp.Variable) -> bool:
    constraint = rule.constraint
    plain = all(side is x or unnamed(side) for side in constraint.args)
    return plain and not rule.is_cone and constraint.shape == x.shape and holds(constraint, x)


def _split(rule: Rule) -> Iterator[Rule]:
    for k, name in enumerate(rule.entries):
        sides = [
            side if side.size == 1 else cp.Constant(side.value[k]) if unnamed(side) else side[k]
            for side in rule.constraint.args
        ]
        yield Rule(name, rebuilt(rule.constraint, sides), rule.source)


def _axis(uses: list[Expression], x: cp.Variable) -> int | None:
    """The axis along which x is only ever indexed: as x[k], X[k, :] or X[:, k]."""
    for axis in range(x.ndim if uses and x.ndim <= 2 and not x.attributes["symmetric"] else 0):
        shape = x.shape[:axis] + x.shape[axis + 1 :]
        whole = [slice(0, n, 1) for n in shape]
        if all(
            isinstance(use, index)
            and use.shape == shape
            and [*use.key[:axis], *use.key[axis + 1 :]] == whole
            and use.key[axis].stop - use.key[axis].start == 1
            for use in uses
        ):
            return axis
    return None


def taken_apart(trees: list[Tree], names: Names) -> tuple[list[Tree], dict[Tree, Expression]]:
    """Make a variable of each entry, row or column, where no variable is ever used otherwise."""
    pieces: dict[Hashable, cp.Variable] = {}
    stacks: dict[Tree, Expression] = {}
    for x in dict.fromkeys(x for tree in trees for x in tree.variables()):
        if (axis := _axis(uses := _uses(x, trees), x)) is not None:
            # Row 1 of a matrix x is written x₁ already, so its new variable needs another letter.
            own = x.ndim == 1 or (axis == 1 and x.name().islower())
            wishes = x.name() if own else f"{x.name().lower()} p q v"
            letters = names.fresh(wishes, x.shape[axis], numbered=True)
            parts = [cp.Variable(uses[0].shape, name) for name in letters]
            pieces |= {key(use): parts[use.key[axis].start] for use in uses}
            if x.ndim == 1:
                stacks[x] = cp.hstack(parts)
            else:
                stacks |= {x[:, k] if axis else x[k, :]: part for k, part in enumerate(parts)}

    def piece(node: Expression) -> cp.Variable | None:
        return pieces.get(key(node)) if isinstance(node, index) else None

    return [transformed(tree, piece) for tree in trees], stacks


def without_units(total: Expression) -> Expression:
    """νe₁ + νe₂ + νe₃ as ν in every entry: it comes of x[0] + x[1] + x[2], or of Python's sum."""
    groups: dict[Hashable, list[Term]] = {}
    for term in terms(total):
        unit = isinstance(term.array, cp.Constant) and term.array.name().startswith("e_")
        label = replace(term, array=None).likeness if unit else term
        groups.setdefault(label, []).append(term)
    parts = []
    for group in groups.values():
        if len(group) > 1:
            entries = sum(term.number * dense(term.factors[-1].value) for term in group)
            if np.ptp(entries) == 0:
                group = [replace(group[0], number=np.max(entries), array=None)]
        parts += group
    return written(parts, total.shape)
