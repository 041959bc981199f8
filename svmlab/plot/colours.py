"""The colours of every figure and widget, after Okabe and Ito's colour-blind-safe palette.

The positive class is a circle and the negative class a square, so colour is never the only sign.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import require_choice, say

if TYPE_CHECKING:
    from matplotlib.typing import ColorType

SIDES = {1: "positive", -1: "negative"}
MARKERS = {1: "o", -1: "s"}
ROLES = ("paper", "ink", "muted", "positive", "negative", "accent", "alarm")
LEAST_CONTRAST = 0.3  # In brightness, from 0 to 1, between the ink and the paper.


@dataclass(frozen=True)
class Theme:
    """A colour for each role."""

    paper: str
    ink: str  # Text, the boundary and the rings of free support vectors.
    muted: str  # Axes, guides and whatever belongs to the past.
    positive: str
    negative: str
    accent: str  # The one thing that a figure is about.
    alarm: str  # What is infeasible or wrong.
    hollow: bool = False  # Without colour, the negative class is drawn in outline.

    def of(self, sign: float) -> str:
        """The colour of the class with this sign."""
        return self.positive if sign > 0 else self.negative


THEMES = {
    "slides": Theme("#ffffff", "#1a1a1a", "#737373", "#0072b2", "#d55e00", "#00805e", "#b0327f"),
    "dark": Theme("#14181f", "#f2f2f2", "#9aa1ab", "#56b4e9", "#e69f00", "#3fd6a8", "#f28fc5"),
    "print": Theme(
        "#ffffff", "#000000", "#777777", "#222222", "#444444", "#595959", "#000000", hollow=True
    ),
}


def brightness(colour: "ColorType") -> float:
    """From 0 for black to 1 for white, with the weights of television's luma."""
    from matplotlib.colors import to_rgb

    red, green, blue = to_rgb(colour)
    return 0.299 * red + 0.587 * green + 0.114 * blue


def themed(name: str, colours: Mapping[str, str] | None = None) -> Theme:
    """A theme, with some of its roles in the user's own colours.

    >>> themed("slides", {"positive": "navy"}).positive
    '#000080'
    """
    from matplotlib.colors import is_color_like, to_hex

    require_choice("theme", name, THEMES)
    if not isinstance(colours := colours or {}, Mapping):
        raise InvalidInputError(say("plot.not_colours", value=colours))
    for role, colour in colours.items():
        require_choice("colours", role, ROLES)
        if not is_color_like(colour):
            raise InvalidInputError(say("plot.not_colour", role=role, value=colour))
    hollow = THEMES[name].hollow and "negative" not in colours
    theme = replace(THEMES[name], hollow=hollow, **{r: to_hex(c) for r, c in colours.items()})
    if abs(brightness(theme.ink) - brightness(theme.paper)) < LEAST_CONTRAST:
        raise InvalidInputError(say("plot.no_contrast", ink=theme.ink, paper=theme.paper))
    return theme
