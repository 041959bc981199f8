"""Vectors as students write or paste them. Like numbers, they are matched and never evaluated."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from svmlab.exercises.reading import QUOTIENT, Number, normalised, read_number

LONGEST = 1000  # Characters in one answer.
NAMES = {
    "alpha": r"α|\\?alpha|a",
    "xi": r"ξ|\\?xi",
    "eta": r"η|\\?eta",
    "width": r"width|margin|间隔|2 ?/ ?(?:‖|\|\||\\\|)w\*?(?:‖|\|\||\\\|)",
}
# What carries no value: a transpose, the marks of α* and α^new, and the wrapping of a paste.
DECORATION = re.compile(
    r"(?<=[)\]]) ?(?:ᵀ|⊤|'|[.^]?t\b|\^\{t\}|\^\{?\\top\}?)"
    r"|\^?(?:\{(?:new|\*)\}|new)|\^?\*(?=_?\d? ?[=≈])"
    r"|\\left|\\right|(?:np\.)?array|, dtype=\w+|。"
)


def read_numbers(answer: Any, name: str = "", labels: Sequence[int] = (1,)) -> list[Number | None]:
    """The entries of a number, list, array or text. Raises `ValueError` if there is any doubt.

    `name` is the quantity asked for, and `labels` are the subscripts of its entries.

    >>> texts = ["α = (1/4, ?, 1/4)ᵀ", "α₃ = α₁ = ¼", "[0.25  nan 0.25]"]
    >>> {tuple(e and str(e.value) for e in read_numbers(t, "alpha", (1, 2, 3))) for t in texts}
    {('1/4', None, '1/4')}
    """
    if not isinstance(answer, str):
        return [read_number(entry) for entry in np.array(answer, object).flat]
    if len(answer) > LONGEST:
        raise ValueError(answer)
    text = DECORATION.sub("", normalised(answer)).replace("≈", "=").strip()
    text = re.sub(r"fraction\((-?\d+), (\d+)\)", r"\1/\2", text)
    text = re.sub(r"np\.(?:float|int)\d+\(([^()]*)\)", r"\1", text)
    letter = f"(?:{NAMES.get(name, re.escape(name.lower()))})"
    text = re.sub(rf"^{letter}? ?= ?", "", text)
    if not name or "=" not in text or not re.match(rf"[(\[]? ?{letter}", text):
        return _listed(text, several=len(labels) > 1)
    # From here on an entry's name is # and its subscript, however it was spelled.
    text = re.sub(rf"{letter}_?(?:\{{(\d)\}}|(\d))", r"#\1\2", text)
    named = _named(text)
    if len({label for label, _ in named} & set(labels)) < len(named):
        raise ValueError(answer)
    return [dict(named).get(label) for label in labels]


def _unwrapped(text: str) -> str:
    """Without its outer brackets, or those round the rows of a column."""
    text = text.strip()
    while text[:1] + text[-1:] in ("()", "[]") and not QUOTIENT.fullmatch(text):
        text = text[1:-1].strip()
    return " ".join(re.sub(r"[\[\]]", " ", text).split())


def _listed(text: str, several: bool) -> list[Number | None]:
    text = _unwrapped(text)
    if several and not re.search("[,;]", text):  # Alone, "1 1/2" is one number.
        return [read_number(entry) for entry in re.split(r"(?<![-+/*√]) (?![/*])", text)]
    return [_value(entry) for entry in re.split("[,;]", text)]


def _value(text: str) -> Number | None:
    """A number, perhaps restated, as in √2 = 1.41."""
    first, *others = map(read_number, text.split("="))
    if not all(first and other and other.matches(first.value) for other in others):
        raise ValueError(text)
    return first


def _named(text: str) -> list[tuple[int, Number | None]]:
    """Subscripts and values, from "#1 = #3 = 1/4, #2 = 0" or "(#1, #3) = (0, 1)"."""
    if both := re.fullmatch(r"\(([#\d, ]+)\) ?=(.*)", text):
        labels = [int(label) for label in re.findall(r"#(\d)", both[1])]
        return list(zip(labels, _listed(both[2], several=True), strict=True))
    named = []
    for part in re.split(r"[,;]|(?<![=,;]) (?=#)", _unwrapped(text)):
        if found := re.fullmatch(r" ?((?:#\d ?= ?)+)(.*)", part):
            named += [(int(label), _value(found[2])) for label in re.findall(r"\d", found[1])]
        elif part.strip(" .…"):
            raise ValueError(text)
    return named
