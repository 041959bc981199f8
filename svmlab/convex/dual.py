"""From a program to its Lagrange dual, as at the blackboard.

1. Restate the program, so that each nonlinear atom stands on a variable of its own.
2. Give each constraint a multiplier, and collect the Lagrangian by variable.
3. Minimise over each variable: by the conjugate of its atom, or else its coefficient must vanish.
4. Use those equations to drop the multipliers that are only slacks.
"""

import cvxpy as cp
import numpy as np
from cvxpy import Constraint, Expression
from cvxpy.constraints import Inequality

from svmlab.convex.cones import dual_cone
from svmlab.convex.conjugates import minimum, row_of
from svmlab.convex.lagrangian import Lagrangian
from svmlab.convex.reading.names import Names
from svmlab.convex.reading.program import Key, Rule, read
from svmlab.convex.reading.trees import ZERO, holds, substitute
from svmlab.convex.rewriting.duality import Duality, Minimisation, Multiplier
from svmlab.convex.rewriting.elimination import Reduction
from svmlab.convex.rewriting.entries import by_entry
from svmlab.convex.rewriting.letters import lettered
from svmlab.convex.rewriting.restate import repeats_domain, restated
from svmlab.convex.rewriting.tidy import inner, relation, terms, tidy
from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import say


def dualize(program: cp.Problem, names: dict[Key, str] | None = None) -> Duality:
    """Derive the dual of a program. `names` names multipliers, by constraint or by label.

    >>> x = cp.Variable(name="x")
    >>> rule = x >= 1
    >>> dual = dualize(cp.Problem(cp.Minimize(x**2), [rule]), {rule: "a"}).dual  # max a − a²/4
    >>> print(round(dual.solve("CLARABEL"), 4), round(float(dual.var_dict["a"].value), 4))
    1.0 2.0
    """
    ours, letters = read(program, symbolic=True), Names(program)
    ours = by_entry(ours, [ours.rule(rule).name for rule in names or {}])
    chosen = {ours.rule(rule): name for rule, name in (names or {}).items()}
    letters.taken |= {*chosen.values(), *(variable.name() for variable in ours.variables)}
    needed = [
        r for r in ours.rules if r in chosen or not repeats_domain(r.constraint, ours.objective)
    ]
    stated, objective, rules, changes = restated(ours, needed, letters)
    variables = lettered(rules, [chosen.get(rule) for rule in needed], letters)
    multipliers = list(map(_multiplier, rules, variables))
    primal = cp.Problem(cp.Minimize(objective), [rule.constraint for rule in rules])

    collected = Lagrangian(letters)
    collected.add(cp.Constant(np.ones(objective.shape)), objective)
    for rule, multiplier in zip(rules, multipliers):
        for variable, part in zip(multiplier.variables, rule.parts):
            collected.add(variable, part)
    constant = tidy(sum(collected.constants, ZERO))
    minimisations = _minimise(collected, primal.variables(), multipliers)
    function = tidy(sum((step.value for step in minimisations), constant))

    dual = Reduction(function, minimisations, multipliers)
    eliminations = tuple(dual.eliminate())
    goal = cp.Maximize(dual.function) if ours.sign > 0 else cp.Minimize(tidy(-dual.function))
    problem = cp.Problem(goal, dual.constraints())
    if not problem.is_dcp():
        raise InvalidInputError(say("convex.dual_not_dcp"))
    lagrangian = sum((multiplier.term for multiplier in multipliers), objective)
    return Duality(
        program=program,
        stated=stated,
        primal=primal,
        changes=tuple(changes),
        multipliers=tuple(multipliers),
        lagrangian=lagrangian,
        constant=constant,
        minimisations=tuple(minimisations),
        function=function,
        eliminations=eliminations,
        dual=problem,
        recovery=tuple(dual.recovery()),
        legend=tuple(letters.legend),
    )


def _multiplier(rule: Rule, variables: list[cp.Variable]) -> Multiplier:
    """What a rule adds to L, and where its multiplier must lie for that to be at most 0."""
    constraint, first = rule.constraint, variables[0]
    if rule.is_cone:
        conditions: tuple[Constraint, ...] = (dual_cone(constraint, variables),)
        term = -cp.sum([inner(v, arg) for v, arg in zip(variables, constraint.args)])
    else:
        conditions = () if rule.is_equality else (first >= 0,)
        left, right = constraint.args
        g = left if not terms(right) else -right if not terms(left) else left - right
        term = inner(first, g if g.shape == first.shape else constraint.expr)
    return Multiplier(
        tuple(variables), constraint, rule.name, conditions, term, rule.source is None
    )


def _minimise(
    L: Lagrangian, variables: list[cp.Variable], multipliers: list[Multiplier]
) -> list[Minimisation]:
    """Minimise the Lagrangian over each variable in turn."""
    found: dict[cp.Variable, Minimisation] = {}
    for v in variables:
        if not any(holds(atom, v) for atom, _ in L.atoms.values()):
            c = L.coefficient(v)
            vanishes = (relation(c, "=="),) if terms(c) else ()
            found[v] = Minimisation((v,), (c,), None, None, inner(c, v), "linear", ZERO, vanishes)
    equations = [equation for step in found.values() for equation in step.conditions]
    signed = [m.variable for m in multipliers if isinstance(m.constraint, Inequality)]

    def new(shape: tuple[int, ...]) -> cp.Variable:
        return L.names.variable("s omega", shape, say("convex.legend_bound"))

    for atom, weights in L.atoms.values():
        own, row = tuple(atom.variables()), row_of(atom)
        weight, coefficients = tidy(sum(weights, ZERO)), tuple(map(L.coefficient, own))
        w, using = _simplified(weight if atom.is_atom_convex() else tidy(-weight), equations)
        slopes = [tidy(-c, c.shape) for c in coefficients]
        value, conditions, argmin = minimum(atom, slopes, w, new)
        if row == "quad_over_lin" and _never_negative(slopes[1], signed):
            # ‖z‖²/4w + y ≤ 0 with y ≥ 0 leaves only z = 0, y = 0, which no solver could tell.
            conditions = tuple(relation(slope, "==") for slope in slopes if terms(slope))
        curved = tidy(inner(tidy(weight, atom.shape), atom))
        total = sum((inner(c, v) for c, v in zip(coefficients, own) if terms(c)), curved)
        argmin = None if argmin is None else tidy(argmin, own[0].shape)
        found[own[0]] = Minimisation(
            own, coefficients, atom, weight, total, row, tidy(value), conditions, argmin, using
        )
    return [found[v] for v in variables if v in found]


def _never_negative(tree: Expression, signed: list[cp.Variable]) -> bool:
    stand_ins = {v: cp.Variable(v.shape, nonneg=True) for v in signed}
    return bool(substitute(tree, stand_ins).is_nonneg())


def _simplified(w: Expression, equations: list[Constraint]) -> tuple[Expression, Constraint | None]:
    """A weight such as Σα is a constant where an equation says that Σα = 1."""
    for equation in equations if not w.is_constant() else []:
        ours, theirs = ([t for t in terms(tree) if not t.constant] for tree in (w, equation.expr))
        if theirs and equation.shape == w.shape:
            rest = tidy(w - ours[0].number / theirs[0].number * equation.expr)
            if rest.is_constant() and rest.is_nonneg():
                return rest, equation
    return w, None
