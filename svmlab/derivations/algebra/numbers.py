"""The same formulas with a problem's own numbers: sums are written out and data filled in."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import sympy

from svmlab.derivations.algebra.normal import Expr, entry
from svmlab.derivations.algebra.parser import parse
from svmlab.derivations.algebra.prover import EVERY_POINT, Fact, Prover
from svmlab.derivations.algebra.spelling import subscripted
from svmlab.derivations.algebra.tree import POINTS, Node, refusal
from svmlab.derivations.algebra.writer import equation, is_rounded, listed, stated
from svmlab.model.kernels import Linear, Polynomial
from svmlab.model.problem import Problem


def rational(number: Any) -> Expr:
    """A number for SymPy. A float that is a simple fraction but for rounding becomes that.

    >>> rational(0.1 + 0.2)
    3/10
    """
    if isinstance(number, float):
        simple = Fraction(number).limit_denominator(10**4)
        number = simple if math.isclose(simple, number, rel_tol=1e-13) else Fraction(number)
    return number if isinstance(number, sympy.Basic) else sympy.Rational(number)


@dataclass(frozen=True)
class Data:
    """N, d, and the entries whose values are known. `at` says which point a free index means."""

    N: int
    d: int
    values: dict[Expr, Expr] = field(default_factory=dict)
    at: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, problem: Problem) -> "Data":
        """The points, the labels, the Gram matrix and C."""
        data = problem.rational if isinstance(problem.kernel, Linear | Polynomial) else problem
        K = data.kernel(data.X, data.X)
        given = {
            "y": problem.y.tolist(),
            "K": (K + K.T) / 2,
            **({} if data.hard else {"C": data.C}),
        }
        return cls(*problem.X.shape).knowing(x=data.X, **given)

    def room(self, alpha: Expr) -> Expr:
        """How far a multiplier is inside 0 ≤ α ≤ C; negative outside."""
        return min(alpha, self.values.get(entry("C"), sympy.oo) - alpha)

    def knowing(self, *pairs: tuple[Expr, Any], **arrays: Any) -> "Data":
        """These data and some more: (entry, value) pairs, or whole arrays by letter."""
        values = self.values | {atom: rational(value) for atom, value in pairs}

        def add(letter: str, indices: tuple[str, ...], value: Any) -> None:
            if not hasattr(value, "__len__"):
                values[entry(letter, *indices)] = rational(value)
                return
            for n, item in enumerate(value, 1):
                add(letter, (*indices, str(n)), item)

        for letter, array in arrays.items():
            add(letter, (), array)
        return replace(self, values=values)


class Calculator(Prover):
    """A prover for one problem, whose N and d are numbers."""

    def __init__(self, data: Data, facts: tuple[Fact, ...] = (), budget: float = math.inf) -> None:
        self.data = data
        super().__init__(facts, budget)

    def components(self, node: Node) -> list[str]:
        return [str(k + 1) for k in range(self.data.d if node.vector else 1)]

    def over(self, which: str, term: Callable[[str], Expr]) -> Expr:
        length = self.data.N if which == POINTS else self.data.d
        if not length:  # Only the dimension is known, and the sum is not empty for that.
            raise refusal("not_polynomial")
        return sympy.Add(*(term(str(n + 1)) for n in range(length)))

    def lookup(self, letter: str, indices: tuple[str, ...]) -> Expr:
        if letter == "Φ":
            raise refusal("no_features")
        if letter in ("N", "d") and not indices and getattr(self.data, letter):
            return sympy.Integer(getattr(self.data, letter))
        atom = entry(letter, *(self.data.at.get(index, index) for index in indices))
        return self.substitute(self.data.values.get(atom, atom), self.known)

    def choose(self, node: Node, at: dict[str, str], k: str) -> Expr:
        values = [self.value(part, at) for part in node.parts]
        if node.kind == "tuple" and len(values) == self.data.d and k.isdigit():
            return values[int(k) - 1]
        if node.kind == "call" and all(value.is_Rational for value in values):
            return max(values) if node.text == "max" else min(values)
        raise refusal("not_polynomial")

    def number(self, text: str) -> Expr:
        """The value of a scalar formula, multiplied out."""
        return self.value(parse(text), {})

    def stated(self, text: str) -> str:
        """The line that gives a formula its value."""
        node = parse(text)
        values = [self.value(node, {}, k) for k in self.components(node)]
        return stated(text, *values, vector=node.vector)


class Illustrator(Calculator):
    """A calculator that leaves brackets standing, so that a line keeps the shape of its formula.

    >>> example = Data.of(Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1]))
    >>> Illustrator(example).line("w = Σᵢ αᵢyᵢxᵢ")
    'w = (3α₁ + 4α₂ − α₃, 3α₁ + 3α₂ − α₃)'
    """

    def times(self, *factors: Expr) -> Expr:
        return sympy.Mul(*factors)

    def expanded(self, polynomial: Expr) -> Expr:
        return sympy.expand(polynomial)

    def line(self, text: str) -> str:
        """A line of a derivation in numbers; one that ends in ∀i is written for every point."""
        start = re.match(r"(s\.t\. |m(ax|in)_\{.*?\} )?", text)
        prefix = start[0] if start else ""
        body = text.removeprefix(prefix).removesuffix(EVERY_POINT)
        points = range(1, self.data.N + 1) if text.endswith(EVERY_POINT) else [0]
        return prefix + ", ".join(self._relation(body, i) for i in points)

    def _relation(self, text: str, i: int) -> str:
        pieces = re.split(" ([=≤≥<>]) ", text)
        sides, signs = pieces[::2], pieces[1::2]
        shown: list[str] = []
        rounded = False
        for side in sides:
            node = parse(side)
            if signs[:1] == ["="] and not shown and node.kind in ("name", "derivative"):
                shown.append(side.replace("ᵢ", subscripted("", i or "i")))
                continue
            values = [
                self.value(node, {"i": str(i)} if i else {}, k) for k in self.components(node)
            ]
            rounded |= any(map(is_rounded, values))
            shown.append(listed(values, node.vector))
        return equation(shown, signs, rounded)
