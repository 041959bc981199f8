"""LaTeX, Beamer and Markdown."""

import re
import shutil
import subprocess

import pytest

from svmlab import Polynomial, Problem, datasets, derive
from svmlab.derivations import NAMES
from svmlab.derivations.algebra.parser import parse
from svmlab.derivations.algebra.typeset import rows

X, y = datasets.separable(8)
HARD = Problem(X.round(1), y)
CURVED = HARD.replace(C=1, kernel=Polynomial(3, coef0=1))
PROBLEMS = {
    **dict.fromkeys(NAMES, HARD),
    **dict.fromkeys(["soft_margin_dual", "duality_gap", "smo_update"], HARD.replace(C=0.3)),
    **dict.fromkeys(["kernel_dual", "polynomial_features"], CURVED),
}


def test_a_formula_is_typeset_as_in_the_books():
    assert rows(parse("∂L/∂w = w − Σᵢ αᵢyᵢxᵢ"), 30) == [
        r"\frac{\partial L}{\partial w} = w - \sum_{i=1}^{N} \alpha_{i} y_{i} x_{i}"
    ]


@pytest.mark.parametrize("name", NAMES)
def test_what_is_typeset_reads_back_as_what_was_proved(name):
    derivation = derive(name)
    for step in derivation.steps:
        for line in step.given if step.proved else ():
            if not re.search(r"max|min|s\.t\.|∀", line):
                [latex] = rows(parse(line), width=1000)
                assert derivation.check(latex, step.number - 1), latex


def test_breaking_a_line_loses_nothing():
    line = parse(derive("hard_margin_dual", HARD).steps[12].numbers[0])
    broken = rows(line, 26)
    assert len(broken) > 5
    assert " ".join(broken).replace(r"\qquad {}", "").split() == rows(line, 10_000)[0].split()


@pytest.mark.parametrize("name", NAMES)
def test_both_languages_have_the_same_formulas(name):
    english, chinese = (derive(name, lang=lang).to_markdown().split("$$") for lang in ("en", "zh"))
    assert english[1::2] == chinese[1::2]
    assert len(english[1::2]) == len(derive(name).steps)
    assert all(re.search("[一-鿿]", text) for text in chinese[::2])


def test_jupyter_gets_markdown():
    from IPython.core.formatters import DisplayFormatter

    data, _ = DisplayFormatter().format(derive("width"))
    assert set(data) == {"text/plain", "text/markdown"}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs TeX Live")
@pytest.mark.parametrize("kind", ["article", "beamer"])
def test_latex_compiles_and_nothing_overflows(kind, tmp_path):
    body = "\n".join(derive(*case).to_latex(beamer=kind == "beamer") for case in PROBLEMS.items())
    source = (
        rf"\documentclass{{{kind}}}\usepackage{{amsmath}}\begin{{document}}{body}\end{{document}}"
    )
    (tmp_path / "all.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-800:]
    assert not re.findall("Overfull.*", run.stdout)
