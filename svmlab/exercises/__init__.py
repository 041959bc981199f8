"""Work for students: exercises with tidy answers, and a check for a solver of their own."""

from svmlab.exercises.exercise import Exercise
from svmlab.exercises.grading import Grade
from svmlab.exercises.kinds import KINDS, homework
from svmlab.exercises.ladder import SolverReport, check_solver
from svmlab.exercises.seeds import read_seeds
from svmlab.exercises.sheets import write_sheets

__all__ = [
    "KINDS",
    "Exercise",
    "Grade",
    "SolverReport",
    "check_solver",
    "homework",
    "read_seeds",
    "write_sheets",
]
