"""Kernels by the names and parameters that scikit-learn gives them."""

from typing import Any

from svmlab.model.arrays import Matrix
from svmlab.model.kernels import RBF, Kernel, Linear, Polynomial, Sigmoid
from svmlab.words.phrases import require_choice

PARAMETERS = {
    "linear": (),
    "poly": ("degree", "gamma", "coef0"),
    "rbf": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
}
KERNELS: dict[str, Any] = {"linear": Linear, "poly": Polynomial, "rbf": RBF, "sigmoid": Sigmoid}


def named_kernel(
    kernel: str | Kernel, X: Matrix, degree: int = 3, gamma: float | str = "scale", coef0: float = 0
) -> Kernel:
    """The kernel of that name. For d features, γ "scale" is 1/(d · Var X) and "auto" is 1/d.

    >>> import numpy as np
    >>> named_kernel("rbf", np.array([[0.0], [4.0]]))
    RBF(gamma=0.25)
    """
    if callable(kernel):
        return kernel
    require_choice("kernel", kernel, KERNELS)
    if isinstance(gamma, str):
        require_choice("gamma", gamma, ("scale", "auto"))
        spread = X.shape[1] * (float(X.var()) if gamma == "scale" else 1)
        gamma = 1 / (spread or 1)
    given = {"degree": degree, "gamma": gamma, "coef0": coef0}
    return KERNELS[kernel](**{name: given[name] for name in PARAMETERS[kernel]})
