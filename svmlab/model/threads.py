"""Large jobs are cut into tiles that fit a core's cache, and the tiles spread over the cores.

BLAS is held to one thread meanwhile. It would only parallelise the matrix product, not the `exp`
after it, and its idle threads spin on the cores that ours need.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

Result = TypeVar("Result")

_lock = threading.Lock()
_limits = ExitStack()
_users = 0
_workers = 1


@cache
def _blas(with_scipy: bool) -> Any:
    """The BLAS libraries now loaded. SciPy brings its own, so look again once it is imported."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@cache
def _pool(process: int) -> Any:
    """One pool per process, since threads do not survive a fork."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(thread_name_prefix="svmlab")


@contextmanager
def own_threads() -> Iterator[int]:
    """Take over as many threads as BLAS was allowed; the last user to leave gives them back."""
    global _users, _workers
    with _lock:
        if not _users:
            blas = _blas("scipy.linalg" in sys.modules)
            allowed = [library.num_threads for library in blas.lib_controllers]
            _workers = min(allowed, default=os.cpu_count() or 1)
            _limits.enter_context(blas.limit(limits=1))
        _users += 1
    try:
        yield _workers
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limits.close()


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
        helpers = [_pool(os.getpid()).submit(work) for _ in range(workers - 1)]
        try:
            work()
        finally:  # After Ctrl-C too, the helpers stop with the part that they are on.
            list(waiting)
            for helper in helpers:
                helper.result()
    return [results[k] for k in range(count)]
