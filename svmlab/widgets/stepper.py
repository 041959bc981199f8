"""A derivation one step at a time, with a box for the student's own next line."""

from typing import Any

import ipywidgets

from svmlab.derivations import Derivation, derive
from svmlab.model.problem import Problem
from svmlab.words import render
from svmlab.words.errors import SvmlabError
from svmlab.words.phrases import say, translate
from svmlab.words.report import Heading, Verdict


class Stepper(ipywidgets.VBox):
    """Back and Forward through a `derivation`; `position` is the number of the step on show."""

    def __init__(self, derivation: Derivation) -> None:
        self.derivation, self.position = derivation, 1
        self.back = self._button("back", lambda: self.go_to(self.position - 1))
        self.forward = self._button("forward", lambda: self.go_to(self.position + 1))
        self.check = self._button("submit", self.submit)
        self.counter = ipywidgets.Label()
        self.page, self.verdict = ipywidgets.HTMLMath(), ipywidgets.HTMLMath()
        self.line = ipywidgets.Text(
            placeholder=say("derivation.placeholder", derivation.lang),
            continuous_update=False,  # So the value changes on Enter.
            layout={"flex": "1"},
        )
        self.line.observe(lambda _: self.submit(), "value")
        title = ipywidgets.HTML(render.html([Heading(derivation.title)]))
        # The buttons come first, so that they stay under the pointer as the steps change height.
        controls = ipywidgets.HBox([self.back, self.forward, self.counter])
        answer = ipywidgets.HBox([self.line, self.check])
        super().__init__([title, controls, self.page, answer, self.verdict])
        self.go_to(1)

    def __repr__(self) -> str:
        return say("widgets.needs_kernel", self.derivation.lang, name=type(self).__name__)

    def _button(self, key: str, action: Any) -> Any:
        button = ipywidgets.Button(description=say(f"derivation.{key}", self.derivation.lang))
        button.on_click(lambda _: action())
        return button

    def go_to(self, number: int) -> None:
        """Show a step, under the one before it."""
        steps, lang = self.derivation.steps, self.derivation.lang
        self.position = number = min(max(number, 1), len(steps))
        self.back.disabled, self.forward.disabled = number == 1, number == len(steps)
        self.counter.value = say("derivation.position", lang, number=number, last=len(steps))
        previous = steps[number - 2].to_html() if number > 1 else ""
        ending = render.html([self.derivation.verdict]) if number == len(steps) else ""
        current = steps[number - 1].to_html()
        self.page.value = f'<div style="opacity:.6">{previous}</div>{current}{ending}'
        self.verdict.value = ""

    def submit(self) -> None:
        """Judge the line in the box as the one that follows the step on show."""
        line = self.line.value.strip()
        try:
            verdict = self.derivation.check(line, self.position).to_html() if line else ""
        except SvmlabError as error:
            verdict = render.html([Verdict(False, translate(error.args[0], self.derivation.lang))])
        self.verdict.value = verdict


def stepper(
    derivation: Derivation | str, problem: Problem | None = None, *, lang: str = "en"
) -> Stepper:
    """Step through a derivation in Jupyter: one from `derive`, or `derive`'s own arguments.

    >>> widget = stepper("width")
    >>> widget.forward.click()
    >>> widget.counter.value
    'Step 2 of 4'
    """
    if not isinstance(derivation, Derivation):
        derivation = derive(derivation, problem, lang=lang)
    return Stepper(derivation)
