"""A time limit for a student's function, since a faulty SMO often loops for ever."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Not an `Exception`, so that an ``except Exception`` in the student's loop lets it through."""


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` in this thread at its first Python instruction after so many seconds.

    An alarm signal would not work on Windows, and a function defined in a notebook cannot always
    be sent to another process.
    """
    target = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(OutOfTime)
    timer = threading.Timer(seconds, ctypes.pythonapi.PyThreadState_SetAsyncExc, target)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
