"""A fit reads b and its support vectors off the solver's gradient; `solution_` recomputes both."""

import numpy as np
import pytest

import svmlab

MODELS = {
    "SVC": {"C": 3},
    "NuSVC": {"nu": 0.6},
    "SVR": {"epsilon": 0.3},
    "NuSVR": {},
    "OneClassSVM": {"nu": 0.2},
}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("N", [200, 1500])
@pytest.mark.parametrize("name", MODELS)
def test_the_fit_agrees_with_a_fresh_pass_over_the_kernel(name, N, weighted):
    X, y = svmlab.datasets.moons(N, noise=0.3)
    weights = np.random.default_rng(0).choice([0, 1, 2.5], N) if weighted else None
    target = X[:, 0] ** 2 + y if name.endswith("R") else y
    model = getattr(svmlab, name)(**MODELS[name]).fit(X, target, weights)
    fresh = model.solution_
    assert sorted(model.support_) == fresh.support.tolist()
    scale = abs(model.dual_coef_).sum() / abs(fresh.coefficients).sum()
    assert model.intercept_[0] / scale == pytest.approx(fresh.b, abs=1e-6 * fresh.variation)
    assert svmlab.check_kkt(svmlab.from_sklearn(model, X, target, weights)).ok
