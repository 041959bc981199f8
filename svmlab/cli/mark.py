"""`svmlab mark`: scores and feedback for a class's answers."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from svmlab.cli.common import LangOption, echo, running
from svmlab.words.phrases import say

ANSWERS_HELP = "CSV or .xlsx, with the columns sheet, kind, quantity and answer."


def mark(
    directory: Annotated[Path, Argument(help="The folder that `svmlab homework` wrote.")],
    answers: Annotated[Path, Argument(help=ANSWERS_HELP)],
    out: Annotated[Path, Option(help="Where the marks go: CSV, or .xlsx.")],
    lang: LangOption = "en",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the marks.")] = False,
) -> None:
    """Mark a class's answers, and list those that need your own eyes."""
    with running(lang):
        from svmlab.exercises import mark_class

        echo(mark_class(directory, answers, out, lang=lang, overwrite=overwrite))
        echo(say("mark.written", lang, path=out))
