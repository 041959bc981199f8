"""A worked solution: text, tables and a derivation, shown as one report."""

from dataclasses import dataclass

from svmlab.derivations.display import Formulas, Mathematics
from svmlab.words.report import Block, Report


@dataclass(frozen=True, repr=False, eq=False)
class Worked(Mathematics):
    """Blocks and whole reports, one after another."""

    parts: list[Report | Block]
    lang: str = "en"

    def content(self) -> list[Block | Formulas]:
        """The content of all the parts."""
        content: list[Block | Formulas] = []
        for part in self.parts:
            if isinstance(part, Mathematics):
                content += part.content()
            else:
                content += part.blocks() if isinstance(part, Report) else [part]
        return content
