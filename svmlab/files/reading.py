"""The way in: from a path to a data set."""

import os
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from svmlab.files import matrices, roles, text
from svmlab.files.classes import two_classes
from svmlab.files.dataset import DataSet
from svmlab.files.excel import read_excel
from svmlab.files.limits import MOST_BYTES, MOST_VALUES, parsing, refusal, require_bytes
from svmlab.files.table import Column, Table
from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import LANGUAGES, file_trouble, require_choice

# Old Excel, gzip, bzip2, xz, a pickle, HDF5, Parquet and PDF.
OTHER_FORMATS = (
    b"\xd0\xcf\x11",
    b"\x1f\x8b",
    b"BZh",
    b"\xfd7z",
    b"\x80",
    b"\x89",
    b"PAR1",
    b"%PDF",
)


def read_data(
    path: str | os.PathLike[str],
    label: str | int | None = None,
    *,
    features: Sequence[str | int] | str | None = None,
    positive: Any = None,
    classes: Sequence[Any] | str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    lang: str = "en",
) -> DataSet:
    """Read delimited text, Excel (.xlsx), LIBSVM's format, NumPy (.npz) or MATLAB (.mat).

    Most files need no option. Where one does, the error says which to give.

    Parameters
    ----------
    label, features
        Columns, by name or by index from 0. By default the features are all columns but the
        label and the row numbers.
    positive
        The label of the +1 class. Among more than two classes, it stands against the rest.
    classes
        The two classes to keep.
    sheet
        The name of a workbook's sheet.
    header, decimal
        Whether a row of names comes first, and the decimal mark: "." or ",".
    lang
        The language of the summary: "en" or "zh".

    Raises
    ------
    InvalidInputError
        For a bad cell, which is named; for a choice in doubt; above 100 MB or 50 million values.
    """
    require_choice("lang", lang, LANGUAGES)
    require_choice("header", header, (None, True, False))
    require_choice("decimal", decimal, (None, ".", ","))
    if not isinstance(path, str | os.PathLike):
        raise refusal("not_path", kind=type(path).__name__)
    path = Path(path).expanduser()
    table = _read_table(path, label, sheet, header, decimal)
    table.require_no_total()
    chosen = [] if features is None else _find_columns(table, features)
    target = table.find(label) if label is not None else table.label
    target = target or roles.choose_label(table, chosen)
    if target in chosen:
        raise refusal("label_as_feature", name=target.name)
    chosen = chosen or roles.choose_features(table, target)
    if not chosen:
        raise refusal("no_numbers")
    y, kept, pair = two_classes(
        table, target, positive, None if classes is None else _items(classes)
    )
    X = np.array([column.numbers for column in chosen]).T
    bad = np.isnan(X) & kept[:, None]
    if bad.any():
        k = np.argwhere(bad)[0, 1]
        table.require(chosen[k], bad[:, k])
    names, rows = [column.name for column in chosen], table.rows[kept]
    # A name in another encoding than the system's must still be printable.
    source = os.fsencode(path.name).decode(errors="replace")
    return DataSet(
        source, X[kept], y[kept], names, target.name, pair, rows, tuple(table.notes), lang
    )


def format_of(path: Path) -> str:
    """One of "excel", "numpy", "matlab" and "text", by the content, since extensions mislead."""
    try:
        require_bytes(path.stat().st_size)
        if not path.is_file():
            raise refusal("not_file", path=path)
        with path.open("rb") as file:
            start = file.read(16)
    except OSError as error:
        raise InvalidInputError(file_trouble(path, error)) from None
    if start.startswith(b"PK\x03\x04"):
        with parsing("ZIP"), zipfile.ZipFile(path) as archive:
            sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
        numpy = all(name.endswith(".npy") for name in sizes)
        if not numpy and not any(name.startswith("xl/") for name in sizes):
            raise refusal("not_text")
        require_bytes(sum(sizes.values()), 8 * MOST_VALUES if numpy else MOST_BYTES)
        return "numpy" if numpy else "excel"
    if start.startswith(OTHER_FORMATS):
        raise refusal("not_text")
    if start.startswith(b"\x93NUMPY"):
        return "numpy"
    return "matlab" if path.suffix.lower() == ".mat" else "text"


def _read_table(
    path: Path, label: str | int | None, sheet: str | None, header: bool | None, decimal: str | None
) -> Table:
    kind = format_of(path)
    if kind == "excel":
        return read_excel(path, sheet, header, decimal)
    if sheet is not None:
        raise refusal("no_sheets", name=sheet)
    if kind != "text":
        return matrices.from_variables(matrices.LOADERS[kind](path), label)
    lines, comments = text.read_lines(path.read_bytes())
    if matrices.is_libsvm(lines):
        return matrices.read_libsvm(lines)
    return text.read_text(lines, comments, header, decimal)


def _items(value: Any) -> list[Any]:
    """A list, from a list, one item, or items with commas between as a command gives them."""
    if isinstance(value, str):
        return value.replace("，", ",").split(",")
    return list(value) if np.iterable(value) else [value]


def _find_columns(table: Table, keys: Any) -> list[Column]:
    whole = isinstance(keys, str) and any(column.name == keys for column in table.columns)
    columns = [table.find(key) for key in ([keys] if whole else _items(keys))]
    if not columns or len(set(columns)) < len(columns):
        raise refusal("feature_list", value=keys)
    return columns
