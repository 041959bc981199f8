"""A derivation cut into Beamer frames that are not too full."""

import math
import unicodedata
from collections.abc import Iterable
from itertools import groupby, takewhile
from operator import itemgetter

from svmlab.derivations.display import SLIDE, Formulas, aligned
from svmlab.words import escape, render
from svmlab.words.report import Block

# Heights in lines of text, at Beamer's default of 11 pt on a 4:3 frame.
FRAME, AROUND_DISPLAY, COLUMNS = 18.2, 1.7, 58


def _text_height(text: str) -> float:
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return 1.15 * math.ceil((len(text) + wide) / COLUMNS)


def _row_height(row: str) -> float:
    return 2.9 if r"\sum" in row else 2.3 if r"\frac" in row or r"\m" in row else 1.5


def _items(content: Iterable[Block | Formulas]) -> list[tuple[bool, str, float]]:
    """Each paragraph or row: whether it is mathematics, its LaTeX and its height."""
    items = []
    for part in content:
        if isinstance(part, Formulas):
            items += [(True, row, _row_height(row)) for row in part.rows(SLIDE)]
        else:
            height = _text_height(getattr(part, "text", str(part))) + AROUND_DISPLAY
            items.append((False, render.latex([part]), height))
    return items


def frames(title: str, steps: Iterable[list[Block | Formulas]]) -> str:
    """Frames with as many whole steps as fit. Only a step too tall for any frame is split."""
    pages: list[list[tuple[bool, str]]] = []
    room = 0.0
    for items in map(_items, steps):
        for n, (is_row, latex, height) in enumerate(items):
            # Keep together as much as one frame can hold: the step, or text with its formulas.
            block = [items[n], *takewhile(itemgetter(0), items[n + 1 :])] * (not is_row)
            choices = [items * (n == 0), block, block[:2], items[n : n + 1]]
            heights = (sum(map(itemgetter(2), choice)) for choice in choices)
            if next((h for h in heights if 0 < h <= FRAME), FRAME) > room:
                pages.append([])
                room = FRAME - AROUND_DISPLAY * is_row
            pages[-1].append((is_row, latex))
            room -= height
    return "\n".join(_frame(title, page) for page in pages)


def _frame(title: str, page: list[tuple[bool, str]]) -> str:
    body = ""
    for is_row, group in groupby(page, key=itemgetter(0)):
        parts = [latex for _, latex in group]
        body += aligned(parts, "align*") + "\n" if is_row else "\n".join(parts)
    return f"\\begin{{frame}}[t]{{{escape.latex(title)}}}\n{body}\\end{{frame}}\n"
