"""Race the five estimators against LIBSVM and oneDAL on real data, and print Markdown tables.

    python -m benchmarks.family [FOLDER] [--part family|search|small]

FOLDER holds further sets as .npz with arrays X and y; a y of many different values is a target to
regress on. Features and targets are standardised, and the kernel is the default RBF.
"""

import argparse
import importlib.util
import math
import multiprocessing
import statistics
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn import datasets
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import scale

import svmlab
from benchmarks.table import duration
from benchmarks.timing import best_time, print_table

MODULES = {"svmlab": "svmlab", "oneDAL": "sklearnex.svm", "LIBSVM": "sklearn.svm"}
PEERS = [*["oneDAL"] * bool(importlib.util.find_spec("sklearnex")), "LIBSVM"]
SECONDS = 15  # A peer gets this and 2 more to start and predict. If stopped, this is its time.
MOST_CLASSES = 50
GRID = {"C": [1, 10, 100], "gamma": [0.01, 0.03, 0.1]}
SEARCHED, SMALL = 2000, 300  # Points.


class Data(NamedTuple):
    """A data set, shuffled. For regression, `classes` is 0."""

    name: str
    X: Any
    y: Any
    classes: int

    def first(self, N: int) -> "Data":
        return self._replace(X=self.X[:N], y=self.y[:N])


WARM_UP = Data("", *svmlab.datasets.overlapping(), 2)  # A first fit loads the libraries.


def data_sets(folder: Path | None) -> Iterator[Data]:
    """scikit-learn's bundled sets, and the folder's."""
    bundled = ("breast_cancer", "diabetes", "digits")
    found = {name: getattr(datasets, f"load_{name}")(return_X_y=True) for name in bundled}
    for path in sorted(folder.glob("*.npz")) if folder else []:
        with np.load(path) as file:
            found[path.stem] = file["X"].astype(float), file["y"]
    for name, (X, y) in found.items():
        order, count = np.random.default_rng(7).permutation(len(y)), len(np.unique(y))
        classes = count if count <= MOST_CLASSES else 0
        yield Data(name, scale(X)[order], (y if classes else scale(y))[order], classes)


def models(data: Data) -> list[tuple[str, str, dict[str, float]]]:
    """The kinds of work that suit a set, each with its estimator and parameters."""
    if data.classes == 0:
        return [("SVR", "SVR", {"C": 10}), ("ν-SVR", "NuSVR", {"C": 1, "nu": 0.5})]
    if data.classes > 2:
        return [("Many classes", "SVC", {"C": 10})]
    smaller = np.unique(data.y, return_counts=True)[1].min() / len(data.y)
    nu = round(1.5 * smaller, 2)  # Three quarters of the largest that is feasible.
    return [("ν-SVM", "NuSVC", {"nu": nu}), ("One-class", "OneClassSVM", {"nu": 0.1})]


def estimator(solver: str, name: str, **options: float) -> Any:
    """That solver's estimator, or None if it has none."""
    kind = getattr(importlib.import_module(MODULES[solver]), name, None)
    return kind and kind(**options)


def measure(model: Any, data: Data) -> tuple[float, float, bool]:
    """The times to fit and to predict, and for our estimators whether the judge passes the fit."""
    warnings.simplefilter("ignore")
    model.fit(WARM_UP.X, WARM_UP.y)
    fit = best_time(partial(model.fit, data.X, data.y), 0.25)
    predict = best_time(partial(model.predict, data.X[:SEARCHED]), 0.05)
    if not type(model).__module__.startswith("svmlab"):
        return fit, predict, True
    solutions = model.solutions_.values() if hasattr(model, "solutions_") else [model.solution_]
    return fit, predict, all(svmlab.check_kkt(solution, tol=1e-6).ok for solution in solutions)


def run(model: Any, data: Data, limit: float) -> tuple[float, float, bool]:
    """`measure` in a process of its own, which can be stopped. That takes ∞ seconds."""
    with multiprocessing.Pool(1) as pool:
        try:
            return pool.apply_async(measure, (model, data)).get(limit)
        except multiprocessing.TimeoutError:
            return math.inf, math.inf, False


