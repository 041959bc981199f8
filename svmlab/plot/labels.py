"""Labels that find a free place each time the figure is drawn, and vanish if there is none.

Only then are the layout and all the other artists known. The search itself is textalloc's; this
module tells it what is in the way. All lengths are in points, so the resolution does not matter.
"""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.lines import Line2D
from matplotlib.text import Annotation
from matplotlib.transforms import Affine2D
from textalloc.non_overlapping_boxes import get_non_overlapping_boxes
from textalloc.overlap_functions import (
    non_overlapping_with_boxes,
    non_overlapping_with_lines,
)

from svmlab.model.arrays import Matrix

CLEARANCE = 2.5  # Around a label.
GAPS = (0, 0.2, 0.4, 0.7, 1, 1.4, 1.9, 2.5, 3.2)  # Tried in turn, in heights of the text.
INSET = 4.0  # From the frame.
# textalloc's search has no defaults. Its wrapper `allocate` has, but redraws the figure and prints.
SEARCH: dict[str, Any] = {
    "nbr_candidates": 12,  # Those that ring the point.
    **dict.fromkeys(["scatter_xy", "scatter_sizes", "text_scatter_sizes"]),
    **dict.fromkeys(["direction", "priority_strategy"]),
    **dict.fromkeys(["avoid_label_lines_overlap", "avoid_crossing_label_lines"], False),
    **dict.fromkeys(["verbose", "draw_all", "draw_lines"], False),
}


class Label(Annotation):
    """Text beside a point. If it stands far off, or nearer to another, a thin line leads back."""

    leader: Matrix | None = None

    def __init__(self, text: str, at: Any, **style: Any) -> None:
        self.anchors = np.atleast_2d(at)
        super().__init__(text, tuple(self.anchors[0]), (0, 0), textcoords="offset points", **style)
        self.set(ha="center", va="center", in_layout=False, zorder=8)
        self.dropped = False

    def draw(self, renderer: Any) -> None:
        """Take a place, then draw."""
        if not (self.get_visible() or self.dropped):
            return
        ax: Any = self.axes
        to_points = Affine2D().scale(72 / ax.figure.dpi)
        self.set_visible(True)
        self.xyann, self.leader, self.dropped = (0, 0), None, True
        frame = ax.bbox.transformed(to_points).padded(-INSET).extents
        around = _obstacles(self, renderer)
        for point in self.anchors:
            self.xy = tuple(point)
            anchor = (ax.transData + to_points).transform(point)
            if (centre := self.place(anchor, frame, around, renderer)) is not None:
                self.xyann, self.dropped = tuple(centre - anchor), False
                break
        self.set_visible(not self.dropped)
        if self.get_alpha() == 0:  # Hidden, but it keeps its place.
            return
        if self.leader is not None:
            line = Line2D(*self.leader.T, lw=0.8, c=self.get_color())
            line.set(transform=to_points.inverted(), figure=ax.figure)
            line.draw(renderer)
        super().draw(renderer)

    def extent(self, renderer: Any) -> Any:
        """The width and the height."""
        return self.get_window_extent(renderer).size / renderer.points_to_pixels(1)

    def place(self, anchor: Any, frame: Any, around: "Obstacles", renderer: Any) -> Any:
        """The centre of the nearest free place, or None."""
        if (frame[:2] - INSET > anchor).any() or (frame[2:] + INSET < anchor).any():
            return None
        size, width, em = self.extent(renderer), frame[2] - frame[0], float(self.get_fontsize())
        markers, texts, lines = (_within(GAPS[-1] * em + 2 * em + size, anchor, a) for a in around)
        under = ((markers[:, :2] <= anchor) & (anchor <= markers[:, 2:])).all(axis=1)
        radius = min(1.3 * em, (markers[under, 2] - markers[under, 0]).max(initial=0) / 2)
        for gap in GAPS:
            distance = (radius + CLEARANCE + 0.5 + gap * em) / width
            found, _ = get_non_overlapping_boxes(
                original_boxes=[(*anchor, *size, em)],
                xlims=frame[::2],
                ylims=frame[1::2],
                aspect_ratio=width / (frame[3] - frame[1]),
                margin=CLEARANCE / width,
                min_distance=distance,
                max_distance=distance,
                lines_xyxy=lines,
                scatter_plot_bbs=np.vstack([markers, texts]),
                **SEARCH,
            )
            if not found:
                continue
            corner = np.array(found[0][:2])
            reach = np.clip(anchor, corner, corner + size) - anchor
            others = (markers[~under, :2] + markers[~under, 2:]) / 2
            rival = np.hypot(*(np.clip(others, corner, corner + size) - others).T).min(
                initial=np.inf
            )
            length = np.hypot(*reach)
            if length > min(rival, radius + 1.2 * em):
                leader = anchor + np.outer([radius / length, 1], reach)
                crossed = np.vstack([texts, np.hstack([others - 3, others + 3])])
                if not non_overlapping_with_lines(leader.reshape(1, 4), crossed, 0, 0).all():
                    continue
                self.leader = leader
            return corner + size / 2
        return None


