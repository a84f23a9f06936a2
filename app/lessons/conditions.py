"""Reports each condition of a challenge's `check` separately, with the value that the student reached."""

import ast
from collections.abc import Mapping
from typing import Any

import numpy as np

from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.runs.metrics import METRICS

from ..grading.grader import GOAL_TEMPLATE, Criterion, build_criterion, format_against_bounds, format_metric
from ..i18n import translate
from .config import Challenge
from .expressions import evaluate_formula, is_formula_true, split_conditions
from .functions import LESSON_FUNCTIONS

COMPARISON_SYMBOLS = {ast.Lt: "<", ast.LtE: "≤", ast.Gt: ">", ast.GtE: "≥", ast.Eq: "=", ast.NotEq: "≠"}
ATTRIBUTE_LABELS = {name: metric.label for name, metric in METRICS.items()} | {
    "step": _("Steps"),
    "epoch": _("Epochs"),
    "parameters": _("Parameters"),
}
MET_MESSAGE, NOT_MET_MESSAGE = (
    _("That is what the challenge asks for."),
    _("That is not yet what the challenge asks for."),
)


def grade_conditions(challenge: Challenge, values: Mapping[str, Any], language: str) -> list[Criterion]:
    """Return one criterion for each labelled condition, and one that combines all unlabelled conditions."""
    criteria, unlabelled_results = [], []
    for condition, subject in split_conditions(challenge.check or ""):
        try:
            met = is_formula_true(ast.unparse(condition), values, LESSON_FUNCTIONS)
        except InputError:  # A condition that cannot be evaluated for the submission is not met.
            met = False
        if (label := find_subject_label(challenge, subject, language)) is None:
            unlabelled_results.append(met)
        elif isinstance(condition, ast.Compare) and subject is not condition:
            criteria.append(build_comparison_criterion(condition, label, met, values, language))
        else:
            message_template = _("{condition}: yes.") if met else _("{condition}: no.")
            criteria.append(build_criterion(met, message_template, language, condition=label))
    if unlabelled_results:
        criteria.append(
            build_criterion(
                all(unlabelled_results), MET_MESSAGE if all(unlabelled_results) else NOT_MET_MESSAGE, language
            )
        )
    return criteria


def find_subject_label(challenge: Challenge, subject: ast.expr, language: str) -> str | None:
    if labels := challenge.labels_by_subject.get(ast.unparse(subject)):
        return labels.get(language) or next(iter(labels.values()))
    if isinstance(subject, ast.Attribute) and subject.attr in ATTRIBUTE_LABELS:
        return translate(ATTRIBUTE_LABELS[subject.attr], language)
    return None


def build_comparison_criterion(
    comparison: ast.Compare, label: str, met: bool, values: Mapping[str, Any], language: str
) -> Criterion:
    subject_formula, bound = ast.unparse(comparison.left), ast.literal_eval(comparison.comparators[0])
    try:
        value = np.asarray(evaluate_formula(subject_formula, values, LESSON_FUNCTIONS)).tolist()
    except InputError, ValueError:
        value = "–"
    if isinstance(value, int | float) and isinstance(bound, int | float):
        value, bound = (
            format_against_bounds(subject_formula, value, [bound]),
            format_metric(subject_formula, bound),
        )
    goal = f"{COMPARISON_SYMBOLS[type(comparison.ops[0])]} {bound}".removeprefix("= ")
    return build_criterion(met, GOAL_TEMPLATE, language, metric=label, value=value, goal=goal)
