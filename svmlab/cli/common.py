"""What the subcommands share: the language option, and mistakes shown without a traceback."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from svmlab.words.errors import ConvergenceError, SvmlabError
from svmlab.words.phrases import file_trouble, say, translate
from svmlab.words.printing import SPELL
from svmlab.words.writing import write_whole

FAILED, BAD_INPUT = 1, 2  # Exit codes; 0 is success.


LangOption = Annotated[Literal["en", "zh"], typer.Option(help="Language of the text.")]


def echo(*things: object) -> None:
    """Print reports or plain text. Text is never read as markup."""
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    for thing in things:
        console.print(thing, soft_wrap=isinstance(thing, str))


def create(path: Path, content: bytes) -> bool:
    """Write a file unless one is there already; say whether it now holds this content."""
    try:
        write_whole(path, content, replace=False)
    except FileExistsError:
        return path.read_bytes() == content
    return True


def spell_for_streams(lang: str = "en") -> None:
    """Write in the encoding that the reader expects, and spell out what it lacks.

    UTF-8 takes the place of ASCII, and of an encoding that lacks the whole language.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            has_language = say("report.pass", lang).encode(stream.encoding, "ignore")
            keep = has_language and stream.encoding != "ascii"
            stream.reconfigure(encoding=stream.encoding if keep else "utf-8", errors=SPELL)


@contextmanager
def running(lang: str = "en") -> Iterator[None]:
    """Run a command, and turn a user's mistake into one message and an exit code."""
    spell_for_streams(lang)
    try:
        yield
    except SvmlabError as error:
        typer.echo(translate(error.args[0], lang), err=True)
        raise typer.Exit(FAILED if isinstance(error, ConvergenceError) else BAD_INPUT) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        place = error.filename or say("report.output")
        typer.echo(translate(file_trouble(place, error), lang), err=True)
        raise typer.Exit(BAD_INPUT) from None
