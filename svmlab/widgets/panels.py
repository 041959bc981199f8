"""The replay's small pictures: the pair's box, the multipliers and the objective."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from svmlab.model.solution import Solution
from svmlab.smo.textbook import Step
from svmlab.widgets.markup import Element, dot, element, label, path, picture
from svmlab.widgets.plane import SIDES
from svmlab.words.numbers import ROUNDING_NOISE, show, symbol
from svmlab.words.phrases import say

BOX_WIDTH, BOX_HEIGHT = 330, 430
CORNER, SIDE = np.array([48.0, 256.0]), 195  # The pixel of (αᵢ, αⱼ) = (0, 0), and the box's side.
STRIP_HEIGHT, FLOOR, CEILING = 110, 90.0, 16.0
MOST_PLOTTED = 600


def pair_box(step: Step | None, C: float, lang: str) -> Element:
    """The segment that the pair may move along, and under it the objective on that segment."""
    if step:
        parts = [*_box(step), *_parabola(step, lang)]
    else:
        parts = [*_square("αᵢ", "αⱼ", "C" if math.inf > C else ""), dot("old", CORNER)]
    return picture("box", BOX_WIDTH, BOX_HEIGHT, *parts)


def _square(across: str, up: str, end: str) -> list[Element]:
    """The box with its axes. Unless they `end` at C it goes on, so two of its sides are open."""
    u, v = CORNER
    right, top = u + SIDE, v - SIDE
    return [
        element("rect", "feasible", x=u, y=top, width=SIDE, height=SIDE),
        path("edge", [[(u, top), (u, v), (right, v)] + [(right, top), (u, top)] * (end == "C")]),
        label("tick", "0", u - 4, v + 17),
        label("tick", end, right, v + 17),
        label("tick end", end, u - 8, top + 4),
        label("", across, u + SIDE / 2, v + 18),
        label("end", up, u - 10, v - SIDE / 2),
    ]


def _box(step: Step) -> list[Element]:
    """αᵢ across and αⱼ up. Where C is far above both, only the corner at 0 is shown."""
    pair, C = [step.i, step.j], step.problem.C
    old, new = step.before[pair], step.alpha[pair]
    slope = -step.problem.y[pair].prod()  # Along the line, yᵢαᵢ + yⱼαⱼ is constant.
    needed = max(*old, *new, step.H if slope < 0 else 0)
    whole = math.inf > C and (not needed or C <= 8 * needed)
    extent = C if whole else 1.4 * needed or 1.0

    def at(alpha_j: float) -> Any:
        """The pixel on the line where αⱼ has this value."""
        return CORNER + np.array([old[0] + slope * (alpha_j - old[1]), -alpha_j]) / extent * SIDE

    def within(alpha_j: float, room: float) -> float:
        """The nearest αⱼ whose pixel is no more than a share `room` of a side outside the box."""
        limits = np.array([-room, 1 + room]) * extent
        return float(np.clip(alpha_j, *limits).clip(*sorted(old[1] + slope * (limits - old[0]))))

    u, low, high = CORNER[0], at(step.L), at(within(step.H, 0))
    peak = within(step.unclipped, 0.16)
    end_of_axes = "C" if whole else show(extent, digits=3)
    parts = [
        *_square(symbol("α", step.i), symbol("α", step.j), end_of_axes),
        path("line", [[at(within(-math.inf, 0.16)), at(within(math.inf, 0.16))]]),
        path("segment", [[low, high]]),
    ]
    cut = not whole and slope > 0  # Then H is at C, out of sight.
    apart = max(0, 14 - (low[1] - high[1])) / 2  # Keeps the two labels off each other.
    for name, end, value, shift in [("L", low, step.L, apart), ("H", high, step.H, -apart)]:
        text = f"{name} = {show(value, extent, 3)}" + (" ↑" if name == "H" and cut else "")
        if name == "L" or not cut:
            parts.append(path("guide", [[end, (u + SIDE + 6, end[1])]]))
        parts.append(label("start small", text, u + SIDE + 9, end[1] + 4 + shift))
    parts.append(path("leap", [[at(old[1]), at(new[1])]]))
    if peak == step.unclipped:
        parts.append(dot("unclipped", at(peak), 7.5))
    return [*parts, dot("old", at(old[1])), dot("new", at(new[1]))]


def _parabola(step: Step, lang: str) -> list[Element]:
    """The gain in the objective, yⱼ(Eᵢ − Eⱼ)·t − ½ηt², where t is the change in αⱼ."""
    old, slope = step.before[step.j], step.problem.y[step.j] * (step.E_i - step.E_j)
    # The scale is the size of the move or, where there is none to see, of the multipliers.
    size, leap = step.alpha.max() or 1.0, abs(step.clipped - old)
    leap = leap if leap > ROUNDING_NOISE * size else size / 4
    peak = np.clip(step.unclipped, old - 20 * leap, old + 20 * leap)
    peak = peak if step.eta > 0 else step.clipped
    reach = 1.3 * max(abs(peak - old), leap)
    span = np.array([min(old, peak) - reach / 2, max(old, peak) + reach / 2])

    def gain(alpha_j: Any) -> Any:
        return slope * (alpha_j - old) - step.eta * (alpha_j - old) ** 2 / 2

    whole = np.linspace(span[0], span[1])
    heights = gain(whole).min(), gain(whole).max()

    def at(alpha_j: Any) -> Any:
        across = np.interp(alpha_j, span, [CORNER[0], CORNER[0] + SIDE + 56])
        return np.stack([across, np.interp(gain(alpha_j), heights, [378, 318])], axis=-1)

    ends = np.clip([step.L, step.H], *span)
    parts = [
        path("edge", [[(CORNER[0], 312), (CORNER[0], 384), (CORNER[0] + SIDE + 56, 384)]]),
        label("end", "D", CORNER[0] - 10, 352),
        label("start", symbol("α", step.j), CORNER[0] + SIDE + 60, 388),
        path("line", [at(whole)]),
        path("segment", [at(np.linspace(ends[0], ends[1]))]),
    ]
    for name, value, side in [("L", step.L, "end"), ("H", step.H, "start")]:
        if span[0] <= value <= span[1]:
            u, v = at(value)
            parts += [path("guide", [[(u, v), (u, 384)]]), label(f"tick {side}", name, u, 397)]
    if peak == step.unclipped:
        parts.append(dot("unclipped", at(peak), 7.5))
    parts += [dot("old", at(old)), dot("new", at(step.clipped))]
    for name, u in [("old", 54), ("unclipped", 130), ("new", 236)]:
        text = label("start", say(f"widgets.{name}", lang), u + 12, 422)
        parts += [dot(name, (u, 418), 7.5 if name == "unclipped" else 4.5), text]
    return parts


def multipliers(
    solution: Solution, before: Any, lit: Sequence[int], attributes: list[dict[str, Any]]
) -> Element:
    """A bar for each α. Those that are `lit` are named, and show their values `before`."""
    alpha, problem = solution.alpha, solution.problem
    largest = max(alpha.max(), before.max())
    top = problem.C if not problem.hard and not 0 < 4 * largest < problem.C else largest or 1.0
    left, width = 60.0, 496 / len(alpha)
    now, then = (
        np.interp(values, [0, top], [FLOOR, CEILING]).tolist() for values in (alpha, before)
    )
    parts = [
        path("edge", [[(left, CEILING), (left, FLOOR), (556, FLOOR)]]),
        label("tick end", "0", left - 5, FLOOR + 4),
        label("tick end", "C" if top == problem.C else show(top, digits=3), left - 5, CEILING + 4),
        label("", "α", 13, 57),
    ]
    for i, sign in enumerate(problem.y.tolist()):
        u = left + i * width
        height = FLOOR - now[i] + 2  # A stub below the axis, so that α = 0 can be seen and picked.
        bar = element("rect", "bar", x=u + width * 0.1, y=now[i], width=width * 0.8, height=height)
        column = element("rect", "column", x=u, y=CEILING, width=width, height=FLOOR - CEILING + 4)
        classes = SIDES[sign] + " lit" * (i in lit)
        parts.append(element("g", classes, column, bar, **attributes[i]))
    for i, v in zip(lit, (FLOOR + 14, CEILING - 5)):
        middle, half = left + (i + 0.5) * width, max(width / 2, 2)
        parts.append(label("tick", symbol("α", i), min(middle, 544), v))
        parts.append(path("was", [[(middle - half, then[i]), (middle + half, then[i])]]))
    return picture("multipliers", 560, STRIP_HEIGHT, *parts)


def objective(steps: Sequence[Step], position: int, lang: str) -> Element:
    """The dual objective against the step: bold up to the position, faint beyond it."""
    total = len(steps)
    shown = np.union1d(np.linspace(0, total, MOST_PLOTTED).astype(int), [position])
    values = [steps[k - 1].objective if k else 0 for k in shown.tolist()]
    top, left, right = max(values) or 1.0, CORNER[0], BOX_WIDTH - 16
    across = np.interp(shown, [0, total], [left, right])
    curve = np.c_[across, np.interp(values, [0, top], [FLOOR, CEILING])]
    return picture(
        "objective",
        BOX_WIDTH,
        STRIP_HEIGHT,
        path("edge", [[(left, CEILING), (left, FLOOR), (right, FLOOR)]]),
        label("tick end", "0", left - 5, FLOOR + 4),
        label("tick end", show(top, digits=3), left - 5, CEILING + 4),
        label("end", "D", left - 10, 57),
        label("tick", str(total), right, FLOOR + 14),
        label("tick", say("widgets.objective", lang), (left + right) / 2, FLOOR + 14),
        path("line", [curve]),
        path("leap", [curve[shown <= position]]),
        dot("new", curve[shown == position][0]),
    )
