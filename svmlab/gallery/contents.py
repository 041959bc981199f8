"""The figures of the course, by name."""

import base64
import io
from dataclasses import dataclass
from typing import Any

from matplotlib import style
from PIL import Image

from svmlab.gallery import kernels, lagrange, margins, soft, solvers
from svmlab.gallery.page import Page
from svmlab.plot.canvas import Slide
from svmlab.plot.saving import DPI, save
from svmlab.words.phrases import require_choice, say

# In the order of the course.
FIGURES: dict[str, Any] = {
    draw.__name__: draw
    for draw in [
        *(margins.many_separators, margins.distance, margins.functional_and_geometric),
        *(margins.maximum_margin, margins.why_the_width, margins.support_vectors),
        *(margins.convex_hulls, lagrange.feasible_region, lagrange.duality),
        *(lagrange.dual_by_hand, lagrange.forces, soft.slack, soft.kkt_staircase, soft.losses),
        *(soft.effect_of_c, soft.path_in_c, kernels.lift, kernels.kernels, kernels.c_and_gamma),
        *(kernels.gram_matrix, solvers.smo_step, solvers.smo_convergence, solvers.routes_agree),
        solvers.smo_animation,
    ]
}
NAMES = tuple(FIGURES)
ANIMATED = "smo_animation"
WITH_FRAMES = ("maximum_margin", ANIMATED)
GIF_DPI = 96
FRAME_TIME, FINAL_TIME = 900, 3000  # Milliseconds.


def figure(name: str, *, lang: str = "en", theme: str = "slides") -> Slide:
    """One figure of the course. A notebook shows it; `svmlab.plot.save` writes it to a file.

    Parameters
    ----------
    name
        One of `NAMES`.
    lang
        "en" or "zh".
    theme
        "slides", "dark" or "print".
    """
    require_choice("name", name, NAMES)
    with style.context("default"):
        page = Page(name, lang, theme)
        FIGURES[name](page)
        return page.finish()


def title(name: str, *, lang: str = "en") -> str:
    """A figure's headline."""
    require_choice("name", name, NAMES)
    return say(f"gallery.{name}_title", lang)


def caption(name: str, *, lang: str = "en") -> str:
    """What to see in a figure, in a sentence or two."""
    require_choice("name", name, NAMES)
    return say(f"gallery.{name}_caption", lang)


def frames(name: str, *, lang: str = "en", theme: str = "slides") -> list[Slide]:
    """Overlays on fixed axes: the layers of "maximum_margin", or the steps of "smo_animation"."""
    require_choice("name", name, WITH_FRAMES)
    slides: list[Slide] = []
    finished = False
    with style.context("default"):
        while not finished:
            page, k = Page(name, lang, theme), len(slides)
            if name == ANIMATED:
                solvers.smo_frame(page, k)
                finished = k + 1 == len(solvers.run())
            else:
                # Later layers are there but transparent, so that no label moves when they appear.
                later = FIGURES[name](page)[k + 1 :]
                for layer in later:
                    for artist in layer:
                        artist.set_alpha(0)
                finished = not later
            slides.append(page.figure)
    return slides


@dataclass(frozen=True, repr=False)
class Animation:
    """The bytes of a GIF, which a notebook plays."""

    gif: bytes

    def _repr_html_(self) -> str:
        return f'<img alt="SMO" src="data:image/gif;base64,{base64.b64encode(self.gif).decode()}">'


def animation(*, lang: str = "en", theme: str = "slides") -> Animation:
    """SMO, step by step, as a GIF."""
    return as_animation(frames(ANIMATED, lang=lang, theme=theme))


def picture(slide: Slide, dpi: int = DPI) -> Image.Image:
    """A figure in 256 colours. With its flat tints it looks the same, in a third of the bytes."""
    save(slide, raw := io.BytesIO(), "png", dpi)
    return Image.open(raw).convert("RGB").quantize(256, Image.Quantize.MEDIANCUT)


def as_animation(slides: list[Slide]) -> Animation:
    """Frames joined into a GIF that loops, with a rest on the last."""
    first, *rest = (picture(slide, GIF_DPI) for slide in slides)
    times = [FRAME_TIME] * len(rest) + [FINAL_TIME]
    first.save(
        gif := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=times, loop=0
    )
    return Animation(gif.getvalue())
