"""Where the panels go on a page of any size.

A figure has two arrangements: across, as on a slide, and down, as in a column of a page. Each needs
a least width and height for full-sized text. The page takes the one that must be shrunk less, and
shrinks all of it alike, so what fits on a slide fits at every size.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import say

Size = str | Sequence[float]

# All lengths are in inches. A column is as tall as its figure needs.
SIZES = {"16:9": (10, 5.625), "4:3": (10, 7.5), "column": (3.4, np.inf)}
SHORTEST, LONGEST = 1.5, 50  # Past these, text is too small to print, or the PNG too large to hold.
SLIDE_WIDTH, SLIDE_BODY, ONE_LINE = 10, 5.035, 0.59
COLUMN_WIDTH, TWO_LINES = 6.8, 0.95  # Shrunk to a column, the text has 8 points.
PANEL, NOTES, LEGEND = 4.1, 3.7, 0.9  # Heights in a column.
MOST_STRETCH = 1.3  # A view grown by more than this would be mostly empty.


class Plan(NamedTuple):
    """A grid of cells under a headline. `scale` shrinks it to the page."""

    inches: tuple[float, float]
    scale: float
    headline: float
    widths: Sequence[float]
    heights: Sequence[float]
    stretch: float  # How much taller for its width the first panel is than on a slide.


def inches(size: Size) -> tuple[float, float]:
    """The width and the height. Any ratio is as wide as a slide.

    >>> inches("4:3"), inches("2:1"), inches("6x4.5"), inches((6, 4.5))
    ((10, 7.5), (10.0, 5.0), (6.0, 4.5), (6.0, 4.5))
    """
    if isinstance(size, str) and size in SIZES:
        return SIZES[size]
    with suppress(TypeError, ValueError, ZeroDivisionError):
        width, height = map(float, re.split("[:xX×]", size) if isinstance(size, str) else size)
        if isinstance(size, str) and ":" in size:
            width, height = float(SLIDE_WIDTH), SLIDE_WIDTH * height / width
        if all(SHORTEST <= side <= LONGEST for side in (width, height)):
            return width, height
    raise InvalidInputError(say("gallery.size", value=size, least=SHORTEST, most=LONGEST))


def plan(size: tuple[float, float], shares: Sequence[float], notes: bool, titled: bool) -> Plan:
    """The better arrangement for up to three panels, of which the last may hold notes."""
    width, height = size
    columns = 2 if len(shares) == 3 else 1  # Three go in a square, with the legend as the fourth.
    rows = [PANEL] if len(shares) == 1 else [PANEL, NOTES if notes else PANEL]
    plans = []
    for least_width, body, headline, widths, heights in [
        (SLIDE_WIDTH, SLIDE_BODY, ONE_LINE * titled, shares, [1.0]),
        (COLUMN_WIDTH, sum(rows) + LEGEND, TWO_LINES * titled, [1.0] * columns, rows),
    ]:
        scale = min(width / least_width, height / (body + headline))
        tall = height if height < np.inf else round((body + headline) * scale, 2)
        cell_height = (tall - headline * scale) * heights[0] / sum(heights)
        cell_width = width * widths[0] / sum(widths)
        stretch = cell_height / cell_width / (SLIDE_BODY / (SLIDE_WIDTH * shares[0] / sum(shares)))
        stretch = float(np.clip(round(stretch, 2), 1 / MOST_STRETCH, MOST_STRETCH))
        plans.append(Plan((width, tall), round(scale, 9), headline, widths, heights, stretch))
    return max(plans, key=lambda plan: min(plan.scale, 1))  # Across, wherever it fits whole.


def in_two_lines(text: str) -> str:
    """Text broken near its middle: after a clause if one ends there, else at a space.

    >>> in_two_lines("Only the support vectors matter")
    'Only the support\\nvectors matter'
    """

    def badness(gap: re.Match[str]) -> float:
        return abs(gap.end() / len(text) - 0.5) + 0.15 * (gap[0] == " ")

    gap = min(re.finditer("[,;:] |[，；：]| ", text), key=badness, default=None)
    cut = gap.end() if gap else len(text) // 2
    return f"{text[:cut].rstrip()}\n{text[cut:]}"
