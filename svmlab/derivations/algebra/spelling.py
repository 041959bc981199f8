"""The three ways to spell a formula (plain letters, LaTeX and Unicode), brought to one."""

import re
import unicodedata

INDEX_LETTERS = "ijklmnpqrs"
LOWERED = str.maketrans("0123456789+-ijklmnprs", "₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₗₘₙₚᵣₛ")
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
GREEK = {
    **{"alpha": "α", "gamma": "γ", "delta": "δ", "eta": "η"},
    **{"lambda": "λ", "mu": "μ", "xi": "ξ", "Phi": "Φ"},
}
SIGNS = {
    **GREEK,
    **{"phi": "Φ", "φ": "Φ", "sum": "Σ", "∑": "Σ", "sqrt": "√", "partial": "∂"},
    **{"cdot": "·", "⋅": "·", "•": "·", "@": "·", "times": "*", "×": "*", "**": "^", "−": "-"},
    **{"||": "‖", "|": "‖", "lVert": "‖", "rVert": "‖", "∥": "‖", "==": "=", "{-}": "-"},
    **{">=": "≥", "geq": "≥", "<=": "≤", "leq": "≤", "dfrac": "frac", "tfrac": "frac"},
    **{"forall": "∀", "for all": "∀"},
}
ANY_SIGN = re.compile(r"\\?(" + "|".join(map(re.escape, sorted(SIGNS, key=len)[::-1])) + ")")
REWRITES = [
    (r"\\(left|right|[bB]igg?[lr]?|q?quad|limits|displaystyle|[,;! \\])|[$&~]", " "),
    (r"\\(?:boldsymbol|mathbf|mathrm|bm|vec|text)\s*(?:\{([^{}]*)\})?", r"\1"),
    (r"\\hat\s*(?:\{\\gamma\}|\\gamma)|gamma_?hat", "γ̂"),
    (r"\\frac\s*\{\s*\\partial([^∂]*?)\}\s*\{\s*\\partial((?:[^{}]|\{[^{}]*\})*)\}", r"∂\1/∂\2"),
    (r"\\([td]?frac)\s*(\d)(\d)", r"\\\1{\2}{\3}"),
    (r"\bd([LW][^/ ]*)/d", r"∂\1/∂"),
    (r"\^\s*(\{\s*(T|\\top)\s*\}|T|\\top)|\.T\b|(?<![\d.]) \. |\s*·\s*", "·"),
    (r"(?<!\\)\bsum\(", "total("),  # As in Python, this sum ends at its bracket.
    (r"\\(frac|max|min)", r"\1"),
]


def one_spelling(text: str) -> str:
    r"""The text with Greek letters, and with _ and ^ before subscripts and superscripts.

    >>> one_spelling(r"\sum_i \alpha_i"), one_spelling("sum_i alpha_i"), one_spelling("‖xᵢ‖²")
    ('Σ_i α_i', 'Σ_i α_i', '‖x_{i}‖^{2}')
    """
    text = re.sub("[₀-₉₊₋ᵢⱼₖₗₘₙₚᵣₛ]+", r"_{\g<0>}", text)
    text = re.sub("[⁰¹²³⁴-⁹ᵀ]+", r"^{\g<0>}", text)
    text = re.sub("[½¼¾]", r"(\g<0>)", text)
    text = unicodedata.normalize("NFKC", text).replace("⁄", "/")  # Also for full-width signs.
    for pattern, replacement in REWRITES:
        text = re.sub(pattern, replacement, text)
    return ANY_SIGN.sub(lambda sign: SIGNS[sign[1]], text).strip()


def subscripted(letter: str, *indices: object) -> str:
    """A letter with its indices, in a form that reads back as the same.

    >>> subscripted("α", 12), subscripted("K", 1, 2), subscripted("K", 1, 12)
    ('α₁₂', 'K₁₂', 'K_{1,12}')
    """
    names = list(map(str, indices))
    if "q" in names or len("".join(names)) > len(names) > 1:
        return f"{letter}_{{{','.join(names)}}}"
    return letter + "".join(names).translate(LOWERED)
