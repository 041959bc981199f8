"""Data files as people keep them. Whatever is in doubt is asked for, never guessed.

Each format (`text`, `excel`, `matrices`) becomes one `table.Table`; `header` finds its names,
`cells` its numbers, and `roles` and `classes` decide what each column and each row is for.
"""

from svmlab.files.dataset import DataSet
from svmlab.files.multipliers import read_multipliers
from svmlab.files.reading import read_data

__all__ = ["DataSet", "read_data", "read_multipliers"]
