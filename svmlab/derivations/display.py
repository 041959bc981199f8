"""Reasons and formulas together, in LaTeX, Markdown and HTML."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape as escape_html

from svmlab.derivations.algebra.parser import parse
from svmlab.derivations.algebra.typeset import rows
from svmlab.words import render
from svmlab.words.report import Block, Report

SCREEN, PAGE, SLIDE = 36, 30, 26  # Rows in em: a notebook, an article's list, a 4:3 frame.


@dataclass(frozen=True)
class Formulas:
    """Lines of mathematics, one under another."""

    lines: Sequence[str]

    def rows(self, width: float = PAGE) -> list[str]:
        """The lines as LaTeX, with long ones broken."""
        return [row for line in self.lines for row in rows(parse(line), width)]


def aligned(latex_rows: Sequence[str], environment: str = "aligned") -> str:
    """Rows flush left in one amsmath environment."""
    body = " \\\\\n".join(f"& {row}" for row in latex_rows)
    return f"\\begin{{{environment}}}\n{body}\n\\end{{{environment}}}"


class Mathematics(Report):
    """A report with formulas in it. A subclass gives `content`."""

    def content(self) -> list[Block | Formulas]:
        """Text and formulas, in reading order."""
        raise NotImplementedError

    def _translated(self) -> list[Block | Formulas]:
        return render.in_language(self.content(), self.lang)

    def blocks(self) -> list[Block]:
        """The content for a terminal, with the formulas as they are typed."""
        return [
            line
            for part in self.content()
            for line in ([f"    {s}" for s in part.lines] if isinstance(part, Formulas) else [part])
        ]

    def to_latex(self) -> str:
        """A LaTeX fragment. It needs amsmath, and ctex for Chinese."""
        parts = [
            aligned(part.rows(), "align*") + "\n"
            if isinstance(part, Formulas)
            else "\\par\\smallskip\\noindent " + render.latex([part])
            for part in self._translated()
        ]
        return "\\begingroup\\allowdisplaybreaks\n" + "".join(parts) + "\\endgroup\n"

    def to_markdown(self) -> str:
        """Markdown with formulas between $$, for Jupyter and GitHub."""
        return "\n".join(
            f"$$\n{aligned(part.rows(SCREEN))}\n$$\n"
            if isinstance(part, Formulas)
            else render.markdown([part])
            for part in self._translated()
        )

    def to_html(self) -> str:
        """An HTML fragment with formulas between $$, for a page that loads MathJax."""
        return "\n".join(
            f'<div style="overflow-x:auto">$${escape_html(aligned(part.rows(SCREEN)))}$$</div>'
            if isinstance(part, Formulas)
            else render.html([part])
            for part in self._translated()
        )

    _repr_html_ = None  # type: ignore[assignment]  # GitHub typesets only Markdown outputs.

    def _repr_markdown_(self) -> str:
        return self.to_markdown()
