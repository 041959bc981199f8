"""The Lagrangian dual. The three versions differ only in the slack and in x or Φ(x)."""

from dataclasses import replace

from svmlab.derivations.algebra.spelling import subscripted
from svmlab.derivations.scripts.by_hand import solve_by_hand
from svmlab.derivations.scripts.examples import data_of
from svmlab.derivations.steps import Proof
from svmlab.model.problem import Problem

BALANCE = "Σᵢ αᵢyᵢ = 0"
PENALTY = "μᵢ = C − αᵢ, ∀i"


def double_sum(inner: str) -> str:
    """ΣΣαᵢαⱼyᵢyⱼ times an inner product."""
    return f"Σᵢ Σⱼ αᵢαⱼyᵢyⱼ{inner}"


def dual_objective(inner: str) -> str:
    """Σαᵢ − ½ΣΣαᵢαⱼyᵢyⱼ times an inner product."""
    return f"Σᵢ αᵢ − 1/2 {double_sum(inner)}"


def hard_margin_dual(proof: Proof, problem: Problem | None) -> None:
    """The dual of min ½‖w‖² subject to yᵢ(w·xᵢ + b) ≥ 1."""
    proof.data = data_of(problem, linear=True, hard=True)
    _minimise_lagrangian(proof, soft=False, x="xᵢ")
    _state_dual(proof, problem, soft=False, inner="(xᵢ·xⱼ)")


def soft_margin_dual(proof: Proof, problem: Problem | None) -> None:
    """The same with slacks, which leave the objective alone and put α in a box."""
    proof.data = data_of(problem, linear=True, hard=False)
    _minimise_lagrangian(proof, soft=True, x="xᵢ")
    _state_dual(proof, problem, soft=True, inner="(xᵢ·xⱼ)")


def kernel_dual(proof: Proof, problem: Problem | None) -> None:
    """The same in feature space, with a soft margin unless the problem's is hard."""
    soft = not (problem and problem.hard)
    _minimise_lagrangian(proof, soft, x="Φ(xᵢ)")
    proof.data = data_of(problem, linear=False)  # Until now there were no numbers to put for Φ.
    N = proof.data.N if proof.data else 0
    gram = [subscripted("K", i, j) for i in range(1, N + 1) for j in range(i, N + 1)]
    proof.add("definition", "kernel", ["Kᵢⱼ = K(xᵢ, xⱼ) = Φ(xᵢ)·Φ(xⱼ)"], show=gram)
    _state_dual(proof, problem, soft, inner="K(xᵢ, xⱼ)")


def _minimise_lagrangian(proof: Proof, soft: bool, x: str) -> None:
    primal, multipliers = ("w,b,ξ", "α,μ") if soft else ("w,b", "α")
    L = f"L({primal},{multipliers})"
    objective, margin = "1/2 ‖w‖²" + " + C Σᵢ ξᵢ" * soft, f"yᵢ(w·{x} + b)"
    constraints = [f"s.t. {margin} ≥ 1{' − ξᵢ' * soft}, ∀i", *["ξᵢ ≥ 0, ∀i"] * soft]
    key = "feature_primal" if "Φ" in x else "soft_primal" if soft else "hard_primal"
    proof.add("definition", key, [f"min_{{{primal}}} {objective}", *constraints])

    priced = f"Σᵢ αᵢ({margin} − 1{' + ξᵢ' * soft})" + " − Σᵢ μᵢξᵢ" * soft
    proof.define("soft_lagrangian" if soft else "lagrangian", f"{L} = {objective} − {priced}")
    lowest, highest = f"min_{{{primal}}}", f"max_{{{multipliers}≥0}}"
    for key, sign in [("weak_duality", "≥"), ("strong_duality", "=")]:
        proof.add("theorem", key, [f"{lowest} {highest} L {sign} {highest} {lowest} L"], show=[])

    w = f"Σᵢ αᵢyᵢ{x}"
    slack = " + Σᵢ (C − αᵢ − μᵢ)ξᵢ" * soft
    proof.algebra("collect", f"L = 1/2 ‖w‖² − w·{w} − b Σᵢ αᵢyᵢ + Σᵢ αᵢ{slack}", show=[])
    proof.algebra("by_w", f"∂L/∂w = w − {w}")
    proof.algebra("by_b", "∂L/∂b = −Σᵢ αᵢyᵢ")
    moves = [(f"w = {w}", "∂L/∂w = 0", "1"), (BALANCE, "∂L/∂b = 0", "−1")]
    if soft:
        proof.algebra("by_xi", "∂L/∂ξᵢ = C − αᵢ − μᵢ", show=[])
        moves.append((PENALTY, "∂L/∂ξᵢ = 0", "−1"))
    zeros = [old for _, old, _ in moves]
    proof.add("theorem", "stationary", [", ".join(zeros)], show=[], case=True)
    proof.rearrange("stationarity", *moves)
    # The two steps say the same, so a student may use the conditions from the first one on.
    proof.steps[-2] = replace(proof.steps[-2], facts=proof.facts)

    quadratic = double_sum(f"({x}·{x.replace('ᵢ', 'ⱼ')})")
    substituted = f"L = 1/2 {quadratic} − {quadratic} + Σᵢ αᵢ"
    proof.algebra("soft_substitute" if soft else "substitute", substituted, show=[])


def _state_dual(proof: Proof, problem: Problem | None, soft: bool, inner: str) -> None:
    dual = dual_objective(inner)
    proof.algebra("kernel_trick" if "K" in inner else "combine", f"L = {dual}", show=[])
    if soft:
        proof.rearrange("box", ("αᵢ ≤ C, ∀i", "μᵢ ≥ 0", "1"), show=[])
    constraints = [f"s.t. {BALANCE}", "0 ≤ αᵢ ≤ C, ∀i" if soft else "αᵢ ≥ 0, ∀i"]
    proof.assume(f"W(α) = {dual}", definition=True)
    lines = [f"max_{{α}} W(α) = {dual}", *constraints]
    proof.add("algebra", "dual", lines, [f"L = {dual}", BALANCE], subject="W(α)")
    negated = f"1/2 {double_sum(inner)} − Σᵢ αᵢ"
    lines = [f"min_{{α}} {negated}", *constraints]
    proof.add("algebra", "min_form", lines, [f"−W(α) = {negated}"], subject="−W(α)")
    if problem and proof.data:
        solve_by_hand(proof, problem, proof.data, negated)
