"""Dropping the multipliers that an equation determines, and reading the primal answer back."""

from collections import Counter
from collections.abc import Hashable, Iterator

import cvxpy as cp
import numpy as np
from cvxpy import Constraint, Expression
from cvxpy.constraints import PSD, Equality, Inequality

from svmlab.convex.reading.trees import Tree, holds, is_plain, key, rebuilt, substitute
from svmlab.convex.rewriting.duality import Elimination, Minimisation, Multiplier, Recovery
from svmlab.convex.rewriting.tidy import relation, terms, tidy, written


class Reduction:
    """The dual while its multipliers drop out. Each condition is filed under what it came from."""

    def __init__(
        self, g: Expression, steps: list[Minimisation], multipliers: list[Multiplier]
    ) -> None:
        self.function, self.steps, self.multipliers = g, steps, multipliers
        sources: list[Minimisation | Multiplier] = [*steps, *multipliers]
        self.conditions = {source: list(source.conditions) for source in sources}
        self.argmins = {step: step.argmin for step in steps if step.argmin is not None}
        # An equation that simplified a weight no longer has its variable for a multiplier.
        used = [step.using for step in steps]
        self.slopes: dict[Minimisation, Tree] = {
            step: step.coefficient
            for step in steps
            if step.rule == "linear" and not set(step.conditions) & set(used)
        }

    def eliminate(self) -> Iterator[Elimination]:
        """Substitute for the multipliers that we introduced, then drop the slacks."""
        introduced = [m for m in self.multipliers if m.introduced]
        signed = [m for m in self.multipliers if isinstance(m.constraint, Inequality | PSD)]
        for kind, candidates in (("substitution", introduced), ("slack", signed[::-1])):
            found = (self._eliminate(kind, multiplier) for multiplier in candidates)
            yield from list(filter(None, found))[:: -1 if kind == "slack" else 1]

    def _eliminate(self, kind: str, multiplier: Multiplier) -> Elimination | None:
        v = multiplier.variable
        places = [
            (source, rule)
            for source, rules in self.conditions.items()
            for rule in rules
            if source is not multiplier and holds(rule, v)
        ]
        if kind == "slack" and (len(places) != 1 or holds(self.function, v)):
            return None
        for source, equation in places:
            value = _solved(equation, v)
            if value is None or (kind == "slack" and value.is_constant()):
                continue
            bounds = kind == "substitution" and isinstance(multiplier.constraint, Inequality)
            if bounds and not value.is_constant() and len(terms(value)) > 1:
                continue  # The books keep λ₁ + λ₂ + λ₃ = 1 for the pieces of a maximum.
            self.conditions[source] = [r for r in self.conditions[source] if r is not equation]
            left = [_substituted(rule, v, value) for rule in self.conditions.pop(multiplier)]
            self.conditions[source] += left
            if kind == "substitution" and isinstance(source, Minimisation):
                self.slopes.pop(source, None)
            self.function = tidy(substitute(self.function, {v: value}))
            for rules in self.conditions.values():
                rules[:] = [_substituted(r, v, value) if holds(r, v) else r for r in rules]
            for known in (self.argmins, self.slopes):
                for step, tree in known.items():
                    instead = 0 * v if known is self.slopes and step is source else value
                    if holds(tree, v):
                        known[step] = tidy(substitute(tree, {v: instead}), tree.shape)
            return Elimination(kind, v, value, equation, tuple(left))
        return None

    def constraints(self) -> list[Constraint]:
        """The conditions that are left, each once, without those that are plainly true."""
        found: dict[Hashable, Constraint] = {}
        for rules in self.conditions.values():
            for k, rule in enumerate(rules):
                if not (all(map(is_plain, rule.args)) and np.all(rule.violation() == 0)):
                    rules[k] = found.setdefault((type(rule), *map(key, rule.args)), rule)
        return sorted(found.values(), key=lambda rule: not isinstance(rule, Equality))

    def recovery(self) -> Iterator[Recovery]:
        """A variable that enters L linearly is the multiplier of the condition that it gave."""
        # A condition that arose twice has one multiplier for the two, which is neither variable.
        counts = Counter(rule for rules in self.conditions.values() for rule in rules)
        for step in self.steps:
            rules, slope = self.conditions[step], self.slopes.get(step)
            alone = rules and counts[rules[0]] == 1 and rules[0].shape == step.variable.shape
            if step in self.argmins and _attained(self.argmins[step]):
                yield Recovery(step.variable, "formula", self.argmins[step])
            elif slope is not None and alone and (sign := _sign(rules[0], slope)):
                yield Recovery(step.variable, "multiplier", None, rules[0], sign)
            else:
                yield from (Recovery(v, "minimiser") for v in step.variables)


def _attained(argmin: Expression) -> bool:
    """A multiplier that was forced to 0 can leave log 0: that minimum is only approached."""
    if argmin.variables() or argmin.parameters():
        return True
    with np.errstate(all="ignore"):
        return bool(np.isfinite(np.asarray(argmin.value, dtype=float)).all())


def _sign(rule: Constraint, coefficient: Expression) -> int:
    """The dual's own Lagrangian has ⟨v, coefficient⟩, where CVXPY has −⟨multiplier, lhs − rhs⟩."""
    part = -rule.expr if isinstance(rule, PSD) else rule.expr
    return next((sign for sign in (1, -1) if not terms(sign * part + coefficient)), 0)


def _solved(equation: Constraint, v: cp.Variable) -> Expression | None:
    """What an equation says that v is, if v stands alone in it."""
    if not isinstance(equation, Equality) or equation.shape != v.shape:
        return None
    parts = terms(equation.expr)
    with_v = [term for term in parts if any(holds(factor, v) for factor in term.factors)]
    term = next(iter(with_v), None)
    if len(with_v) != 1 or term is None or term.factors[0] is not v or term.divisors:
        return None
    rest = written([other for other in parts if other is not term], v.shape)
    if v.attributes["symmetric"] and terms(rest - rest.T):  # Its symmetry would be forgotten.
        return None
    return tidy(-rest / term.number, v.shape)


def _substituted(rule: Constraint, v: cp.Variable, value: Expression) -> Constraint:
    """A condition with a value in place of v, arranged afresh."""
    new = substitute(rule, {v: value})
    if isinstance(new, PSD):
        return relation(new.expr, ">>")
    if isinstance(new, Inequality | Equality) and new.expr.is_affine():
        return relation(-new.expr, "==" if isinstance(new, Equality) else ">=")
    return rebuilt(new, [tidy(arg, arg.shape) for arg in new.args])
