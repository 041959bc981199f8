"""A student's own next line, checked against what a derivation has established."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import sympy

from svmlab.derivations import stated
from svmlab.derivations.algebra.normal import Expr
from svmlab.derivations.algebra.numbers import Calculator, Data
from svmlab.derivations.algebra.parser import parse
from svmlab.derivations.algebra.prover import Prover
from svmlab.derivations.algebra.spelling import INDEX_LETTERS
from svmlab.derivations.algebra.tree import POINTS, Node, refusal
from svmlab.derivations.algebra.writer import is_rounded, written
from svmlab.derivations.display import Formulas, Mathematics
from svmlab.derivations.steps import Step
from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import say
from svmlab.words.report import Block, Verdict

LONGEST_LINE, HIGHEST_DEGREE = 600, 40
BUDGET = 60_000  # A product of two terms costs 8. No line can then keep the kernel busy for long.


@dataclass(frozen=True, repr=False)
class Attempt(Mathematics):
    """The verdict on a `line`: `ok`, or else the `leftover`, its right side minus its left.

    A line that holds is `general` unless it needed the problem's numbers.
    """

    line: str
    leftover: str
    lang: str = "en"
    general: bool = True

    @property
    def ok(self) -> bool:
        """Whether the line holds."""
        return not self.leftover

    def content(self) -> list[Block | Formulas]:
        """The line as it was read, and the verdict."""
        if self.ok:
            holds = say("derivation.holds" if self.general else "derivation.holds_here")
            return [Formulas([self.line]), Verdict(True, holds)]
        verdict = Verdict(False, say("derivation.fails"))
        return [Formulas([self.line]), verdict, Formulas([self.leftover])]


def attempt(text: str, steps: Sequence[Step], lang: str) -> Attempt:
    """Check a line with the facts of the last of these steps."""
    if not isinstance(text, str):
        raise refusal("not_text", kind=type(text).__name__)
    if len(text) > LONGEST_LINE:
        raise refusal("too_long", length=len(text), limit=LONGEST_LINE)
    text = " ".join(text.split()).lstrip("=＝&$ ")
    node = parse(text)
    lines = [text]
    if node.kind not in ("relation", "list", "subject_to", "best"):
        # An expression continues one of the last two chains of equations.
        subjects = list(dict.fromkeys(step.subject for step in steps[::-1] if step.subject))
        lines = [f"{s} = {text}" for s in subjects[:2] if parse(s).vector == node.vector]
    if not lines:
        raise refusal("no_subject")
    judge, verdicts = Judge(steps, node), []
    for line in lines:
        rest, general = judge.line(parse(line))
        if rest == 0:
            return Attempt(line, "", lang, general)
        verdicts.append((line, rest))
    line, rest = min(verdicts, key=lambda verdict: len(sympy.Add.make_args(verdict[1])))
    return Attempt(line, written(rest), lang)


class Judge:
    """Decides what was `typed`: for any data if it can, or else for the problem's own."""

    def __init__(self, steps: Sequence[Step], typed: Node) -> None:
        self.step, self.nodes = steps[-1], list(typed.walk())
        self.general, self.computed = stated.in_general(steps), stated.in_numbers(steps[-1])
        self.prover = Prover(self.step.facts, BUDGET)
        indices = {index for node in self.nodes for index in node.indices}
        # A script may have chosen its j, so one under ∀ gives way to a letter that means nothing.
        every = {node.text for node in self.nodes if node.kind == "each"} - {"i"}
        spare = [letter for letter in INDEX_LETTERS[2:] if letter not in indices]
        if len(every) > len(spare):
            raise refusal("too_large")
        self.at = dict(zip(sorted(filter(str.isalpha, every)), spare))
        # The leftover of a general formula tells more in letters than in numbers.
        summed = any(node.kind == "sum" for node in self.nodes)
        self.in_letters = summed and not any(map(str.isdigit, indices))

    @cached_property
    def calculator(self) -> Calculator:
        """The prover for the problem's numbers."""
        calculator = Calculator(self.step.data or Data(0, 0), self.step.facts)
        calculator.budget = BUDGET * 2  # Every sum is written out here.
        return calculator

    def line(self, line: Node) -> tuple[Expr, bool]:
        """The first leftover, or 0, and whether the problem's numbers were not needed."""
        if not (claims := list(stated.claims(line))):
            raise refusal("not_polynomial")
        verdicts = [self._claim(claim) for claim in claims]
        rest = next((rest for rest, _ in verdicts if rest != 0), sympy.S.Zero)
        return rest, all(general for _, general in verdicts)

    def _claim(self, claim: Node) -> tuple[Expr, bool]:
        for lines in () if self.at else (self.general, self.computed):
            if stated.is_among(claim, lines):
                return sympy.S.Zero, lines is self.general
        if claim.degree() > HIGHEST_DEGREE:
            raise refusal("too_large")
        if claim.kind == "best":
            # A condition holds at the optimum only, so it may not be used to change an objective.
            definitions = tuple(fact for fact in self.step.facts if fact.definition)
            prover = Prover(definitions, self.prover.budget)
            found, self.prover.budget = stated.is_goal(prover, claim, self.general), prover.budget
            if not found:
                raise refusal("goal")
            return sympy.S.Zero, True
        if claim.text == "≈":
            raise refusal("not_polynomial")
        if self.step.data is None:
            return self._in_general(claim), True
        symbolic = None
        with suppress(InvalidInputError):
            symbolic = self._in_general(claim)
        if symbolic == 0:
            return symbolic, True
        mapped = any("Φ" in fact.equation for fact in self.step.facts)
        if mapped and symbolic is not None and not claim.vector and not is_rounded(symbolic):
            claim = parse(f"0 = {written(symbolic)}")  # Φ has no numbers, but this is written in K.
        if symbolic is None or not self.in_letters:
            return self._in_numbers(claim), False
        with suppress(InvalidInputError):
            if self._in_numbers(claim) == 0:
                return sympy.S.Zero, False
        return symbolic, True

    def _in_general(self, claim: Node) -> Expr:
        named = {i for node in claim.walk() if node.kind == "name" for i in node.indices}
        N = self.step.data.N if self.step.data else math.inf
        numbered = [i for i in sorted(named) if i.isdigit() and int(i) <= N]
        points = [self.at.get(i, i) for i in _free_points(claim)] + numbered
        return _decide(self.prover, claim, self.at, self.general, points)

    def _in_numbers(self, claim: Node) -> Expr:
        """A free index stands for every point, unless the script has chosen one for it."""
        data = self.calculator.data
        points = [str(n + 1) for n in range(data.N)]
        free = [i for i in _free_points(claim) if points and (i in self.at or i not in data.at)]
        # A solver's rounding leaves a trace of a general equation, which must not be scaled up.
        lines = [*self.computed, *self.general] if claim.text != "=" else self.computed
        for chosen in product(points, repeat=len(free)):
            rest = _decide(self.calculator, claim, self.at | dict(zip(free, chosen)), lines, points)
            if rest != 0:
                return rest
        return sympy.S.Zero


def _free_points(claim: Node) -> list[str]:
    return sorted({index for index, over in claim.free() if over == POINTS})


def _decide(
    prover: Prover, claim: Node, at: dict[str, str], lines: list[str], points: list[str]
) -> Expr:
    """0 if a relation holds, or else an equation's leftover. An inequality has none to show."""
    rest, sign = prover.leftover(claim, at), claim.text
    if (rest == 0 and sign != ">") or (sign != "=" and rest.is_number and rest < 0):
        return sympy.S.Zero
    # Of a vector, `rest` is only one component.
    if not claim.vector and stated.is_restated(prover, sign, rest, lines, points):
        return sympy.S.Zero
    if sign != "=":
        raise refusal("false_inequality" if rest.is_number else "inequality")
    return rest
