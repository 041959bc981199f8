import subprocess
import sys

import pytest
from typer.testing import CliRunner

from svmlab import gallery
from svmlab.cli import app
from svmlab.plot import fonts


def run(*arguments):
    return CliRunner().invoke(app, ["figures", *map(str, arguments)])


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_list_needs_no_folder():
    result = run("--list", "--lang", "zh")
    assert [line.split()[1] for line in result.output.splitlines()] == list(gallery.NAMES)
    assert "支持向量" in result.output


@pytest.mark.parametrize("format", ["png", "pdf", "svg"])
def test_another_process_writes_the_same_bytes(format, tmp_path):
    options = ["duality", "20", "--format", format]
    assert run(tmp_path / "a", *options).exit_code == 0
    command = [sys.executable, "-m", "svmlab", "figures", tmp_path / "b", *options]
    subprocess.run(command, check=True, capture_output=True)
    first = contents(tmp_path / "a")
    assert {f"09_duality.{format}", f"20_gram_matrix.{format}", "index.html"} < set(first)
    assert first == contents(tmp_path / "b")


def test_a_rerun_replaces_our_files_and_keeps_the_users(tmp_path):
    (tmp_path / "README.md").write_text("my notes")
    run(tmp_path, "distance", "losses")
    (tmp_path / "14_losses.png").write_text("retouched")
    before = contents(tmp_path)
    result = run(tmp_path, "distance", "losses", "--theme", "dark")
    after = contents(tmp_path)
    assert result.exit_code == 0 and result.output.count("Kept") == 2
    assert (after["README.md"], after["14_losses.png"]) == (b"my notes", b"retouched")
    assert after["02_distance.png"] != before["02_distance.png"]


def test_the_index_grows_with_the_folder(tmp_path):
    run(tmp_path, "distance")
    run(tmp_path, "smo_animation")
    files = contents(tmp_path)
    for page in (files["README.md"].decode(), files["index.html"].decode()):
        assert all(name in page for name in files if name.endswith(("png", "gif")))
    assert {"24_smo_animation.gif", "frames/smo_animation_01.png"} < set(files)


def test_mistakes_give_a_message_and_write_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "chinese_font", lambda: None)
    (tmp_path / "file").write_text("mine")
    for arguments, remedy in [
        ([], "svmlab figures slides"),
        ([tmp_path / "new", "distance", "margin"], "maximum_margin"),
        ([tmp_path / "new", "--lang", "zh"], fonts.INSTALL),
        ([tmp_path / "file"], "file"),
    ]:
        result = run(*arguments)
        assert result.exit_code == 2 and remedy in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["file"]
