"""The steps of a derivation, and the builder that checks each as it is written."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from svmlab.derivations.algebra.numbers import Calculator, Data, Illustrator
from svmlab.derivations.algebra.parser import parse
from svmlab.derivations.algebra.prover import EVERY_POINT, Fact, Prover
from svmlab.derivations.algebra.writer import written
from svmlab.derivations.display import Formulas, Mathematics, aligned
from svmlab.words.phrases import say
from svmlab.words.report import Block


@dataclass(frozen=True, repr=False)
class Step(Mathematics):
    """A formula and the reason for it.

    Attributes
    ----------
    number
        Its place in the derivation, from 1.
    kind
        "algebra" (the prover has judged it), "definition", "theorem" (quoted, not proved) or
        "computation" (arithmetic on a problem's numbers).
    reason, lines
        One sentence, and the formulas in the notation that the prover read.
    numbers
        The same with a problem's own numbers.
    leftover
        What remains of a wrong step, right side minus left; empty for a right one.
    """

    number: int
    kind: str
    reason: str
    lines: tuple[str, ...]
    numbers: tuple[str, ...] = ()
    leftover: str = ""
    lang: str = "en"
    # What a student's next line is checked against.
    subject: str = ""
    given: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    data: Data | None = field(default=None, compare=False)

    @property
    def ok(self) -> bool:
        """Whether no check of this step has failed."""
        return not self.leftover

    @property
    def proved(self) -> bool:
        """Whether this is algebra that the prover has confirmed."""
        return self.kind == "algebra" and self.ok

    @property
    def latex(self) -> str:
        """The formulas as LaTeX, for math mode."""
        return aligned(Formulas(self.lines).rows())

    def content(self) -> list[Block | Formulas]:
        """The reason with its label, then the formulas."""
        label = say(f"derivation.{self.kind if self.ok else 'wrong'}")
        head = say("derivation.step", number=self.number, reason=self.reason, label=label)
        parts: list[Block | Formulas] = [head, Formulas(self.lines)]
        if self.leftover:
            parts += [say("derivation.leftover"), Formulas([self.leftover])]
        if self.numbers:
            parts += [say("derivation.numbers"), Formulas(self.numbers)]
        return parts


@cache
def _leftover(claim: str, facts: tuple[Fact, ...], d: int | None) -> str:
    prover = Prover(facts) if d is None else Calculator(Data(0, d), facts)
    rest = prover.leftover(parse(claim.removesuffix(EVERY_POINT)))
    return written(rest) if rest != 0 else ""


def surplus(relation: str) -> str:
    """The quantity that a relation sets to 0, or to at least 0.

    >>> surplus("αᵢ ≤ C, ∀i")
    'C − (αᵢ)'
    """
    relation = relation.removesuffix(EVERY_POINT)
    sign = parse(relation).text
    larger, smaller = relation.split(f" {sign} ")[:: -1 if sign == "≤" else 1]
    return larger if smaller == "0" else f"{larger} − ({smaller})"


class Proof:
    """A derivation in the writing. Each method adds one step, given a key of the catalogue.

    The strings that are checked are the strings that are typeset. With `data`, a step is also
    shown in numbers: its own lines, or else the values of the formulas in `show`.

    >>> proof = Proof()
    >>> proof.define("lagrangian", "L = 1/2 ‖w‖² − Σᵢ αᵢyᵢ(w·xᵢ + b)")
    >>> proof.algebra("by_b", "∂L/∂b = Σᵢ αᵢyᵢ")
    >>> proof.steps[-1].leftover
    '2 Σᵢ αᵢyᵢ'
    """

    def __init__(self, data: Data | None = None, lang: str = "en") -> None:
        self.data, self.lang = data, lang
        self.steps: list[Step] = []
        self.facts: tuple[Fact, ...] = ()
        self.d: int | None = None  # Set where a claim is about one dimension only.

    def assume(self, *equations: str, definition: bool = False) -> None:
        """Let later steps use these equations."""
        self.facts += tuple(Fact(equation, definition) for equation in equations)

    def define(self, key: str, *lines: str, **options: Any) -> None:
        """Give names to formulas."""
        self.assume(*lines, definition=True)
        self.add("definition", key, lines, subject=lines[-1].split(" = ")[0], **options)

    def algebra(self, key: str, *lines: str, **options: Any) -> None:
        """Equations to be proved from the facts so far."""
        self.add("algebra", key, lines, lines, subject=lines[-1].split(" = ")[0], **options)

    def rearrange(self, key: str, *moves: tuple[str, str, str], **options: Any) -> None:
        """Each move is (new, old, factor): the new relation is the old one times the factor.

        The factor must be positive for an inequality. New equations become facts.
        """
        claims = [f"{surplus(new)} = ({factor})({surplus(old)})" for new, old, factor in moves]
        lines = [new for new, _, _ in moves]
        self.add("algebra", key, lines, claims, new=[s for s in lines if " = " in s], **options)

    def add(
        self,
        kind: str,
        key: str,
        lines: Sequence[str],
        claims: Sequence[str] = (),
        *,
        show: Sequence[str] | None = None,
        numbers: Sequence[str] = (),
        subject: str = "",
        new: Sequence[str] = (),
        case: bool = False,
        failure: str = "",
        **values: Any,
    ) -> None:
        """Any step. Its `new` equations become facts; the lines of one `case` are not reused."""
        leftover = next(filter(None, (_leftover(c, self.facts, self.d) for c in claims)), failure)
        self.assume(*new)
        if self.data and not numbers and kind != "computation":
            numbers = self._in_numbers(self.data, lines, show)
        reason = say(f"derivation.{key}", self.lang, **values)
        step = Step(
            *(len(self.steps) + 1, kind, reason, tuple(lines), tuple(numbers), leftover, self.lang),
            subject=subject,
            given=() if case else tuple(lines),
            facts=self.facts,
            data=self.data if self.d is None else Data(0, self.d),
        )
        self.steps.append(step)

    def calculator(self) -> Calculator:
        """Evaluates formulas on the data, with every fact so far."""
        return Calculator(self.data or Data(0, 0), self.facts)

    def _in_numbers(
        self, data: Data, lines: Sequence[str], show: Sequence[str] | None
    ) -> list[str]:
        if show is not None:
            return [", ".join(map(self.calculator().stated, show))] if show else []
        # Conditions are left out, or Σαᵢyᵢ = 0 would come out as 0 = 0.
        illustrator = Illustrator(data, tuple(fact for fact in self.facts if fact.definition))
        seen = {line for step in self.steps[-1:] for line in step.numbers} | set(lines)
        return [line for line in map(illustrator.line, lines) if line not in seen]
