"""A normal form for polynomials with sums over symbolic N and d.

SymPy's own `Sum` neither renames indices nor swaps sums, so it cannot tell that ΣᵢΣⱼ and ΣⱼΣᵢ are
equal. Here each sum is multiplied out, whatever does not depend on its index is moved in front,
and what remains becomes one SymPy symbol, named after the least way to letter its indices. Equal
sums are then the same symbol, and SymPy's polynomial arithmetic does the rest.
"""

import math
from collections.abc import Iterable
from itertools import count, permutations, product
from typing import Any, TypeAlias

import sympy

from svmlab.derivations.algebra.tree import FEATURES, POINTS, refusal

Expr: TypeAlias = Any
Factor: TypeAlias = tuple[str, tuple[str, ...]]  # A letter and its indices.


class Atom(sympy.Symbol):
    """A symbol that knows what it stands for, and which indices are `free` in it."""

    free: frozenset[str]

    @classmethod
    def named(cls, name: str, free: Iterable[str], **meaning: Any) -> Any:
        atom: Any = cls(name)
        vars(atom).update(free=frozenset(free), **meaning)
        return atom


class Entry(Atom):
    """A single number, such as b, αᵢ or the k-th component of xᵢ."""

    letter: str
    indices: tuple[str, ...]


class Total(Atom):
    """A product of `factors`, summed over the `bound` indices, that splits no further."""

    bound: tuple[str, ...]
    factors: tuple[Factor, ...]


class Opaque(Atom):
    """1/p or √p, for a polynomial p, its `argument`."""

    argument: Expr
    root: bool
    height: int  # How deeply such atoms are nested.


def entry(letter: str, *indices: str) -> Expr:
    """The symbol of one number. Kronecker's δ is worked out where it can be."""
    if letter == "δ":
        if indices[0] == indices[1] or all(map(str.isdigit, indices)):
            return sympy.Integer(indices[0] == indices[1])
        indices = tuple(sorted(indices))
    return Entry.named(f"{letter}[{','.join(indices)}]", indices, letter=letter, indices=indices)


def _opaque(argument: Expr, root: bool) -> Expr:
    atoms = argument.free_symbols
    height = 1 + max((getattr(atom, "height", 0) for atom in atoms), default=0)
    free = [index for atom in atoms for index in atom.free]
    name = ("√" if root else "1/") + f"({argument})"
    return Opaque.named(name, free, argument=argument, root=root, height=height)


def _renamed(factors: Iterable[Factor], names: dict[str, str]) -> list[Factor]:
    return sorted((letter, tuple(names.get(i, i) for i in at)) for letter, at in factors)


def _is(atom: Expr, letter: str) -> bool:
    return isinstance(atom, Entry) and atom.letter == letter


