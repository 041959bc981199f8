"""Our solvers behind scikit-learn's interface."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from svmlab.estimator.kernels import named_kernel
from svmlab.model.arrays import Matrix, Vector, as_array
from svmlab.model.kernels import Kernel
from svmlab.model.problem import Problem
from svmlab.model.solution import TOLERANCE
from svmlab.solving import solve
from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import say


class SVC(ClassifierMixin, BaseEstimator):
    """A binary support vector classifier whose every fit is a `Solution` to check and to draw.

    Parameters
    ----------
    C, kernel, degree, gamma, coef0
        As in `sklearn.svm.SVC`, with the same defaults. ``C=math.inf`` is the hard margin.
        The kernel is "linear", "poly", "rbf", "sigmoid" or a callable ``k(A, B)``.
    tol, method
        As in `svmlab.solve`.

    Attributes
    ----------
    solution_
        The `Solution`. Its +1 class is ``classes_[1]``: scikit-learn goes by sort order alone.
    classes_, support_, support_vectors_, n_support_, dual_coef_, intercept_, coef_
        As in `sklearn.svm.SVC`: `dual_coef_` holds αᵢyᵢ, the negative class first.

    Examples
    --------
    >>> model = SVC(kernel="linear").fit([[3, 3], [4, 3], [1, 1]], ["yes", "yes", "no"])
    >>> model.support_.tolist(), model.dual_coef_.round(6).tolist()
    ([2, 0], [[-0.25, 0.25]])
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = TOLERANCE,
        method: str = "smo",
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.method = method

    def fit(self, X: Any, y: Any) -> Self:
        """Solve the problem on these points. Sparse input is filled in."""
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(y)
        X, classes = as_array("X", X), np.unique(y)
        if len(classes) != 2:
            key = "estimator.one_class" if len(classes) == 1 else "estimator.many_classes"
            raise InvalidInputError(say(key, count=len(classes)))
        kernel = named_kernel(self.kernel, X, self.degree, self.gamma, self.coef0)
        names = getattr(self, "feature_names_in_", None)
        problem = Problem(X, y, self.C, kernel, positive=classes[1], feature_names=names)
        solution = solve(problem, self.method, self.tol)

        signs = problem.y[solution.support]
        support = solution.support[np.argsort(signs, kind="stable")]
        self.solution_, self.classes_ = solution, classes
        self.support_, self.support_vectors_ = support.astype(np.int32), X[support]
        self.n_support_ = np.array([(signs < 0).sum(), (signs > 0).sum()], dtype=np.int32)
        self.dual_coef_ = (solution.alpha * problem.y)[None, support]
        self.intercept_ = np.array([solution.b])
        self.shape_fit_, self.fit_status_ = X.shape, 0  # A fit that fails raises instead.
        return self

    @property
    def coef_(self) -> Matrix:
        """w, as one row. Only the linear kernel has it."""
        check_is_fitted(self)
        return self.solution_.w[None, :]

    def decision_function(self, X: Any) -> Vector:
        """f(x) at each row of X; positive for ``classes_[1]``."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return self.solution_.decision_function(X)

    def predict(self, X: Any) -> Vector:
        """The class of each row of X."""
        positive = self.decision_function(X) >= 0
        return self.classes_[positive.astype(int)]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "solution_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        return tags
