"""Pieces of figures that work on any problem. They draw what they are given, and never solve.

Each takes an optional `ax` and returns a `Drawing`: the `ax`, the `figure` and the artists by name.
"""

from svmlab.plot.canvas import Drawing, Slide, legend
from svmlab.plot.decision import boundary
from svmlab.plot.saving import save
from svmlab.plot.scatter import points

__all__ = ["Drawing", "Slide", "boundary", "legend", "points", "save"]
