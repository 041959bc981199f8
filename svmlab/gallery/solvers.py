"""Solving: one step of SMO, a whole run, and the check against CVXPY."""

from functools import cache

import numpy as np

from svmlab import datasets, plot
from svmlab.comparison import cross_check
from svmlab.gallery import data
from svmlab.gallery.page import Page, bare, draw, sketch
from svmlab.model.kernels import RBF
from svmlab.model.problem import Problem
from svmlab.model.solution import Solution
from svmlab.smo import textbook
from svmlab.solving import smo_steps
from svmlab.words.numbers import show, show_vector, symbol

RUN_VIEW = (-2.4, 2.4, -1.55, 1.55)


def smo_step(page: Page) -> None:
    """From one feasible α of Exercise 7.2, two choices of partner for α₅."""
    start = Solution(Problem(*datasets.li_hang_exercise(), C=1), [0, 0.2, 0.6, 0.5, 0.3])
    *boxes, hill = page.row(3)
    for pen, i in zip(boxes, [2, 3]):
        step = textbook.smo_step(start, i, 4)
        pen.ax.set(xlim=(-0.3, 1.3), ylim=(-0.5, 1.5))
        draw(plot.smo_box, step, pen)
        same = start.problem.y[step.i] == start.problem.y[step.j]
        labels = f"{symbol('y', i)} {'=' if same else '≠'} {symbol('y', step.j)}"
        fixed = f"{symbol('α', step.j)} {'+' if same else '−'} {symbol('α', i)}"
        pen.title(page.say("case", labels=labels, fixed=fixed))
    draw(plot.smo_parabola, step, hill)
    hill.ax.set_yticks([])
    hill.ax.set_box_aspect(2 / 1.6)
    hill.ticks(hill.ax.xaxis, {0: "0", start.problem.C: "C"})
    hill.title(page.say("parabola"))
    page.legend()


def smo_convergence(page: Page) -> None:
    """The two objectives close in on the optimum."""
    steps = list(smo_steps(Problem(*datasets.overlapping(24), C=1)))
    meeting, distance = page.row(2)
    drawing = draw(plot.convergence, steps[:14], meeting)
    (count, above), below = drawing.primal.get_data(), drawing.dual.get_ydata()
    meeting.ax.fill_between(count, below, above, fc=page.theme.muted, alpha=0.15)
    draw(plot.convergence, steps, distance, log=True)
    meeting.title(page.say("meeting"))
    distance.title(page.say("distance"))
    page.legend()


def routes_agree(page: Page) -> None:
    """Three routes, with the relative differences that `cross_check` measures."""
    problem = data.intruders()
    report = cross_check(problem.replace(X=problem.X + np.array([0, 2])))  # So that b is not 0.
    for pen, (route, solution) in zip(
        page.row(3, (-6.3, 5.9, -3.9, 7.9)), report.solutions.items()
    ):
        sketch(pen, solution)
        pen.title(page.say(route))
        worst = max(report.differences.get(route, {}).values(), default=0)
        # Past this the digits are rounding, and differ from one computer to the next.
        apart = "< 1e-9" if worst < 1e-9 else show(worst, digits=1)
        numbers = f"w = {show_vector(solution.w, digits=4)}\nb = {show(solution.b, 1, 4)}"
        last = page.say("reference") if route == "smo" else page.say("apart", apart=apart)
        bare(pen, f"{numbers}\n{last}")
    page.legend(classes=False)


@cache
def run() -> tuple[textbook.Step, ...]:
    """A run short enough to watch. It stops once the boundary no longer visibly moves."""
    problem = Problem(*data.moons(7, noise=0.1, seed=1), kernel=RBF(1))
    return tuple(smo_steps(problem, tol=0.05))


def smo_animation(page: Page) -> None:
    """Six moments of the run, for paper."""
    steps = run()
    for place, k in enumerate([0, 1, 2, 4, 7, len(steps) - 1]):
        pen = page.pen(2, 3, place + 1, view=RUN_VIEW)
        for label in draw(plot.smo_pair, steps[k], pen).labels:
            label.remove()
        bare(pen)
        pen.title(page.say("step", k=k + 1), scale=0.9)
    page.legend(3)


def smo_frame(page: Page, k: int) -> None:
    """One step of the run. The panels are placed by hand, so that they stay put."""
    steps, theme = run(), page.theme
    page.figure.set_layout_engine("none")
    grid = page.figure.add_gridspec(
        1, 2, width_ratios=[2.1, 1], left=0.02, right=0.98, bottom=0.14, top=0.82, wspace=0.2
    )
    scene, progress = page.pen(grid[0], view=RUN_VIEW), page.pen(grid[1])
    draw(plot.smo_pair, steps[k], scene)
    pair = {"i": symbol("α", steps[k].i), "j": symbol("α", steps[k].j)}
    scene.title(page.say("pair", k=k + 1, **pair))
    history = np.array([(0, 0), *((n + 1, step.objective) for n, step in enumerate(steps))])
    progress.line(history[: k + 2], theme.accent, marker="o")
    progress.dots(history[k + 1], size=16)
    progress.ax.set(xlim=(0, len(steps) + 1), ylim=(0, 1.1 * history[-1, 1]))
    progress.name_axes(progress.say("plot.step"), "")
    progress.title(progress.say("plot.dual"))
    bare(scene, page.say("key"))
