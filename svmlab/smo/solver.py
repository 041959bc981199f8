"""SMO to convergence."""

import numpy as np

from svmlab.model.arrays import Vector
from svmlab.model.problem import Problem, box
from svmlab.smo.pair import FLAT, extremes, update_pair
from svmlab.words.errors import ConvergenceError
from svmlab.words.phrases import say


def optimise(problem: Problem, tol: float) -> Vector:
    """The optimal α: pair steps, with a Newton step on the free multipliers now and then."""
    K, y = problem.space.gram(), problem.y
    lower, upper = box(problem)
    beta, diagonal = np.zeros(len(y)), K.diagonal()
    for _ in range(300):
        g = y - K @ beta
        for _ in range(max(50, len(y))):
            i = np.where(beta < upper, g, -np.inf).argmax()
            eta = diagonal[i] + diagonal - 2 * K[i]
            slope = np.where(beta > lower, g[i] - g, 0).clip(0)
            if slope.max() < tol / 1000:
                break
            j = (slope**2 / np.maximum(eta, FLAT * problem.space.spread)).argmax()
            boxes = (lower[i], upper[i]), (lower[j], upper[j])
            new_i, new_j, *_ = update_pair(beta[i], beta[j], -slope[j], eta[j], *boxes)
            g -= (new_i - beta[i]) * K[i] + (new_j - beta[j]) * K[j]
            beta[i], beta[j] = new_i, new_j
        while len(F := np.flatnonzero((lower < beta) & (beta < upper))) > 1:
            ridge = FLAT * problem.space.spread * np.eye(len(F))
            system = np.block(
                [[K[np.ix_(F, F)] + ridge, np.ones((len(F), 1))], [np.ones(len(F)), 0]]
            )
            move = np.linalg.solve(system, np.r_[(y - K @ beta)[F], 0])[:-1]
            ends = np.where(move > 0, upper[F], lower[F])
            reach = np.divide(ends - beta[F], move, out=np.full(len(F), np.inf), where=move != 0)
            beta[F] += min(1, reach.min()) * move
            if reach.min() >= 1:
                break
            beta[F[reach.argmin()]] = ends[reach.argmin()]
        top, bottom = extremes(y - K @ beta, beta, lower, upper)
        if top - bottom <= tol / 10:
            return abs(beta)
    raise ConvergenceError(say("smo.stalled", violation=top - bottom))
