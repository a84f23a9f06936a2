"""Training speed against scikit-learn's MLPClassifier, on one thread each: scripts/benchmark scikit

Both run plain SGD on the same training set. glassnet also evaluates the training and test sets after each
epoch, which scikit-learn does not.
"""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")  # read once, when NumPy loads

import warnings
from typing import Any

import numpy as np
from sklearn.neural_network import MLPClassifier  # type: ignore[import-untyped]

from benchmarks.report import report_metric
from benchmarks.training import CASES, EPOCHS_PER_TIMING, Job, build_glassnet_job, measure_min_ms
from glassnet.core.runs.network_spec import NetworkSpec


def build_sklearn_job(raw_spec: dict[str, Any]) -> Job:
    spec = NetworkSpec.model_validate(raw_spec)
    x, y = spec.examples.get_inputs(np.arange(spec.epoch_plan.example_count)), spec.split.y[spec.split.train]
    widths = [layer["units"] for layer in raw_spec["layers"] if "units" in layer]
    training_options = {
        "batch_size": spec.epoch_plan.batch_size,
        "learning_rate_init": spec.optimizer.learning_rate,
        "max_iter": EPOCHS_PER_TIMING,
    }
    model = MLPClassifier(
        widths,
        "tanh",
        solver="sgd",
        momentum=0,
        alpha=0,
        n_iter_no_change=EPOCHS_PER_TIMING,
        **training_options,
    )
    return lambda: model.fit(x, y)


def main() -> None:
    warnings.simplefilter("ignore")  # scikit-learn warns that ten epochs do not converge
    for name, (raw_spec, member_count, _target) in CASES.items():
        if member_count == 1 and "layers" in raw_spec:
            sklearn_ms, glassnet_ms = measure_min_ms(
                [build_sklearn_job(raw_spec), build_glassnet_job(raw_spec, 1)], rounds=3
            )
            report_metric(name, sklearn_ms / glassnet_ms, "× sklearn", at_least=2)


if __name__ == "__main__":
    main()
