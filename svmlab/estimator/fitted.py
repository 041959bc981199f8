"""A fitted scikit-learn SVC, as a `Solution` that the judge and the figures understand."""

from typing import Any

import numpy as np
from sklearn import svm
from sklearn.utils import _safe_indexing  # Public and documented, despite its name.

from svmlab.estimator.classifier import SVC
from svmlab.estimator.kernels import named_kernel
from svmlab.model.arrays import as_array
from svmlab.model.problem import Problem
from svmlab.model.solution import TOLERANCE, Solution
from svmlab.words.errors import InvalidInputError
from svmlab.words.numbers import show, symbol
from svmlab.words.phrases import say

FLOAT32 = float(np.finfo(np.float32).eps)  # LIBSVM keeps its kernel values in single precision.
PROBES = 20


def from_sklearn(model: Any, X: Any, y: Any) -> Solution:
    """The multipliers and the bias of a fitted binary `sklearn.svm.SVC`, exactly as it has them.

    The model stores αᵢyᵢ for its support vectors only, grouped by class; this puts each αᵢ back
    at its point. The solution's `tol` is the model's (1e-3 by default), or 1e-6 if that is less.

    Parameters
    ----------
    model, X, y
        The model, and the very data that it was fitted on.

    Raises
    ------
    InvalidInputError
        If the model solved another problem: more classes, weights, a precomputed kernel.

    Examples
    --------
    >>> X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
    >>> from_sklearn(svm.SVC(kernel="linear").fit(X, y), X, y).alpha.tolist()
    [0.25, 0.0, 0.25]
    """
    _require_plain_svc(model)
    problem = Problem(X, y)
    if set(problem.classes) != set(model.classes_.tolist()):
        raise _refusal("other_labels", fitted=model.classes_.tolist(), given=list(problem.classes))
    if problem.X.shape != model.shape_fit_:
        raise _refusal("other_shape", fitted=model.shape_fit_, given=problem.X.shape)
    problem = problem.replace(
        C=model.C * getattr(model, "class_weight_", [1])[0],
        kernel=named_kernel(model.kernel, problem.X, model.degree, model.gamma, model.coef0),
        positive=model.classes_[1],
    )
    alpha = np.zeros(len(problem.y))
    alpha[model.support_] = as_array("alpha", model.dual_coef_)[0] * problem.y[model.support_]
    b, tol = model.intercept_[0], max(model.tol, TOLERANCE)
    method = model.solution_.method if isinstance(model, SVC) else "scikit-learn"
    solution = Solution(problem, alpha, b, tol=tol, method=method)
    _require_same_problem(model, X, solution)
    return solution


def _refusal(key: str, **values: Any) -> InvalidInputError:
    return InvalidInputError(say(f"estimator.{key}", **values))


def _require_plain_svc(model: Any) -> None:
    kind = type(model).__name__
    if hasattr(model, "steps"):
        raise _refusal("pipeline")
    if hasattr(model, "best_estimator_"):
        raise _refusal("search", kind=kind)
    if not isinstance(model, svm.SVC | SVC):
        raise _refusal(kind if kind in ("LinearSVC", "NuSVC") else "not_svc", kind=kind)
    if not hasattr(model, "support_"):
        raise _refusal("not_fitted")
    if len(model.classes_) != 2:
        raise _refusal("multiclass", count=len(model.classes_))
    if model.kernel == "precomputed":
        raise _refusal("precomputed")
    if np.ptp(weights := getattr(model, "class_weight_", [1])):
        raise _refusal("class_weight", weights=list(map(float, weights)))


def _require_same_problem(model: Any, X: Any, solution: Solution) -> None:
    """Refuse other data, changed parameters and sample weights. A poor fit is the judge's case."""
    problem, alpha, support = solution.problem, solution.alpha, model.support_
    stored = as_array("X", model.support_vectors_)  # Empty for a callable kernel.
    moved = (stored != problem.X[support]).any(axis=1) if stored.size else False
    if (wrong := support[moved | (alpha[support] < 0)]).size:
        raise _refusal("other_data", x=symbol("x", wrong.min()))

    # How far single precision can move f(x): its terms are at most αᵢ K(x, x) in size.
    longest = problem.X[[np.einsum("ij,ij->i", problem.X, problem.X).argmax()]]
    rounding = FLOAT32 * (1 + alpha.sum() * abs(problem.kernel(longest, longest).item()))
    probes = np.unique(np.linspace(0, len(alpha) - 1, PROBES).astype(int))
    theirs = model.decision_function(_safe_indexing(X, probes))
    if not np.allclose(solution.decision_function(problem.X[probes]), theirs, atol=rounding):
        raise _refusal("changed")

    # Sample weights leave no trace but their bounds: α above C, or stuck below it with slack.
    slack = solution.margins < 1 - 10 * (solution.tol + rounding)
    stuck = slack & (alpha > 0) & (alpha < problem.C) & (model.fit_status_ == 0)
    if (weighted := np.flatnonzero(stuck | (alpha > problem.C * (1 + TOLERANCE)))).size:
        i = weighted[0]
        raise _refusal("sample_weight", a=symbol("α", i), alpha=show(alpha[i]), C=show(problem.C))
