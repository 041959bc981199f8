"""Nothing collides, judged from the boxes of what was drawn; and text stays text."""

import io
from itertools import combinations

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PathCollection
from matplotlib.transforms import Bbox

from svmlab import RBF, Problem, SvmlabError, datasets, gallery, plot, smo_steps, solve
from svmlab.plot import fonts

pytestmark = pytest.mark.filterwarnings("error")  # A missing glyph is a warning.
chinese = pytest.mark.skipif(fonts.chinese_font() is None, reason="no Chinese font is installed")


def marker_boxes(ax):
    for markers in ax.collections:
        if isinstance(markers, PathCollection) and ax.name != "3d":
            radius = np.sqrt(markers.get_sizes()[0]) / 2 * ax.figure.dpi / 72
            for centre in ax.transData.transform(np.array(markers.get_offsets())):
                yield Bbox([centre - radius, centre + radius])


def inside(box, frame):
    return (box.min > frame.min).all() and (box.max < frame.max).all()


def faults(figure):
    """Every collision in a figure, in words."""
    FigureCanvasAgg(figure).draw()
    found, words = [], [*figure.texts]
    legends = [*figure.legends, *(ax.get_legend() for ax in figure.axes if ax.get_legend())]
    for ax in figure.axes:
        labels = [text for text in ax.texts if text.get_visible()]
        words += [*labels, ax.title, ax.xaxis.label, ax.yaxis.label]
        for label in labels if ax.axison else []:
            box = label.get_window_extent()
            found += [f"{label} touches the frame"] * (not inside(box, ax.bbox))
            found += [f"{label} touches a marker"] * any(map(box.overlaps, marker_boxes(ax)))
        for axis in (ax.xaxis, ax.yaxis) if ax.name != "3d" and ax.axison else ():
            others = [ax.bbox, *(tick.get_window_extent() for tick in axis.get_ticklabels())]
            hit = axis.label.get_text() and axis.label.get_window_extent().count_overlaps(others)
            found += [f"{axis.label} touches its axis"] * bool(hit)
        for legend in legends if ax.axison else []:
            found += ["a legend covers a panel"] * bool(
                legend.get_window_extent().overlaps(ax.bbox)
            )
    boxes = [(w, w.get_window_extent()) for w in [*(w for w in words if w.get_text()), *legends]]
    found += [f"{one} leaves the page" for one, box in boxes if not inside(box, figure.bbox)]
    return found + [
        f"{a} touches {b}" for (a, A), (b, B) in combinations(boxes, 2) if A.overlaps(B)
    ]


def test_the_judge_of_collisions_can_fail():
    drawing = plot.points(Problem([[0, 0], [1, 1]], [1, -1]))
    drawing.ax.text(0, 0, "on a marker")
    drawing.ax.text(
        0, 0, "on a marker and a text, and running on for far longer than there is any room"
    )
    drawing.ax.legend(loc="center")
    assert all(
        word in str(faults(drawing.figure))
        for word in ["marker", "frame", "touches Text", "covers"]
    )


@pytest.mark.parametrize("lang", ["en", pytest.param("zh", marks=chinese)])
@pytest.mark.parametrize("name", gallery.NAMES)
def test_the_gallery_is_legible_and_loses_no_label(name, lang):
    figure = gallery.figure(name, lang=lang)
    figure.set_dpi(160)
    assert faults(figure) == []
    texts = [text for ax in figure.axes for text in ax.texts]
    assert all(text.get_visible() and text.get_fontsize() >= 14 for text in texts)


@pytest.mark.parametrize("seed", range(12))
def test_random_problems_are_legible(seed):
    random = np.random.default_rng(seed)
    X, y = datasets.overlapping(int(random.integers(6, 60)), seed)
    problem = Problem(X @ random.normal(size=(2, 2)), y, C=10 ** random.uniform(-1, 2))
    solution = solve(problem)
    crowded = plot.boundary(solution, pyplot.subplots()[1] if seed % 2 else None)
    for piece in [plot.margin, plot.slack, plot.forces] * (solution.width < np.inf):
        piece(solution, crowded.ax)
    other = [
        lambda: plot.boundary(solve(problem.replace(kernel=RBF(1)))),
        lambda: plot.staircase(next(smo_steps(problem)).solution),
        lambda: plot.smo_box(next(smo_steps(problem))),
    ][seed % 3]()
    assert faults(crowded.figure) == faults(other.figure) == []
    assert any(text.get_visible() for text in crowded.ax.texts)


@pytest.mark.parametrize("seed", range(4))
def test_the_width_is_always_named_on_a_classroom_problem(seed):
    drawing = plot.margin(solve(Problem(*datasets.separable(seed=seed))))
    assert faults(drawing.figure) == []
    assert drawing.labels[0].get_visible() and "2/‖w‖" in drawing.labels[0].get_text()


def test_a_label_with_no_room_is_dropped_and_comes_back():
    drawing = plot.points(Problem([[0, 0], [1, 1]], [1, -1]))
    cover = drawing.ax.scatter([0], [0], s=200**2)
    drawing.figure.draw_without_rendering()
    assert [label.get_visible() for label in drawing.labels] == [False, True]
    cover.remove()
    drawing.figure.draw_without_rendering()
    assert all(label.get_visible() for label in drawing.labels)


@pytest.mark.parametrize(
    "words", [(r"$\bad{$", "_a_$b$"), pytest.param(("密度 $x_1$", "好瓜"), marks=chinese)]
)
def test_a_users_words_stay_as_they_are(words):
    X, y = datasets.watermelon()
    problem = Problem(X, np.where(y > 0, *words), C=10, feature_names=words)
    drawing = plot.boundary(solve(problem))
    for format in ("png", "pdf", "svg"):
        plot.save(drawing, io.BytesIO(), format)
    texts = [drawing.ax.xaxis.label, *drawing.ax.get_legend().get_texts()]
    assert not any(text.get_parse_math() for text in texts)
    assert all(any(t.get_text().startswith(word) for t in texts[1:]) for word in words)


def test_without_a_font_chinese_stops_with_the_remedy(monkeypatch):
    monkeypatch.setattr(fonts, "chinese_font", lambda: None)
    with pytest.raises(SvmlabError, match=fonts.INSTALL):
        plot.points(Problem(*datasets.xor_four()), lang="zh")
    with pytest.warns(UserWarning, match=fonts.INSTALL):
        plot.points(Problem([0, 1], ["是", "否"]))


@chinese
def test_a_font_installed_after_matplotlib_listed_them_is_found(monkeypatch):
    manager = fonts.font_manager.fontManager
    ours = {font.fname for font in manager.ttflist if font.name in fonts.CHINESE}
    monkeypatch.setattr(manager, "ttflist", [f for f in manager.ttflist if f.fname not in ours])
    assert fonts.chinese_font.__wrapped__() == fonts.chinese_font()
