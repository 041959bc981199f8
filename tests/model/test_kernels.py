import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise

import svmlab
from svmlab import RBF, Linear, Polynomial, Problem, Sigmoid, check_kernel, datasets

A, B = np.random.default_rng(0).normal(size=(2, 7, 3))


def test_values_match_scikit_learn():
    assert_allclose(Linear()(A, B), pairwise.linear_kernel(A, B))
    assert_allclose(Polynomial(4, 0.3, 2)(A, B), pairwise.polynomial_kernel(A, B, 4, 0.3, 2))
    assert_allclose(RBF(0.3)(A, B), pairwise.rbf_kernel(A, B, 0.3))
    assert_allclose(Sigmoid(0.3, 2)(A, B), pairwise.sigmoid_kernel(A, B, 0.3, 2))


@pytest.mark.parametrize("kernel", [Polynomial(1, 2, 3), Polynomial(2), Polynomial(4, 0.5, 2)])
def test_the_feature_map_gives_the_kernel(kernel):
    assert_allclose(kernel.features(A) @ kernel.features(B).T, kernel(A, B), atol=1e-12)


def test_rbf_keeps_its_digits_for_close_points_far_from_the_centre():
    X = np.vstack([A + 1e6, B - 1e6])
    assert_allclose(RBF(1)(X, X), np.exp(-cdist(X, X, "sqeuclidean")), atol=1e-8)


@pytest.mark.parametrize(
    "make",
    [lambda: RBF(0), lambda: RBF("scale"), lambda: Polynomial(2.5), lambda: Sigmoid(1, None)],
)
def test_bad_parameters(make):
    with pytest.raises(svmlab.InvalidInputError):
        make()


@pytest.mark.parametrize(
    "kernel", [lambda a, b: a @ b, lambda A, B: (A @ B.T).sum(), lambda A, B: A @ B.T * np.nan]
)
def test_a_faulty_callable_is_explained(kernel):
    with pytest.raises(svmlab.InvalidInputError, match="kernel"):
        svmlab.solve(Problem(*datasets.moons(), C=1, kernel=kernel))


@pytest.mark.parametrize("N", [50, 600])
def test_a_callable_solves_like_the_built_in(N):
    problem = Problem(*datasets.moons(N), C=3, kernel=RBF(2))
    own = problem.replace(kernel=lambda A, B: pairwise.rbf_kernel(A, B, 2))
    assert_allclose(svmlab.solve(own).margins, svmlab.solve(problem).margins, atol=1e-6)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_validity_does_not_depend_on_units(unit):
    assert check_kernel(lambda A, B: A @ B.T, A * unit).ok
    assert not check_kernel(lambda A, B: A @ np.diag([1, 1, -1e-6]) @ B.T, A * unit).ok
    assert "not symmetric" in str(check_kernel(lambda A, B: A @ np.tri(3) @ B.T, A * unit))


def test_an_indefinite_kernel_is_refused_with_its_direction():
    problem = Problem(*datasets.moons(), C=1, kernel=Sigmoid(2, 1))
    for route in (svmlab.solve, svmlab.smo_steps, svmlab.cross_check):
        with pytest.raises(svmlab.NotPSDError, match="negative eigenvalue") as caught:
            route(problem)
        v, K = caught.value.direction, problem.kernel(problem.X, problem.X)
        assert v @ K @ v == pytest.approx(caught.value.eigenvalue)
        assert caught.value.eigenvalue < 0


def test_a_large_set_is_sampled_and_says_so():
    report = check_kernel(RBF(1), datasets.moons(2100)[0])
    assert report.ok and "2000 of the 2100" in str(report)