class LineLabel(Label):
    """Text written along a straight line, as near to the line's first end as there is room."""

    def __init__(self, text: str, ends: Matrix, below: bool = False, **style: Any) -> None:
        super().__init__(text, ends[0], annotation_clip=False, **style)
        self.ends, self.below = ends, below

    def place(self, anchor: Any, frame: Any, around: "Obstacles", renderer: Any) -> Any:
        """The centre of the first free place beside the line, or None."""
        ax: Any = self.axes
        along = ax.transData.transform(self.ends[1]) * 72 / ax.figure.dpi - anchor
        angle = (np.arctan2(along[1], along[0]) + np.pi / 2) % np.pi - np.pi / 2
        self.set_rotation(np.degrees(angle))
        half, em = self.extent(renderer) / 2, float(self.get_fontsize())
        away = np.array([-np.sin(angle), np.cos(angle)]) * (-1 if self.below else 1)
        # The upright box of slanted text reaches over parallel lines that the text stays clear of.
        aside = (around.lines.reshape(-1, 2, 2) - anchor) @ away
        long = np.hypot(*(around.lines[:, 2:] - around.lines[:, :2]).T) > 5 * em
        parallel = long & (np.ptp(aside, axis=1) < 0.01)
        if ((aside[parallel] > 0.1) & (aside[parallel] < 1.5 * em)).any():
            return None
        centres = anchor + 0.8 * em * away + np.outer(np.linspace(0, 1, 150), along)
        places = np.hstack([centres - half, centres + half])
        boxes = np.vstack([around.markers, around.texts])
        free = ((places[:, :2] >= frame[:2]) & (places[:, 2:] <= frame[2:])).all(axis=1)
        free &= non_overlapping_with_boxes(boxes, places, CLEARANCE, CLEARANCE)
        free &= non_overlapping_with_lines(around.lines[~parallel], places, 0, 0)
        return centres[free.argmax()] if free.any() else None


class Obstacles(NamedTuple):
    """What is in a label's way, each as rows (x, y, x, y): two kinds of box, and segments."""

    markers: Matrix
    texts: Matrix
    lines: Matrix


def _within(reach: Any, anchor: Any, rows: Matrix) -> Matrix:
    low, high = np.minimum(rows[:, :2], rows[:, 2:]), np.maximum(rows[:, :2], rows[:, 2:])
    return rows[((low < anchor + reach) & (high > anchor - reach)).all(axis=1)]


def _obstacles(label: Label, renderer: Any) -> Obstacles:
    """The boxes of markers and of text already placed, and the segments of lines."""
    ax: Any = label.axes
    scale = 72 / ax.figure.dpi
    boxes, paths = [np.empty((0, 4))], []
    for artist in [*ax.collections, *ax.lines]:
        if not artist.get_visible():
            continue
        if isinstance(artist, PathCollection):
            centres = (
                artist.get_offset_transform().transform(np.array(artist.get_offsets())) * scale
            )
            radii = (np.sqrt(artist.get_sizes())[:, None] + np.max(artist.get_linewidth())) / 2
            boxes.append(np.hstack([centres - radii, centres + radii]))
        elif isinstance(artist, LineCollection | Line2D):
            parts = [artist.get_xydata()] if isinstance(artist, Line2D) else artist.get_segments()
            paths += [artist.get_transform().transform(part) * scale for part in parts]
    for arrow in ax.patches:
        if hasattr(arrow, "ends") and arrow.get_visible():
            paths.append(ax.transData.transform(arrow.ends) * scale)
            boxes.append(np.hstack([paths[-1] - 8, paths[-1] + 8]))  # The heads.
    texts, order = [np.empty((0, 4))], list(ax.texts)
    for text in order:
        waiting = isinstance(text, Label) and order.index(text) >= order.index(label)
        if text.get_visible() and text.get_text() and not waiting:
            texts.append(text.get_window_extent(renderer).padded(2 / scale).extents * scale)
            paths += [text.leader] if getattr(text, "leader", None) is not None else []
    lines = np.vstack([np.empty((0, 4)), *(np.hstack([path[:-1], path[1:]]) for path in paths)])
    return Obstacles(np.vstack(boxes), np.vstack(texts), lines[np.isfinite(lines).all(axis=1)])
