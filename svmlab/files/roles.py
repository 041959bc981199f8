"""What each column is for: the label, a feature, or only the number of its row."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from svmlab.files.limits import listed, refusal
from svmlab.files.names import COORDINATE, LABEL, PERHAPS_LABEL, PERHAPS_ROW_NUMBER, ROW_NUMBER
from svmlab.files.table import Column, Table
from svmlab.words.phrases import say

USUAL_LABELS = ({-1, 1}, {0, 1}, {1, 2})
THREE_CLASSES = ({0, 1, 2}, {1, 2, 3})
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


def _tells_rows_apart(column: Column) -> bool:
    """Whether it has a whole number of its own for nearly every row, as any id has."""
    values, N = column.numbers, len(column.numbers)
    spread = N > 2 and values.min() >= 0 and values.max() > 0.9 * N - 1
    # Nearly, since a patient who comes twice keeps the same number.
    return bool(spread) and not column.fractional and len(column.distinct) > 0.9 * N


def _fills_range(column: Column) -> bool:
    """Whether an id is 1, …, N in any order, perhaps with a few rows deleted."""
    N = len(column.numbers)
    return len(column.distinct) == N >= BEYOND_CHANCE and max(column.distinct) <= 1.2 * N


def _is_likely_index(column: Column, first: bool) -> bool:
    """Whether an id's name, place or pattern speaks for row numbers rather than a measurement."""
    values, N = column.numbers, len(column.numbers)
    if COORDINATE.fullmatch(column.heading or ""):
        return False
    if PERHAPS_ROW_NUMBER.fullmatch(column.name) or _fills_range(column):
        return True
    if len(column.distinct) < N:
        return first and not column.heading and len(column.distinct) > MOST_CLASSES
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


def _rivals_last(columns: list[Column]) -> bool:
    """Whether the first column reads like labels, though it has more than two values."""
    first, *middle, last = columns
    N = len(first.cells)
    if COORDINATE.fullmatch(first.name) or PERHAPS_LABEL.fullmatch(last.name):
        return False
    if PERHAPS_LABEL.fullmatch(first.name) and (len(first.distinct) <= 3 or _may_be_classes(first)):
        return True
    if N < BEYOND_CHANCE or len(first.distinct) > MOST_CLASSES:
        return False
    counts = Counter((first.cells if first.textual else first.numbers).tolist())
    usual = {value for value, count in counts.items() if count > max(1, N / 50)}
    two = len(usual) == 2 if first.textual else usual in USUAL_LABELS
    if two and sum(counts[value] for value in usual) > 0.8 * N:
        return True  # Two classes and a slip of the hand.
    # Among other small whole numbers, or before labels ±1, the values 1, 2, 3 are only a feature.
    stands_out = last.distinct != {-1, 1} and not any(map(_may_be_classes, middle))
    return first.distinct in THREE_CLASSES and stands_out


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
        if rivals == [last] and len(first.distinct) > 2 and _rivals_last(columns):
            rivals = pairs = [last, first]
        if rivals == [last]:
            if last.distinct != {-1, 1} or len(table.rows) >= BEYOND_CHANCE:
                others = [c for c in columns[:-1] if c is first or len(c.distinct) <= 3]
                _note(table, "label", filter(_may_be_classes, others))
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
    if table.label is label:  # The format calls them all features, so it takes more to doubt one.
        ids = list(filter(_tells_rows_apart, others))
        _question_ids(table, others, ids, list(filter(_fills_range, ids)))
        return others
    indices = [column for column in others if is_named_index(table, column)]
    empty = [column for column in others if not column.parsed and not any(column.cells)]
    features = [column for column in others if column not in indices and column not in empty]
    if len(features) > 2 and len(table.rows) >= BEYOND_CHANCE:
        first = features[0]
        if first is table.columns[0] and first.heading is None and counts_rows(first):
            indices.append(features.pop(0))
    numeric = [column for column in features if not column.textual]
    ids = list(filter(_tells_rows_apart, numeric))
    doubtful = [column for column in ids if _is_likely_index(column, column is others[0])]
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
    _note(table, "index", indices)
    _note(table, "empty", empty)
    _question_ids(table, features, ids, doubtful)
    return features


def _question_ids(
    table: Table, features: list[Column], ids: list[Column], likely: list[Column]
) -> None:
    """Ask about the likely row numbers, if other features remain. Name the possible ones."""
    if likely and (sure := [column for column in features if column not in likely]):
        every = _option(features)["option"]
        raise refusal("which_features", name=likely[0].name, every=every, **_option(sure))
    plain = [c for c in ids if _fills_range(c) or not COORDINATE.fullmatch(c.heading or "")]
    _note(table, "counting", plain if len(table.rows) > 3 else likely)


def _note(table: Table, key: str, columns: Iterable[Column]) -> None:
    if names := [column.name for column in columns]:
        table.notes.append(say(f"files.note_{key}", names=listed(names)))


def _option(features: list[Column]) -> dict[str, object]:
    """The option that chooses these features, for a command and for Python."""
    names = [column.name for column in features]
    return {"option": shlex.quote(",".join(names)), "python": names}
