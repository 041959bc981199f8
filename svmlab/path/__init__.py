"""The solution for every C at once."""

from svmlab.path.result import CPath, Event, c_path

__all__ = ["CPath", "Event", "c_path"]
