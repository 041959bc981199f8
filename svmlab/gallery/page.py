"""One slide of the gallery: a headline, panels, notes and a legend."""

from typing import Any

import numpy as np
from matplotlib.layout_engine import ConstrainedLayoutEngine

from svmlab.model.arrays import Vector
from svmlab.model.solution import Solution
from svmlab.plot.canvas import FONT_SIZE, Drawing, Slide, legend
from svmlab.plot.decision import boundary
from svmlab.plot.fonts import plain, require_font
from svmlab.plot.pen import Pen
from svmlab.words.phrases import say

INDICES = "⁽⁾¹²₁₂₃₄₅"


class _Settled(ConstrainedLayoutEngine):
    """Panels of a fixed shape need a second round before all their labels fit."""

    def execute(self, fig: Any) -> Any:
        super().execute(fig)
        return super().execute(fig)


class Page:
    """A figure being drawn. Its words are the catalogue's ``gallery.<name>_<key>``."""

    def __init__(self, name: str, lang: str, theme: str) -> None:
        require_font(lang)
        self.name, self.lang = name, lang
        self.figure = Slide(theme)
        self.theme = self.figure.theme
        headline = self.say("title")
        font = plain(headline) | {"color": self.theme.ink, "size": FONT_SIZE + 4}
        self.figure.suptitle(headline, y=0.945, va="center", **font)
        layout = _Settled(rect=(0.008, 0, 0.984, 0.895), w_pad=0.1, h_pad=0.07)
        self.figure.set_layout_engine(layout)

    def say(self, key: str, **values: Any) -> str:
        """One of this figure's phrases."""
        return say(f"gallery.{self.name}_{key}", self.lang, **values)

    def pen(self, *place: Any, view: Any = None, **options: Any) -> Pen:
        """A new panel. `view` is its (left, right, bottom, top), drawn to scale."""
        pen = Pen(self.figure.panel(*place, **options), self.lang)
        if view is not None:
            pen.ax.set(xlim=view[:2], ylim=view[2:], aspect="equal")
        return pen

    def row(self, count: int, view: Any = None) -> list[Pen]:
        """Panels side by side."""
        return [self.pen(1, count, k + 1, view=view) for k in range(count)]

    def with_notes(self, view: Any = None, share: float = 0.62) -> tuple[Pen, Pen]:
        """A panel that takes this share of the width, and a column for `notes` on its right."""
        grid = self.figure.add_gridspec(1, 2, width_ratios=[share, 1 - share])
        panel, column = self.pen(grid[0], view=view), self.pen(grid[1])
        column.ax.set_axis_off()
        return panel, column

    def finish(self) -> Slide:
        """The figure. A one-letter name of a y axis is set upright, to be easier to recognise."""
        for ax in self.figure.axes:
            if ax.name != "3d" and len((name := ax.get_ylabel()).rstrip(INDICES)) == 1:
                ax.set_ylabel(name, rotation=0, va="center", labelpad=6 + 3 * len(name))
        return self.figure

    def legend(self, columns: int = 4, classes: bool = True) -> None:
        """One legend, under all the panels. Where room is short, it leaves out the two classes."""
        for ax in [] if classes else self.figure.axes:
            for markers in ax.collections:
                if str(markers.get_label()).startswith("y = "):
                    markers.set_label(None)
        legend(self.figure, columns)


def draw(piece: Any, subject: Any, pen: Pen, **options: Any) -> Drawing:
    """A piece of `svmlab.plot` on a panel, leaving the legend to the page."""
    return piece(subject, pen.ax, lang=pen.lang, legend=False, **options)


def sketch(pen: Pen, solution: Solution) -> Drawing:
    """A solution without coordinates or names, for figures in which only the shapes matter."""
    drawing = draw(boundary, solution, pen, labels=False)
    bare(pen)
    return drawing


def bare(pen: Pen, footer: str = "", colour: str | None = None) -> None:
    """Take off the ticks and the axes' names; a footer may stand under the panel instead."""
    pen.ax.set(xticks=[], yticks=[], ylabel="")
    pen.ax.set_xlabel(footer, labelpad=8, linespacing=1.4, **pen.font(footer, colour))


def right_angle(pen: Pen, corner: Vector, first: Vector, second: Vector, side: float) -> None:
    """The small square between two perpendicular directions."""
    u, v = (side * direction / np.linalg.norm(direction) for direction in (first, second))
    pen.line(corner + np.array([u, u + v, v]), width=1.4)


def write(pen: Pen, text: str, at: Any, colour: str | None = None, scale: float = 1) -> Any:
    """Text that names a region, centred on a chosen place."""
    return pen.ax.text(*at, text, ha="center", va="center", **pen.font(text, colour, scale))


def notes(column: Pen, *paragraphs: str | tuple[str, str]) -> None:
    """Paragraphs down the middle of a column. One given as (text, colour) stands out."""
    pairs = [item if isinstance(item, tuple) else (item, None) for item in paragraphs]
    heights = np.array([text.count("\n") + 1.8 for text, _ in pairs]) * 1.45 * column.size
    middles = heights.sum() / 2 - heights.cumsum() + heights / 2
    for (text, colour), middle in zip(pairs, middles):
        column.ax.annotate(
            *(text, (0, 0.5), (6, middle)),
            **{"xycoords": "axes fraction", "textcoords": "offset points", "in_layout": False},
            **{"va": "center", "linespacing": 1.45} | column.font(text, colour),
        )
