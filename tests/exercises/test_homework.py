import hashlib
import math
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

import svmlab
from svmlab import Solution, check_kkt, homework
from svmlab.exercises import KINDS

SOLVING = KINDS[:3]


@cache
def hundred(kind):
    return [homework(kind, seed) for seed in range(100)]


@pytest.mark.parametrize("kind", KINDS)
def test_exercises_are_small_tidy_and_varied(kind):
    different = set()
    for exercise in hundred(kind):
        X, y, solution = exercise.problem.X, exercise.problem.y, exercise.solution
        assert 3 <= len(y) <= 8 and (X % 1 == 0).all() and abs(X).max() <= 5
        assert check_kkt(solution, tol=0).ok
        assert max(value.denominator for value in [*solution.alpha, solution.b]) <= 20
        assert exercise.grade(**exercise.answers).ok
        different.add(frozenset(zip(map(tuple, X), y)))
    assert len(different) >= 90


@pytest.mark.parametrize("kind", SOLVING)
def test_the_answer_is_unique(kind):
    for exercise in hundred(kind):
        problem, on_margin = exercise.problem, exercise.solution.margins == 1
        X = problem.X[on_margin]
        assert np.linalg.matrix_rank(problem.kernel(X, X) + 1) == len(X)
    for exercise in hundred(kind)[:10]:
        rough = svmlab.solve(exercise.problem, method="dual")
        assert exercise.grade(alpha=rough.alpha, b=rough.b, width=rough.width).ok


def test_each_kind_has_what_it_promises():
    assert all(len(e.solution.free) and len(e.solution.bound) for e in hundred("soft_margin"))
    for exercise in hundred("kernel")[:20]:
        with pytest.raises(svmlab.NotSeparableError):
            svmlab.solve(exercise.problem.replace(kernel=None))
    assert all(e.step.clipped != e.step.unclipped for e in hundred("smo_step"))
    faults = [e.answers["condition"] for e in hundred("kkt")]
    assert len(set(faults)) == 6
    for exercise, fault in zip(hundred("kkt"), faults):
        claim = Solution(exercise.problem, exercise.claim.alpha.astype(float), exercise.claim.b)
        assert {row.name for row in check_kkt(claim).failures} - {"gap"} == {fault} - {"none"}


PINS = {
    "hard_margin": "48adca26d91cb0fe",
    "soft_margin": "a48683fae4b8984f",
    "kernel": "2bdbe4788d8342dd",
    "smo_step": "aedc9a597d68fe58",
    "kkt": "df6c05e1700828d6",
}


@pytest.mark.parametrize("kind", KINDS)
def test_seeds_never_change_their_meaning(kind):
    """Students are graded on these. If this fails, undo the change; do not update the digests."""
    numbers = []
    for e in hundred(kind):
        given = getattr(e, "start", None) or getattr(e, "claim", e.solution)
        pair = [e.step.i, e.step.j] if kind == "smo_step" else []
        coef0 = getattr(e.problem.kernel, "coef0", 0)
        numbers += [*given.data.X.flat, *given.data.y, given.data.C, coef0, *given.alpha, given.b]
        numbers += pair
    assert hashlib.sha256(" ".join(map(str, numbers)).encode()).hexdigest()[:16] == PINS[kind]


def test_language_and_integer_type_do_not_change_the_exercise():
    english, chinese = homework("soft_margin", 3), homework("soft_margin", np.int64(3), lang="zh")
    assert english.problem.X.tolist() == chinese.problem.X.tolist()
    assert "软间隔" in repr(chinese) and "错误" in repr(chinese.grade(b=99))


@pytest.mark.parametrize(("kind", "seed"), [("easy", 1), ("kernel", -1), ("kernel", 1.5)])
def test_bad_arguments(kind, seed):
    with pytest.raises(svmlab.InvalidInputError):
        homework(kind, seed)


# ---- Grading ----


@pytest.mark.parametrize("kind", KINDS[:4])
def test_text_and_rounded_decimals_are_right(kind):
    for exercise in hundred(kind)[:30]:
        alpha, b = exercise.answers["alpha"], exercise.answers["b"]
        assert exercise.grade(alpha=[str(a) for a in alpha], b=str(b)).ok
        assert exercise.grade(alpha=f"({'，'.join(map(str, alpha))})").ok
        for places in (2, 3, 4):
            rounded = alpha.astype(float).round(places)
            assert exercise.grade(alpha=rounded, b=f"{float(b):.{places}f}").ok
        assert not exercise.grade(b=float(b) + 0.02).ok
        assert not exercise.grade(b=b + Fraction(1, 1000)).ok


