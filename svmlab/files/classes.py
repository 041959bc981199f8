"""The two classes: which rows are kept, and which label is +1."""

import shlex
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from svmlab.files.cells import printable, to_number
from svmlab.files.limits import listed, refusal
from svmlab.files.table import Column, Table
from svmlab.model.arrays import Vector
from svmlab.model.labels import order
from svmlab.words.phrases import say


def read_labels(table: Table, column: Column) -> Vector:
    """The labels as in the file. Numbers become numbers, so that +1, 1 and 1.0 are one class."""
    table.require(column, column.missing)
    if column.textual:
        words = {cell: printable(cell) for cell in column.distinct}
        return np.array([words[cell] for cell in column.cells], dtype=object)
    table.require(column, np.isnan(column.numbers))
    whole = not column.fractional and abs(column.numbers).max() < 2**53
    return column.numbers.astype(int) if whole else column.numbers


def two_classes(
    table: Table, column: Column, positive: Any, classes: Sequence[Any] | None
) -> tuple[Vector, Vector, tuple[Any, Any]]:
    """The labels, a mask of the rows to keep, and the classes as (negative, positive)."""
    y = read_labels(table, column)
    counts, kept = Counter(y.tolist()), np.ones(len(y), dtype=bool)
    if classes is not None:
        chosen = [_find(wanted, list(counts), column) for wanted in classes]
        if len(chosen) != 2 or chosen[0] == chosen[1]:
            raise refusal("two_classes", value=list(classes))
        kept = (y == chosen[0]) | (y == chosen[1])
        if others := [label for label in counts if label not in chosen]:
            table.notes.append(say("files.note_classes", count=(~kept).sum(), names=listed(others)))
        counts = Counter({label: counts[label] for label in chosen})
    labels = list(counts)
    if len(labels) == 1:
        raise refusal("one_class", column=column.name, label=labels[0])
    if positive is not None:
        positive = _find(positive, labels, column)
        rest = [label for label in labels if label != positive]
        if len(rest) == 1:
            return y, kept, (rest[0], positive)
        table.notes.append(say("files.note_rest", names=listed(rest)))
        pair = (f"not {positive}", str(positive))
        return np.array(pair, dtype=object)[(y == positive).astype(int)], kept, pair
    if len(labels) > 2:
        (first, _), (second, _) = counts.most_common(2)
        rarest = min(reversed(labels), key=counts.__getitem__)
        raise refusal(
            "many_classes",
            column=column.name,
            count=len(labels),
            labels=listed(f"{label} ({counts[label]})" for label in labels),
            rarest=rarest,
            row=table.rows[(y == rarest).argmax()],
            both=shlex.quote(f"{first},{second}"),
            one=shlex.quote(str(first)),
            pair=(first, second),
        )
    return y, kept, order(*labels)


def _find(wanted: Any, labels: list[Any], column: Column) -> Any:
    """The label that an option names. A command gives even numbers as text."""
    text = str(wanted).strip()
    found = [label for label in labels if label in (wanted, text, to_number(text))] or [
        label for label in labels if str(label).casefold() == text.casefold()
    ]
    if len(found) != 1:
        raise refusal("no_class", value=wanted, column=column.name, labels=listed(labels))
    return found[0]