def cells(ours: float, peers: list[float | None]) -> tuple[list[str], float]:
    """The times in a row, and the speed-up over the faster peer."""
    best = min(seconds for seconds in peers if seconds)
    ratio = (SECONDS if best == math.inf else best) / ours
    times = [
        "" if t is None else "stopped" if t == math.inf else duration(t) for t in (ours, *peers)
    ]
    return [*times, f"**{'> ' * (best == math.inf)}{ratio:.2f}**"], ratio


def describe(data: Data) -> list[str]:
    """The first columns of a row."""
    classes = f", {data.classes} classes" * (data.classes > 2)
    return [data.name + classes, "{:,} × {}".format(*data.X.shape)]


def family(sets: list[Data]) -> dict[str, list[float]]:
    """Every model at tolerance 1e-6. The peers have 2 GB of cache."""
    rows, ratios = [], {}
    for data in sets:
        for work, name, options in models(data):
            fit, predict, passed = run(estimator("svmlab", name, **options), data, 10 * SECONDS)
            peers = [estimator(p, name, **options, tol=1e-6, cache_size=2000) for p in PEERS]
            theirs = [None if peer is None else run(peer, data, SECONDS + 2) for peer in peers]
            times, ratio = cells(fit, [result and result[0] for result in theirs])
            predicting = min(result[1] for result in theirs if result) / predict
            ratios.setdefault(work, []).append(ratio)
            verdict = "passes" if passed else "FAILS"
            faster = f"{predicting:.1f}" if math.isfinite(predicting) else ""
            rows.append([work, *describe(data), *times, verdict, faster])
    head = ["Work", "Data", "N × d", "svmlab", *PEERS, "Speed-up", "KKT at 1e-6", "Predicting"]
    print_table(head, sorted(rows, key=lambda row: row[0]))
    return ratios | {"All of these": [ratio for some in ratios.values() for ratio in some]}


def in_this_process(work: str, sets: list[Data], job: Any) -> dict[str, list[float]]:
    """Time ``job(solver, data)`` for every solver, on each set."""
    rows, ratios = [], []
    for data in sets:
        ours, *peers = (job(solver, data) for solver in ["svmlab", *PEERS])
        times, ratio = cells(ours, peers)
        rows.append([work, *describe(data), *times])
        ratios.append(ratio)
    print_table(["Work", "Data", "N × d", "svmlab", *PEERS, "Speed-up"], rows)
    return {work: ratios}


def search(solver: str, data: Data) -> float:
    """9 settings × 3 folds on two jobs, once the workers have started. All are at defaults."""
    model = estimator(solver, "SVC")
    GridSearchCV(model, {"C": [1, 2]}, cv=3, n_jobs=2).fit(WARM_UP.X, WARM_UP.y)
    return best_time(partial(GridSearchCV(model, GRID, cv=3, n_jobs=2).fit, data.X, data.y), 0)


def small(solver: str, data: Data) -> float:
    """One fit, where fixed costs count. All are at tolerance 1e-6."""
    return best_time(partial(estimator(solver, "SVC", tol=1e-6).fit, data.X, data.y), 0.3)


def main() -> None:
    """Run the parts asked for, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="further data sets, as .npz")
    parser.add_argument("--part", choices=["family", "search", "small"])
    arguments = parser.parse_args()
    multiprocessing.set_start_method("forkserver")
    multiprocessing.set_forkserver_preload(["svmlab.estimator.models", *MODULES.values()])
    sets = sorted(data_sets(arguments.folder), key=lambda data: len(data.y))
    binary = [data for data in sets if data.classes == 2]
    parts = {
        "family": partial(family, sets),
        "small": partial(in_this_process, "SVC.fit", [d.first(SMALL) for d in binary], small),
        "search": partial(
            in_this_process, "GridSearchCV", [d.first(SEARCHED) for d in binary], search
        ),
    }
    ratios: dict[str, list[float]] = {}
    for name, part in parts.items():
        ratios |= part() if arguments.part in (None, name) else {}
    rows = [
        [work, len(some), f"{statistics.geometric_mean(some):.2f}", f"{min(some):.2f}"]
        for work, some in ratios.items()
    ]
    print_table(["Work", "Count", "Geometric mean speed-up", "Least"], rows)


if __name__ == "__main__":
    main()
