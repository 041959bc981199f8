"""Each step from a program to its dual, as plain data: what `dualize` returns."""

from dataclasses import dataclass

import cvxpy as cp
from cvxpy import Constraint, Expression


@dataclass(frozen=True, eq=False)
class Change:
    """One step of the restatement. `after` is an equal expression, or some new constraints.

    `kind` is "maximize", "attribute", "redundant", "entries", "slices", "identity", "argument"
    or "epigraph".
    """

    kind: str
    before: Expression
    after: Expression | tuple[Constraint, ...]


@dataclass(frozen=True, eq=False)
class Multiplier:
    """The multiplier of one constraint. That of a cone has a variable for each argument.

    Attributes
    ----------
    conditions
        λ ≥ 0, nothing for an equality, or that it lies in the dual cone.
    term
        What it adds to the Lagrangian.
    introduced
        Whether its constraint is one that the restatement added.
    """

    variables: tuple[cp.Variable, ...]
    constraint: Constraint
    name: str
    conditions: tuple[Constraint, ...]
    term: Expression
    introduced: bool

    @property
    def variable(self) -> cp.Variable:
        """The first of the `variables`."""
        return self.variables[0]


@dataclass(frozen=True, eq=False)
class Minimisation:
    """The least value of `terms` = ⟨weight, atom⟩ + ⟨coefficient, variable⟩ over the variable.

    Attributes
    ----------
    rule
        "linear" if there is no atom, or else the row of the table of conjugates.
    value, conditions
        The least value, and when it is not −∞.
    argmin
        Where it is attained, if there is a formula.
    using
        The equation that simplified the weight, if one did.
    """

    variables: tuple[cp.Variable, ...]
    coefficients: tuple[Expression, ...]
    atom: Expression | None
    weight: Expression | None
    terms: Expression
    rule: str
    value: Expression
    conditions: tuple[Constraint, ...]
    argmin: Expression | None = None
    using: Constraint | None = None

    @property
    def variable(self) -> cp.Variable:
        """The first of the `variables`. Only an atom such as u²/v has two."""
        return self.variables[0]

    @property
    def coefficient(self) -> Expression:
        """The first of the `coefficients`."""
        return self.coefficients[0]


@dataclass(frozen=True, eq=False)
class Elimination:
    """`equation` gives `multiplier` = `value`, and only `conditions` are left of the two.

    `kind` is "slack", or "substitution" for a multiplier that the restatement introduced.
    """

    kind: str
    multiplier: cp.Variable
    value: Expression
    equation: Constraint
    conditions: tuple[Constraint, ...]


@dataclass(frozen=True, eq=False)
class Recovery:
    """How the optimal value of a primal variable follows from the dual's answer.

    By its `kind`: "formula", it is `value` unless that is 0/0; "multiplier", it is `sign` times the
    multiplier of the dual's `constraint`; "minimiser", it is one that minimises L and is feasible.
    """

    variable: cp.Variable
    kind: str
    value: Expression | None = None
    constraint: Constraint | None = None
    sign: int = 1


@dataclass(frozen=True, eq=False)
class Duality:
    """A program, its dual, and every step between them.

    Attributes
    ----------
    program, stated, primal
        The user's own; a copy in which everything has a name; and that copy after the `changes`.
    lagrangian, constant
        L, and the part of it that holds no primal variable.
    function
        The dual function g: the constant plus each minimisation's value.
    dual
        Its optimal value is the program's, under strong duality.
    legend
        What each name that we made up stands for.
    """

    program: cp.Problem
    stated: cp.Problem
    primal: cp.Problem
    changes: tuple[Change, ...]
    multipliers: tuple[Multiplier, ...]
    lagrangian: Expression
    constant: Expression
    minimisations: tuple[Minimisation, ...]
    function: Expression
    eliminations: tuple[Elimination, ...]
    dual: cp.Problem
    recovery: tuple[Recovery, ...]
    legend: tuple[tuple[Expression, str], ...]
