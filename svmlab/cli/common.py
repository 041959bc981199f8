"""What the subcommands share: the language option, and mistakes shown without a traceback."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from svmlab.words.errors import ConvergenceError, SvmlabError
from svmlab.words.phrases import file_trouble, translate

FAILED, BAD_INPUT = 1, 2  # Exit codes; 0 is success.


class Language(StrEnum):
    """The languages of the catalogue."""

    en = "en"
    zh = "zh"


LangOption = Annotated[Language, typer.Option(help="Language of the text.")]


def show(*things: Any) -> None:
    """Print reports or plain text. Text is never read as markup."""
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    for thing in things:
        console.print(thing, soft_wrap=isinstance(thing, str))


def create(path: Path, content: bytes) -> bool:
    """Write a file unless one is there already; say whether it now holds this content."""
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return path.read_bytes() == content
    return True


@contextmanager
def running(lang: str = "en") -> Iterator[None]:
    """Run a command: write UTF-8, and turn a user's mistake into one message and an exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        yield
    except SvmlabError as error:
        typer.echo(translate(error.args[0], lang), err=True)
        raise typer.Exit(FAILED if isinstance(error, ConvergenceError) else BAD_INPUT) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        typer.echo(translate(file_trouble(error.filename, error), lang), err=True)
        raise typer.Exit(BAD_INPUT) from None
