"""What pip would do on Colab and in Pyodide, judged from the declared requirements."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"
PROJECT = tomllib.loads(PYPROJECT.read_text("utf-8"))["project"]
REQUIRED = list(map(Requirement, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["lab"]))
ON_COLAB = {
    "numpy": "2.1.3",
    "pandas": "2.2.3",
    "scikit-learn": "1.6.1",
    "rich": "13.9.4",
    "ipywidgets": "7.7.1",
    "traitlets": "5.7.1",
}


@pytest.mark.parametrize("name", ON_COLAB)
def test_colab_keeps_its_own_version(name):
    [wanted] = [requirement for requirement in REQUIRED if requirement.name == name]
    assert ON_COLAB[name] in wanted.specifier


@pytest.mark.parametrize(
    ("platform", "name"), [("emscripten", "cvxpy-base"), ("linux", "cvxpy"), ("win32", "cvxpy")]
)
def test_cvxpy_is_asked_for_under_the_platforms_name(platform, name):
    asked = [r for r in REQUIRED if not r.marker or r.marker.evaluate({"sys_platform": platform})]
    assert [r.name for r in asked if r.name.startswith("cvxpy")] == [name]
