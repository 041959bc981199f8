"""scikit-learn in both directions: our solver as an estimator, and its SVC as a `Solution`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from svmlab.estimator.classifier import SVC
    from svmlab.estimator.fitted import from_sklearn

__all__ = ["SVC", "from_sklearn"]


def __getattr__(name: str) -> Any:
    # On first use, so that a command can have `kernels` without waiting for scikit-learn.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{'classifier' if name == 'SVC' else 'fitted'}"), name)
