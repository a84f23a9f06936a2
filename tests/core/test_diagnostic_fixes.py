"""Over a seeded grid of datasets and failure cases, the fix for each diagnosis helps in at least
90% of runs.
"""

from collections import defaultdict
from itertools import product
from typing import NamedTuple

import pytest

from glassnet.core.runs.advance import Progress, advance
from glassnet.core.runs.spec import read_spec
from glassnet.core.visualizations.diagnostics.checks import LEVELS_AND_TITLES
from tests.core.test_diagnostics import build_layers, build_normal_init, build_sgd, get_diagnosis

FAILURE_CODES = {code for code, (level, _) in LEVELS_AND_TITLES.items() if level != "good"}

# (spec fields that cause a failure, epoch at which the runs are compared). On a spiral, Adam needs about 100
# epochs to exceed chance level, and plain SGD about 300.
FAILURE_CASES = [
    ({"optimizer": build_sgd(1e12)}, 300),
    ({"init": {"type": "zero"}}, 100),
    (
        {
            "layers": build_layers("leaky_relu", 8, 8, 8),
            "init": build_normal_init(10),
            "optimizer": {"learning_rate": 0.003},
        },
        100,
    ),
    ({"layers": build_layers("relu", 8, 8), "init": {"bias": -1}}, 100),
    ({"layers": build_layers("tanh", 8, 8), "optimizer": {"learning_rate": 10}}, 100),
    ({"layers": build_layers("sigmoid", *[8] * 5), "optimizer": build_sgd(0.03)}, 100),
    ({"penalty": {"l2": 0.5}}, 100),
    ({"layers": build_layers("relu", 24, 24)}, 150),
]
SLOW_FAILURE_CASES = [({"layers": []}, 300), ({}, 300)]


class Trial(NamedTuple):
    """A run with a diagnosed failure, and the run with the suggested fix, if there is one."""

    code: str
    unfixed: Progress
    fixed: Progress | None


def train_specs(specs, epochs):
    runs = [
        Progress(spec, spec.start(), epochs * spec.epoch_plan.steps_per_epoch, records_history=False)
        for spec in specs
    ]
    advance(runs)
    return runs


def run_trials(datasets, seeds, failure_cases):
    for fields, epochs in failure_cases:
        raw_specs = [
            {"kind": "network", "data": data, "seed": seed} for data, seed in product(datasets, seeds)
        ]
        runs = train_specs(
            [read_spec(raw_spec | fields | {"target": {"epoch": epochs}}) for raw_spec in raw_specs], epochs
        )
        diagnoses = [(run, get_diagnosis(run)) for run in runs]
        fixed_specs = [
            run.spec.with_changes(diagnosis["fix"]["changes"])
            for run, diagnosis in diagnoses
            if diagnosis["fix"]
        ]
        fixed_runs = iter(train_specs(fixed_specs, epochs))
        for run, diagnosis in diagnoses:
            if diagnosis["level"] != "good":
                yield Trial(diagnosis["code"], run, next(fixed_runs) if diagnosis["fix"] else None)


def get_test_score(run):
    """Return (test accuracy, negated test loss), so that higher is better.

    The loss ranks regression runs, and breaks ties in accuracy.
    """
    return run.state.metrics.get("test_accuracy", 0), -run.state.metrics["test_loss"]


def assert_task_is_unchanged(unfixed, fixed):
    assert fixed.target == unfixed.target
    excluded_fields = {"size", "standardize"}
    assert fixed.data.model_dump(exclude=excluded_fields) == unfixed.data.model_dump(exclude=excluded_fields)


def assert_fix_is_not_reverted(unfixed_spec, fixed_run):
    fix = get_diagnosis(fixed_run)["fix"]
    for field in fix["changes"] if fix else ():
        specs = unfixed_spec, fixed_run.spec, fixed_run.spec.with_changes(fix["changes"])
        original, fixed_once, fixed_twice = (getattr(spec, field) for spec in specs)
        assert fixed_once == original or fixed_twice != original, field


def assert_fixes_help(trials):
    fix_offered_by_code, fix_helped_by_code = defaultdict(list), defaultdict(list)
    for code, unfixed, fixed in trials:
        fix_offered_by_code[code].append(fixed is not None)
        if fixed:
            assert_task_is_unchanged(unfixed.spec, fixed.spec)
            assert_fix_is_not_reverted(unfixed.spec, fixed)
            is_better = get_test_score(fixed) > get_test_score(unfixed)
            fix_helped_by_code[code].append(is_better and fixed.state.status != "diverged")
    summary_by_code = {
        code: f"{sum(fix_helped_by_code[code])} of {len(fix_helped_by_code[code])} in {len(offers)}"
        for code, offers in fix_offered_by_code.items()
    }
    assert fix_offered_by_code.keys() == FAILURE_CODES, summary_by_code
    for code in FAILURE_CODES:
        assert sum(fix_offered_by_code[code]) >= 0.75 * len(fix_offered_by_code[code]), summary_by_code
        assert sum(fix_helped_by_code[code]) >= 0.9 * len(fix_helped_by_code[code]), summary_by_code


def build_datasets(names, sizes, noises):
    return [
        {"name": name, "size": size, "noise": noise} for name, size, noise in product(names, sizes, noises)
    ]


def test_fixes_help_on_a_small_grid():
    datasets = build_datasets(["spiral", "circle", "xor"], [100], [0.1, 0.4])
    assert_fixes_help(run_trials(datasets, range(3), FAILURE_CASES))


@pytest.mark.slow
def test_fixes_help_on_a_large_grid():
    names = "spiral", "circle", "moons", "checkerboard", "rings", "hills", "sine"
    tables = [{"name": "iris"}, {"name": "penguins"}, {"name": "wine", "target": "alcohol"}]
    datasets = build_datasets(names, [90, 200], [0, 0.3]) + tables
    assert_fixes_help(run_trials(datasets, range(10, 12), FAILURE_CASES + SLOW_FAILURE_CASES))