def test_partial_answers():
    exercise = homework("hard_margin", 1)
    alpha = [None, *exercise.solution.alpha[1:]]
    grade = exercise.grade(alpha=alpha)
    assert grade.ok and not grade.complete and "right so far" in repr(grade)
    assert exercise.grade(**exercise.answers).complete
    assert not exercise.grade(alpha=alpha, b=99).ok
    assert not exercise.grade(alpha="", b=None).ok
    for wrong_call in ({}, {"eta": 1}):
        with pytest.raises(svmlab.InvalidInputError, match="alpha"):
            exercise.grade(**wrong_call)


def test_names_the_slips_in_solving():
    for exercise in hundred("soft_margin")[:25] + hundred("hard_margin")[:25]:
        s, X, y = exercise.solution, exercise.problem.rational.X, exercise.problem.y
        slips = [
            ("half_dual", {"alpha": (s.alpha / 2).astype(float).round(3)}),
            ("signed_alpha", {"alpha": s.alpha * y}),
            ("sign_of_b", {"alpha": s.alpha, "b": -s.b}),
            *(("bound_b", {"b": int(y[k]) - s.w @ X[k]}) for k in s.bound),
        ]
        for slip, answers in slips:
            grade = exercise.grade(**answers)
            assert not grade.ok and slip in grade.slips and grade.broken
            assert "Likely slip" in repr(grade) and "breaks" in repr(grade)
        norm = math.hypot(*s.w)
        assert list(exercise.grade(width=round(1 / norm, 2)).slips) == ["half_width"]
        assert exercise.grade(width=f"2/sqrt({s.w @ s.w})").ok


def test_a_multiplier_above_C_means_no_clipping():
    exercise = homework("soft_margin", 0)
    assert "clipping" in exercise.grade(alpha=exercise.solution.alpha * 7).slips


def test_names_the_slips_in_a_step():
    for exercise in hundred("smo_step")[:25]:
        i, j, y, X = exercise.step.i, exercise.step.j, exercise.problem.y, exercise.problem.X
        E = (exercise.start.decision_function(X) - y).astype(float)
        move = (E[i] - E[j]) / ((X[i] - X[j]) ** 2).sum()
        alpha = exercise.start.alpha.astype(float)
        alpha[[i, j]] += [-y[i] * move, y[j] * move]
        grade = exercise.grade(E=E[[i, j]], alpha=alpha)
        assert grade.marks["E"].status == "right" and "clipping" in grade.slips
        assert {row.name for row in grade.broken} & {"lower", "upper"}


def test_one_letter_is_right_and_feedback_does_not_say_which():
    for exercise in hundred("kkt")[:12]:
        grades = [exercise.grade(condition=letter.lower()) for letter in exercise.choices]
        assert sum(grade.ok for grade in grades) == 1
        assert len({repr(grade) for grade in grades if not grade.ok}) == 1
        assert exercise.grade(condition="Z").marks["condition"].status == "unreadable"


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("kind", KINDS)
def test_any_wrong_answer_gets_words_and_none_of_the_answers_numbers(kind, lang):
    exercise = homework(kind, 5, lang=lang)
    for name, true in exercise.answers.items():
        if name != "condition":
            for wrong in (np.full(np.shape(true), 77), np.zeros(np.shape(true))):
                grade = exercise.grade(**{name: wrong})
                assert grade.ok == np.array_equal(wrong, true)
                assert grade.ok or len(grade.blocks()) > 1
                # The only digits are those of the general formulas.
                assert not set(repr(grade)) & set("3456789¼¾")


def test_an_unreadable_answer_is_marked_and_never_run(tmp_path):
    exercise, file = homework("hard_margin", 1), tmp_path / "touched"
    for text in [f"open({str(file)!r}, 'w')", "9**9**9", "1e999999999", "1/0", "√-1", math.inf, {}]:
        grade = exercise.grade(b=text)
        assert not grade.ok and grade.marks["b"].status == "unreadable"
    assert "must be 5, not 2" in repr(exercise.grade(alpha=[1, 2]))
    assert not file.exists()


@pytest.mark.parametrize("kind", KINDS)
def test_worked_solutions_hold_the_answers_and_the_kkt_table(kind):
    exercise = homework(kind, 2)
    text = exercise.worked().to_markdown()
    assert "KKT conditions" in text and "Answer" in text
    assert ("$$" in text) == (kind != "kkt")
    assert all(getattr(part, "ok", True) for part in exercise.worked().parts[:-2])
