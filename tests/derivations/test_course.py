"""The folded answers of the lessons, and the map of the course in docs/course.md."""

import pkgutil
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest

import svmlab
from svmlab.derivations import NAMES
from svmlab.model.kernels import feature_count

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("number", range(1, 7))
def test_the_folded_answers_are_right(number):
    [file] = (ROOT / "notebooks").glob(f"{number}-*.ipynb")
    cells = nbformat.read(file, as_version=4).cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    answers = re.findall(r"```python\n(.*?)```", prose, flags=re.DOTALL)
    assert len(answers) >= 3
    names = {}
    for source in code + answers:
        exec(re.sub(r"(?m)^(gallery|plot|widgets)\..*", "", source), names)  # Without pictures.


def test_the_map_of_the_course_names_only_what_exists():
    page = (ROOT / "docs/course.md").read_text(encoding="utf-8")
    names = re.findall("`(.*?)`", "\n".join(re.findall(r"(?m)^\|.*::.*", page)))
    assert {name.strip('"') for name in names if name.startswith('"')} == set(NAMES)
    for name in names:
        if "::" in name:
            file, test = name.split("::")
            assert f"def {test}(" in (ROOT / "tests" / file).read_text(encoding="utf-8"), name
        elif not name.startswith('"'):
            assert pkgutil.resolve_name(f"svmlab.{name}")


def test_the_soft_margin_minimises_the_hinge_loss():
    X, y = svmlab.datasets.overlapping(30, seed=5)
    solution = svmlab.solve(svmlab.Problem(X, y, C=2))

    def regularised_loss(w, b):
        return w @ w / 2 + 2 * np.maximum(0, 1 - y * (X @ w + b)).sum()

    least = regularised_loss(solution.w, solution.b)
    assert least == pytest.approx(solution.dual_objective, rel=1e-5)
    for *dw, db in np.random.default_rng(0).normal(0, 0.05, (100, 3)):
        assert regularised_loss(solution.w + dw, solution.b + db) > least


def test_the_classifier_is_the_sign():
    solution = svmlab.solve(svmlab.Problem(*svmlab.datasets.li_hang_example()))
    points = np.random.default_rng(0).uniform(0, 4, (50, 2))
    assert (solution.predict(points) == np.sign(points @ [0.5, 0.5] - 2)).all()


def test_an_explicit_map_has_a_feature_per_monomial():
    kernel, X = svmlab.Polynomial(3, coef0=1), np.ones((1, 4))
    monomials = sum(sum(powers) <= 3 for powers in np.ndindex(4, 4, 4, 4))
    assert feature_count(kernel, X) == kernel.features(X).shape[1] == monomials


def test_a_point_on_the_margin_need_not_be_a_support_vector():
    problem = svmlab.Problem([[2, 2], [4, 0], [0, 0]], [1, 1, -1])
    for solution in (svmlab.solve(problem), svmlab.solve_exact(problem)):
        assert solution.margins.astype(float) == pytest.approx([1, 1, 1])
        assert solution.support.tolist() == [0, 2]
