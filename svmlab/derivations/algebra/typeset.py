"""Syntax trees as LaTeX, broken into rows that fit. It needs amsmath, and suits MathJax too."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

from svmlab.derivations.algebra.spelling import GREEK
from svmlab.derivations.algebra.tree import Node

LETTERS = {sign: f"\\{word}" for word, sign in GREEK.items()} | {"γ̂": r"\hat{\gamma}"}
RELATIONS = {"≈": r"\approx", "≤": r"\le", "≥": r"\ge"}
# Widths in em, from the metrics of Computer Modern and rounded up.
LETTER, DIGIT, SMALL, BRACKET, SIGN, SUM, INDENT = 0.66, 0.51, 0.42, 0.4, 1.35, 1.75, 2.0


@dataclass(frozen=True)
class Piece:
    """LaTeX that stays together. A row may break before it; the lower the `cost`, the better."""

    latex: str
    width: float
    cost: float = math.inf


def rows(node: Node, width: float) -> list[str]:
    r"""A formula as rows no wider than `width` em.

    >>> from svmlab.derivations.algebra.parser import parse
    >>> rows(parse("1/2 ‖w‖² + C Σᵢ ξᵢ"), width=30)
    ['\\frac{1}{2} \\lVert w \\rVert^{2} + C \\sum_{i=1}^{N} \\xi_{i}']
    """
    lines = [Piece("", 0)]
    for chunk in _chunks(_pieces(node), width - INDENT):
        if lines[-1].width and lines[-1].width + chunk.width > width:
            lines.append(Piece("" if chunk.latex.startswith(r"\quad") else r"\qquad {}", INDENT))
        lines[-1] = _joined([lines[-1], chunk])
    return [line.latex.strip() for line in lines]


def _chunks(pieces: list[Piece], width: float) -> list[Piece]:
    """Split at the cheapest breaks, and go on splitting only what is still too wide."""
    cost = min((piece.cost for piece in pieces[1:]), default=math.inf)
    if cost == math.inf or sum(piece.width for piece in pieces) <= width:
        return [_joined(pieces)]
    cuts = [0, *(n for n, piece in enumerate(pieces) if n and piece.cost == cost), len(pieces)]
    return [chunk for a, b in pairwise(cuts) for chunk in _chunks(pieces[a:b], width)]


def _joined(pieces: list[Piece]) -> Piece:
    return Piece(" ".join(p.latex for p in pieces), sum(p.width for p in pieces))


def _whole(node: Node) -> Piece:
    return _joined(_pieces(node.parts[0] if node.kind == "group" else node))


def _deeper(pieces: list[Piece]) -> list[Piece]:
    return [replace(piece, cost=piece.cost + 4) for piece in pieces]


def _listed(nodes: tuple[Node, ...], space: Piece) -> list[Piece]:
    pieces = _deeper(_pieces(nodes[0]))
    for node in nodes[1:]:
        pieces += [Piece(",", 0.45), space, *_deeper(_pieces(node))]
    return pieces


def _fenced(left: str, inside: list[Piece], right: str) -> list[Piece]:
    r"""Fences of a fixed size: unlike \left and \right, these may stand in different rows."""
    latex = _joined(inside).latex
    size = r"\bigg" if r"\sum" in latex else r"\Big" if r"\frac" in latex else ""
    size = size or r"\big" * ("(" in latex.replace("^{(", ""))
    width = 0.75 if size else BRACKET + 0.1 * (left != "(")
    opening, closing = (f"{size}l{left}", f"{size}r{right}") if size else (left, right)
    return [Piece(opening, width), *_deeper(inside), Piece(closing, width)]


def _name(node: Node) -> list[Piece]:
    letter, _, mark = node.text.partition("^")
    indices = () if node.parts else node.indices
    if letter == "x" and indices in [("x",), ("z",)]:
        letter, indices = indices[0], ()
    below = ("," if any(len(index) > 1 for index in indices) else "").join(indices)
    latex = LETTERS.get(letter, letter) + f"_{{{below}}}" * bool(below)
    latex += rf"^{{\mathrm{{{mark}}}}}" * bool(mark)
    width = LETTER + 0.3 * letter.isupper() + SMALL * max(len(below), 1.2 * len(mark))
    arguments = _fenced("(", _listed(node.parts, Piece("", 0)), ")") if node.parts else []
    return [_joined([Piece(latex, width), *arguments])]


def _pieces(node: Node) -> list[Piece]:
    parts, text = node.parts, node.text
    match node.kind:
        case "number":
            digits, _, exponent = text.partition("e")
            scale = rf" \times 10^{{{int(exponent)}}}" if exponent else ""
            return [Piece(digits + scale, DIGIT * len(text) + 2 * bool(exponent))]
        case "name":
            return _name(node)
        case "component":
            whole, k = _whole(parts[0]), node.indices[0]
            place = f"_{{{k}}}" if parts[0].text == "w" else f"^{{({k})}}"
            return [Piece(whole.latex + place, whole.width + SMALL * (len(place) - 3))]
        case "dot":
            return [Piece(r"\cdot", 0.75)]
        case "minus":
            return [Piece("{-}", 0.8), *_pieces(parts[0])]  # In braces it is spaced as a sign.
        case "add":
            pieces = _pieces(parts[0])
            for term in parts[1:]:
                sign, size = ("-", term.parts[0]) if term.kind == "minus" else ("+", term)
                pieces += [Piece(sign, SIGN, 2), *_pieces(size)]
            return pieces
        case "product":
            bare = [f.parts[0] if _is_bracketed_ratio(f) else f for f in parts]
            return [piece for factor in bare for piece in _pieces(factor)]
        case "group":
            return _fenced("(", _pieces(parts[0]), ")")
        case "tuple":
            return _fenced("(", _listed(parts, Piece("~", 0.35, 1)), ")")
        case "call":
            return [Piece(f"\\{text}", 1.9), *_fenced("(", _listed(parts, Piece("", 0, 1)), ")")]
        case "norm":
            return _fenced(r"\lVert", _pieces(parts[0]), r"\rVert")
        case "root":
            inside = _whole(parts[0])
            return [Piece(rf"\sqrt{{{inside.latex}}}", inside.width + 0.9)]
        case "power":
            *rest, last = _pieces(parts[0])
            if "^" in last.latex or parts[0].kind in ("ratio", "derivative"):
                *rest, last = _fenced("(", [*rest, last], ")")
            # A power sits above a subscript, and then takes no room.
            room = SMALL * (len(text) - last.latex.endswith("}"))
            return [*rest, Piece(f"{last.latex}^{{{text}}}", last.width + room)]
        case "ratio" | "derivative":
            mark = [Piece(r"\partial", 0.6)] * (node.kind == "derivative")
            above, below = (_joined([*mark, _whole(part)]) for part in parts)
            width = max(above.width, below.width) + 0.3
            return [Piece(rf"\frac{{{above.latex}}}{{{below.latex}}}", width)]
        case "sum":
            return [Piece(rf"\sum_{{{node.indices[0]}=1}}^{{{text}}}", SUM), *_pieces(parts[0])]
        case "best":
            under = " ".join((LETTERS | RELATIONS).get(sign, sign) for sign in text[3:])
            return [Piece(rf"\{text[:3]}_{{{under}}} ~", 3), *_pieces(parts[0])]
        case "subject_to":
            return [Piece(r"\text{s.t.} \quad", 2.5), *_pieces(parts[0])]
        case "each":
            return [Piece(rf"{text} = 1, \dots, N", 5.5)]
        case "relation":
            pieces = _pieces(parts[0])
            for n, (sign, side) in enumerate(zip(text, parts[1:])):
                # A short left side is not worth a row of its own.
                cost = 1 if n or _joined(pieces).width > 8 else math.inf
                first, *rest = _pieces(side)
                pieces += [Piece(RELATIONS.get(sign, sign), SIGN, cost)]
                pieces += [replace(first, cost=math.inf), *rest]
            return pieces
    return _listed(parts, Piece(r"\quad", 1, 0))


def _is_bracketed_ratio(node: Node) -> bool:
    return node.kind == "group" and node.parts[0].kind == "ratio"
