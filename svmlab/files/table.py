"""A table as it stands in a file: columns of cells, each row with its number there."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from svmlab.files import cells
from svmlab.files.limits import listed, refusal
from svmlab.model.arrays import Vector

TOTAL = re.compile(
    r"(?i)((grand |sub)?totals?|sum|mean|average|[合总小共]计|总和|平均值?|均值)[:：]?"
)


@dataclass(eq=False)
class Column:
    """Cells that are all numbers already, or all text with no spaces around it."""

    name: str
    cells: Vector
    heading: str | None = None  # What the header says, which may be nothing; None without one.
    decimal: str = "."

    @property
    def parsed(self) -> bool:
        """Whether the cells are numbers already."""
        return self.cells.dtype.kind in "biuf"

    @cached_property
    def numbers(self) -> Vector:
        """Each cell as a float; NaN where it is no finite number."""
        if self.parsed:
            numbers = self.cells.astype(float)
        else:
            known = {cell: cells.to_number(cell, self.decimal) for cell in set(self.cells)}
            numbers = np.array([known[cell] for cell in self.cells], dtype=float)
        numbers[np.isinf(numbers)] = np.nan
        return numbers

    @cached_property
    def missing(self) -> Vector:
        """Which cells hold neither a number nor text."""
        if self.parsed:
            return np.isnan(self.numbers)
        absent = set(filter(cells.is_missing, set(self.cells)))
        return np.array([cell in absent for cell in self.cells], dtype=bool)

    @cached_property
    def textual(self) -> bool:
        """Whether most of what it holds is text."""
        return not self.parsed and 2 * np.isfinite(self.numbers).sum() < (~self.missing).sum()

    @cached_property
    def fractional(self) -> bool:
        """Whether it holds measurements, which neither number rows nor name classes."""
        return not self.textual and bool((self.numbers > np.floor(self.numbers)).any())

    @cached_property
    def distinct(self) -> set[Any]:
        """Its different values."""
        if self.textual:
            return set(self.cells[~self.missing])
        return set(np.unique(self.numbers[np.isfinite(self.numbers)]).tolist())


@dataclass(eq=False)
class Table:
    """Columns, the row numbers that an editor or a spreadsheet shows, and what was left out."""

    columns: list[Column]
    rows: Vector
    notes: list[str] = field(default_factory=list)
    label: Column | None = None  # Where the format itself says which it is.

    def find(self, key: str | int) -> Column:
        """A column by name or by index. A number given as text counts from 1, as in a command."""
        if isinstance(key, int | np.integer):
            with suppress(IndexError):
                return self.columns[key]
        else:
            name = str(key).strip()
            found = [column for column in self.columns if column.name == name] or [
                column for column in self.columns if column.name.casefold() == name.casefold()
            ]
            if len(found) > 1:
                raise refusal("same_name", name=name, count=len(found))
            if found:
                return found[0]
            if name.isdecimal() and 1 <= int(name) <= len(self.columns):
                return self.columns[int(name) - 1]
        raise refusal("no_column", name=key, names=listed(c.name for c in self.columns))

    def require(self, column: Column, bad: Vector) -> None:
        """Name the first of a column's bad cells, if it has any."""
        if bad.any():
            k = int(bad.argmax())
            cell = str(column.cells[k])
            key = "not_number" if cell and not column.missing[k] else "missing"
            raise refusal(key, row=self.rows[k], column=column.name, cell=cell, count=bad.sum())

    def require_no_total(self) -> None:
        """Refuse a row of totals, which could pass for a point."""
        for column in self.columns:
            for row, cell in zip(self.rows[-3:], column.cells[-3:]):
                if TOTAL.fullmatch(str(cell)) and (column.cells == cell).sum() == 1:
                    raise refusal("total", row=row, cell=cell)


def tabulate(
    body: list[Vector], headings: list[str] | None, rows: Any, notes: list[str], decimal: str | None
) -> Table:
    """Name the columns of a body, drop the empty and nameless ones, and settle the decimal mark."""
    named = [] if headings is None else headings
    body = body + [np.full(len(rows), "", dtype=object)] * (len(named) - len(body))
    columns: list[Column] = []
    for k, values in enumerate(body):
        heading = cells.printable(named[k]) if k < len(named) else ""
        if heading or values.dtype != object or any(values):
            name = heading or f"column{len(columns) + 1}"
            columns.append(Column(name, values, None if headings is None else heading))
    table = Table(columns, np.asarray(rows), notes)
    for column in columns:  # A stray cell beside the table, as a slipped separator leaves.
        if not column.heading and not column.parsed and column is columns[-1]:
            filled = column.cells != ""
            if 2 * filled.sum() < len(rows):
                k = int(filled.argmax())
                raise refusal("long_row", row=rows[k], cell=column.cells[k])
    texts = [column for column in columns if not column.parsed]
    if decimal is None and any("," in cell for column in texts for cell in set(column.cells)):
        decimal = cells.decimal_mark(
            pair for column in texts for pair in zip(table.rows.tolist(), column.cells)
        )
    for column in texts:
        column.decimal = decimal or "."
    return table
