"""Kernels: the lift, the shapes they allow, their parameters, and what makes one valid."""

import numpy as np

from svmlab import datasets, plot
from svmlab.gallery import data
from svmlab.gallery.page import Page, bare, draw, sketch
from svmlab.model.arrays import Matrix
from svmlab.model.kernels import RBF, FeatureMap, Kernel, Linear, Polynomial, Sigmoid
from svmlab.model.problem import Problem
from svmlab.model.validity import check_kernel
from svmlab.solving import solve
from svmlab.words.numbers import show


def _paraboloid(X: Matrix) -> Matrix:
    return np.column_stack([X, (X**2).sum(axis=1)])


def lift(page: Page) -> None:
    """Two rings, raised onto a paraboloid."""
    X, y = datasets.circles(44, seed=3, noise=0.06)
    solution = solve(Problem(X, y, kernel=FeatureMap(_paraboloid)))
    flat, raised = (
        page.pen(1, 2, 1, view=(-1.35, 1.35, -1.3, 1.3)),
        page.pen(1, 2, 2, projection="3d"),
    )
    drawing = draw(plot.boundary, solution, flat, labels=False)
    for artist in (*drawing.margins, drawing.free):
        artist.remove()
    drawing.boundary.set(color=page.theme.accent, linewidth=3.5, label=page.say("same"))
    flat.ax.set(xticks=[], yticks=[])
    draw(plot.lift, solution, raised)
    raised.ax.lines[0].remove()
    angle, radius = np.meshgrid(np.linspace(0, 2 * np.pi, 49), np.linspace(0, abs(X).max(), 8))
    bowl = (radius * np.cos(angle), radius * np.sin(angle), radius**2)
    raised.ax.plot_wireframe(*bowl, rstride=1, cstride=4, color=page.theme.muted, lw=0.5, alpha=0.5)
    raised.line(_paraboloid(drawing.boundary.get_xydata()), page.theme.accent, zorder=5.6)
    raised.ax.set(xlabel="x⁽¹⁾", ylabel="x⁽²⁾", zlabel="‖x‖²")
    flat.title(page.say("flat"))
    raised.title("Φ(x) = (x⁽¹⁾, x⁽²⁾, ‖x‖²)")
    page.legend()


def kernels(page: Page) -> None:
    """Three kernels on two moons."""
    problem = Problem(*data.moons(13, noise=0.07, seed=1), C=10)
    choices = {"linear": Linear(), "polynomial": Polynomial(3, coef0=1), "rbf": RBF(1)}
    for pen, (key, kernel) in zip(page.row(3, (-1.95, 1.95, -2.05, 2.05)), choices.items()):
        solution = solve(problem.replace(kernel=kernel))
        drawing = sketch(pen, solution)
        for rings in (drawing.free, drawing.bound):
            rings.remove()
        pen.title(page.say(key))
        bare(pen, page.say("wrong", count=np.sum(solution.margins < 0), N=len(problem.y)))
    page.legend()


def c_and_gamma(page: Page) -> None:
    """A row for each C and a column for each γ, judged on fresh points."""
    problem = Problem(*datasets.moons(60, seed=1, noise=0.27))
    X_test, y_test = datasets.moons(2000, seed=100, noise=0.27)
    settings = [(C, gamma) for C in (1, 100) for gamma in (0.1, 1, 50)]
    solutions = [solve(problem.replace(C=C, kernel=RBF(gamma))) for C, gamma in settings]
    errors = [np.mean(solution.predict(X_test) != y_test) for solution in solutions]
    for k, ((C, gamma), solution, error) in enumerate(zip(settings, solutions, errors)):
        pen = page.pen(2, 3, k + 1, view=(-2.35, 2.35, -1.5, 1.5))
        drawing = sketch(pen, solution)
        for artist in (*drawing.margins, drawing.free, drawing.bound):
            artist.remove()
        score = page.say("score", count=len(solution.support), error=f"{error:.0%}")
        pen.ax.set_xlabel(score, **pen.font(score, scale=0.88))
        if error == min(errors):
            pen.ax.spines[:].set(color=page.theme.accent, linewidth=3)
            pen.ax.xaxis.label.set_color(page.theme.accent)
        if k < 3:
            pen.title(f"γ = {show(gamma)}")
        if k % 3 == 0:
            pen.ax.set_ylabel(f"C = {show(C)}", **pen.font("C"))
    bar = page.figure.colorbar(drawing.regions, ax=page.figure.axes, ticks=[-1, 0, 1], aspect=25)
    bar.ax.tick_params(color=page.theme.muted, labelcolor=page.theme.ink, labelsize=13)
    bar.ax.set_title("f(x)", **pen.font("f(x)", scale=0.88))
    bar.ax.set_facecolor(page.theme.paper)
    bar.outline.set_edgecolor(page.theme.muted)


def gram_matrix(page: Page) -> None:
    """The Gaussian kernel passes the eigenvalue test; the sigmoid fails it."""
    problem = Problem(*datasets.separable(16, seed=1))
    grid = page.figure.add_gridspec(2, 2, width_ratios=[1, 2.2])
    choices: dict[str, Kernel] = {"rbf": RBF(0.2), "sigmoid": Sigmoid(0.35, 1.5)}
    for row, (key, kernel) in enumerate(choices.items()):
        matrix, values = page.pen(grid[row, 0]), page.pen(grid[row, 1])
        plot.gram(problem.replace(kernel=kernel), matrix.ax, lang=page.lang)
        matrix.title(page.say("matrix") if row == 0 else "")
        matrix.name_axes("", page.say(key))
        report = check_kernel(kernel, problem.X)
        draw(plot.spectrum, report, values)
        values.ax.set(xticks=[], xlabel="", ylabel="", ylim=(-3, 14))
        verdict = page.say("valid" if report.ok else "invalid")
        values.title(verdict, page.theme.accent if report.ok else page.theme.alarm)
