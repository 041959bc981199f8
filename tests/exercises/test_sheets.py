import re
import shutil
import subprocess

import pytest
from typer.testing import CliRunner

from svmlab import homework
from svmlab.cli import app
from svmlab.exercises import KINDS, write_sheets
from svmlab.plot.fonts import chinese_font


def run(*arguments):
    return CliRunner().invoke(app, ["homework", *map(str, arguments)])


def test_sheets_hold_the_questions_and_nothing_else(tmp_path):
    assert run(tmp_path, "--variants", 2, "--seed", 90210).exit_code == 0
    sheets = sorted(file.name for file in (tmp_path / "sheets").iterdir())
    assert sheets == ["sheet-01.md", "sheet-01.tex", "sheet-02.md", "sheet-02.tex"]
    for name in sheets:
        assert not re.search(
            "9021|Answer|Residual|png", (tmp_path / "sheets" / name).read_text("utf-8")
        )
    sheet = (tmp_path / "sheets/sheet-02.md").read_text("utf-8")
    for kind in KINDS:
        assert homework(kind, 90212).to_markdown().split("\n\n", 1)[1].strip() in sheet
    solution = (tmp_path / "solutions/solution-02.md").read_text("utf-8")
    figures = re.findall(r"\]\((.*\.png)\)", solution)
    assert "seed 90212" in solution and len(figures) == len(KINDS)
    assert all((tmp_path / "solutions" / name).read_bytes()[1:4] == b"PNG" for name in figures)


def test_existing_files_are_kept_unless_asked(tmp_path):
    mine = tmp_path / "solutions/solution-02.tex"
    mine.parent.mkdir()
    mine.write_text("my notes")
    arguments = [tmp_path, "--variants", 2, "--kind", "kkt"]
    refused = run(*arguments)
    assert refused.exit_code == 2 and "--overwrite" in refused.output
    assert mine.read_text() == "my notes" and not (tmp_path / "sheets").exists()
    assert run(*arguments, "--overwrite").exit_code == 0
    assert mine.read_text("utf-8").startswith(r"\documentclass")


@pytest.mark.parametrize("option", [("--variants", 0), ("--kind", "easy"), ("--seed", -1)])
def test_a_bad_option_writes_nothing(tmp_path, option):
    result = run(tmp_path / "new", *option)
    assert result.exit_code == 2 and "must be" in result.output and not (tmp_path / "new").exists()


@pytest.mark.skipif(not shutil.which("xelatex"), reason="xelatex is not installed")
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_latex_compiles_with_every_character(tmp_path, lang):
    has_ctex = subprocess.run(["kpsewhich", "ctexart.cls"], capture_output=True).returncode == 0
    if lang == "zh" and not (has_ctex and chinese_font()):
        pytest.skip("ctex or a Chinese font is not installed")
    write_sheets(tmp_path, lang=lang)
    command = ["xelatex", "-no-pdf", "-halt-on-error", "-interaction=batchmode", "solution-01.tex"]
    subprocess.run(command, cwd=tmp_path / "solutions", check=True, capture_output=True)
    log = (tmp_path / "solutions/solution-01.log").read_text("utf-8", "replace")
    assert "Missing character" not in log and "Overfull" not in log
