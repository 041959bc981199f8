"""The figures show what their headlines claim."""

import io
import re
from itertools import pairwise
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image

from svmlab import InvalidInputError, gallery, plot
from svmlab.gallery import contents, folder


def footers(name):
    return [ax.get_xlabel() for ax in gallery.figure(name).axes]


def numbers(texts):
    return np.array([re.findall(r"\d+\.?\d*", text) for text in texts], float)


def test_the_band_called_widest_is():
    assert numbers(footers("many_separators")).argmax() == 1


def test_only_the_functional_margin_scales():
    functional, geometric = numbers(footers("functional_and_geometric")).T
    assert functional.tolist() == [0.5, 1, 2] and np.ptp(geometric) == 0


def test_only_deleting_a_support_vector_moves_the_boundary():
    whole, others, one = (ax.lines[0].get_xydata() for ax in gallery.figure("support_vectors").axes)
    assert np.allclose(whole, others) and not np.allclose(whole, one, atol=0.5)


def test_example_7_1_has_the_books_numbers():
    notes = " ".join(text.get_text() for text in gallery.figure("dual_by_hand").axes[1].texts)
    assert all(part in notes for part in ["4α₁² − 6.5α₂² − 10α₁α₂", "(3/2, −1)", "(¼, 0)"])


def test_the_middle_gamma_generalises_best():
    errors = numbers(footers("c_and_gamma")[:6])[:, 1].reshape(2, 3)
    assert errors.argmin(axis=1).tolist() == [1, 1]


def test_only_the_line_fails_on_the_moons():
    assert (numbers(footers("kernels"))[:, 0] > 0).tolist() == [True, False, False]


def test_the_routes_agree():
    answers = [text.splitlines()[:2] for text in footers("routes_agree")]
    assert len(answers) == 3 and answers[0] == answers[1] == answers[2]


def test_layers_only_add_ink_and_end_in_the_whole_figure():
    slides = [*gallery.frames("maximum_margin"), gallery.figure("maximum_margin")]
    pictures = [np.array(Image.open(io.BytesIO(s._repr_png_())).convert("L")) for s in slides]
    inked = [picture < 255 for picture in pictures[:-1]]
    for earlier, later in pairwise(pictures[:-1]):
        assert not np.array_equal(earlier, later)
        assert (later[earlier < 60] < 128).mean() > 0.98
    assert inked[0].sum() < inked[-1].sum() / 5
    assert np.array_equal(pictures[-2], pictures[-1])


def test_the_animation_keeps_its_axes_and_has_a_picture_per_step():
    frames = gallery.frames("smo_animation")
    gif = Image.open(io.BytesIO(contents.as_animation(frames).gif))
    assert gif.n_frames == len(frames) > 5
    places = [[(ax.bbox.bounds, ax.viewLim.bounds) for ax in frame.axes] for frame in frames]
    assert all(place == places[0] for place in places)


def test_print_is_grey_and_dark_is_dark():
    grey, dark = (
        np.array(Image.open(io.BytesIO(gallery.figure("slack", theme=theme)._repr_png_())))[..., :3]
        for theme in ("print", "dark")
    )
    assert np.ptp(grey, axis=2).max() == 0 and np.median(dark) < 60


def test_a_users_settings_do_not_reach_the_files(tmp_path):
    gallery.write(tmp_path / "plain", "distance")
    with matplotlib.rc_context({"font.size": 30, "axes.grid": True, "xtick.direction": "in"}):
        gallery.write(tmp_path / "styled", "distance")
        assert matplotlib.rcParams["font.size"] == 30
    plain, styled = ((tmp_path / d / "02_distance.png").read_bytes() for d in ("plain", "styled"))
    assert plain == styled


def test_an_unknown_name_lists_the_known():
    with pytest.raises(InvalidInputError, match="maximum_margin"):
        gallery.figure("margin")
    with pytest.raises(InvalidInputError, match="'dark'"):
        plot.Slide("black")


def test_the_committed_page_shows_every_figure_under_todays_caption():
    committed = Path(__file__).parents[2] / "figures"
    page = (committed / "README.md").read_text(encoding="utf-8")
    for name in gallery.NAMES:
        assert gallery.caption(name) in page
        assert (committed / f"{folder.stem(name)}.png").is_file()


def test_print_tells_the_four_bands_apart():
    figure = gallery.figure("c_and_gamma", theme="print")
    filled = next(c for c in figure.axes[0].collections if getattr(c, "filled", False))
    greys = [1 - alpha * (1 - red) for red, _, _, alpha in filled.get_facecolor()]
    assert all(lighter - darker > 0.05 for lighter, darker in pairwise(greys))
