"""The judge: the KKT conditions, recomputed from the problem's data for anyone's answer."""

from svmlab.kkt.conditions import Condition
from svmlab.kkt.report import KKTReport, check_kkt

__all__ = ["Condition", "KKTReport", "check_kkt"]
