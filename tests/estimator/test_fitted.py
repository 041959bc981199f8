import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import svm
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from svmlab import SVC, InvalidInputError, check_kkt, datasets, from_sklearn, solve

X, y = datasets.overlapping(50)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, np.ndarray.tolist, pd.DataFrame])
@pytest.mark.parametrize("labels", [y, y < 0, np.where(y > 0, "正", "负")])
@pytest.mark.parametrize(
    "options",
    [
        {"kernel": "linear"},
        {"C": 10},
        {"kernel": "poly", "degree": 2, "gamma": "auto", "coef0": 1},
        {"gamma": 2, "class_weight": "balanced"},  # The classes are equal, so the weights are 1.
    ],
)
def test_the_solution_is_the_model(form, labels, options):
    model = svm.SVC(**options).fit(form(X), labels)
    solution = from_sklearn(model, form(X), labels)
    np.testing.assert_allclose(solution.decision_function(X + 1), model.decision_function(X + 1))
    np.testing.assert_array_equal(solution.predict(X), model.predict(X))
    assert np.flatnonzero(solution.alpha > 0).tolist() == sorted(model.support_)
    assert check_kkt(solution).ok


def test_callable_kernel_and_our_own_model():
    for model in [svm.SVC(kernel=lambda A, B: (A @ B.T + 1) ** 2), SVC()]:
        assert check_kkt(from_sklearn(model.fit(X, y), X, y)).ok


def test_the_report_states_the_looser_tolerance():
    solution = from_sklearn(svm.SVC().fit(X, y), X, y)
    assert "scikit-learn, so it is judged at 0.001" in repr(check_kkt(solution))
    assert not check_kkt(solution, tol=1e-6).ok


def test_a_false_success_is_caught():
    X, y = load_breast_cancer(return_X_y=True)
    model = svm.SVC(kernel="linear").fit(X, y)
    theirs = from_sklearn(model, X, y)
    assert model.fit_status_ == 0
    assert not check_kkt(theirs).ok
    assert theirs.dual_objective < 0.995 * solve(theirs.problem).dual_objective


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_fit_cut_short_is_judged_not_refused():
    assert not check_kkt(from_sklearn(svm.SVC(C=100, max_iter=5).fit(X, y), X, y)).ok


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (lambda: svm.SVC(), "not fitted"),
        (lambda: svm.SVR().fit(X, y), "SVR"),
        (lambda: svm.NuSVC().fit(X, y), "ν"),
        (lambda: svm.LinearSVC().fit(X, y), "no multipliers"),
        (lambda: svm.SVC().fit(X, np.arange(50) % 3), "3 classes"),
        (lambda: svm.SVC(kernel="precomputed").fit(X @ X.T, y), "precomputed"),
        (lambda: svm.SVC(class_weight={1: 3}).fit(X, y), "class_weight"),
        (lambda: svm.SVC().fit(X, y, sample_weight=np.linspace(1, 3, 50)), "sample_weight"),
        (lambda: svm.SVC().fit(X, y, sample_weight=np.linspace(0.2, 1, 50)), "sample_weight"),
        (lambda: make_pipeline(StandardScaler(), svm.SVC()).fit(X, y), "transform"),
        (lambda: GridSearchCV(svm.SVC(), {"C": [1]}).fit(X, y), "best_estimator_"),
        (lambda: svm.SVC().fit(X, y).set_params(gamma=5), "set_params"),
        (lambda: svm.SVC().fit(X[1:], y[1:]), "shape"),
        (lambda: svm.SVC().fit(X, y + 1), "classes"),
        (lambda: svm.SVC().fit(X, -y), "same order"),
        (lambda: svm.SVC().fit(2 * X, y), "same order and scaling"),
    ],
)
def test_refusals(model, reason):
    with pytest.raises(InvalidInputError, match=reason):
        from_sklearn(model(), X, y)
