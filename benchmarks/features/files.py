"""Reading each format beside the library that parses it, and `svmlab check`."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat, savemat
from sklearn.datasets import dump_svmlight_file, load_svmlight_file, make_classification

import svmlab
from benchmarks.timing import Row, best_time, python_time
from svmlab.files import read_multipliers

FEATURES = 12
PEERS = {
    "comma.csv": ("pandas.read_csv", pd.read_csv),
    "semicolon.csv": ("pandas.read_csv", partial(pd.read_csv, sep=";", decimal=",")),
    "book.xlsx": ("pandas.read_excel", pd.read_excel),
    "sparse.libsvm": ("load_svmlight_file", lambda path: load_svmlight_file(path)[0].toarray()),
    "arrays.npz": ("numpy.load", lambda path: dict(np.load(path))),
    "arrays.mat": ("scipy.io.loadmat", loadmat),
}


def write_files(folder: Path, N: int) -> None:
    """One data set in every format, and its multipliers."""
    X, y = make_classification(N, FEATURES, random_state=N)
    X = X.round(5)
    frame = pd.DataFrame(X).add_prefix("x").assign(label=y)
    frame.to_csv(folder / "comma.csv")
    frame.to_csv(folder / "semicolon.csv", sep=";", decimal=",")
    frame.to_excel(folder / "book.xlsx")
    dump_svmlight_file(X, y, str(folder / "sparse.libsvm"))
    np.savez(folder / "arrays.npz", X=X, y=y)
    savemat(folder / "arrays.mat", {"X": X, "y": y})
    np.savetxt(folder / "alpha.txt", svmlab.solve(svmlab.Problem(X, y, C=1)).alpha)


def rows() -> Iterator[Row]:
    for N in (500, 5000):
        with tempfile.TemporaryDirectory() as name:
            folder, size = Path(name), f"{N:,} × {FEATURES}"
            write_files(folder, N)
            for file, (peer, read) in PEERS.items():
                ours = best_time(partial(svmlab.read_data, folder / file), 0.3)
                theirs = best_time(partial(read, folder / file), 0.3)
                yield Row(f"read_data, {file}", "API", size, ours, peer, theirs)
            alpha = folder / "alpha.txt"
            ours = best_time(partial(read_multipliers, alpha, N), 0.3)
            theirs = best_time(partial(np.loadtxt, alpha), 0.3)
            yield Row("read_multipliers", "API", size, ours, "numpy.loadtxt", theirs)
            for feature, options in {
                "check": [],
                "check --alpha --json": ["--alpha", str(alpha), "--json"],
                "check --report": ["--report", str(folder / "page.html"), "--force"],
            }.items():
                command = ["-m", "svmlab", "check", str(folder / "comma.csv"), *options]
                yield Row(feature, "command", size, python_time(*command))
