"""Derivations that are checked line by line."""

from svmlab.derivations.attempt import Attempt
from svmlab.derivations.derivation import NAMES, Derivation, derive
from svmlab.derivations.steps import Step

__all__ = ["NAMES", "Attempt", "Derivation", "Step", "derive"]
