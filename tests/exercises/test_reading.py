from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from svmlab.exercises.reading import read_number
from svmlab.exercises.vectors import read_numbers


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        (" - 1 / 4 ", Fraction(-1, 4)),
        ("−¼", Fraction(-1, 4)),
        ("－１／４", Fraction(-1, 4)),
        ("1 1/2", Fraction(3, 2)),
        (r"$-\frac{3}{8}$", Fraction(-3, 8)),
        ("+.5", Fraction(1, 2)),
        ("3.3E-1", Fraction(1, 3)),
        (Decimal("0.33"), Fraction(1, 3)),
        (np.float32(0.33), Fraction(1, 3)),
        (0.3, Fraction(8, 27)),
        (1e-17, Fraction(0)),
        ("0.12", Fraction(1, 8)),
        ("0.13", Fraction(1, 8)),
        ("2√5/5", 2 / 5**0.5),
        ("2*sqrt(2)", 8**0.5),
        ("1/(2√2)", 8**-0.5),
        (r"\frac{2\sqrt{5}}{5}", 2 / 5**0.5),
        ("sqrt(1/2)", 0.5**0.5),
    ],
)
def test_right(answer, value):
    assert read_number(answer).matches(value)


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        ("0.3", Fraction(1, 3)),
        (0, Fraction(1, 20)),
        ("33/100", Fraction(1, 3)),
        (0.249, Fraction(1, 4)),
    ],
)
def test_wrong(answer, value):
    assert not read_number(answer).matches(value)


@pytest.mark.parametrize("text", ["2²", "1/2√2", "1 2", "--1", "1/2/3", "1" * 99, "1e99", "x"])
def test_ambiguous_or_unreadable(text):
    with pytest.raises(ValueError):
        read_number(text)


@pytest.mark.parametrize(
    "answer", ["[1/4; ?; 2]", "（¼，，2）", ["1/4", None, 2], [[0.25], [np.nan], [2]]]
)
def test_vectors_with_gaps(answer):
    assert [entry and entry.value for entry in read_numbers(answer)] == [Fraction(1, 4), None, 2]
