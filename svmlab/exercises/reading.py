"""Numbers as students write them. The text is matched against patterns, and never evaluated."""

import math
import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational
from typing import Any

LONGEST = 60  # Characters in one number.
LARGEST = 10**12
FINEST = Fraction(1, 10**5)  # A solver's output is right to about this, however many digits it has.
BLANKS = ("", "?", "_", "none", "nan", "<na>")

NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?"
ROOT = rf"√ ?(?:{NUMBER}|\({NUMBER}(?:/{NUMBER})?\))"
TERM = rf"(?:{NUMBER}|(?:{NUMBER} ?\*? ?)?{ROOT})"
QUOTIENT = re.compile(rf"({TERM}|\({TERM}\))(?: ?/ ?({NUMBER}|{ROOT}|\({TERM}\)))?", re.ASCII)
MIXED = re.compile(r"(\d+) (\d+/\d+)", re.ASCII)
SPELLINGS = str.maketrans({"−": "-", "–": "-", "⁄": "/", "×": "*", "·": "*", "、": ",", "$": ""})
SPELLINGS |= {ord("₀") + digit: f"_{digit}" for digit in range(10)}


@dataclass(frozen=True)
class Number:
    """A `value`, and the number of decimal `places` if it may have been rounded."""

    value: Fraction
    places: int | None = None

    @property
    def rounding(self) -> Fraction:
        """The most by which fair rounding can have moved it."""
        return Fraction(0) if self.places is None else Fraction(1, 2 * 10 ** max(self.places, 2))

    def matches(self, true: Any) -> bool:
        """Whether this is the true value: exactly, or rounded to two or more places.

        >>> [read_number(text).matches(Fraction(2, 3)) for text in ("4/6", "0.67", "0.666", "0.7")]
        [True, True, True, False]
        """
        error = abs(self.value - Fraction(true))
        if self.places is None:
            return error <= (0 if isinstance(true, Fraction | int) else 1e-12)
        cut_off = self.places > 2 and abs(self.value) < abs(true) and error < 2 * self.rounding
        return cut_off or error <= max(self.rounding, FINEST)


def normalised(answer: Any) -> str:
    """An answer as lower-case text, with full-width signs and ½ spelled in ASCII."""

    def spelled(found: re.Match[str]) -> str:
        text = unicodedata.normalize("NFKC", found[0])
        return f" {text}" if "⁄" in text else text  # The space keeps 1½ from becoming 11/2.

    text = re.sub("[！-～¼-¾⅐-⅞]", spelled, str(answer)).translate(SPELLINGS).lower()
    return " ".join(text.split())


def read_number(answer: Any) -> Number | None:
    """A number, or None for a blank. Raises `ValueError` for anything else.

    >>> [str(read_number(text).value) for text in ("−1½", "2.5e-1", "sqrt(9)/2")]
    ['-3/2', '1/4', '3/2']
    """
    text = normalised(answer)
    if text in BLANKS:
        return None
    if len(text) > LONGEST:
        raise ValueError(text)
    text = re.sub(r"\\?sqrt ?", "√", re.sub(r"\\[dt]?frac(\{.*\})(\{.*\})", r"\1/\2", text))
    text = text.replace("{", "(").replace("}", ")")
    sign = -1 if text.startswith("-") else 1
    text = re.sub(r"^[+-] ?", "", text)
    try:
        value = sign * _magnitude(text)
    except ArithmeticError:
        raise ValueError(text) from None
    if abs(value) > LARGEST:
        raise ValueError(text)
    if "√" in text:
        return Number(value, places=12)
    if "/" in text or isinstance(answer, Rational):
        return Number(value)
    digits, _, exponent = text.partition("e")
    return Number(value, len(digits.partition(".")[2]) - int(exponent or 0))


def _magnitude(text: str) -> Fraction:
    if mixed := MIXED.fullmatch(text):
        return Fraction(mixed[1]) + Fraction(mixed[2])
    if not (quotient := QUOTIENT.fullmatch(text)):
        raise ValueError(text)

    def term(part: str) -> Fraction:
        factor, root, inside = re.sub(r"[() *]", "", part).partition("√")
        return Fraction(factor or 1) * (Fraction(math.sqrt(_magnitude(inside))) if root else 1)

    return term(quotient[1]) / term(quotient[2] or "1")
