"""`svmlab homework`: a sheet for each student, and worked solutions."""

from pathlib import Path
from typing import Annotated

import typer

from svmlab.cli.common import LangOption, Language, running, show
from svmlab.words.phrases import say

KIND_HELP = "hard_margin, soft_margin, kernel, smo_step or kkt. Repeat for several; by default all."
SEED_HELP = "Remake a class's sheets from its seed. By default the folder's, or a new secret one."
GUESSABLE = 10**12  # A student's computer could try every seed below this.


def homework(
    directory: Annotated[Path, typer.Argument(help="Where sheets/ and solutions/ go.")],
    variants: Annotated[int, typer.Option(help="How many different sheets.")] = 1,
    kind: Annotated[list[str] | None, typer.Option(help=KIND_HELP)] = None,
    seed: Annotated[int | None, typer.Option(help=SEED_HELP)] = None,
    lang: LangOption = Language.en,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace existing files.")] = False,
) -> None:
    """Write homework sheets and separate worked solutions, as Markdown and LaTeX."""
    with running(lang):
        from svmlab.exercises import KINDS, write_sheets
        from svmlab.exercises.seeds import RECORD, Record

        kinds = kind or KINDS
        write_sheets(directory, variants, kinds=kinds, seed=seed, lang=lang, overwrite=overwrite)
        folders = {name: directory / name for name in ("sheets", "solutions")}
        show(say("homework.written", lang, count=variants, **folders))
        record = Record.read(directory, lang)
        show(say("homework.class_seed", lang, seed=record.seed, path=directory / RECORD))
        if record.seed < GUESSABLE:
            show(say("homework.guessable", lang))
        if older := [row["sheet"] for row in record.sheets if row["sheet"] > variants]:
            show(say("homework.older", lang, first=older[0], last=older[-1]))
