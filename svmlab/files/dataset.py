"""What was read from a file."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from svmlab.files.limits import listed
from svmlab.model.arrays import Matrix, Vector
from svmlab.model.kernels import Kernel
from svmlab.model.problem import Problem
from svmlab.words.phrases import say
from svmlab.words.report import Block, Heading, Report, Table


@dataclass(frozen=True, repr=False, eq=False)
class DataSet(Report):
    """Points and labels from a file. It shows itself as a summary of what was read.

    Attributes
    ----------
    X, y
        A row per point, and its label as in the file.
    feature_names, label
        The names of the columns that they came from.
    classes
        The labels of −1 and of +1.
    rows
        The number of each point's row in the file, counting from 1.
    notes
        What was left out or changed.
    """

    source: str
    X: Matrix
    y: Vector
    feature_names: list[str]
    label: str
    classes: tuple[Any, Any]
    rows: Vector
    notes: tuple[str, ...]
    lang: str = "en"

    def problem(self, C: Any = math.inf, kernel: Kernel | None = None) -> Problem:
        """The problem on these points, with their feature names and their positive class."""
        names = self.feature_names
        return Problem(self.X, self.y, C, kernel, positive=self.classes[1], feature_names=names)

    def standardized(self) -> Self:
        """Each feature with mean 0 and standard deviation 1; a constant one becomes 0."""
        varies = np.ptp(self.X, axis=0) > 0
        X = (self.X - self.X.mean(axis=0)) * varies
        X /= np.where(varies, abs(X).max(axis=0), 1)  # So that no square overflows.
        X /= np.where(varies, X.std(axis=0), 1)
        return replace(self, X=X, notes=(*self.notes, say("files.note_standardized")))

    def blocks(self) -> list[Block]:
        """The rows, the features, the label column, the classes, and the notes."""
        names = f"{len(self.feature_names)}: {listed(self.feature_names)}"
        rows = [
            (say("files.rows"), str(len(self.y))),
            (say("files.features"), names),
            (say("files.label"), self.label),
        ]
        for sign, label in [("+1", self.classes[1]), ("−1", self.classes[0])]:
            size = say("files.class_size", label=label, count=(self.y == label).sum())
            rows.append((say("files.class", sign=sign), size))
        columns = [say("files.file"), self.source]
        return [Heading(say("files.title")), Table(columns, rows, text_columns=2), *self.notes]
