"""`svmlab homework`: a sheet for each student, and worked solutions."""

from pathlib import Path
from typing import Annotated

import typer

from svmlab.cli.common import LangOption, Language, running, show
from svmlab.words.phrases import say

KIND_HELP = "hard_margin, soft_margin, kernel, smo_step or kkt. Repeat for several; by default all."
SEED_HELP = "Variant n uses this seed plus n. Keep it private: it gives the answers away."


def homework(
    directory: Annotated[Path, typer.Argument(help="Where sheets/ and solutions/ go.")],
    variants: Annotated[int, typer.Option(help="How many different sheets.")] = 1,
    kind: Annotated[list[str] | None, typer.Option(help=KIND_HELP)] = None,
    seed: Annotated[int, typer.Option(help=SEED_HELP)] = 0,
    lang: LangOption = Language.en,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace existing files.")] = False,
) -> None:
    """Write homework sheets and separate worked solutions, as Markdown and LaTeX."""
    with running(lang):
        from svmlab.exercises import KINDS, write_sheets

        kinds = kind or KINDS
        write_sheets(directory, variants, kinds=kinds, seed=seed, lang=lang, overwrite=overwrite)
        folders = {name: directory / name for name in ("sheets", "solutions")}
        show(say("homework.written", lang, count=variants, **folders))
