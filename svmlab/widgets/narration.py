"""One SMO update, written out in its own numbers."""

from typing import Any

from svmlab.smo.textbook import Step
from svmlab.words.numbers import show, symbol
from svmlab.words.phrases import say


def working(step: Step, lang: str) -> list[str]:
    """Each formula of the update, with its numbers put in.

    >>> from svmlab import Problem, smo_steps
    >>> [step] = smo_steps(Problem([[3, 3], [4, 3], [1, 1]], [1, 1, -1]))
    >>> working(step, "en")[1]
    'Unclipped: α₃ + y₃(E₁ − E₃)/η = 0 − (−1 − 1)/8 = 0.25'
    """
    i, j, y = step.i, step.j, step.problem.y
    size = max(step.before.max(), step.alpha.max())

    def number(value: Any, scale: float = size) -> str:
        return show(value, scale, 4)

    def minus(first: str, second: str) -> str:
        return f"({first} − ({second}))" if second.startswith("−") else f"({first} − {second})"

    a_i, a_j, E_i, E_j = (symbol(letter, k) for letter in "αE" for k in (i, j))
    y_i, y_j = symbol("y", i), symbol("y", j)
    errors, eta = (number(step.E_i, 1), number(step.E_j, 1)), number(step.eta, 0)
    old_i, old_j, new_j = number(step.before[i]), number(step.before[j]), number(step.clipped)
    sign = {1: "+", -1: "−"}
    top = f"{a_j} + {y_j}({E_i} − {E_j})/η = {old_j} {sign[y[j]]} {minus(*errors)}/{eta}"
    end = "H" if step.unclipped > step.clipped else "L"
    return [
        f"{E_i} = {errors[0]},  {E_j} = {errors[1]},  η = {eta}",
        say("widgets.top", lang, formula=f"{top} = {number(step.unclipped)}")
        if step.eta > 0
        else say("widgets.straight", lang),
        say(
            "widgets.inside" if step.clipped == step.unclipped else "widgets.clipped",
            lang,
            interval=f"[L, H] = [{number(step.L)}, {number(step.H)}]",
            end=end,
            result=f"{a_j} ← {new_j}",
        ),
        f"{a_i} ← {a_i} − {y_i}{y_j}Δ{a_j} = {old_i} {sign[-y[i] * y[j]]} {minus(new_j, old_j)}"
        f" = {number(step.alpha[i])},  b ← {number(step.b, 1)}",
    ]
