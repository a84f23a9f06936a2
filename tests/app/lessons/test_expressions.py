import numpy as np
import pytest

from glassnet.app.lessons.expressions import evaluate_formula, is_formula_true
from glassnet.app.lessons.functions import LESSON_FUNCTIONS
from glassnet.core.errors import InputError

VARIABLES = {
    "run": {"history": {"epoch": np.arange(4), "loss": np.array([8.0, 4, 1, 2])}, "state": "going"},
    "race": [{"loss": 3}, {"loss": 5}],
}


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("-2 ** 2 + 7 / 2", -0.5),
        ("run.history.loss[-1]", 2),
        ("mean(run.history['loss'][1:3])", 2.5),
        ("first(run.history.epoch, run.history.loss < 3)", 2),
        ("first(run.history.epoch, run.history.loss < 0)", np.inf),
        ("max(race.loss) - race[0].loss", 2),
        ("boolean([0, 1, 1, 0]).separable", False),
    ],
)
def test_formulas_follow_numpy_semantics(formula, expected):
    assert evaluate_formula(formula, VARIABLES, LESSON_FUNCTIONS) == expected


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("race.loss > 2", True),
        ("race.loss > 4", False),
        ("race.loss > 2 and run.history.loss > 0", True),
        ("race.loss > 4 or run.history.loss > 1", False),
        ("race.loss > 4 or race.loss < 4", True),
        ("1 < 3 < 2", False),
        ("not run.state == 'going'", False),
    ],
)
def test_array_comparison_is_true_only_if_true_for_all_elements(formula, expected):
    assert is_formula_true(formula, VARIABLES, LESSON_FUNCTIONS) is expected


@pytest.mark.parametrize("formula", ["race[0].loss", "run.history.loss[9:] > 0", "run.history.loss[9] > 0"])
def test_non_boolean_empty_or_out_of_range_check_is_rejected(formula):
    with pytest.raises(InputError):
        is_formula_true(formula, VARIABLES, LESSON_FUNCTIONS)


@pytest.mark.parametrize(
    "formula",
    ["print(1)", "run.__class__", "run.keys()", "run.history.loss.shape", "lambda: 1", "[x for x in race]"],
)
def test_formula_cannot_access_python_builtins_or_attributes(formula):
    with pytest.raises(InputError):
        evaluate_formula(formula, VARIABLES, LESSON_FUNCTIONS)
