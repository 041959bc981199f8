"""A whole run of any method: the two objectives, and the gap between them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.typing import LineStyleType
from numpy.typing import ArrayLike

from svmlab.plot.canvas import Drawing
from svmlab.plot.pen import DASHED, DOTTED, Options, Pen
from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import entries, say

if TYPE_CHECKING:
    from svmlab.methods import Iterate

MOST_STEPS_DRAWN, MOST_STEPS_MARKED = 500, 30
LEAST_GAP = 1e-13  # A gap below this share of the first lies off the bottom of a log axis.
DASHES: list[LineStyleType] = ["-", DASHED, "-.", (0, (1, 1)), (0, (8, 2)), (0, (5, 1, 1, 1, 1, 1))]


def convergence(
    steps: Iterable["Iterate"],
    ax: Axes | None = None,
    *,
    log: bool = False,
    **options: Unpack[Options],
) -> Drawing:
    """A run of `steps` or `smo_steps`: the `dual` objective rising, and the `primal` above it.

    With `log`, their `gap` on a log axis instead, and for SMO the KKT `violation`. Several runs
    can share that axis. A long run is thinned.
    """
    count, run = _thinned(steps)
    pen, gap = Pen(ax, **options), np.array([step.gap for step in run], float)
    theme, first = pen.theme, not pen.ax.lines

    def series(
        values: ArrayLike, name: str, colour: str, marker: str, ls: LineStyleType = "-"
    ) -> Line2D:
        shape = marker if len(count) <= MOST_STEPS_MARKED else None
        return pen.line(np.column_stack([count, values]), colour, ls=ls, marker=shape, label=name)

    pen.name_axes(pen.say("plot.step"), "" if log else pen.say("plot.objective"))
    pen.ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    if log:
        colour, dashes = line_style(pen, sum(line.get_gid() == "gap" for line in pen.ax.lines))
        name = pen.say("plot.gap", method=method_name(pen, run[0].method))
        curve, violation = series(gap, name, colour, "o", dashes), None
        curve.set_gid("gap")
        if first and (violations := [s.violation for s in run if hasattr(s, "violation")]):
            violation = series(violations, pen.say("plot.violation"), theme.ink, "^", DOTTED)
        values = np.concatenate([line.get_ydata() for line in pen.ax.lines])
        values = values[np.isfinite(values) & (values > 0)]
        top = values.max() if len(values) else 1
        pen.ax.set_ylim(max(values.min(initial=top), LEAST_GAP * top) / 5, 5 * top)
        pen.log_scale("y")
        if gap[-1] <= LEAST_GAP * top:  # A log axis has no place for it.
            closed = pen.say("plot.closed", method=method_name(pen, run[0].method), k=count[-1])
            on_axis = pen.ax.get_xaxis_transform()
            pen.dots([count[-1], 0.03], colour, 12, transform=on_axis, marker="v", label=closed)
        return pen.finish(gap=curve, violation=violation)
    dual = np.array([step.solution.dual_objective for step in run], float)
    above = series(dual + gap, pen.say("plot.primal"), theme.alarm, "v", DASHED)
    below = series(dual, pen.say("plot.dual"), theme.accent, "^")
    # The first steps can be so far off that they would flatten the rest.
    if reach := 3 * abs(dual[-1]) + np.nan_to_num(2 * gap[-1], posinf=0):
        pen.ax.set(ylim=np.clip(pen.ax.get_ylim(), dual[-1] - reach, dual[-1] + reach))
    return pen.finish(primal=above, dual=below)


def method_name(pen: Pen, method: str) -> str:
    """One of our methods in words, or the name of the user's function."""
    return pen.say(f"plot.method_{method}") if f"method_{method}" in entries("plot") else method


def line_style(pen: Pen, k: int) -> tuple[str, LineStyleType]:
    """The colour and the dashes of the k-th run on a panel. Without colour, the dashes differ."""
    theme = pen.theme
    colours = [theme.muted, theme.accent, theme.positive, theme.negative, theme.alarm, theme.ink]
    return colours[k % 6], DASHES[k % 6] if theme.hollow else "-"


def _thinned(steps: Iterable["Iterate"]) -> tuple[list[int], list["Iterate"]]:
    """The numbers of some steps, evenly spread and with the last among them, and those steps."""
    kept: dict[int, Iterate] = {}
    stride, count = 1, 0
    for count, step in enumerate(steps if isinstance(steps, Iterable) else [steps], 1):
        if not hasattr(step, "gap"):
            raise InvalidInputError(say("plot.not_iterate", kind=type(step).__name__))
        if (count - 1) % stride == 0:
            kept[count] = step
        if len(kept) > MOST_STEPS_DRAWN:
            kept, stride = dict(list(kept.items())[::2]), 2 * stride
    if not count:
        raise InvalidInputError(say("plot.no_steps"))
    kept[count] = step
    return list(kept), list(kept.values())
