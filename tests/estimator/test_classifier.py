import math
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import svm
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from svmlab import SVC, InvalidInputError, check_kkt, datasets

X, y = datasets.moons(60, noise=0.3)


@parametrize_with_checks([SVC(), SVC(kernel="linear")])
def test_conventions(estimator, check):
    check(estimator)


def test_defaults_are_scikit_learns():
    theirs = svm.SVC().get_params() | {"tol": 1e-6, "method": "smo"}
    assert SVC().get_params().items() <= theirs.items()


@pytest.mark.parametrize("method", ["smo", "dual"])
@pytest.mark.parametrize(
    "options",
    [{}, {"gamma": "auto", "C": 10}, {"kernel": "linear"}, {"kernel": "poly", "coef0": 1}],
)
def test_attributes_match_libsvm(options, method):
    labels = np.where(y > 0, "正", "负")  # Sort order and meaning disagree here.
    ours = SVC(**options, method=method).fit(X, labels)
    theirs = svm.SVC(**options, tol=1e-9).fit(X, labels)
    for name in ["classes_", "support_", "n_support_", "support_vectors_"]:
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name))
    for name in ["dual_coef_", "intercept_"] + ["coef_"] * hasattr(theirs, "coef_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-3)
    assert hasattr(ours, "coef_") == hasattr(theirs, "coef_")
    np.testing.assert_array_equal(ours.predict(X + 0.1), theirs.predict(X + 0.1))
    assert ours.solution_.method == method
    assert check_kkt(ours.solution_).ok


def test_parallel_search_pickle_and_clone():
    def search(model, jobs):
        grid = {"svc__C": [0.1, 10], "svc__gamma": [0.1, 1]}
        return GridSearchCV(make_pipeline(StandardScaler(), model), grid, n_jobs=jobs).fit(X, y)

    ours, theirs = search(SVC(), 2), search(svm.SVC(tol=1e-9), 1)
    np.testing.assert_allclose(*(s.cv_results_["mean_test_score"] for s in (ours, theirs)))
    best = ours.best_estimator_
    for twin in [pickle.loads(pickle.dumps(best)), clone(best).fit(X, y)]:
        np.testing.assert_allclose(twin.decision_function(X), best.decision_function(X))


def test_hard_margin_on_a_data_frame():
    points, labels = datasets.li_hang_example()
    model = SVC(C=math.inf, kernel="linear").fit(pd.DataFrame(points, columns=["a", "b"]), labels)
    np.testing.assert_allclose([*model.coef_[0], *model.intercept_], [0.5, 0.5, -2])
    assert model.solution_.problem.feature_names == ("a", "b")


@pytest.mark.parametrize(
    "options", [{"C": 0}, {"kernel": "precomputed"}, {"gamma": "big"}, {"method": "x"}, {"tol": 0}]
)
def test_bad_parameters(options):
    with pytest.raises(InvalidInputError, match=next(iter(options))):
        SVC(**options).fit(X, y)
