"""What a formula means for symbolic N and d, given the facts established so far."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import sympy

from svmlab.derivations.algebra.normal import Expr, Opaque, Polynomials, entry
from svmlab.derivations.algebra.parser import parse
from svmlab.derivations.algebra.tree import FEATURES, Node, refusal

ANY_COMPONENT = "@"  # Two vectors are equal when they agree in this one.
EVERY_POINT = ", ∀i"

Nudge = tuple[str, tuple[str, ...], Expr]  # A variable, its indices, and the ε added to it.


@dataclass(frozen=True)
class Fact:
    """An equation that may be used, from left to right.

    A definition holds for every index and all values of the variables, so a derivative looks
    inside it. A condition, such as w = Σαᵢyᵢxᵢ, holds only at the point where the derivative is
    taken, and for its own index unless it ends in ∀i.
    """

    equation: str
    definition: bool = True


class Prover(Polynomials):
    """Turns trees into polynomials in normal form.

    >>> Prover().leftover(parse("Σᵢ Σⱼ αᵢyⱼ = (Σⱼ yⱼ)(Σⱼ αⱼyⱼ²)"))
    0
    """

    def __init__(self, facts: tuple[Fact, ...] = (), budget: float = math.inf) -> None:
        super().__init__(budget)
        self.rules: dict[tuple[str, int], tuple[Node, Node, bool]] = {}
        self.known: dict[Expr, Expr] = {}
        self.nudges: tuple[Nudge, ...] = ()
        others = []
        for fact in facts:
            left, *_, right = parse(fact.equation.removesuffix(EVERY_POINT)).parts
            general = fact.definition or fact.equation.endswith(EVERY_POINT)
            if left.kind == "name" and all(general and i.isalpha() for i in left.indices):
                self.rules[left.text, len(left.indices)] = left, right, fact.definition
            else:
                others.append((left, right))
        for left, right in others:
            self._eliminate(self.value(left, {}), self.value(right, {}))

    def _eliminate(self, left: Expr, right: Expr) -> None:
        """Solve an equation such as Σαᵢyᵢ = 0 for the last atom on its left."""
        for atom in sorted(left.free_symbols, key=str, reverse=True):
            slope = (left - right).diff(atom)
            square = self.times(slope, slope)  # A number also where the slope is a label.
            if square.is_Rational and square != 0:
                self.known[atom] = atom - self.times(left - right, slope / square)
                return

    def leftover(self, equation: Node, at: dict[str, str] | None = None) -> Expr:
        """Right minus left, for the first two neighbouring sides that differ; otherwise 0."""
        for k in self.components(equation):
            sides = [self.value(side, at or {}, k) for side in equation.parts]
            for left, right in pairwise(sides):
                if not self.is_zero(right - left):
                    return right - left
        return sympy.S.Zero

    # ---- What differs when the data are numbers ----

    def components(self, node: Node) -> list[str]:
        return [ANY_COMPONENT]

    def over(self, which: str, term: Callable[[str], Expr]) -> Expr:
        index = self.fresh(which)
        return self.substitute(self.total(term(index), index), self.known)

    def lookup(self, letter: str, indices: tuple[str, ...]) -> Expr:
        if letter == "K":  # By its definition, which also makes it symmetric.
            i, j = indices
            return self.over(FEATURES, lambda k: entry("Φ", i, k) * entry("Φ", j, k))
        return self.substitute(entry(letter, *indices), self.known)

    def choose(self, node: Node, at: dict[str, str], k: str) -> Expr:
        """The value of max(…), min(…) or a list of components."""
        raise refusal("not_polynomial")

    # ---- The meaning of each kind of node ----

    def value(self, node: Node, at: dict[str, str], k: str = ANY_COMPONENT) -> Expr:
        """The value of a scalar, or component k of a vector, with the indices bound as in `at`."""
        self.spend(1)
        parts = node.parts
        match node.kind:
            case "number":
                return sympy.Rational(*Fraction(node.text).as_integer_ratio())
            case "name":
                return self._name(node, tuple(at.get(i, i) for i in node.indices), k)
            case "component":
                return self.value(parts[0], at, at.get(node.indices[0], node.indices[0]))
            case "group" | "add":
                return sympy.Add(*(self.value(part, at, k) for part in parts))
            case "minus":
                return -self.value(parts[0], at, k)
            case "product":
                vectors = [part for part in parts if part.vector]
                rest = [p for p in parts if p.kind != "dot" and (node.vector or not p.vector)]
                inner = [self._inner(vectors[0], vectors[1], at)] if len(vectors) == 2 else []
                return self.times(*(self.value(part, at, k) for part in rest), *inner)
            case "ratio":
                below = self.inverse(self.value(parts[1], at))
                return self.times(self.value(parts[0], at, k), below)
            case "power":
                base, power = parts[0], int(node.text)
                if base.kind == "norm" and base.parts[0].vector and power % 2 == 0:
                    inside = base.parts[0]
                    return self.times(
                        sympy.S.One, *[self._inner(inside, inside, at)] * (power // 2)
                    )
                return self.times(sympy.S.One, *[self.value(base, at)] * power)
            case "norm" if parts[0].vector:
                return self.root(self._inner(parts[0], parts[0], at))
            case "root":
                return self.root(self.value(parts[0], at))
            case "sum":
                index = node.indices[0]
                return self.over(node.text, lambda i: self.value(parts[0], at | {index: i}, k))
            case "derivative":
                return self._derivative(parts[0], parts[1], at, k)
            case "call" | "tuple":
                return self.choose(node, at, k)
        raise refusal("not_polynomial")

    def _inner(self, u: Node, v: Node, at: dict[str, str]) -> Expr:
        return self.over(FEATURES, lambda k: self.times(self.value(u, at, k), self.value(v, at, k)))

    def _name(self, name: Node, indices: tuple[str, ...], k: str) -> Expr:
        place = (*indices, k) if name.vector else indices
        if rule := self.rules.get((name.text, len(indices))):
            left, right, definition = rule
            if name.parts and not indices and name.parts != left.parts:
                raise refusal("arguments", letter=name.text)
            nudges, self.nudges = self.nudges, self.nudges if definition else ()
            result = self.value(right, dict(zip(left.indices, indices)), k)
            self.nudges = nudges
        else:
            result = self.lookup(name.text, place)
        for letter, where, epsilon in self.nudges:
            if (letter, len(where)) == (name.text, len(place)):
                result += epsilon * sympy.Mul(*(entry("δ", i, j) for i, j in zip(where, place)))
        return result

    def _derivative(self, function: Node, variable: Node, at: dict[str, str], k: str) -> Expr:
        """Add ε to that one entry of the variable, and keep the term that is linear in ε."""
        whole = variable.parts[0] if variable.kind == "component" else variable
        defined = (function.text, len(function.indices)) in self.rules
        if not defined or whole.text not in ("w", "b", "ξ", "α", "μ", "t"):
            raise refusal("derivative")
        where = tuple(at.get(i, i) for i in variable.indices) + (k,) * variable.vector
        epsilon, before = entry("ε", self.fresh("ε")), self.nudges
        self.nudges = (*before, (whole.text, where, epsilon))
        nudged, self.nudges = self.value(function, at), before
        if any(isinstance(a, Opaque) and epsilon.free <= a.free for a in nudged.free_symbols):
            raise refusal("not_polynomial")
        terms = self.by_power(self.expanded(nudged), epsilon)
        return sympy.Add(*(rest for rest, power in terms if power == 1))

    def expanded(self, polynomial: Expr) -> Expr:
        """The polynomial multiplied out, as it always is here."""
        return polynomial
