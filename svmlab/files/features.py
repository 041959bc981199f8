"""Which columns are features, and which only number the rows. docs/data-files.md has the rules."""

import shlex
from collections.abc import Iterable

import numpy as np

from svmlab.files.limits import refusal
from svmlab.files.names import COORDINATE, PERHAPS_ROW_NUMBER, ROW_NUMBER, WEIGHT
from svmlab.files.table import Column, RawTable
from svmlab.words.numbers import listed

SERIAL_NUMBER = 10_000  # From five digits on, numbers that are not round may be patients' ids.
SHORTEST_PATTERN = 5  # Fewer different numbers are often consecutive or in order by chance.
SMALL = 10  # The coordinates of an exercise go up to this, and crowd together by chance.
NEARLY_ALL = 4 / 5  # Of the row numbers, where some rows have been deleted.
NARROW = 1 / 100  # Of their size. Numbers that differ by less share a prefix, as students' do.


def is_named_index(table: RawTable, column: Column) -> bool:
    """Whether the header says that this column numbers the rows, as 编号, id or nothing does."""
    if column.heading is None or column.fractional or not ROW_NUMBER.fullmatch(column.heading):
        return False
    # Two frames that pandas joined repeat their indices.
    may_repeat = column.heading or column is table.columns[0]
    return column.unique or bool(may_repeat and len(column.distinct) > 2)


def choose_features(table: RawTable, taken: list[Column]) -> list[Column]:
    """Every column that is not taken, but the row numbers and the empty ones, which are noted."""
    others = [column for column in table.columns if column not in taken]
    indices = [column for column in others if is_named_index(table, column)]
    empty = [column for column in others if not column.parsed and not any(column.cells)]
    features = [column for column in others if column not in indices and column not in empty]
    if not features:
        raise refusal("no_features", names=listed(column.name for column in table.columns))
    first, *rest = features
    bare = first is table.columns[0] and first.heading is None and not table.declared
    by_chance = len(first.distinct) < SHORTEST_PATTERN and _by_hand(rest)
    if bare and len(rest) > 1 and first.counts_rows and _may_be_id(table, first) and not by_chance:
        indices, features = [first], rest
    numeric = [column for column in features if not column.textual]
    ids = [column for column in numeric if _may_be_id(table, column)]
    doubtful = [c for c in ids if _is_likely_id(table, c, numeric, first=c is others[0])]
    sure = [column for column in numeric if column not in doubtful]
    if texts := [column for column in features if column.textual]:
        words = np.isnan(texts[0].numbers) & ~texts[0].missing
        if not numeric:
            table.require(texts[0], words)
        place = {"row": table.rows[words.argmax()], "cell": texts[0].cells[words.argmax()]}
        names = listed(column.name for column in texts)
        raise refusal("text_columns", names=names, **place, **_choice(sure or numeric))
    every = _choice(features)["option"]
    if doubtful and sure:
        raise refusal("which_features", name=doubtful[0].name, every=every, **_choice(sure))
    if weights := [column.name for column in features if WEIGHT.fullmatch(column.name)]:
        raise refusal("which_weights", name=weights[0], option=shlex.quote(weights[0]), every=every)
    table.note("index", indices)
    table.note("empty", empty)
    table.note("counting", [column for column in ids if column.unique and not _by_hand(numeric)])
    return features


def _by_hand(columns: Iterable[Column]) -> bool:
    """Whether these are small wholes and halves, as in an exercise."""
    return not any(
        c.textual or (abs(c.numbers) > SMALL).any() or (c.numbers % 0.5 > 0).any() for c in columns
    )


def _may_be_id(table: RawTable, column: Column) -> bool:
    """Whole numbers from 0 up, mostly different: a patient who comes twice keeps the number."""
    least = max(2, len(column.cells) - 1 if table.declared else len(column.cells) / 2)
    if not (column.numbers + 1 > least).any() or column.fractional or (column.numbers < 0).any():
        return False
    return len(column.distinct) > least and not COORDINATE.fullmatch(column.heading or "")


def _is_likely_id(table: RawTable, column: Column, features: list[Column], *, first: bool) -> bool:
    others = (other for other in features if other is not column)
    least, most = min(column.distinct), max(column.distinct)
    filled = len(column.cells) / (most - least + 1)
    consecutive = column.unique and filled >= (NEARLY_ALL if most > SMALL else 1)
    if table.declared:
        return consecutive and least <= 1 and (most > SMALL or not _by_hand(others))
    if PERHAPS_ROW_NUMBER.fullmatch(column.name) or (first and column.counts_rows):
        return True
    steps = np.diff(column.numbers)
    if len(column.distinct) < SHORTEST_PATTERN:
        return first and most > SMALL and bool((steps == 1).all())
    if most <= SMALL and _by_hand(others):
        return False
    if consecutive or not first:
        return consecutive
    rising = bool((steps > 0).all())
    serial = most >= SERIAL_NUMBER and bool((column.numbers % 10 > 0).any())
    if not column.heading:
        return rising or serial
    if serial:
        equally_long = len(f"{least:.0f}") == len(f"{most:.0f}")
        return (rising and equally_long) or most - least < NARROW * least
    counts_three = bool(((steps[1:] == 1) & (steps[:-1] == 1)).any())
    return rising and counts_three and len(features) > 2 and (least <= 1 or most > SMALL)


def _choice(features: list[Column]) -> dict[str, object]:
    """The option that chooses these features, for a command and for Python."""
    names = [column.name for column in features]
    return {"option": shlex.quote(",".join(names)), "python": names}
