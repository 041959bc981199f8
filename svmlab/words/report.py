"""A report is data first: a list of blocks, which `render` turns into each output format."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from svmlab.words.phrases import LANGUAGES, require_choice

if TYPE_CHECKING:
    from rich.console import Group


@dataclass(frozen=True)
class Heading:
    """A title."""

    text: str


@dataclass(frozen=True)
class Verdict:
    """Text shown with a tick or a cross."""

    ok: bool
    text: str


@dataclass(frozen=True)
class Table:
    """Rows of text under column names. The first `text_columns` align left, the rest right."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str | Verdict]]
    text_columns: int = 1


Block = Heading | Verdict | Table | str


class Report:
    """Anything that shows itself in a terminal, a notebook, LaTeX and Markdown.

    A subclass gives `blocks`; catalogue phrases in them are shown in the language `lang`.
    A dataclass must be declared with ``repr=False`` to keep this display.
    """

    lang: str = "en"

    def blocks(self) -> list[Block]:
        """The content, in reading order."""
        raise NotImplementedError

    def in_language(self, lang: str) -> Self:
        """The same report in "en" or "zh"."""
        require_choice("lang", lang, LANGUAGES)
        twin = copy.copy(self)
        vars(twin)["lang"] = lang
        return twin

    def _render(self, form: str) -> str:
        from svmlab.words import render

        return getattr(render, form)(render.in_language(self.blocks(), self.lang))

    def to_html(self) -> str:
        """An HTML fragment that needs no style sheet."""
        return self._render("html")

    def to_latex(self) -> str:
        """A LaTeX fragment that needs no package (Chinese needs ctex)."""
        return self._render("latex")

    def to_markdown(self) -> str:
        """GitHub-flavoured Markdown."""
        return self._render("markdown")

    def __repr__(self) -> str:
        return self._render("plain")

    def __rich__(self) -> "Group":
        from svmlab.words import render

        return render.terminal(render.in_language(self.blocks(), self.lang))

    def _repr_html_(self) -> str:
        return self.to_html()

    def __bool__(self) -> bool:
        """So that ``assert check_kkt(solution)`` can fail."""
        return bool(getattr(self, "ok", True))
