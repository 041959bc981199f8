"""A student's own next line, checked against what a derivation has established."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import sympy

from svmlab.derivations.algebra.normal import Expr
from svmlab.derivations.algebra.numbers import Calculator
from svmlab.derivations.algebra.parser import parse
from svmlab.derivations.algebra.prover import Prover
from svmlab.derivations.algebra.tree import Node, alike, refusal
from svmlab.derivations.algebra.writer import written
from svmlab.derivations.display import Formulas, Mathematics
from svmlab.derivations.steps import Step
from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import say
from svmlab.words.report import Block, Verdict

LONGEST_LINE, HIGHEST_DEGREE = 600, 40
BUDGET = 60_000  # A product of two terms costs 8. No line can then keep the kernel busy for long.


@dataclass(frozen=True, repr=False)
class Attempt(Mathematics):
    """The verdict on a `line`: `ok`, or else the `leftover`, its right side minus its left."""

    line: str
    leftover: str
    lang: str = "en"

    @property
    def ok(self) -> bool:
        """Whether the line holds."""
        return not self.leftover

    def content(self) -> list[Block | Formulas]:
        """The line as it was read, and the verdict."""
        if self.ok:
            return [Formulas([self.line]), Verdict(True, say("derivation.holds"))]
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
    if node.degree() > HIGHEST_DEGREE:
        raise refusal("too_large")
    lines = [text]
    if node.kind not in ("relation", "list"):
        # An expression continues one of the last two chains of equations.
        subjects = list(dict.fromkeys(step.subject for step in steps[::-1] if step.subject))
        lines = [f"{s} = {text}" for s in subjects[:2] if parse(s).vector == node.vector]
    if not lines:
        raise refusal("no_subject")
    verdicts = [(line, _leftover(parse(line), node, steps)) for line in lines]
    line, rest = min(verdicts, key=lambda v: (v[1] != 0, len(sympy.Add.make_args(v[1]))))
    return Attempt(line, written(rest) if rest != 0 else "", lang)


def _leftover(relation: Node, typed: Node, steps: Sequence[Step]) -> Expr:
    """Nothing if the relation holds in general or, if it is about particular numbers, for those."""
    facts, data = steps[-1].facts, steps[-1].data
    nodes = list(typed.walk())
    numbered = any(index.isdigit() for node in nodes for index in node.indices)
    if data is None or not (numbered or all(node.kind != "sum" for node in nodes)):
        return _judge(Prover(facts, BUDGET), relation, steps)
    with suppress(InvalidInputError):
        if _judge(Prover(facts, BUDGET), relation, steps) == 0:
            return sympy.S.Zero
    calculator = Calculator(data, facts)
    calculator.budget = BUDGET * 2  # Every sum is written out here.
    return _judge(calculator, relation, steps)


def _judge(prover: Prover, relation: Node, steps: Sequence[Step]) -> Expr:
    for link in _links(relation):
        if link.text not in "=≥":
            raise refusal("not_polynomial")
        rest = prover.leftover(link)
        if rest == 0 or (link.text == "≥" and rest.is_number and rest < 0):
            continue
        if not any(_is_multiple(prover, link, known) for known in _given(steps)):
            if link.text == "≥":
                raise refusal("inequality")
            return rest
    return sympy.S.Zero


def _links(relation: Node) -> Iterator[Node]:
    """A chain of relations as single ones, with a ≤ b turned into b ≥ a."""
    if relation.kind == "list" and any(part.kind != "each" for part in relation.parts):
        yield from (link for part in relation.parts if part.kind != "each" for link in _links(part))
        return
    if relation.kind != "relation":
        raise refusal("not_polynomial")
    for sign, left, right in zip(relation.text, relation.parts, relation.parts[1:]):
        if sign != "=" and (left.vector or right.vector):
            raise refusal("not_scalar")
        yield alike("relation", *(([right, left], "≥") if sign == "≤" else ([left, right], sign)))


def _given(steps: Sequence[Step]) -> Iterator[Node]:
    """The relations that were stated outright, such as constraints."""
    for step in steps:
        for line in step.given if step.kind != "computation" else ():
            for node in parse(line).walk():
                if node.kind == "relation" and not node.vector:
                    yield from _links(node)


def _is_multiple(prover: Prover, link: Node, known: Node) -> bool:
    """Whether a relation only restates a known one, with its terms moved or scaled."""
    if link.vector or known.text != link.text or any(n.kind == "best" for n in known.walk()):
        return False
    with suppress(InvalidInputError):
        mine, theirs = (prover.leftover(relation) for relation in (link, known))
        scale, term = sympy.Add.make_args(mine)[0].as_coeff_Mul()
        other = theirs.as_coefficients_dict().get(term, 0)
        return (
            other != 0
            and mine == theirs * (scale / other)
            and (link.text == "=" or scale * other > 0)
        )
    return False
