"""Numbers and symbols as a student should see them."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import islice
from typing import SupportsFloat, SupportsInt

from svmlab.words.notation import LOWERED

SMALL_FRACTIONS = {"1/2": "½", "1/4": "¼", "3/4": "¾"}
LONGEST_FRACTION = 10**9
ROUNDING_NOISE = 1e-12


def show(value: SupportsFloat, scale: SupportsFloat = 0, digits: int = 6) -> str:
    """Format a number. A float that is only rounding noise beside `scale` shows as 0.

    >>> show(Fraction(-1, 4)), show(Fraction(26, 121)), show(0.49999999999), show(-1.6e-20, 1)
    ('−¼', '26/121', '0.5', '0')
    """
    if isinstance(value, Fraction):
        if max(abs(value.numerator), value.denominator) > LONGEST_FRACTION:
            return "≈ " + show(float(value), digits=digits)
        text = SMALL_FRACTIONS.get(str(abs(value)), str(abs(value)))
    elif abs(value := float(value)) <= ROUNDING_NOISE * float(scale):
        return "0"
    else:
        text = f"{abs(value):.{digits}g}".replace("e+", "e").replace("inf", "∞")
        text = text.replace("e0", "e").replace("e-0", "e-")
    return "−" + text if value < 0 else text


def show_residual(value: SupportsFloat) -> str:
    """Format a residual that is already relative to its scale.

    >>> show_residual(0.0), show_residual(3e-16), show_residual(0.01234)
    ('0', '≈ 0', '0.012')
    """
    return "≈ 0" if 0 < abs(float(value)) <= ROUNDING_NOISE else show(value, digits=2)


def show_vector(values: Iterable[SupportsFloat], most: int = 6, digits: int = 6) -> str:
    """Format a vector, cut short after `most` entries.

    >>> show_vector([0.5, 1e-17, -2])
    '(0.5, 0, −2)'
    """
    values = list(values)
    scale = max((abs(float(value)) for value in values), default=0)
    shown = [show(value, scale, digits) for value in values[: most + 1]]
    if any("/" in text for text in shown[:most]):  # One style of fraction in a vector.
        plain = str.maketrans({sign: text for text, sign in SMALL_FRACTIONS.items()})
        shown = [text.translate(plain) for text in shown]
    return f"({listed(shown, most)})"


def symbol(letter: str, index: SupportsInt) -> str:
    """The typeset name of an entry. Code counts from 0; the books, and this, from 1.

    >>> symbol("α", 2)
    'α₃'
    """
    return letter + str(int(index) + 1).translate(LOWERED)


def symbols(letter: str, indices: Iterable[SupportsInt], most: int = 8) -> str:
    """Several typeset names, cut short after `most`.

    >>> symbols("x", [0, 2])
    'x₁, x₃'
    """
    return listed((symbol(letter, i) for i in indices), most)


def listed(things: Iterable[object], most: int = 12) -> str:
    """Names or numbers with commas between, cut short after `most`.

    >>> listed(range(9), 3)
    '0, 1, 2, …'
    """
    words = [str(thing) for thing in islice(things, most + 1)]
    return ", ".join([*words[:most], "…"] if len(words) > most else words)
