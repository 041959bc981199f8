"""`svmlab lab`: the course, in a folder of the user's own."""

import json
import os
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from svmlab.cli.common import LangOption, create, echo, running
from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import say

LAB_EXTRA = ("jupyterlab", "ipywidgets", "anywidget")
FIRST_PAGE = "00-contents.ipynb"

# An answer is either folded into a cell's text, or is a whole cell with a tag.
FOLD, TAG = "<details><summary>Answer</summary>", "answer"
NOT_RUN: dict[str, object] = {"cell_type": "code", "execution_count": None, "outputs": []}


def course() -> list[Path]:
    """The notebooks. A wheel has them inside the package, and a checkout beside it."""
    package = Path(__file__).parents[1]
    home = package if (package / "notebooks").is_dir() else package.parent
    return sorted((home / "notebooks").glob("*.ipynb"))


def without_answers(content: bytes) -> bytes:
    """A notebook with no answer and no output, and an empty cell where each answer stood."""
    notebook = json.loads(content)
    cells: list[dict[str, object]] = []
    for cell in notebook["cells"]:
        text, folds = re.subn(rf"\s*{FOLD}.*?</details>", "", "".join(cell["source"]), flags=re.S)
        tagged = TAG in cell["metadata"].get("tags", [])
        if cell["cell_type"] == "code":
            cell |= NOT_RUN
        if text and not tagged:
            cells.append(cell | {"source": text.splitlines(keepends=True)})
        if (tagged or (folds and text)) and cells[-1]["source"]:
            cells.append(NOT_RUN | {"id": f"{cell['id']}-work", "metadata": {}, "source": []})
    return json.dumps(notebook | {"cells": cells}, indent=1, ensure_ascii=False).encode() + b"\n"


def lab(
    directory: Annotated[
        Path, Argument(metavar="DIR", help="Where to keep your copy of the course.")
    ] = Path("svmlab-notebooks"),
    copy_only: Annotated[bool, Option("--copy-only", help="Copy the notebooks, and stop.")] = False,
    no_answers: Annotated[
        bool, Option("--no-answers", help="Copy an edition without the answers.")
    ] = False,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Print JupyterLab's address only.")
    ] = False,
    ip: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Where to listen, such as a container's address."),
    ] = None,
    lang: LangOption = "en",
) -> None:
    """Copy the course notebooks to a folder and open their contents page. Your edits are kept."""
    with running(lang):
        if not copy_only and (missing := [name for name in LAB_EXTRA if not find_spec(name)]):
            raise InvalidInputError(say("lab.no_extra", missing=", ".join(missing)))
        if no_answers:  # A copy that is kept would hand the answers out after all.
            for target in (directory / notebook.name for notebook in course()):
                if target.is_file() and FOLD.encode() in target.read_bytes():
                    raise InvalidInputError(say("lab.has_answers", path=target))
        directory.mkdir(parents=True, exist_ok=True)
        copied = 0
        for notebook in course():
            target, content = directory / notebook.name, notebook.read_bytes()
            copied += not target.exists()
            if not create(target, without_answers(content) if no_answers else content):
                echo(say("lab.kept", lang, path=target))
        echo(say("lab.copied", lang, count=copied, folder=directory))
        if not copy_only:
            from jupyterlab.labapp import LabApp

            options = [str(directory.resolve()), f"--LabApp.default_url=/lab/tree/{FIRST_PAGE}"]
            if no_browser:
                options.append("--no-browser")
            if ip:
                options.append(f"--ip={ip}")
            if os.name == "posix" and os.geteuid() == 0:  # A container often has no other user.
                options.append("--allow-root")
            # In this process, so that Ctrl+C reaches JupyterLab and its kernels can import svmlab.
            LabApp.launch_instance(argv=options)
