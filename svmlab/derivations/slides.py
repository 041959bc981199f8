"""A derivation as Beamer frames, which reveal one step at a time."""

from collections.abc import Iterable, Sequence

from svmlab.derivations.display import SLIDE, Formulas, Part, aligned, block
from svmlab.words import escape, render

FULL = 17  # What fits on a frame, where a row of formulas counts 2, with a Σ 3, and a paragraph 4.


def frames(title: str, steps: Iterable[Sequence[Part]]) -> str:
    """Short steps share a frame, with a pause between them. Beamer itself breaks a long one."""
    pages: list[list[str]] = []
    room = 0
    for step in steps:
        size = sum(map(_size, step))
        if size > room:
            pages.append([])
            room = FULL
        pages[-1].append("".join(map(_latex, step)))
        room -= size
    return "\n".join(_frame(title, page) for page in pages)


def _size(part: Part) -> int:
    if isinstance(part, Formulas):
        return sum(3 if r"\sum" in row else 2 for row in part.rows(SLIDE))
    return 4 if len(str(part)) < 2 * SLIDE else 6


def _latex(part: Part) -> str:
    if isinstance(part, Formulas):
        return aligned(part.rows(SLIDE), "align*") + "\n"
    return "\\par " + render.latex([block(part)])


def _frame(title: str, steps: list[str]) -> str:
    options = "t" if steps[1:] else "t,allowframebreaks"  # Beamer cannot both pause and break.
    head = f"\\begin{{frame}}[{options}]{{{escape.latex(title)}}}\n\\allowdisplaybreaks\n"
    quiet = "\\setbeamertemplate{frametitle continuation}{}"
    body = "\\pause\\medskip\n".join(steps)
    return f"\\begingroup{quiet}\n{head}{body}\\end{{frame}}\n\\endgroup\n"
