"""Polynomials written back as formulas, in the notation that the parser reads."""

from collections.abc import Iterable, Sequence
from decimal import Context, Decimal
from typing import Any

import sympy

from svmlab.derivations.algebra.normal import Entry, Expr, Factor, Opaque, Total
from svmlab.derivations.algebra.prover import ANY_COMPONENT
from svmlab.derivations.algebra.spelling import INDEX_LETTERS, RAISED, subscripted
from svmlab.derivations.algebra.tree import FEATURES

IN_PRODUCT, IN_SUM = "NdCcλγηtbαμξywxΦ", "wxΦbαμξ"  # The order of letters in the books.
LONGEST = 10**7  # A fraction with a larger numerator or denominator is shown rounded.


def _too_long(number: Expr) -> bool:
    return max(abs(number.p), number.q) > LONGEST


def is_rounded(value: Expr) -> bool:
    """Whether `written` has to round a number in it."""
    return any(map(_too_long, value.atoms(sympy.Rational)))


def equation(sides: Sequence[str], signs: Iterable[str], rounded: bool) -> str:
    """Sides joined by signs, with ≈ in place of = if something was rounded."""
    signs = ["≈" if rounded and sign == "=" else sign for sign in signs]
    return sides[0] + "".join(f" {sign} {side}" for sign, side in zip(signs, sides[1:]))


def listed(values: Sequence[Expr], vector: bool = False) -> str:
    """A number, or a vector's components. As in Python, (3,) is a vector of one."""
    text = ", ".join(map(written, values))
    return f"({text})" if len(values) > 1 else f"({text},)" if vector else text


def stated(name: str, *values: Expr, vector: bool = False) -> str:
    """The line that gives a name its value, or its components.

    >>> stated("w", sympy.S.Half, sympy.Rational(-697, 1000)), stated("b", sympy.Rational(0.1))
    ('w = (1/2, −0.697)', 'b ≈ 0.1')
    """
    return equation([name, listed(values, vector)], "=", any(map(is_rounded, values)))


def written(value: Expr) -> str:
    """A polynomial as text, with the highest degree first."""
    text = ""
    terms = sorted(sympy.Add.make_args(value), key=_term_order)
    if len(terms) == 2:  # 1 − ξ reads better than −ξ + 1.
        terms.sort(key=lambda term: bool(term.as_coeff_Mul()[0] < 0))
    for term in terms:
        coefficient, rest = term.as_coeff_Mul()
        factors = sorted(sympy.Mul.make_args(rest), key=_factor_order) if rest != 1 else []
        words = [_power(factor, last=factor is factors[-1]) for factor in factors]
        if abs(coefficient) != 1 or not words:
            words.insert(0, _number(abs(coefficient)))
        joined = "".join(word + " " * ("/" in word or "√" in word) for word in words).strip()
        text += (" − " if coefficient < 0 else " + ") + joined.replace("Σ", " Σ").strip()
    return " ".join(("−" * text.startswith(" −") + text[3:]).split()).replace("( ", "(")


def _number(number: Expr) -> str:
    if _too_long(number):
        rounded = Context(prec=5).divide(number.p, number.q).normalize()
        return format(rounded, "f" if -4 <= rounded.adjusted() < 5 else "e").replace("+", "")
    if number.q > 32 and LONGEST % number.q == 0 and number.q % 5 == 0:
        return f"{Decimal(number.p) / number.q:f}"
    return str(number)


def _factor_order(factor: Expr, order: str = IN_PRODUCT) -> tuple[Any, ...]:
    atom = factor.as_base_exp()[0]
    if isinstance(atom, Entry):
        return 1, order.find(atom.letter[0]), [index.zfill(3) for index in atom.indices]
    return (0 if atom.is_number else 3 if isinstance(atom, Total) else 2), 0, [str(atom)]


def _term_order(term: Expr) -> tuple[Any, ...]:
    factors = [f for f in sympy.Mul.make_args(term) if not f.is_number]
    degree = sum(len(getattr(a, "factors", "1")) * n for a, n in (f.as_base_exp() for f in factors))
    bracket = any(factor.is_Add for factor in factors)
    return bracket, -degree, len(factors), sorted(_factor_order(f, IN_SUM) for f in factors)


def _power(factor: Expr, last: bool) -> str:
    if factor.is_number:
        return f"√{factor**2}" if (factor**2).is_Integer else f"√({factor**2})"
    atom, power = factor.as_base_exp()
    if isinstance(atom, Entry):
        text = _entry((atom.letter, atom.indices))
    elif isinstance(atom, Total):
        text = _total(atom)
    elif isinstance(atom, Opaque):
        inside = written(atom.argument)
        text = "‖w‖" if inside == "‖w‖²" else f"√({inside})"
        text = text if atom.root else f"(1/({inside}))"
    else:
        text = f"({written(atom)})"
    open_ended = text.startswith("Σ")
    if (open_ended and not last) or (power != 1 and (open_ended or "^" in text or "²" in text)):
        text = f"({text})"
    return text + str(power).translate(RAISED) * (power != 1)


def _point(index: str) -> str:
    return index if index in ("x", "z") else subscripted("x", index)


def _entry(factor: Factor) -> str:
    letter, indices = factor
    if letter == "K" and not all(map(str.isdigit, indices)):
        return f"K({_point(indices[0])}, {_point(indices[1])})"
    if letter not in ("w", "x", "Φ"):
        base, _, mark = letter.partition("^")
        return subscripted(base, *indices) + f"^{mark} " * bool(mark)
    *point, k = indices
    whole = "w" if letter == "w" else _point(*point) if letter == "x" else f"Φ({_point(*point)})"
    if k == ANY_COMPONENT:
        return whole
    return subscripted("w", k) if letter == "w" else f"{whole}^({k})"


def _total(total: Total) -> str:
    """A Total with its indices lettered, and each sum over two components as an inner product."""
    factors, inner, bound = list(total.factors), [], []
    for index in total.bound:
        pair = [factor for factor in factors if index in factor[1]]
        if index[0] == FEATURES and len(pair) == 2:
            factors = [factor for factor in factors if factor not in pair]
            inner.append([(letter, (*at[:-1], ANY_COMPONENT)) for letter, at in pair])
        else:
            bound.append(index)
    names = dict(zip(bound, (letter for letter in INDEX_LETTERS if letter not in total.free)))

    def lettered(factor: Factor) -> Factor:
        return factor[0], tuple(names.get(index, index) for index in factor[1])

    words = [subscripted("Σ", names[index]) + " " for index in bound]
    for factor in sorted(set(factors), key=lambda factor: (IN_PRODUCT.find(factor[0][0]), factor)):
        text, power = _entry(lettered(factor)), factors.count(factor)
        text = f"({text})" if power > 1 and "^" in text else text
        words.append(text + str(power).translate(RAISED) * (power > 1))
    for pair in inner:
        u, v = map(lettered, pair)
        if u[0] == v[0] == "Φ":
            words.append(_entry(("K", (u[1][0], v[1][0]))))
        else:
            words.append("‖w‖²" if u[0] == v[0] == "w" else f"({_entry(u)}·{_entry(v)})")
    return "".join(words)
