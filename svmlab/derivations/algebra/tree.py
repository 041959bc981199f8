"""The syntax tree of a formula."""

from collections.abc import Iterator
from dataclasses import dataclass

from svmlab.words.errors import InvalidInputError
from svmlab.words.phrases import say

POINTS, FEATURES = "N", "d"  # What a sum can run over.


@dataclass(frozen=True)
class Node:
    """One operation and its operands.

    Attributes
    ----------
    kind
        "number", "name", "add", "product", "sum", "relation" and so on.
    parts
        The operands.
    text
        A number's digits, a name's letter, a power's exponent, a sum's range, or relation signs.
    indices
        A name's subscripts, or the index of a sum or a component. The points x, z, x₊ and x₋ are
        all the name x, with the indices "x", "z", "+" and "-".
    vector
        Whether the value is a vector.
    """

    kind: str
    parts: tuple["Node", ...] = ()
    text: str = ""
    indices: tuple[str, ...] = ()
    vector: bool = False

    def walk(self) -> Iterator["Node"]:
        """This node and everything under it."""
        yield self
        for part in self.parts:
            yield from part.walk()

    def free(self) -> list[tuple[str, str]]:
        """The letter indices that no sum binds, each with the range that its place implies."""
        inner = [pair for part in self.parts for pair in part.free()]
        if self.kind == "sum":
            return [pair for pair in inner if pair[0] != self.indices[0]]
        over = FEATURES if self.kind == "component" else POINTS
        return [(i, over) for i in self.indices if i.isalpha() and i not in "xz"] + inner

    def degree(self) -> int:
        """A bound on the degree, with numbers counted too, so it also bounds their digits."""
        degrees = [part.degree() for part in self.parts]
        if self.kind in ("product", "ratio"):
            return sum(degrees)
        return max(degrees, default=1) * (max(1, int(self.text)) if self.kind == "power" else 1)


def refusal(key: str, **values: object) -> InvalidInputError:
    """The error for a formula that cannot be read or decided."""
    return InvalidInputError(say(f"formula.{key}", **values))


def product(factors: list[Node]) -> Node:
    """Factors side by side. Two vectors among them make an inner product."""
    vectors = sum(factor.vector for factor in factors)
    if vectors > 2:
        raise refusal("many_vectors")
    return factors[0] if len(factors) == 1 else Node("product", (*factors,), vector=vectors == 1)


def alike(kind: str, parts: list[Node], text: str = "") -> Node:
    """Terms or sides, which are all numbers or all vectors. A plain 0 is either."""
    shapes = {part.vector for part in parts if part != Node("number", text="0")}
    if len(shapes) > 1:
        raise refusal("mixed")
    return Node(kind, (*parts,), text, vector=True in shapes)


def scalar(node: Node) -> Node:
    """The node itself, in a place where a vector has no meaning."""
    if node.vector:
        raise refusal("not_scalar")
    return node


def summed(index: str, body: Node, over: str | None) -> Node:
    """A sum. An index that numbers components runs to d, any other to N."""
    ranges = {place for name, place in body.free() if name == index} | ({over} if over else set())
    if len(ranges) > 1:
        raise refusal("range", index=index)
    return Node("sum", (body,), ranges.pop() if ranges else POINTS, (index,), body.vector)
