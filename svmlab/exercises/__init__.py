"""Work for students: exercises with tidy answers, and a check for a solver of their own."""

from svmlab.exercises.ladder import SolverReport, check_solver

__all__ = ["SolverReport", "check_solver"]
