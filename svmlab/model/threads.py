"""Large jobs are cut into tiles that fit a core's cache, and the tiles spread over the cores.

BLAS is held to one thread meanwhile. It would only parallelise the matrix product, not the `exp`
after it, and its idle threads spin on the cores that ours need.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

    from threadpoolctl import LibController

Result = TypeVar("Result")

_lock = threading.Lock()
_users = 0
_taken: dict["LibController", int] = {}  # How many threads each library had.


@cache
def _blas(with_scipy: bool) -> list["LibController"]:
    """The BLAS libraries now loaded. SciPy brings its own, so look again once it is imported."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


@cache
def _pool(process: int) -> "ThreadPoolExecutor":
    """One pool per process, since threads do not survive a fork."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(thread_name_prefix="svmlab")


def _allowed(counts: list[int]) -> int:
    """As many threads as BLAS may use, given each library's count.

    Some libraries, such as SCS's, are built without threads, so the most that any has counts.
    Apple's Accelerate cannot be asked, so there the usual variable does.
    """
    if counts:
        return max(counts)
    setting = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(setting)) if setting.isdigit() else os.cpu_count() or 1


@contextmanager
def own_threads() -> Iterator[int]:
    """Take over as many threads as BLAS was allowed; the last user to leave gives them back."""
    global _users, _taken
    with _lock:
        if not _users:
            libraries = _blas("scipy.linalg" in sys.modules)
            _taken = {library: library.num_threads or 1 for library in libraries}
            for library in libraries:
                library.set_num_threads(1)
        _users += 1
    try:
        yield _allowed(list(_taken.values()))
    finally:
        with _lock:
            _users -= 1
            for library, count in () if _users else _taken.items():
                library.set_num_threads(count)


def in_parts(
    job: Callable[[slice], Result], length: int, size: int, parallel: bool = True
) -> list[Result]:
    """Run a job on consecutive slices of at most `size`. The results come in order."""
    if length <= size:
        return [job(slice(0, length))]
    count = 2 * -(-length // (2 * size))
    parts = [slice(length * k // count, length * (k + 1) // count) for k in range(count)]
    if not parallel:
        return [job(part) for part in parts]
    waiting, results = iter(list(enumerate(parts))), {}  # Each thread takes the next part.

    def work() -> None:
        for k, part in waiting:
            results[k] = job(part)

    with own_threads() as workers:
        helpers = []
        with suppress(RuntimeError):  # Where no thread can start, as in Pyodide, this one does all.
            for _ in range(workers - 1):
                helpers.append(_pool(os.getpid()).submit(work))
        try:
            work()
        finally:  # After Ctrl-C too, the helpers stop with the part that they are on.
            list(waiting)
            for helper in helpers:
                helper.result()
    return [results[k] for k in range(count)]
