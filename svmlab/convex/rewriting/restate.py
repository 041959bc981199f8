"""The same program, with each nonlinear atom on a variable of its own.

The Lagrangian then falls into one piece per variable, and each piece is a row of the table.
"""

from collections.abc import Hashable

import cvxpy as cp
from cvxpy import Constraint, Expression
from cvxpy.atoms.affine.affine_atom import AffAtom
from cvxpy.atoms.affine.wraps import Wrap
from cvxpy.constraints import PSD, Inequality

from svmlab.convex.conjugates import row_of
from svmlab.convex.reading.names import Names
from svmlab.convex.reading.program import Program, Rule
from svmlab.convex.reading.trees import Tree, broadcast, key, kind, rebuilt
from svmlab.convex.rewriting.duality import Change
from svmlab.convex.rewriting.entries import taken_apart
from svmlab.convex.rewriting.identities import identity
from svmlab.convex.rewriting.tidy import terms
from svmlab.words.phrases import say

SPECTRAL = ("log_det", "lambda_max")  # Their argument is a symmetric matrix.


def _is_pos(tree: Tree) -> bool:
    return kind(tree) == "maximum" and len(tree.args) == 2 and not terms(tree.args[1])


def restated(
    ours: Program, needed: list[Rule], names: Names
) -> tuple[cp.Problem, Expression, list[Rule], list[Change]]:
    """The program with its arrays named; and its objective, rules and changes once restated."""
    objective = names.arrays(ours.objective, "c d q")
    named = {rule: names.arrays(rule.constraint, "b h k") for rule in ours.rules}
    names.legend += [
        (ours.copies[u], say("convex.legend_variable", number=k, size=u.size, name=u.name()))
        for k, u in enumerate(names.given, 1)
    ]
    goal = cp.Minimize(objective) if ours.sign > 0 else cp.Maximize(objective.args[0])
    stated = cp.Problem(goal, list(named.values()))

    changes = [Change("maximize", goal.expr, objective)] if ours.sign < 0 else []
    for theirs, variable in ours.copies.items():
        if found := tuple(named[rule] for rule in named if rule.source is theirs):
            changes.append(Change("attribute", variable, found))
    if idle := tuple(named[rule] for rule in named if rule not in needed):
        changes.append(Change("redundant", objective, idle))
    (objective, *constraints), stacks = taken_apart([objective, *map(named.get, needed)], names)
    changes += [Change("slices" if u.args else "entries", u, new) for u, new in stacks.items()]

    restate = Restatement(names)
    objective = restate(objective)
    rules = [
        Rule(rule.name, rebuilt(c, [restate(arg) for arg in c.args]), rule.source)
        for rule, c in zip(needed, constraints)
    ]
    return stated, objective, rules + restate.rules, changes + restate.changes


def repeats_domain(rule: Tree, objective: Tree) -> bool:
    """Whether a constraint says only what the objective needs anyway, as x ≥ 0 does for log x."""
    alike = [c for c in objective.domain if type(c) is type(rule) and c.shape == rule.shape]
    for needed in alike if isinstance(rule, Inequality | PSD) else []:
        ours, theirs = terms(rule.expr), terms(needed.expr)
        factor = ours[0].number / theirs[0].number if ours and theirs else 0
        if factor > 0 and not terms(rule.expr - factor * needed.expr):
            return True
    return False


class Restatement:
    """Restates expressions one by one, and collects the new `rules` and the `changes`."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.rules: list[Rule] = []
        self.changes: list[Change] = []
        self._done: dict[Hashable, tuple[Expression, Expression]] = {}
        self._in_an_atom: set[int] = set()

    def __call__(self, tree: Tree) -> Expression:
        """An expression that can stand for `tree`, given the new rules."""
        if tree.is_constant() or not tree.args:
            return tree
        if isinstance(tree, Wrap | cp.conj | cp.real):
            return self(tree.args[0])
        if key(tree) not in self._done:  # The tree is kept, as its key holds its leaves' addresses.
            self._done[key(tree)] = tree, self._restated(tree)
        return self._done[key(tree)][1]

    def _restated(self, tree: Tree) -> Expression:
        if (equal := identity(tree)) is not None:
            self.changes.append(Change("identity", tree, equal))
            return self(equal)
        if isinstance(tree, AffAtom):
            return rebuilt(tree, [self(arg) for arg in tree.args])
        row, (u, *rest) = row_of(tree), tree.args
        if row == "pos" and not (len(rest) == 1 and rest[0].is_constant()):
            return self._bound(tree, tree.args)
        if row == "square" and _is_pos(u):  # The least t² with t ≥ u is pos(u)², without t ≥ 0.
            return rebuilt(tree, [self._own(self._bound(u, u.args[:1])), *rest])
        if row in ("rel_entr", "pos"):
            u, *rest = (broadcast(a, tree.shape) for a in tree.args)
        count = 2 if row in ("quad_over_lin", "rel_entr") else 1
        own = [self._own(arg, row) for arg in [u, *rest][:count]]
        return rebuilt(tree, own + tree.args[count:])

    def _bound(self, tree: Expression, bounded: list[Expression]) -> cp.Variable:
        """A variable for the epigraph of a convex expression, or the hypograph of a concave one."""
        t = self.names.variable("t s", tree.shape, say("convex.legend_epigraph"))
        rules = [self(part) <= t if tree.is_convex() else self(part) >= t for part in bounded]
        self._add("epigraph", tree, t, rules)
        return t

    def _own(self, u: Tree, row: str = "") -> cp.Variable:
        """A variable that equals the argument of an atom, and stands in no other atom."""
        u = self(u) if u.is_affine() else self._bound(u, [u])
        symmetric = row in SPECTRAL
        bare = isinstance(u, cp.Variable) and u.attributes["symmetric"] == symmetric
        if not bare or u.id in self._in_an_atom:
            letters = "R S" if u.ndim > 1 else "r u v"
            r = self.names.variable(letters, u.shape, say("convex.legend_argument"), symmetric)
            # CVXPY's log det sees only the symmetric part of its argument.
            lopsided = row == "log_det" and not u.is_symmetric()
            self._add("argument", u, r, [((u + u.T) / 2 if lopsided else u) == r])
            u = r
        self._in_an_atom.add(u.id)
        return u

    def _add(self, why: str, before: Expression, new: cp.Variable, rules: list[Constraint]) -> None:
        self.changes.append(Change(why, before, tuple(rules)))
        self.rules += [Rule(say("convex.definition", name=new.name()), rule) for rule in rules]
