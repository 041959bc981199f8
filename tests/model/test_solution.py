import copy
import math
from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

import svmlab
from svmlab import RBF, Problem, Solution, datasets


def test_everything_follows_from_alpha(example):
    solution = Solution(example, [0.25, 0, 0.25])
    assert_allclose([*solution.w, solution.b, *solution.b_interval], [0.5, 0.5, -2, -2, -2])
    assert_allclose([solution.geometric_margin, solution.width], [2**0.5, 8**0.5])
    assert_allclose([solution.primal_objective, solution.dual_objective], 0.25)
    assert solution.support.tolist() == solution.free.tolist() == [0, 2]
    assert not solution.xi.any() and not solution.mu.any()


@pytest.mark.parametrize("kernel", [svmlab.Linear(), RBF(1e-3), RBF(1), svmlab.Polynomial(2)])
def test_an_unbalanced_alpha_is_reported_in_the_original_coordinates(kernel):
    X, y = datasets.overlapping(9)
    X, alpha = X + 5, np.linspace(-0.5, 2, 9)
    solution, K = Solution(Problem(X, y, 1, kernel), alpha, b=0.3), kernel(X, X)
    beta = alpha * y
    assert_allclose(solution.decision_function(X), K @ beta + 0.3)
    assert_allclose(solution.dual_objective, alpha.sum() - beta @ K @ beta / 2)


def test_b_comes_from_free_support_vectors_only():
    solution = svmlab.solve(Problem(*datasets.overlapping(), C=1))
    assert len(solution.bound) and len(solution.free)
    assert_allclose(solution.margins[solution.free], 1)
    assert (solution.margins[solution.bound] < 1).all()


def test_support_is_decided_by_complementarity(example):
    assert Solution(example, [0.25, 1e-9, 0.25]).support.tolist() == [0, 2]
    large_units = example.replace(X=example.X * 1e7)
    assert Solution(large_units, [0.25e-14, 0, 0.25e-14]).support.tolist() == [0, 2]


@pytest.mark.parametrize("C", [1e-3, 1, 1e5, 1e6])
def test_w_zero_has_no_margin(C):
    solution = svmlab.solve(Problem([2, -2, -3, 3, -3], [1, 1, 1, -1, -1], C=C))
    assert not solution.w.any() and solution.width == math.inf


def test_fractions_stay_exact(example):
    solution = Solution(example, [Fraction(1, 4), 0, Fraction(1, 4)])
    assert solution.decision_function([[Fraction(1, 3), 0]])[0] == Fraction(-11, 6)
    assert_allclose(solution.as_float().margins, [1, 1.5, 1])


@pytest.mark.parametrize(
    "wrong",
    [
        {"alpha": [1, 2]},
        {"b": math.nan},
        {"w": [1]},
        {"xi": [1, 0, 0]},
        {"tol": -1},
        {"alpha": [1e200] * 3},
    ],
)
def test_it_is_never_half_filled(example, wrong):
    with pytest.raises(svmlab.InvalidInputError):
        Solution(example, **{"alpha": [0, 0, 0]} | wrong)


def test_a_kernel_has_no_w(example):
    with pytest.raises(AttributeError, match="feature space"):
        _ = svmlab.solve(example.replace(kernel=RBF(1))).w


def test_a_copy_is_immutable_too_and_can_speak_chinese(example):
    twin = copy.deepcopy(svmlab.solve(example.rational))
    assert not twin.alpha.flags.writeable and not twin.problem.X.flags.writeable
    assert "支持向量" in str(twin.in_language("zh")) and "support vectors" in str(twin)
