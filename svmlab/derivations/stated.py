"""What a derivation has stated outright, and whether a line only restates it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import sympy

from svmlab.derivations.algebra.normal import Expr
from svmlab.derivations.algebra.parser import parse
from svmlab.derivations.algebra.prover import EVERY_POINT, Prover
from svmlab.derivations.algebra.tree import Node, alike, refusal
from svmlab.derivations.steps import Step
from svmlab.words.errors import InvalidInputError

TURNED = {"≤": "≥", "<": ">"}


def claims(line: Node) -> Iterator[Node]:
    """A line as its goals (max or min) and single relations, with a ≤ b turned into b ≥ a."""
    if line.kind in ("list", "subject_to"):
        yield from (claim for part in line.parts if part.kind != "each" for claim in claims(part))
    elif line.kind == "best":
        yield line
    elif line.kind != "relation":
        raise refusal("not_polynomial")
    elif line.parts[0].kind == "best" and line.parts[-1].kind != "best":
        goal, *sides = line.parts  # In "max W = …", the equation says what W is.
        yield goal
        yield from claims(alike("relation", [*goal.parts, *sides], line.text))
    else:
        for sign, left, right in zip(line.text, line.parts, line.parts[1:]):
            if sign not in "=≈" and (left.vector or right.vector):
                raise refusal("not_scalar")
            sides = [right, left] if sign in TURNED else [left, right]
            yield alike("relation", sides, TURNED.get(sign, sign))


def in_general(steps: Sequence[Step]) -> list[str]:
    """The lines that stand at the last step. Those of one case stand only at their own."""
    general = [step for step in steps if step.ok and step.kind != "computation"]
    return [line for step in general for line in (step.lines if step is steps[-1] else step.given)]


def in_numbers(step: Step) -> list[str]:
    """A step's lines about the problem's numbers. An earlier step's may be a guess that failed."""
    computed = step.lines if step.kind == "computation" else ()
    return [*computed, *step.numbers] if step.ok else []


def is_among(claim: Node, lines: Iterable[str]) -> bool:
    """Whether one of the lines makes this very claim, in whatever spelling."""
    return any(claim in claims(parse(line)) for line in lines)


def is_goal(prover: Prover, goal: Node, lines: Iterable[str]) -> bool:
    """Whether one of the lines takes the same max or min of an equal objective."""
    for known in (claim for line in lines for claim in claims(parse(line))):
        if (known.kind, known.text) == ("best", goal.text):
            with suppress(InvalidInputError):
                if prover.leftover(alike("relation", [*goal.parts, *known.parts], "=")) == 0:
                    return True
    return False


def is_restated(
    prover: Prover, sign: str, rest: Expr, lines: Iterable[str], points: Iterable[str]
) -> bool:
    """Whether the relation that leaves `rest` is a stated one, with its terms moved or scaled.

    A line that ends in ∀i is tried for each of the `points`.
    """
    if rest.is_number:  # Any number is a multiple of any other, even of a rounding error.
        return False
    scale, term = sympy.Add.make_args(rest)[0].as_coeff_Mul()
    for line in dict.fromkeys(lines):
        for known in claims(parse(line)):
            if known.vector or (known.text != sign and (known.text, sign) != (">", "≥")):
                continue
            for i in points if line.endswith(EVERY_POINT) else ["i"]:
                with suppress(InvalidInputError):
                    theirs = prover.leftover(known, {"i": i})
                    other = theirs.as_coefficients_dict().get(term, 0)
                    same_way = scale * other > 0 or (sign == "=" and other != 0)
                    if same_way and rest == theirs * (scale / other):
                        return True
    return False
