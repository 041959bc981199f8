"""The colours of every figure and widget, after Okabe and Ito's colour-blind-safe palette.

The positive class is a circle and the negative class a square, so colour is never the only sign.
"""

from dataclasses import dataclass

MARKERS = {1: "o", -1: "s"}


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
