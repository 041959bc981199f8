"""Formats that hold matrices: LIBSVM's sparse text, NumPy's .npz and .npy, MATLAB's .mat."""

import io
import math
import re
from itertools import dropwhile
from pathlib import Path
from typing import Any

import numpy as np

from svmlab.files.cells import is_data
from svmlab.files.header import HEAD
from svmlab.files.limits import MOST_COLUMNS, listed, parsing, refusal, require_shape
from svmlab.files.names import LABEL
from svmlab.files.table import Column, Table, tabulate
from svmlab.files.text import Lines
from svmlab.model.arrays import Matrix, Vector, as_array
from svmlab.words.phrases import say

SPARSE_ROW = re.compile(r"\s*[^\s,;:]+\s+(qid:\d+\s+)?\d+:[^\s:]+(\s+\d+:|\s*$|\s+#)")

Variables = dict[str, Any]


def is_libsvm(lines: Lines) -> bool:
    """Whether the lines read "label index:value …". A point at the origin is a label alone."""
    head = [line for _, line in zip(range(HEAD), lines.values()) if len(line.split(None, 1)) > 1]
    return 2 * sum(bool(SPARSE_ROW.match(line)) for line in head) >= max(len(head), 1)


def read_libsvm(lines: Lines) -> Table:
    """A table whose features are named by their indices."""
    rows = dict(dropwhile(lambda r: not (re.search(r"\d:", r[1]) or is_data(r[1])), lines.items()))
    X, y = _parse_libsvm(list(rows.items()))
    require_shape(*X.shape)
    first = 0 if X[:, 0].nnz else 1  # The format counts from 1, but scikit-learn writes from 0.
    table = _labelled(X[:, first:].toarray(), y, "label", np.array(list(rows)), first)
    if titles := [number for number in lines if number not in rows]:
        table.notes.append(say("files.note_skipped", rows=listed(titles)))
    return table


def _parse_libsvm(lines: list[tuple[int, str]]) -> tuple[Any, Vector]:
    from sklearn.datasets import load_svmlight_file

    text = "\n".join(line for _, line in lines).replace("−", "-")
    try:
        return load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)
    except (ValueError, OverflowError) as error:
        if len(lines) > 1:  # The library does not say which line is at fault, so halve them.
            _parse_libsvm(lines[: len(lines) // 2])
            _parse_libsvm(lines[len(lines) // 2 :])
        key = "huge_index" if isinstance(error, OverflowError) else "not_libsvm"
        raise refusal(key, row=lines[0][0], why=error, widest=MOST_COLUMNS) from None


def load_numpy(path: Path) -> Variables:
    """The arrays of an .npz or .npy file. Nothing is unpickled."""
    with parsing("NumPy"), path.open("rb") as file:
        try:
            loaded = np.load(file, allow_pickle=False)
            return {"data": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
        except ValueError as error:
            if "allow_pickle" in str(error):
                raise refusal("pickled") from None
            raise


def load_matlab(path: Path) -> Variables:
    """The variables of a .mat file."""
    from scipy.io import loadmat, whosmat

    with parsing("MATLAB"), path.open("rb") as file:
        try:
            shapes = {name: shape for name, shape, _ in whosmat(file)}
        except NotImplementedError:
            raise refusal("matlab_hdf5") from None
        for shape in shapes.values():
            require_shape(max(shape), math.prod(shape) // max(*shape, 1))
        loaded = loadmat(file, squeeze_me=True)
        return {name: as_array(name, loaded[name]) for name in shapes}


LOADERS = {"numpy": load_numpy, "matlab": load_matlab}


def from_variables(variables: Variables, label: str | int | None) -> Table:
    """The table in X and y, by those names or by their shapes; or in one matrix that has both."""
    arrays = {
        name: np.squeeze(value) if np.ndim(value) > 1 and 1 in value.shape else value
        for name, value in variables.items()
        if np.size(value) > 1 and value.dtype.kind in "biufUSO"
    }
    matrices = [name for name in arrays if arrays[name].ndim == 2]
    vectors = [name for name in arrays if arrays[name].ndim == 1]
    if len(arrays) == 1 and matrices:
        matrix = arrays[matrices[0]]
        require_shape(*matrix.shape)
        return tabulate(list(map(_cells, matrix.T)), None, np.arange(len(matrix)) + 1, [], ".")
    Xs = [name for name in matrices + vectors if name in ("X", "x")] or matrices
    ys = [name for name in vectors if name not in Xs]
    if label is not None:
        ys = [name for name in ys if name == label]
    ys = [name for name in ys if name in ("y", "Y") or LABEL.fullmatch(name)] or ys
    if len(Xs) != 1 or len(ys) != 1:
        shapes = listed(f"{name} {np.shape(value)}" for name, value in variables.items())
        raise refusal("which_variables", shapes=shapes)
    X, y = arrays[Xs[0]], arrays[ys[0]]
    X = X.reshape(len(X), -1)
    if len(y) not in X.shape:
        raise refusal("lengths", X=Xs[0], shape=X.shape, y=ys[0], length=len(y))
    table = _labelled(X if len(X) == len(y) else X.T, y, ys[0], np.arange(len(y)) + 1)
    if len(X) != len(y):
        table.notes.append(say("files.note_transposed", name=Xs[0]))
    if unused := [name for name in variables if name not in Xs + ys]:
        table.notes.append(say("files.note_variables", X=Xs[0], y=ys[0], names=listed(unused)))
    return table


def _cells(values: Vector) -> Vector:
    if values.dtype.kind in "biuf":
        return values
    texts = (v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in values)
    return np.array([text.strip() for text in texts], dtype=object)


def _labelled(X: Matrix, y: Vector, name: str, rows: Vector, first: int = 1) -> Table:
    require_shape(*X.shape)
    label = Column(name, _cells(y))
    columns = [Column(f"feature{k}", _cells(values)) for k, values in enumerate(X.T, first)]
    return Table([*columns, label], rows, label=label)
