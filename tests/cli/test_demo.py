from typer.testing import CliRunner

from svmlab.cli import app


def test_the_demo_shows_everything_and_keeps_a_users_file(tmp_path):
    mine = tmp_path / "4_kernel_dual.png"
    mine.write_text("mine")
    result = CliRunner().invoke(app, ["demo", str(tmp_path)])
    assert result.exit_code == 0
    for words in ["hard-margin primal", "soft-margin dual", "kernel dual", "KKT conditions"]:
        assert words in result.output
    assert result.output.count("The routes agree") == 3 and "✗" not in result.output
    assert mine.read_text() == "mine" and "was kept" in result.output
    assert sum(path.read_bytes().startswith(b"\x89PNG") for path in tmp_path.iterdir()) == 3


def test_a_file_in_place_of_the_folder_is_a_message(tmp_path):
    (tmp_path / "taken").write_text("")
    result = CliRunner().invoke(app, ["demo", str(tmp_path / "taken")])
    assert result.exit_code == 2 and "Cannot use" in result.output
