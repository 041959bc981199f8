"""Text to syntax tree, by recursive descent. The text is only ever read, never run."""

import re
from functools import lru_cache

from svmlab.derivations.algebra.spelling import INDEX_LETTERS, one_spelling
from svmlab.derivations.algebra.tree import (
    FEATURES,
    POINTS,
    Node,
    alike,
    product,
    refusal,
    scalar,
    summed,
)

LETTER = "γ̂|[αγδηλμξΦbcdstwxyzCDEHKLNPW]"
INDEX = rf"[{INDEX_LETTERS}]|[1-9]\d{{0,2}}"
SUBSCRIPTS = {**dict.fromkeys("αμξyEs", 1), "K": 2, "δ": 2}  # How many each letter must have.
CLOSING = {"(": r"\)", "[": r"\]", "{": r"\}"}
DEEPEST = 25


@lru_cache(maxsize=1024)
def parse(text: str) -> Node:
    """The tree of an expression, a relation, or several relations between commas.

    >>> parse("Σᵢ αᵢyᵢ") == parse("sum(alpha[i] y[i])") == parse(r"\\sum_{i=1}^N \\alpha_i y_i")
    True
    """
    parser = Parser(one_spelling(text))
    line = parser.line()
    parser.need(r"\Z")
    return line


class Parser:
    """A position in the text. Each method reads one construct of the grammar."""

    def __init__(self, text: str) -> None:
        self.text, self.position, self.depth = text, 0, 0
        self.in_norm = False
        self.bound: list[str] = []

    def sees(self, pattern: str) -> re.Match[str] | None:
        return re.compile(rf"\s*(?:{pattern})").match(self.text, self.position)

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := self.sees(pattern):
            self.position = found.end()
        return found

    def need(self, pattern: str) -> re.Match[str]:
        if found := self.take(pattern):
            return found
        rest = self.text[self.position :].strip()
        raise refusal("unreadable", rest=rest[:20]) if rest else refusal("unfinished")

    def line(self) -> Node:
        items = [self.relation()]
        while self.take(","):
            items.append(self.relation())
        return items[0] if len(items) == 1 else Node("list", (*items,))

    def relation(self) -> Node:
        if found := self.take(rf"∀\s*({INDEX})"):
            return Node("each", text=found[1])
        if self.take(r"s\.t\."):
            return Node("subject_to", (self.relation(),))
        sides, signs = [self.expression()], ""
        while found := self.take("([=≈≤≥<>])"):
            signs += found[1]
            sides.append(self.expression())
        return alike("relation", sides, signs) if signs else sides[0]

    def expression(self) -> Node:
        terms: list[Node] = []
        while (sign := self.take("([-+])")) or not terms:
            term = self.product()
            terms.append(alike("minus", [term]) if sign and sign[1] == "-" else term)
        return terms[0] if len(terms) == 1 else alike("add", terms)

    def product(self) -> Node:
        factors = [self.factor()]
        while not self.sees(r"[-+=≈≤≥<>,)\]}]|\Z" + "|‖" * self.in_norm):
            if self.take("/"):
                above = product(factors)
                factors = [Node("ratio", (above, scalar(self.factor())), vector=above.vector)]
            else:
                dot = self.take("[*·]+")
                factor = self.factor()
                if (dot and "·" in dot[0]) or factor.kind == "number":
                    factors.append(Node("dot"))
                factors.append(factor)
        return product(factors)

    def factor(self) -> Node:
        self.depth += 1
        if self.depth > DEEPEST:
            raise refusal("too_large")
        base = self.primary()
        if self.take(r"\^"):
            exponent = self.need(r"(\d\d?)(?![\d.])|[{(]\s*(\d\d?)\s*[})]")
            base = Node("power", (scalar(base),), exponent[1] or exponent[2])
        self.depth -= 1
        return base

    def primary(self) -> Node:
        if found := self.take(r"((?:\d+\.?\d*|\.\d+)(?:e-?\d{1,3})?)"):
            return Node("number", text=found[1])
        if found := self.take(r"([(\[{])"):
            parts = self.bracketed(found[1])
            if len(parts) > 1 or self.text[: self.position - 1].rstrip().endswith(","):
                return Node("tuple", (*map(scalar, parts),), vector=True)
            return alike("group", parts)
        if self.take("-"):
            return alike("group", [alike("minus", [self.factor()])])
        if self.take("‖"):
            self.in_norm = True
            inside = self.expression()
            self.need("‖")
            self.in_norm = False
            return Node("norm", (inside,))
        if self.take(r"norm(?=\()"):
            return Node("norm", (self.factor_in_brackets(),))
        if self.take("√"):
            bracket = self.sees("[({]")
            return Node("root", (scalar(self.factor_in_brackets() if bracket else self.factor()),))
        if self.take("frac"):
            above, below = self.factor_in_brackets(), scalar(self.factor_in_brackets())
            return Node("ratio", (above, below), vector=above.vector)
        if self.take(r"dot\("):
            return alike(
                "group", [product([self.argument(","), Node("dot"), self.argument(r"\)")])]
            )
        if self.take(r"total\("):
            total = self.argument(r"\)")
            for index in reversed(dict(total.free())):
                total = total if index in self.bound else summed(index, total, None)
            if total.kind != "sum":
                raise refusal("no_index")
            return alike("group", [total]) if not self.sees(r"[-+=)]|\Z") else total
        if self.take("Σ"):
            return self.sum()
        if self.take("∂"):
            function = scalar(self.name())
            self.need(r"/\s*∂")
            variable = self.name()
            return Node("derivative", (function, variable), vector=variable.vector)
        if found := self.take("(max|min)"):
            if under := self.take(r"_(?:\{([wbξαμγ,≥0 ]+)\}|([wbξαμγ]))"):
                variables = (under[1] or under[2]).replace(" ", "")
                return Node("best", (self.expression(),), found[1] + variables)
            return Node("call", (*map(scalar, self.bracketed(self.need(r"(\()")[1])),), found[1])
        return self.name()

    def argument(self, end: str) -> Node:
        inside = self.expression()
        self.need(end)
        return alike("group", [inside]) if inside.kind == "add" else inside

    def bracketed(self, opening: str) -> list[Node]:
        outside, self.in_norm = self.in_norm, False
        parts = [self.expression()]
        while self.take(",") and not self.sees(CLOSING[opening]):  # (3,) has one component.
            parts.append(self.expression())
        self.need(CLOSING[opening])
        self.in_norm = outside
        return parts

    def factor_in_brackets(self) -> Node:
        opening = self.need("([({])")[1]
        inside = self.expression()
        self.need(CLOSING[opening])
        return inside

    def sum(self) -> Node:
        """Σ reaches to the end of the product. Without an index it takes the first free one."""
        letter = f"[{INDEX_LETTERS}]"
        found = self.take(rf"_(?:({letter})|\{{\s*({letter}(?:[, ]*{letter})?)\s*(?:=\s*1\s*)?\}})")
        indices = re.findall(letter, found[1] or found[2]) if found else []
        upper = self.take(r"\^(?:([Nnmd])|\{\s*([Nnmd])\s*\})")
        over = upper and (FEATURES if "d" in upper.groups() else POINTS)
        outside, self.bound = self.bound, self.bound + indices
        total = self.product()
        self.bound = outside
        indices = indices or [index for index, _ in total.free() if index not in outside][:1]
        if not indices:
            raise refusal("no_index")
        for index in reversed(indices):
            total = summed(index, total, over)
        return total

    def name(self) -> Node:
        letter = self.need(f"({LETTER})")[1]
        if letter in "KΦ" and self.take(r"\("):
            points = [self.argument(",")] if letter == "K" else []
            points.append(self.argument(r"\)"))
            if any((point.kind, point.text) != ("name", "x") for point in points):
                raise refusal("not_point")
            indices = tuple(point.indices[0] for point in points)
            whole = Node("name", (*points,), letter, indices, vector=letter == "Φ")
            return self.component(whole) if whole.vector else whole
        indices = self.subscripts(letter)
        if len(indices) != SUBSCRIPTS.get(letter, len(indices)) or letter == "Φ":
            raise refusal("subscripts", letter=letter)
        if letter in "wxz":
            return self.vector(letter, indices)
        if mark := self.take(r"\^(?:(new|unc)|\{(new|unc)\})"):
            letter += "^" + (mark[1] or mark[2])
        listed = letter in "LW" and self.take(r"\((?=\s*[wbξαμ]\s*[,)])")
        variables = re.findall("[wbξαμ]", self.need(r"[wbξαμ, ]+\)")[0]) if listed else []
        return Node("name", tuple(Node("name", text=v) for v in variables), letter, indices)

    def subscripts(self, letter: str) -> tuple[str, ...]:
        one = f"({INDEX}{'|[-+]' * (letter == 'x')})"
        short = f"([{INDEX_LETTERS}1-9])"
        forms = [rf"{one}\s*,\s*{one}", short + " ?" + short] if letter in "Kδ" else [one]
        for form in forms:
            if found := self.take(rf"_\{{\s*{form}\s*\}}|\[{form}\]|_{form}|(?<!\s)(?=\d){form}"):
                return tuple(filter(None, found.groups()))
        return ()

    def vector(self, letter: str, indices: tuple[str, ...]) -> Node:
        if letter == "z" and indices:
            raise refusal("subscripts", letter=letter)
        if letter != "w":
            return self.component(Node("name", (), "x", indices or (letter,), vector=True))
        w = Node("name", text="w", vector=True)
        return Node("component", (w,), indices=indices) if indices else self.component(w)

    def component(self, whole: Node) -> Node:
        """The vector, or its component x^(k) as Li Hang writes it."""
        found = self.take(rf"\^(?:\(({INDEX})\)|\{{\(({INDEX})\)\}})")
        return Node("component", (whole,), indices=(found[1] or found[2],)) if found else whole
