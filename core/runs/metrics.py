"""Each metric's label, its preferred direction, and when it is undefined."""

from math import isfinite, nan
from typing import Literal, NamedTuple

from ..i18n import _

MetricFormat = Literal["number", "percent"]


class Metric(NamedTuple):
    label: str
    is_higher_better: bool = False
    is_zero_undefined: bool = False  # a run reports 0 for "no value", because its history cannot hold NaN
    format: MetricFormat = "number"  # A "percent" value is stored as a fraction.
    is_held_out: bool = False  # Computed on test or validation examples, so a data leak invalidates it.
    default_goal: float | None = None  # The default threshold for this metric in a new assignment.
    # The name of another metric. If a run reports that one, this metric can become defined later in the run.
    available_with: str | None = None


VALIDATION_METRICS = "validation_loss", "validation_accuracy"
METRICS = {
    "train_loss": Metric(_("Training loss"), default_goal=0.1),
    "test_loss": Metric(_("Test loss"), is_held_out=True, default_goal=0.1),
    "train_accuracy": Metric(
        _("Training accuracy"), is_higher_better=True, format="percent", default_goal=0.95
    ),
    "test_accuracy": Metric(
        _("Test accuracy"), is_higher_better=True, format="percent", is_held_out=True, default_goal=0.9
    ),
    "validation_loss": Metric(_("Validation loss"), is_held_out=True, default_goal=0.1),
    "validation_accuracy": Metric(
        _("Validation accuracy"), is_higher_better=True, format="percent", is_held_out=True, default_goal=0.9
    ),
    "arrival": Metric(_("Steps to converge"), is_zero_undefined=True, default_goal=200),
    "slope": Metric(_("Gradient norm")),
    "missed": Metric(_("Misclassified points")),
    "updates": Metric(_("Updates")),
    "margin": Metric(_("Margin"), is_higher_better=True),
    "damaged_loss": Metric(_("Loss on corrupted inputs"), is_held_out=True),
    "noise_loss": Metric(_("Loss on pure noise")),
    "activation": Metric(_("Mean activation")),
    "sensitivity": Metric(_("Sensitivity")),
    "rebuild_loss": Metric(_("Reconstruction loss"), is_zero_undefined=True),
    "energy": Metric(_("Energy")),
    "overlap": Metric(_("Overlap"), is_higher_better=True),
    "wrong": Metric(_("Hamming distance"), default_goal=0),
    "held": Metric(_("Stable patterns"), is_higher_better=True),
    "valid": Metric(_("Valid tour"), is_higher_better=True),
    "length": Metric(_("Tour length"), default_goal=400, available_with="valid"),
    "ratio": Metric(
        _("Length, as a multiple of the shortest tour"), default_goal=1.1, available_with="best_length"
    ),
}


def register_metric(name: str, metric: Metric) -> None:
    """Define a metric from within a lab's package, at import time."""
    if METRICS.setdefault(name, metric) != metric:
        raise ValueError(f"The metric {name!r} is already defined as {METRICS[name]}")


def get_metric(name: str) -> Metric:
    """Returns the definition of the metric `name`, which may have a member prefix, as in `0.train_loss`."""
    name = name.rpartition(".")[2]
    if name in METRICS:
        return METRICS[name]
    # An unregistered name, such as `random_test_loss`, gets its properties from its suffix.
    is_accuracy = name.endswith("accuracy")
    return Metric(
        name,
        is_higher_better=is_accuracy,
        format="percent" if is_accuracy else "number",
        is_held_out=any(metric.is_held_out and name.endswith(suffix) for suffix, metric in METRICS.items()),
    )


def normalize_metric(name: str, value: float) -> float:
    """Returns `value`, or NaN if it means "undefined", so that every comparison with a threshold is False."""
    is_undefined = not isfinite(value) or (value == 0 and get_metric(name).is_zero_undefined)
    return nan if is_undefined else value


def is_held_out_metric(name: str) -> bool:
    """Whether the metric is computed on the test or validation examples."""
    return get_metric(name).is_held_out
