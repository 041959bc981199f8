"""`svmlab check` on each model, against scikit-learn and worked answers."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn import svm
from typer.testing import CliRunner

import svmlab
from svmlab.cli import app
from svmlab.cli.check_formulation import formulation

X = np.array([[1, 1], [2, 1], [1, 3], [3, 2], [2, 3], [4, 3], [3, 3], [4, 4]])
Y, T = np.array([0] * 6 + [1] * 2), np.array([0, 1.4, 1.8, 3.3, 4, 4.2, 5.5, 6])
W = np.where(Y, 3, 1)
FIT = {"kernel": "linear", "tol": 1e-9}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savetxt("data.csv", np.c_[X, Y, T, W], "%g", ",", header="a,b,label,t,w", comments="")


def check(options):
    result = CliRunner().invoke(app, ["check", "data.csv", "--features", "a,b", *options.split()])
    assert result.exception is None or isinstance(result.exception, SystemExit)
    return result


def solved(options):
    found = json.loads(check(f"{options} --json").stdout)
    assert found["ok"] and len(found["cross_check"]["routes"]) == 3
    return found["solution"]


@pytest.mark.parametrize("options", ["--class-weight 1=3", "--weights w"])
def test_weights(options):
    found = solved(options)
    assert [*found["w"], found["b"]] == pytest.approx([0.4, 0.8, -3.8])


@pytest.mark.parametrize(
    ("options", "peer", "y", "scale"),
    [
        ("--class-weight balanced", svm.SVC(class_weight="balanced", **FIT), Y, lambda s: 1),
        ("--model nu-svc --nu 0.45", svm.NuSVC(nu=0.45, **FIT), Y, lambda s: 1 / s["rho"]),
        ("--model svr --label t --epsilon 0.25", svm.SVR(epsilon=0.25, **FIT), T, lambda s: 1),
        ("--model nu-svr --label t --C 10", svm.NuSVR(C=10, **FIT), T, lambda s: 1),
        ("--model one-class --nu 0.3", svm.OneClassSVM(nu=0.3, **FIT), None, lambda s: 0.3 * 8),
    ],
)
def test_each_model_agrees_with_scikit_learn(options, peer, y, scale):
    found = solved(options)
    assert np.multiply(found["w"], scale(found)) == pytest.approx(peer.fit(X, y).coef_[0], abs=1e-4)


def test_the_squared_hinge_has_alpha_twice_c_xi():
    found = solved("--loss squared_hinge --C 2")
    xi = np.maximum(0, 1 - (2 * Y - 1) * (X @ found["w"] + found["b"]))
    assert found["alpha"] == pytest.approx(4 * xi, abs=1e-6)


def test_a_regressions_multipliers_in_either_form():
    options = "--model svr --label t"
    found = solved(options)
    outside = abs(T - X @ found["w"] - found["b"]) > 0.1 + 1e-6
    assert found["outside_tube"] == outside.sum()
    alpha, star = np.array(found["alpha"]), np.array(found["alpha_star"])
    np.savetxt("one.txt", alpha - star)
    np.savetxt("two.txt", np.c_[star, alpha], header="alpha_star alpha", comments="")
    np.savetxt("swapped.txt", np.c_[star, alpha], header="alpha alpha*", comments="")
    codes = [check(f"{options} --alpha {name}.txt").exit_code for name in ["one", "two", "swapped"]]
    assert codes == [0, 0, 1]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--nu 0.3", "nu-svc, nu-svr, one-class"),
        ("--model one-class --C 2", "has no --C"),
        ("--model nu-svc --nu 0.9", "0.5"),
        ("--class-weight ill=3", "1=3,0=1"),
        ("--model svr --label t --class-weight balanced", "has no --class-weight"),
        ("--model tree", "'nu-svr'"),
    ],
)
def test_an_option_that_does_not_fit(options, words):
    result = check(options)
    assert result.exit_code == 2 and words in result.stderr


def test_a_regressions_page():
    assert check("--model nu-svr --label t --report page.html").exit_code == 0
    page = Path("page.html").read_text(encoding="utf-8")
    assert "Outside the tube" in re.search('alt="(.*?)"', page)[1]
    assert "Support vector regression with C = 1, ν = 0.5" in page


KERNEL_TERM = "1/2 Σᵢ Σⱼ αᵢαⱼyᵢyⱼK(xᵢ, xⱼ)"


@pytest.mark.parametrize(
    ("problem", "primal", "dual"),
    [
        (svmlab.Problem(X, Y), "", f"Σᵢ αᵢ − {KERNEL_TERM}"),
        (svmlab.Problem(X, Y, 1, weights=W), " + Σᵢ Cᵢξᵢ", f"Σᵢ αᵢ − {KERNEL_TERM}"),
        (
            svmlab.Problem(X, Y, 1, loss="squared_hinge"),
            " + C Σᵢ ξᵢ²",
            f"Σᵢ αᵢ − {KERNEL_TERM} − 1/(4C) Σᵢ αᵢ²",
        ),
        (svmlab.NuProblem(X, Y, 0.3), " − νρ + 1/N Σᵢ ξᵢ", f"−{KERNEL_TERM}"),
        (
            svmlab.NuProblem(X, Y, 0.9, class_weight={1: 3}),
            " − νρ + 1/N Σᵢ sᵢξᵢ",
            f"−{KERNEL_TERM}",
        ),
        (svmlab.OneClassProblem(X), " − ρ + 1/(νN) Σᵢ ξᵢ", "−1/2 Σᵢ Σⱼ αᵢαⱼK(xᵢ, xⱼ)"),
        (
            svmlab.RegressionProblem(X, T),
            " + C Σᵢ (ξᵢ + ξᵢ*)",
            "Σᵢ tᵢ(αᵢ − αᵢ*) − 1/2 Σᵢ Σⱼ (αᵢ − αᵢ*)(αⱼ − αⱼ*)K(xᵢ, xⱼ) − ε Σᵢ (αᵢ + αᵢ*)",
        ),
    ],
)
def test_the_formulation_is_the_books(problem, primal, dual):
    first, second = formulation(problem)[1].rows
    assert first[1] == f"min 1/2 ‖w‖²{primal}"
    assert second[1].startswith("max D(α") and second[1].endswith(f") = {dual}")
