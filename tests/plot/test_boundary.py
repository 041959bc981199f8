"""What is drawn is what was solved."""

import io
import json
from fractions import Fraction
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

import svmlab
from svmlab import RBF, InvalidInputError, Polynomial, Problem, Solution, datasets, plot, solve

pytestmark = pytest.mark.filterwarnings("error")


def distance_to(line, points):
    """From each point to the nearest segment of a Line2D."""
    path = line.get_xydata()
    start, step = path[:-1], np.diff(path, axis=0)
    with np.errstate(invalid="ignore"):
        share = ((points[:, None] - start) * step).sum(axis=2) / (step**2).sum(axis=1)
    offset = points[:, None] - start - share.clip(0, 1)[..., None] * step
    return np.nanmin(np.linalg.norm(offset, axis=2), axis=1)


def worst_miss(solution):
    """How far a free support vector is from its drawn margin, as a share of the window."""
    drawing, problem = plot.boundary(solution), solution.problem
    misses = [
        distance_to(line, problem.X[solution.free][problem.y[solution.free] == sign])
        for line, sign in zip(drawing.margins, (-1, 1))
    ]
    return np.concatenate(misses).max() / np.ptp(drawing.ax.get_xlim())


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-8, 0), (1e7, 0), (1, 1e8)])
def test_straight_margins_pass_through_the_free_support_vectors(unit, offset):
    for seed in range(3):
        X, y = datasets.overlapping(30, seed)
        assert worst_miss(solve(Problem(X * unit + offset, y, C=1 / unit**2))) < 1e-6


@pytest.mark.parametrize("kernel", [RBF(1), RBF(8), Polynomial(3, coef0=1)])
def test_curved_margins_pass_through_them_too(kernel):
    assert worst_miss(solve(Problem(*datasets.moons(), C=10, kernel=kernel))) < 3e-3


def test_the_refined_grid_gives_the_curves_of_a_full_one():
    solution = solve(Problem(*datasets.moons(200, noise=0.3), C=10, kernel=RBF(3)))
    drawing = plot.boundary(solution)
    x, y = np.linspace(*drawing.ax.get_xlim(), 257), np.linspace(*drawing.ax.get_ylim(), 257)
    f = solution.decision_function(np.dstack(np.meshgrid(x, y)).reshape(-1, 2)).reshape(257, 257)
    full = pyplot.figure().add_subplot().contour(x, y, f, [-1, 0, 1]).get_paths()
    for path, line in zip(full, [drawing.margins[0], drawing.boundary, drawing.margins[1]]):
        assert distance_to(line, path.vertices[::5]).max() < 0.1 * (x[1] - x[0])


def test_a_vertical_boundary_between_two_points():
    drawing = plot.boundary(solve(Problem([[0, 5], [2, 5]], [-1, 1])))
    assert drawing.boundary.get_xdata() == pytest.approx([1, 1])
    assert drawing.ax.get_aspect() == 1


def test_free_and_bound_are_ringed_differently():
    solution = solve(Problem(*datasets.overlapping(), C=1))
    drawing, X = plot.boundary(solution), solution.problem.X
    assert np.array_equal(drawing.free.get_offsets(), X[solution.free])
    assert np.array_equal(drawing.bound.get_offsets(), X[solution.bound])
    assert drawing.free.get_linestyle() != drawing.bound.get_linestyle()
    shapes = [markers.get_paths()[0].vertices for markers in (drawing.positive, drawing.negative)]
    assert not np.array_equal(*shapes)


def test_w_zero_has_no_lines_and_says_why():
    drawing = plot.boundary(solve(Problem(*datasets.xor_four(), C=1)))
    assert not any(len(line.get_xdata()) for line in (drawing.boundary, *drawing.margins))
    assert "w = 0" in drawing.ax.get_title()


def test_one_feature():
    drawing = plot.boundary(solve(Problem([0, 1, 3, 5], [-1, -1, 1, 1])))
    lines = [drawing.margins[0], drawing.boundary, drawing.margins[1]]
    assert [np.nanmean(line.get_xdata()) for line in lines] == pytest.approx([1, 2, 3])


def test_many_features_lie_along_f():
    X, y = np.random.default_rng(0).normal(size=(30, 6)), np.repeat([1, -1], 15)
    solution = solve(Problem(X, y, C=1))
    along = np.array(plot.boundary(solution).positive.get_offsets())[:, 0]
    assert along == pytest.approx(solution.decision_function(X[:15]))


def test_exact_and_wrong_solutions_are_drawn_as_they_are():
    problem = Problem(*datasets.li_hang_example())
    exact = plot.boundary(Solution(problem, [Fraction(1, 4), 0, Fraction(1, 4)]))
    assert exact.boundary.get_xydata().sum(axis=1) == pytest.approx(4)
    assert [label.get_text() for label in exact.labels] == ["x₁", "x₂", "x₃"]
    wrong = plot.boundary(Solution(problem, [1, -1, 7], w=[0, 1], b=-2.5))
    assert wrong.boundary.get_ydata() == pytest.approx(2.5)


CASES = json.loads((Path(__file__).parents[1] / "cases/hard.json").read_text())


@pytest.mark.parametrize(
    "case", [c for c in CASES if "alpha" in c["expect"]], ids=lambda c: c["name"]
)
def test_awkward_cases_keep_every_point_in_view(case):
    options = dict(case["kernel"])
    kernel = {"linear": svmlab.Linear, "rbf": RBF}.get(options.pop("name"), Polynomial)(**options)
    solution = Solution(Problem(case["X"], case["y"], case["C"], kernel), case["expect"]["alpha"])
    for piece in (plot.boundary, plot.slack, plot.staircase):
        ax = piece(solution, plot.Slide().panel()).ax
        markers = [c for c in ax.collections if str(c.get_label()).startswith("y = ")]
        shares = ax.transLimits.transform(np.vstack([c.get_offsets().data for c in markers]))
        assert len(shares) == len(case["y"]) and shares.min() > 0 and shares.max() < 1


def test_a_users_limits_are_kept_or_widened():
    solution = solve(Problem(*datasets.li_hang_example()))
    _, (wide, narrow) = pyplot.subplots(1, 2)
    wide.set(xlim=(-5, 9), ylim=(-5, 9))
    narrow.set(xlim=(-5, 0), ylim=(-5, 0))
    assert plot.boundary(solution, wide).ax.get_xlim() == (-5, 9)
    low, high = plot.boundary(solution, narrow).ax.get_xlim()
    assert low <= -5 and high > 4


def test_global_settings_are_untouched():
    pyplot.figure()
    before = dict(matplotlib.rcParams)
    plot.save(plot.boundary(solve(Problem(*datasets.separable()))), io.BytesIO(), "svg")
    assert dict(matplotlib.rcParams) == before


def test_a_crowd_makes_a_small_pdf():
    problem = Problem(*datasets.overlapping(20_000), C=1)
    drawing = plot.boundary(solve(problem))
    plot.save(drawing, pdf := io.BytesIO(), "pdf")
    assert len(pdf.getvalue()) < 600_000
    assert drawing.boundary.get_zorder() > drawing.positive.get_zorder()


def test_mistakes_are_explained():
    problem = Problem(*datasets.separable())
    with pytest.raises(InvalidInputError, match="Problem"):
        plot.boundary(problem)
    with pytest.raises(InvalidInputError, match=r"axes\[0\]"):
        plot.boundary(solve(problem), pyplot.subplots(1, 2)[1])
    with pytest.raises(InvalidInputError, match="'fr'"):
        plot.points(problem, lang="fr")
