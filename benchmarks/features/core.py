"""Start-up, the CVXPY routes, prediction and the KKT check. `benchmarks.solver` times SMO."""

import tempfile
from collections.abc import Iterator
from functools import partial

import cvxpy as cp
from sklearn.svm import SVC

import svmlab
from benchmarks.problems import clusters
from benchmarks.timing import Row, best_time, python_time

DATA = "[[3, 3], [4, 3], [1, 1]], [1, 1, -1]"


def plain_dual(problem: svmlab.Problem) -> None:
    """The kernel dual as it is usually written."""
    y, alpha = problem.y, cp.Variable(len(problem.y))
    Q = cp.psd_wrap(problem.kernel(problem.X, problem.X) * y * y[:, None])
    objective = cp.Maximize(cp.sum(alpha) - cp.quad_form(alpha, Q) / 2)
    cp.Problem(objective, [y @ alpha == 0, alpha >= 0, alpha <= problem.C]).solve(cp.CLARABEL)


def fresh_check(solution: svmlab.Solution) -> bool:
    """`check_kkt` with nothing remembered from an earlier call."""
    return svmlab.check_kkt(svmlab.Solution(solution.problem.replace(), solution.alpha)).ok


def rows() -> Iterator[Row]:
    """The timings."""
    ours = python_time("-c", f"import svmlab; svmlab.solve(svmlab.Problem({DATA}))")
    theirs = python_time("-c", f"from sklearn.svm import SVC; SVC().fit({DATA})", budget=3)
    yield Row("import and first solve", "API", "3 points", ours, "scikit-learn", theirs)
    yield Row("svmlab --help", "command", "", python_time("-m", "svmlab", "--help"))
    with tempfile.TemporaryDirectory() as folder:
        yield Row("svmlab demo", "command", "", python_time("-m", "svmlab", "demo", folder))

    for N in (20, 200):
        problem = svmlab.Problem(*svmlab.datasets.overlapping(N, 7), C=1)
        yield Row(
            "cross_check", "API", f"{N} points", best_time(partial(svmlab.cross_check, problem))
        )
        yield Row(
            "smo_steps, all",
            "API",
            f"{N} points",
            best_time(lambda p=problem: [*svmlab.smo_steps(p)]),
        )
    for N in (200, 2000):
        problem = svmlab.Problem(*clusters(N, 10), C=1, kernel=svmlab.RBF(0.1))
        jobs = partial(svmlab.solve, problem, "dual"), partial(plain_dual, problem)
        ours, theirs = (best_time(job, budget=N / 200) for job in jobs)
        yield Row("CVXPY kernel dual", "API", f"{N:,} points", ours, "plain quad_form", theirs)
    for N in (2000, 20_000):
        X, y = clusters(N, 20)
        size, problem = f"{N:,} × 20", svmlab.Problem(X, y, C=1)
        for method in ("primal", "dual"):
            seconds = best_time(partial(svmlab.solve, problem, method))
            yield Row(f"CVXPY linear {method}", "API", size, seconds)
        solution = svmlab.solve(problem.replace(kernel=svmlab.RBF(0.05)))
        peer = (
            "SVC.decision_function",
            best_time(partial(SVC(gamma=0.05).fit(X, y).decision_function, X)),
        )
        yield Row(
            "decision_function",
            "API",
            size,
            best_time(partial(solution.decision_function, X)),
            *peer,
        )
        yield Row("check_kkt", "API", size, best_time(partial(fresh_check, solution)), *peer)
