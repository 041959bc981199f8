"""`svmlab.SVC` beside scikit-learn's at the same tolerance, and `from_sklearn`."""

from collections.abc import Iterator
from functools import partial

from sklearn import svm
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV

import svmlab
from benchmarks.timing import Row, best_time

FEATURES = 12
GRID = {"C": [1, 10], "gamma": [0.03, 0.1]}


def rows() -> Iterator[Row]:
    for N in (300, 3000):
        X, y = make_classification(N, FEATURES, n_informative=6, random_state=N)
        size = f"{N:,} × {FEATURES}"
        for kernel in ("linear", "rbf"):
            models = svmlab.SVC(kernel=kernel), svm.SVC(kernel=kernel, tol=1e-6)
            jobs = {
                f"SVC.fit, {kernel}": [partial(model.fit, X, y) for model in models],
                f"SVC.predict, {kernel}": [partial(model.predict, X) for model in models],
            }
            if kernel == "rbf":
                searches = [GridSearchCV(model, GRID, cv=3) for model in models]
                jobs["GridSearchCV"] = [partial(search.fit, X, y) for search in searches]
            for feature, pair in jobs.items():
                ours, theirs = (best_time(job, 0.5) for job in pair)
                yield Row(feature, "API", size, ours, "scikit-learn SVC", theirs)
            seconds = best_time(partial(svmlab.from_sklearn, models[1], X, y), 0.5)
            yield Row(f"from_sklearn, {kernel}", "API", size, seconds)
