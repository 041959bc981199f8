"""The stepper, driven through its buttons and its box."""

from svmlab import Problem, datasets, derive
from svmlab.widgets.stepper import stepper


def test_back_and_forward_stop_at_the_ends():
    widget = stepper("width")
    assert widget.back.disabled
    assert "Subtract" not in widget.page.value
    for _ in range(9):
        widget.forward.click()
    assert (widget.position, widget.forward.disabled) == (4, True)
    assert "all proved" in widget.page.value
    widget.back.click()
    assert (widget.counter.value, widget.forward.disabled) == ("Step 3 of 4", False)


def test_a_line_is_judged_at_the_step_on_show():
    widget = stepper(derive("hard_margin_dual"))
    widget.line.value = "w = sum_i alpha_i y_i x_i"
    assert "does not follow" in widget.verdict.value
    widget.go_to(8)
    assert widget.verdict.value == ""
    widget.check.click()
    assert "holds" in widget.verdict.value


def test_an_unreadable_line_is_explained_and_stays_text():
    widget = stepper("hard_margin_dual", Problem(*datasets.li_hang_example()), lang="zh")
    widget.line.value = "b + <i>?</i>"
    assert "无法识别" in widget.verdict.value
    assert "<i>" not in widget.verdict.value
    assert widget.forward.description == "下一步"
