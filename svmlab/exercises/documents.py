"""Sheets and solutions as documents: in Markdown, in LaTeX, and for the printer."""

from svmlab.exercises.exercise import Exercise
from svmlab.exercises.working import Worked
from svmlab.words import escape, render
from svmlab.words.phrases import say

TO_FILL_IN = ("homework.student_name", "homework.student_number")
CLASSES = {"en": "article", "zh": "ctexart"}
PREAMBLE = r"""\documentclass[a4paper,10pt]{%s}
\usepackage[margin=22mm]{geometry}
\usepackage{amsmath,graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\renewcommand{\arraystretch}{1.15}
\pagestyle{plain}
\begin{document}
\setlength{\abovedisplayskip}{3pt}
\setlength{\belowdisplayskip}{3pt}"""
HTML_HEAD = """<!doctype html>
<html lang="%(lang)s">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%(title)s</title>
<style>
@page { margin: 18mm }
body { font: 11pt/1.35 Arial, sans-serif; max-width: 175mm; margin: auto }
h1 { font-size: 16pt; margin: 0 }
h2 { font-size: 12pt; margin: 1em 0 0 }
.sheet { width: 100%% }
.sheet + .sheet { break-before: page }
.blanks { display: flex; gap: 2em }
.blanks span { flex: 1; border-bottom: thin solid }
section { break-inside: avoid }
section th { border-bottom: thin solid }
section td { padding-block: .1em !important }
@media screen { .sheet { margin: 3em 0; padding: 0 1em } }
</style>
"""


def sheet(n: int, exercises: list[Exercise], lang: str) -> tuple[str, str]:
    """Markdown and LaTeX. The seed stays off: with it, svmlab would tell a student the answers."""
    questions = [Worked([*exercise.question()], lang) for exercise in exercises]
    # A minipage keeps a question and its table on one page.
    whole = "\\begin{minipage}{\\linewidth}\n%s\\end{minipage}"
    bodies = [(question.to_markdown(), whole % question.to_latex()) for question in questions]
    blanks = [say(key, lang) for key in TO_FILL_IN]
    instructions = say("homework.instructions", lang)
    opening = (
        "  ".join(f"{blank} {escape.markdown('_' * 20)}" for blank in blanks)
        + f"\n\n{escape.markdown(instructions)}",
        r"\medskip "
        + r"\qquad ".join(rf"{blank} \rule[-2pt]{{45mm}}{{0.4pt}}" for blank in blanks)
        + f"\n\n{escape.latex(instructions)}",
    )
    return _document(say("homework.sheet", lang, n=n), opening, exercises, bodies, lang)


def solutions(n: int, exercises: list[Exercise], figures: list[str], lang: str) -> tuple[str, str]:
    """Markdown and LaTeX, which refer to the files of the `figures`."""
    bodies = []
    for exercise, figure in zip(exercises, figures, strict=True):
        worked = exercise.worked()
        picture = (
            f"\\begin{{center}}\\includegraphics[width=.62\\linewidth]{{{figure}}}\\end{{center}}"
        )
        markdown = f"{worked.to_markdown()}\n![{exercise.title}]({figure})\n"
        bodies.append((markdown, worked.to_latex() + picture))
    regrade = say("homework.regrade", lang, seed=exercises[0].seed)
    opening = escape.markdown(regrade), escape.latex(regrade)
    return _document(say("homework.solutions", lang, n=n), opening, exercises, bodies, lang)


def printable(sheets: dict[int, list[Exercise]], lang: str) -> str:
    """All the sheets as one page for a browser to print, each starting on new paper."""
    blanks = "".join(f"<span>{say(key, lang)}</span>" for key in TO_FILL_IN)
    pages = []
    for n, exercises in sheets.items():
        questions = "".join(
            f"<section><h2>{k}. {exercise.title}</h2>"
            f"{render.html(render.in_language(exercise.question(), lang))}</section>"
            for k, exercise in enumerate(exercises, 1)
        )
        # A table's head is printed again on each page, so a loose page still has its number.
        head = f"<h1>{say('homework.sheet', lang, n=n)}</h1><p class=blanks>{blanks}</p>"
        body = f"<p>{say('homework.instructions', lang)}</p>{questions}"
        pages.append(f"<table class=sheet><thead><tr><td>{head}<tbody><tr><td>{body}</table>\n")
    title = say("homework.all_sheets", lang)
    return HTML_HEAD % {"lang": lang, "title": title} + "".join(pages)


def _document(
    heading: str,
    opening: tuple[str, str],
    exercises: list[Exercise],
    bodies: list[tuple[str, str]],
    lang: str,
) -> tuple[str, str]:
    """A Markdown page and a whole LaTeX document, from texts that are given in both."""
    markdown = [f"# {heading}\n", opening[0] + "\n"]
    latex = [PREAMBLE % CLASSES[lang], f"{{\\LARGE\\bfseries {heading}\\par}}", opening[1]]
    for number, (exercise, body) in enumerate(zip(exercises, bodies), 1):
        markdown += [f"## {number}. {exercise.title}\n", body[0]]
        latex += [f"\n\\section{{{escape.latex(exercise.title)}}}", body[1]]
    return "\n".join(markdown), "\n".join([*latex, "\\end{document}\n"])
