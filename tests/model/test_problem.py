import math
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import svmlab
from svmlab import InvalidInputError, Problem

X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]


@pytest.mark.parametrize(
    ("points", "labels"),
    [
        (np.array(X, np.float32), np.array(y)[:, None]),
        (pd.DataFrame(X), pd.Series(y)),
        (pd.DataFrame(X, dtype="Int64"), pd.DataFrame({"y": ["yes", "yes", "no"]})),
        (sparse.csr_matrix(X), pd.Categorical(["是", "是", "否"])),
        ([[Fraction(v) for v in row] for row in X], [True, True, False]),
    ],
)
def test_every_container_gives_the_same_problem(points, labels):
    problem = Problem(points, labels)
    assert problem.X.tolist() == X and problem.y.tolist() == y


@pytest.mark.parametrize(
    "pair",
    [(0, 1), ("-1", "+1"), ("9", "10"), ("No", "Yes"), ("负", "正"), ("否", "是"), ("cat", "dog")],
)
def test_which_label_is_positive(pair):
    for labels in (pair, pair[::-1]):
        assert Problem([0, 1], labels).classes == pair
    flipped = Problem([0, 1], pair, positive=pair[0])
    assert flipped.y.tolist() == [1, -1]
    assert flipped.replace(C=2).classes == pair[::-1]
    assert svmlab.solve(flipped).predict([-1, 2]).tolist() == list(pair)


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"X": [[3, 3], [4, math.nan], [1, 1]]}, r"X\[1, 1\] is nan"),
        ({"X": [[3, 3], [4, 3], ["tall", 1]]}, r"X\[2, 0\] is 'tall'"),
        ({"X": np.ma.masked_equal(X, 4)}, r"X\[1, 0\]"),
        ({"X": np.array(X) * 1j}, r"X\[0, 0\] is 3j"),
        ({"X": [[3, 3], [4], [1, 1]]}, r"X\[1\] has 1"),
        ({"X": np.zeros((3, 0))}, "at least one column"),
        ({"X": np.zeros((3, 2, 2))}, r"\(3, 2, 2\)"),
        ({"y": [1, 1, 1]}, "has 1"),
        ({"y": [1, 2, 3]}, "has 3"),
        ({"y": [1, -1]}, "3 rows and y has 2"),
        ({"y": ["a", math.nan, "b"]}, r"y\[1\]"),
        ({"y": pd.array([1, 0, None])}, r"y\[2\]"),
        ({"y": np.eye(3)}, "one label per point"),
        ({"C": 0}, "C must be greater than 0"),
        ({"C": math.nan}, "C must be a finite number"),
        ({"C": -math.inf}, "C must be"),
        ({"kernel": "rbf"}, "svmlab.RBF"),
        ({"kernel": svmlab.RBF}, "svmlab.RBF"),
        ({"positive": 7}, "not 7"),
    ],
)
def test_bad_input_is_named(changes, named):
    with pytest.raises(InvalidInputError, match=named):
        Problem(**{"X": X, "y": y} | changes)


def test_it_is_immutable_and_leaves_the_input_alone():
    points = np.array(X, float)
    problem = Problem(points, y)
    points[0, 0] = 99
    assert problem.X[0, 0] == 3
    with pytest.raises(AttributeError):
        problem.C = 1
    with pytest.raises(ValueError, match="read-only"):
        problem.X[0, 0] = 0


def test_fractions_survive_replace_and_pickle():
    problem = Problem([Fraction(1, 3), 0.697], [0, 1], C=Fraction(1, 7)).replace(positive=0)
    rational = pickle.loads(pickle.dumps(problem.rational))
    assert rational.X.ravel().tolist() == [Fraction(1, 3), Fraction(697, 1000)]
    assert Fraction(1, 7) == rational.C


def test_data_frames_are_matched_by_column_name():
    frame = pd.DataFrame([[0, 0], [2, 0]], columns=["a", "b"])
    solution = svmlab.solve(Problem(frame, [0, 1]))
    np.testing.assert_allclose(solution.decision_function(frame[["b", "a"]]), [-1, 1])
    assert solution.predict(frame[["b", "a"]].iloc[1]).tolist() == [1]
    with pytest.raises(InvalidInputError, match="columns"):
        solution.predict(frame.rename(columns={"a": "c"}))
    with pytest.raises(InvalidInputError, match="2 features"):
        solution.predict([[1, 2, 3]])


def test_rescaling_changes_the_functional_margin_only(example):
    w, b = np.array([3.0, 4.0]), -12
    np.testing.assert_allclose(svmlab.functional_margins(example, 2 * w, 2 * b), [18, 24, 10])
    np.testing.assert_allclose(svmlab.geometric_margins(example, 2 * w, 2 * b), [1.8, 2.4, 1])
    with pytest.raises(InvalidInputError, match="w = 0"):
        svmlab.geometric_margins(example, [0, 0], 1)
