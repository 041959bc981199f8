"""A class set of homework: a sheet for each student, and worked solutions kept apart."""

import io
import os
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path

from svmlab.exercises.exercise import Exercise
from svmlab.exercises.kinds import KINDS, homework
from svmlab.words import escape
from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import require_choice, say

MOST_VARIANTS = 999
DPI = 110
CLASSES = {"en": "article", "zh": "ctexart"}
PREAMBLE = r"""\documentclass[a4paper,11pt]{%s}
\usepackage[margin=22mm]{geometry}
\usepackage{amsmath,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\renewcommand{\arraystretch}{1.25}
\pagestyle{plain}
\begin{document}"""


def write_sheets(
    directory: str | os.PathLike[str],
    variants: int = 1,
    *,
    kinds: Sequence[str] = KINDS,
    seed: int = 0,
    lang: str = "en",
    overwrite: bool = False,
) -> list[Path]:
    """Write sheets/ for the students and solutions/ for the lecturer, in Markdown and LaTeX.

    Variant n, counted from 1, holds ``homework(kind, seed + n)`` for each of the kinds. If any of
    the files exists, nothing is written unless `overwrite` is set. Returns the files.
    """
    from svmlab.plot.fonts import require_font

    if not isinstance(variants, Integral) or not 1 <= variants <= MOST_VARIANTS:
        raise InvalidInputError(say("homework.variants", limit=MOST_VARIANTS, value=variants))
    if not isinstance(seed, Integral) or seed < 0:
        raise InvalidInputError(say("input.at_least", name="seed", value=seed, least=0))
    kinds = [kinds] if isinstance(kinds, str) else list(dict.fromkeys(kinds))
    for kind in kinds or [""]:
        require_choice("kind", kind, KINDS)
    require_font(lang)

    folder, numbers = Path(directory), range(1, variants + 1)
    files = {n: [folder / name for name in _names(n, kinds)] for n in numbers}
    everything = [file for n in numbers for file in files[n]]
    if (present := [file for file in everything if os.path.lexists(file)]) and not overwrite:
        raise InvalidInputError(say("homework.exists", count=len(present), path=present[0]))
    for n in numbers:
        exercises = [homework(kind, seed + n, lang=lang) for kind in kinds]
        texts = [*_sheet(n, exercises, lang), *_solutions(n, exercises, lang)]
        contents = [*(text.encode() for text in texts), *map(_figure, exercises)]
        for file, content in zip(files[n], contents, strict=True):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
    return everything


def _names(n: int, kinds: Sequence[str]) -> list[str]:
    stems = [f"sheets/sheet-{n:02}", f"solutions/solution-{n:02}"]
    texts = [f"{stem}.{suffix}" for stem in stems for suffix in ("md", "tex")]
    return texts + [f"solutions/{_figure_name(n, kind)}" for kind in kinds]


def _figure_name(n: int, kind: str) -> str:
    return f"figures/{n:02}-{kind.replace('_', '-')}.png"


def _figure(exercise: Exercise) -> bytes:
    from svmlab import plot

    picture = io.BytesIO()
    plot.save(exercise.draw(plot.Slide().panel()), picture, dpi=DPI)
    return picture.getvalue()


def _sheet(n: int, exercises: list[Exercise], lang: str) -> tuple[str, str]:
    """The seed stays off the sheet: with it, svmlab would tell a student the answers."""
    from svmlab.exercises.worked import Worked

    questions = [Worked([*exercise.question()], lang) for exercise in exercises]
    # A minipage keeps a question and its table on one page.
    whole = "\\begin{minipage}{\\linewidth}\n%s\\end{minipage}"
    bodies = [(question.to_markdown(), whole % question.to_latex()) for question in questions]
    heading, opening = say("homework.sheet", lang, n=n), say("homework.instructions", lang)
    return _document(heading, opening, exercises, bodies, lang)


def _solutions(n: int, exercises: list[Exercise], lang: str) -> tuple[str, str]:
    bodies = []
    for exercise in exercises:
        worked, figure = exercise.worked(), _figure_name(n, exercise.kind)
        picture = (
            f"\\begin{{center}}\\includegraphics[width=.7\\linewidth]{{{figure}}}\\end{{center}}"
        )
        markdown = f"{worked.to_markdown()}\n![{exercise.title}]({figure})\n"
        bodies.append((markdown, worked.to_latex() + picture))
    opening = say("homework.regrade", lang, seed=exercises[0].seed)
    return _document(say("homework.solutions", lang, n=n), opening, exercises, bodies, lang)


def _document(
    heading: str, opening: str, exercises: list[Exercise], bodies: list[tuple[str, str]], lang: str
) -> tuple[str, str]:
    """A Markdown page and a whole LaTeX document, from each exercise's text in both."""
    markdown = [f"# {heading}\n", escape.markdown(opening) + "\n"]
    latex = [
        PREAMBLE % CLASSES[lang],
        f"{{\\LARGE\\bfseries {heading}\\par}}",
        escape.latex(opening),
    ]
    for number, (exercise, body) in enumerate(zip(exercises, bodies), 1):
        markdown += [f"## {number}. {exercise.title}\n", body[0]]
        latex += [f"\n\\section{{{escape.latex(exercise.title)}}}", body[1]]
    return "\n".join(markdown), "\n".join([*latex, "\\end{document}\n"])
