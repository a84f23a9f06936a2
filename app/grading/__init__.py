"""Grading of runs against a lesson's challenge or an assignment."""
