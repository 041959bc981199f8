"""The figure that pieces are drawn on, its legend, and what a piece returns."""

import io
import re
from types import SimpleNamespace
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from svmlab.plot.colours import THEMES, Theme
from svmlab.plot.fonts import plain
from svmlab.plot.saving import save
from svmlab.words.phrases import require_choice

SIZE = (10, 5.625)  # Inches: a 16:9 slide.
FONT_SIZE = 16  # Points; that is 21 points once the figure fills a PowerPoint slide.
SCREEN_DPI = 80
UNNAMED = re.compile(r"|_child\d+|_nolegend_")  # Matplotlib's labels for artists without one.


class Slide(Figure):
    """A 16:9 figure in one of the themes. Pieces drawn on it take their colours from it."""

    def __init__(self, theme: str = "slides", **options: Any) -> None:
        require_choice("theme", theme, THEMES)
        self.theme = THEMES[theme]
        own: dict[str, Any] = {"figsize": SIZE, "dpi": SCREEN_DPI, "facecolor": self.theme.paper}
        super().__init__(**options | own, layout="compressed")
        self.get_layout_engine().set(w_pad=0.12, h_pad=0.08)  # type: ignore[union-attr, call-arg]

    def panel(self, *place: Any, **options: Any) -> Any:
        """Like `add_subplot`, in the theme."""
        theme = self.theme
        ax = self.add_subplot(*place, facecolor=theme.paper, **options)
        ax.grid(False)
        ax.tick_params(color=theme.muted, labelcolor=theme.muted, labelsize=FONT_SIZE - 3)
        ax.spines[:].set_color(theme.muted)
        ax.locator_params(nbins=5, steps=[1, 2, 5, 10])
        for axis in (ax.xaxis, ax.yaxis):
            axis.get_offset_text().set(color=theme.muted, size=FONT_SIZE - 3)
        return ax

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        save(self, picture, dpi=SCREEN_DPI)
        return picture.getvalue()


class Drawing(SimpleNamespace):
    """What a piece drew: `ax`, `figure`, and its artists by name."""

    def __repr__(self) -> str:
        return f"Drawing({', '.join(vars(self))})"

    def _ipython_display_(self) -> None:
        """Jupyter shows an open pyplot figure by itself when the cell ends; we show any other."""
        from IPython.display import display
        from matplotlib import pyplot

        manager = self.figure.canvas.manager
        if not (manager and pyplot.fignum_exists(manager.num)):
            display(self.figure)


def look(figure: Any, background: Any) -> tuple[Theme, float]:
    """The theme and the font size that suit a figure, ours or the user's."""
    if isinstance(figure, Slide):
        return figure.theme, FONT_SIZE
    dark = sum(to_rgb(background)) < 1.2
    return THEMES["dark" if dark else "slides"], mpl.rcParams["font.size"]


def legend(where: Any, columns: int = 4) -> Legend | None:
    """Explain everything drawn so far, outside the data.

    Parameters
    ----------
    where
        An Axes, for a legend on its right. Or a figure with ``layout="constrained"``, for one
        legend under all its panels.
    columns
        The most entries in a row under the panels.
    """
    beside = isinstance(where, Axes)
    entries: dict[str, Any] = {}
    for ax in [where] if beside else where.axes:
        for artist in ax.get_children():
            drawn = artist in ax.lines or artist in ax.collections or artist in ax.patches
            if drawn and artist.get_visible() and not UNNAMED.fullmatch(artist.get_label() or ""):
                entries.setdefault(artist.get_label(), artist)
    if not entries:
        return None
    theme, size = look(where.get_figure(root=True), where.get_facecolor())
    right = 1.15 if getattr(where, "name", "") == "3d" else 1.01  # A 3-D label sticks out.
    place: dict[str, Any] = {"loc": "center left", "bbox_to_anchor": (right, 0.5)}
    if not beside:
        rows = -(-len(entries) // columns)
        place = {"loc": "outside lower center", "ncols": -(-len(entries) // rows)}
    key = where.legend(
        *(list(entries.values()), list(entries)),
        **place,
        **{"fontsize": 0.88 * size, "labelcolor": theme.ink, "frameon": False},
        **{"handlelength": 1.6, "handletextpad": 0.5, "columnspacing": 1.4, "borderpad": 0.25},
        labelspacing=0.75 if beside else 0.4,
        scatteryoffsets=[0.5],
    )
    for text, handle in zip(key.get_texts(), key.legend_handles):
        text.set(**plain(text.get_text()))
        if isinstance(handle, PathCollection):  # Full size, however small they are in a crowd.
            least = size * (0.6 if len(handle.get_facecolor()) else 0.9)
            handle.set_sizes(np.clip(handle.get_sizes(), least**2, (1.05 * size) ** 2))
            if len(entries[text.get_text()].get_offsets()) > 100:
                handle.set(alpha=1, linewidth=np.maximum(handle.get_linewidth(), 0.8))
    return key