class Polynomials:
    """Arithmetic that keeps polynomials multiplied out, and stops when its `budget` is spent."""

    def __init__(self, budget: float = math.inf) -> None:
        self.budget = budget
        self.counter = count(100)  # Clear of the numbers in a Total's own indices.

    def spend(self, work: float) -> None:
        self.budget -= work
        if self.budget < 0:
            raise refusal("too_large")

    def fresh(self, over: str) -> str:
        """An index that is in use nowhere else. Its first letter is its range."""
        return f"{over}{next(self.counter)}"

    def times(self, *factors: Expr) -> Expr:
        """The product, with y² = 1."""
        result = factors[0]
        for factor in factors[1:]:
            left, right = sympy.Add.make_args(result), sympy.Add.make_args(factor)
            self.spend(8 * len(left) * len(right))
            result = sympy.Add(*(self._signs_squared(a * b) for a in left for b in right))
            self._weigh(result)
        return result

    def _weigh(self, polynomial: Expr) -> None:
        """Very long numbers are work too."""
        numbers = (term.as_coeff_Mul()[0] for term in sympy.Add.make_args(polynomial))
        self.spend(sum(((n.p * n.q).bit_length() // 256) ** 4 for n in numbers))

    @staticmethod
    def _signs_squared(term: Expr) -> Expr:
        squares = [f for f in sympy.Mul.make_args(term) if f.is_Pow and _is(f.base, "y")]
        return term.xreplace({f: f.base ** (f.exp % 2) for f in squares}) if squares else term

    def by_power(self, polynomial: Expr, atom: Expr) -> list[tuple[Expr, int]]:
        """Each term as (the rest, the power of the atom)."""
        terms = sympy.Add.make_args(polynomial)
        self.spend(8 * len(terms))
        powers = [int(term.as_powers_dict().get(atom, 0)) for term in terms]
        return [(term / atom**power, power) for term, power in zip(terms, powers)]

    def substitute(self, polynomial: Expr, known: dict[Expr, Expr]) -> Expr:
        """The polynomial with each known atom replaced, in order."""
        for atom, value in known.items():
            if atom in polynomial.free_symbols:
                terms = self.by_power(polynomial, atom)
                polynomial = sympy.Add(*(self.times(rest, *[value] * n) for rest, n in terms))
        return polynomial

    def inverse(self, polynomial: Expr) -> Expr:
        """1/p. What is proved with it holds wherever p ≠ 0."""
        self._weigh(polynomial)
        if self.is_zero(polynomial):
            raise refusal("zero_division")
        simple = polynomial.is_number and not polynomial.is_Add
        return 1 / polynomial if simple else _opaque(polynomial, root=False)

    def root(self, polynomial: Expr) -> Expr:
        """√p. The one thing known about signs is that the scale λ is positive."""
        self._weigh(polynomial)
        if polynomial.is_Rational:
            if polynomial < 0:
                raise refusal("negative_root")
            self.spend((polynomial.p * polynomial.q).bit_length() ** 2 / 10)  # SymPy factorises it.
            return sympy.sqrt(polynomial)
        terms = self.by_power(polynomial, entry("λ"))
        outside = min(power for _, power in terms) // 2
        inside = sympy.Add(*(rest * entry("λ") ** (power - 2 * outside) for rest, power in terms))
        return entry("λ") ** outside * _opaque(inside, root=True)

    def is_zero(self, polynomial: Expr) -> bool:
        """Whether nothing is left once denominators are cleared and roots squared."""
        done: set[Expr] = set()
        while atoms := {a for a in polynomial.free_symbols if isinstance(a, Opaque)} - done:
            atom = max(atoms, key=lambda atom: (atom.height, atom.name))
            done.add(atom)
            terms, p = self.by_power(polynomial, atom), atom.argument
            top = max(n for _, n in terms)
            polynomial = sympy.Add(
                *(
                    self.times(rest, atom ** (n % 2), *[p] * (n // 2))
                    if atom.root
                    else self.times(rest, *[p] * (top - n))
                    for rest, n in terms
                )
            )
        return polynomial == 0

    def total(self, polynomial: Expr, index: str) -> Expr:
        """The sum over a fresh index."""
        return sympy.Add(*(self._total(term, index) for term in sympy.Add.make_args(polynomial)))

    def _total(self, term: Expr, index: str) -> Expr:
        self.spend(8)
        outside, inside = [], []
        for factor in sympy.Mul.make_args(term):
            atom, power = factor.as_base_exp()
            if index not in getattr(atom, "free", ()):
                outside.append(factor)
            elif isinstance(atom, Opaque):
                raise refusal("not_polynomial")
            else:
                inside += [atom] * int(power)
        if not inside:
            return term * entry(index[0])  # N or d equal terms.
        if delta := next((atom for atom in inside if _is(atom, "δ")), None):
            [other] = delta.free - {index}  # Only the term at this index survives.
            moved = [self._moved(atom, {index: other}) for atom in inside]
            return self.times(sympy.Mul(*outside), *moved)
        bound, factors = [index], []
        for atom in inside:
            if isinstance(atom, Entry):
                factors.append((atom.letter, atom.indices))
            else:
                apart = {old: self.fresh(old[0]) for old in atom.bound}
                bound += apart.values()
                factors += _renamed(atom.factors, apart)
        return sympy.Mul(*outside, self._least(bound, factors))

    def _moved(self, atom: Expr, names: dict[str, str]) -> Expr:
        if isinstance(atom, Entry):
            return entry(atom.letter, *(names.get(index, index) for index in atom.indices))
        return self._least(atom.bound, _renamed(atom.factors, names))

    def _least(self, bound: Iterable[str], factors: list[Factor]) -> Expr:
        """The Total under the least of all the ways to letter its bound indices."""
        groups = [[index for index in bound if index[0] == over] for over in (POINTS, FEATURES)]
        if sum(map(len, groups)) > 6:
            raise refusal("too_large")
        self.spend(len(factors) * math.prod(math.factorial(len(group)) for group in groups) / 4)
        letters = tuple(f"{old[0]}{n}" for group in groups for n, old in enumerate(group))
        least = min(
            _renamed(factors, dict(zip(points + features, letters)))
            for points, features in product(*map(permutations, groups))
        )
        free = {index for _, at in least for index in at} - set(letters)
        return Total.named(f"Σ{least}", free, bound=letters, factors=tuple(least))
