"""What each column is for: the label, a feature, or only the number of its row."""

import shlex
from collections.abc import Sequence

import numpy as np

from svmlab.files.limits import listed, refusal
from svmlab.files.names import COORDINATE, LABEL, ROW_NUMBER
from svmlab.files.table import Column, Table
from svmlab.words.phrases import say

USUAL_LABELS = ({-1, 1}, {0, 1}, {1, 2})
MOST_CLASSES = 20
BEYOND_CHANCE = 8  # In fewer rows, small whole numbers often look like row numbers by chance.


def is_named_index(table: Table, column: Column) -> bool:
    """Whether the header says that this column numbers the rows, as 编号, id or nothing does."""
    if column.heading is None or column.fractional or not ROW_NUMBER.fullmatch(column.heading):
        return False
    unique = len(column.distinct) == len(table.rows)
    if column.heading == "":  # Two frames that pandas joined repeat their indices.
        return len(column.distinct) > 2 if column is table.columns[0] else unique
    return unique or len(column.distinct) > 2


def counts_rows(column: Column) -> bool:
    """Whether it reads 1, 2, 3, … or 0, 1, 2, …"""
    return column.numbers[0] in (0, 1) and bool((np.diff(column.numbers) == 1).all())


def _may_be_index(column: Column, first: bool) -> bool:
    """Whether its values could be row numbers: shuffled, with gaps, or from any start."""
    values, N = column.numbers, len(column.numbers)
    if COORDINATE.fullmatch(column.name) or column.fractional or not values.min() >= 0:
        return False
    if N < 3 or np.ptp(values) < N - 1:
        return False
    if len(column.distinct) < N:  # A patient who comes twice keeps the same number.
        return first and not column.heading and len(column.distinct) > max(0.9 * N, MOST_CLASSES)
    rising, packed = bool((np.diff(values) > 0).all()), np.ptp(values) == N - 1
    if N < BEYOND_CHANCE:
        unnamed = not column.heading and N > 4
        return (first or N > 4) and (
            counts_rows(column) or (first and unnamed and (rising or packed))
        )
    return packed or (first and (rising or not column.heading or np.ptp(values) < 2 * N))


def _may_be_classes(column: Column) -> bool:
    few = len(column.distinct) <= max(2, min(MOST_CLASSES, len(column.cells) / 2))
    return column.textual or (few and not column.fractional)


def choose_label(table: Table, features: Sequence[Column]) -> Column:
    """The one column that can be the label: by its name, or else by its values and its place."""
    columns = [c for c in table.columns if c not in features and not is_named_index(table, c)]
    names = [column.name.casefold() for column in columns]
    named = [column for column in columns if LABEL.fullmatch(column.name)]
    if not named and "y" in names and ("x" not in names or len(names) == 2):  # Not a coordinate.
        named = [column for column, name in zip(columns, names) if name == "y"]
    if len(named) == 1 and (not named[0].fractional or len(named[0].distinct) == 2):
        return named[0]
    if len(columns) > 2 and counts_rows(columns[0]) and len(table.rows) > 2:
        columns = columns[1:]
    pairs = [column for column in columns if len(column.distinct) == 2]
    if columns and len(named) < 2:
        first, last = columns[0], columns[-1]
        # In a small table a measurement may have just two values, such as 3 and 1.
        rivals = [
            column
            for column in pairs
            if column.textual
            or column.distinct in USUAL_LABELS
            or (column in (first, last) and not column.fractional)
        ]
        # Labels ±1 in the last column outrank features 0/1, unless those stand where labels do.
        if last.distinct == {-1, 1} and (first not in rivals or len(table.rows) < BEYOND_CHANCE):
            rivals = [c for c in rivals if c.textual or c.distinct == {-1, 1}]
        if rivals == [last]:
            return last
        alone = len(rivals) == 1 and not named and not _may_be_classes(last)
        if alone and (rivals[0] is first or rivals[0].textual):
            return rivals[0]
        if not rivals and _may_be_classes(last) and (last.textual or not _may_be_classes(first)):
            return last  # It has other than two classes, which is the next thing to be said.
    likely = named if len(named) > 1 else pairs or table.columns
    raise refusal(
        "which_label" if pairs or len(named) > 1 else "no_label",
        names=listed(column.name for column in likely),
        name=likely[-1].name,
        option=shlex.quote(likely[-1].name),
    )


def choose_features(table: Table, label: Column) -> list[Column]:
    """Every other column but the row numbers and the empty ones, which go into the notes."""
    others = [column for column in table.columns if column is not label]
    if table.label is label:
        return others
    indices = [column for column in others if is_named_index(table, column)]
    empty = [column for column in others if not column.parsed and not any(column.cells)]
    features = [column for column in others if column not in indices and column not in empty]
    if len(features) > 2 and len(table.rows) >= BEYOND_CHANCE:
        first = features[0]
        if first is table.columns[0] and first.heading is None and counts_rows(first):
            indices.append(features.pop(0))
    numeric = [column for column in features if not column.textual]
    doubtful = [column for column in numeric if _may_be_index(column, column is others[0])]
    sure = [column for column in numeric if column not in doubtful]
    if not features:
        raise refusal("no_features", label=label.name, names=listed(c.name for c in table.columns))
    if texts := [column for column in features if column.textual]:
        words = np.isnan(texts[0].numbers) & ~texts[0].missing
        if not numeric:
            table.require(texts[0], words)
        k = int(words.argmax())
        raise refusal(
            "text_columns",
            names=listed(column.name for column in texts),
            row=table.rows[k],
            cell=texts[0].cells[k],
            **_option(sure or numeric),
        )
    if doubtful and sure:
        every = _option(numeric)["option"]
        raise refusal("which_features", name=doubtful[0].name, every=every, **_option(sure))
    for key, columns in [("index", indices), ("empty", empty), ("counting", doubtful)]:
        if columns:
            table.notes.append(say(f"files.note_{key}", names=listed(c.name for c in columns)))
    return features


def _option(features: list[Column]) -> dict[str, object]:
    """The option that chooses these features, for a command and for Python."""
    names = [column.name for column in features]
    return {"option": shlex.quote(",".join(names)), "python": names}
