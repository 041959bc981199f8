"""The multipliers' letters: λ₁, λ₂, … for inequalities, ν for equalities, and so on."""

from collections import Counter
from collections.abc import Iterator

import cvxpy as cp
from cvxpy.constraints import PSD

from svmlab.convex.reading.names import Names
from svmlab.convex.reading.program import Rule
from svmlab.convex.reading.trees import ZERO
from svmlab.convex.rewriting.tidy import terms
from svmlab.words.phrases import say

LETTERS = {
    "inequality": "lambda alpha beta gamma",
    "sign": "mu eta delta",
    "equality": "nu beta kappa",
    "argument": "z zeta",
    "matrix": "Z Lambda",
    "cone": "sigma tau",
}


def _role(rule: Rule) -> str:
    """Which of the `LETTERS` a rule's multiplier takes."""
    if rule.is_cone:
        return "matrix" if isinstance(rule.constraint, PSD) else "cone"
    if rule.is_equality:
        return "argument" if rule.source is None else "equality"
    factors = [factor for term in terms(rule.constraint.expr) for factor in term.factors or [ZERO]]
    return "sign" if len(factors) == 1 and isinstance(factors[0], cp.Variable) else "inequality"


def lettered(
    rules: list[Rule], chosen: list[str | None], names: Names
) -> Iterator[list[cp.Variable]]:
    """For each rule, a new variable for each part. The first rules may have `chosen` names."""
    chosen = chosen + [None] * (len(rules) - len(chosen))
    roles = [None if name else _role(rule) for rule, name in zip(rules, chosen)]
    if "inequality" not in roles and not any(chosen):
        roles = ["inequality" if role == "sign" else role for role in roles]
    counts = Counter(filter(None, roles))
    fresh = {role: iter(names.fresh(LETTERS[role], count)) for role, count in counts.items()}
    for rule, name, role in zip(rules, chosen, roles):
        first, *rest = rule.parts
        symmetric = isinstance(rule.constraint, PSD) or (
            role == "argument"
            and all(side.ndim == 2 and side.is_symmetric() for side in rule.constraint.args)
        )
        variables = [cp.Variable(first.shape, name or next(fresh[str(role)]), symmetric=symmetric)]
        variables += [cp.Variable(part.shape, names.fresh("u v p")[0]) for part in rest]
        names.legend += [(v, say("convex.legend_multiplier", name=rule.name)) for v in variables]
        yield variables
