"""Each `detect_` function tests for one fault, and returns the evidence and a fix.

A network that has learned its task often has some dead or saturated units, and tiny gradients. Those count
as faults only while the training error is high.
"""

from collections.abc import Callable, Mapping
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.i18n import _
from glassnet.core.nn.activations import Sigmoid, Tanh
from glassnet.core.nn.initializers import Zero

from ..encoding import round_significant
from . import fixes
from .corrections import Fix, has_small_batch_norm_batches
from .measurements import Subset, TrainingMeasurements, compute_rms

LARGE_ACCURACY_GAP = 0.15  # training accuracy minus held-out accuracy
Z_SCORE_P_0_05, Z_SCORE_P_0_001 = 1.645, 3.09  # one-sided critical values

# The severity level and the title of each diagnosis code.
LEVELS_AND_TITLES = {
    "diverged": ("alarm", _("Diverged")),
    "symmetry": ("alarm", _("Unbroken symmetry")),
    "exploding": ("alarm", _("Exploding gradients")),
    "dead": ("alarm", _("Dead units")),
    "saturated": ("alarm", _("Saturated units")),
    "vanishing": ("alarm", _("Vanishing gradients")),
    "overfitting": ("note", _("Overfitting")),
    "underfitting": ("note", _("Underfitting")),
    "fresh": ("good", _("Ready")),
    "learning": ("good", _("Still learning")),
    "healthy": ("good", _("Healthy")),
}
OVERFITTING_MESSAGES = {
    ("accuracy", "test"): _(
        "Training accuracy is {train}, but test accuracy is only {test}. Try more data, early stopping or"
        " regularization."
    ),
    ("accuracy", "validation"): _(
        "Training accuracy is {train}, but validation accuracy is only {validation}. Try more data, early"
        " stopping or regularization."
    ),
    ("loss", "test"): _(
        "Training loss is {train}, but test loss is {test}. Try more data, early stopping or regularization."
    ),
    ("loss", "validation"): _(
        "Training loss is {train}, but validation loss is {validation}. Try more data, early stopping or"
        " regularization."
    ),
}


class Finding(NamedTuple):
    """A diagnosis and its fix. `values` fill the placeholders of `message` after it is translated."""

    code: str
    message: str
    values: Mapping[str, object] = {}
    fix: Fix | None = None


def format_score(measurements: TrainingMeasurements, subset: Subset) -> str | float:
    """The accuracy, or the loss in a regression."""
    if measurements.spec.output_head.classes:
        return f"{measurements.metrics[f'{subset}_accuracy']:.0%}"
    return round_significant(measurements.metrics[f"{subset}_loss"], 2)


def detect_divergence(measurements: TrainingMeasurements) -> Finding | None:
    if measurements.state.status != "diverged":
        return None
    message = _("The loss diverged after step {step}, so the run stopped at its last valid weights.")
    return Finding(
        "diverged",
        message,
        {"step": measurements.state.clock.step},
        fixes.build_instability_fix(measurements),
    )


def detect_symmetry(measurements: TrainingMeasurements) -> Finding | None:
    if not isinstance(measurements.spec.init, Zero) and not measurements.spec.weights:
        return None
    for layer, W in enumerate(measurements.weights[:-1], start=1):
        # Units with different outgoing weights get different gradients, which breaks the symmetry.
        if len(W) > 1 and are_rows_equal(W) and are_rows_equal(measurements.weights[layer].T):
            message = _(
                "All {units} units of layer {layer} have the same weights, so they get the same updates."
            )
            return Finding(
                "symmetry", message, {"units": len(W), "layer": layer}, fixes.build_symmetry_fix(measurements)
            )
    return None


def are_rows_equal(rows: Array) -> bool:
    return bool(np.ptp(rows, axis=0).max() <= 1e-4 * np.abs(rows).max())


def detect_excessive_penalty(measurements: TrainingMeasurements) -> Finding | None:
    penalty = measurements.spec.penalty
    if not ((penalty.l1 or penalty.l2) and measurements.is_warmed_up and measurements.is_at_chance):
        return None
    if min(compute_rms(W) * sqrt(W.shape[1]) for W in measurements.weights) > 0.1:
        return None
    message = _("Regularization has shrunk a layer's weights to about {size}, so the network can only guess.")
    values = {"size": round_significant(min(map(compute_rms, measurements.weights)), 1)}
    return Finding("underfitting", message, values, fixes.build_underfitting_fix(measurements))


def detect_small_batch_norm_batches(measurements: TrainingMeasurements) -> Finding | None:
    if not (
        has_small_batch_norm_batches(measurements.spec)
        and measurements.is_warmed_up
        and measurements.is_at_chance
    ):
        return None
    message = _("Batch norm cannot estimate a mean and a variance from batches of {batch}.")
    return Finding(
        "underfitting",
        message,
        {"batch": measurements.spec.batch_size},
        fixes.build_underfitting_fix(measurements),
    )


def detect_exploding_gradients(measurements: TrainingMeasurements) -> Finding | None:
    max_magnitude = max(measurements.gradient_magnitudes)
    if max_magnitude < 30 * max(1, compute_rms(measurements.y)) or not measurements.has_high_train_error:
        return None
    message = _("The gradients of layer {layer} have reached {size}, where about 1 or less is usual.")
    values = {
        "layer": measurements.gradient_magnitudes.index(max_magnitude) + 1,
        "size": round_significant(max_magnitude, 2),
    }
    return Finding("exploding", message, values, fixes.build_instability_fix(measurements))


def detect_dead_units(measurements: TrainingMeasurements) -> Finding | None:
    may_recover = not measurements.has_timed_out and measurements.gradient_magnitudes[0] > 1e-6
    max_dead_fraction = 0.75 if may_recover else 0.5
    layer, is_dead = max(
        measurements.iter_dead_units(), key=lambda entry: entry[1].mean(), default=(0, np.zeros(1))
    )
    if is_dead.mean() <= max_dead_fraction or not measurements.has_high_train_error:
        return None
    message = _("In layer {layer}, {dead} of {units} units are inactive for every example.")
    values = {"layer": layer, "dead": int(is_dead.sum()), "units": len(is_dead)}
    return Finding("dead", message, values, fixes.build_dead_units_fix(measurements))


def detect_saturation(measurements: TrainingMeasurements) -> Finding | None:
    for activation, max_derivative in (Sigmoid, 0.25), (Tanh, 1):
        for layer, derivatives in measurements.iter_activation_derivatives(activation):
            saturated_fraction = (derivatives < max_derivative / 20).mean()
            if saturated_fraction > 0.75 and measurements.has_high_train_error:
                message = _(
                    "In layer {layer}, {share} of the activations are saturated, where the derivative is"
                    " near zero."
                )
                values = {"layer": layer, "share": f"{saturated_fraction:.0%}"}
                return Finding("saturated", message, values, fixes.build_saturation_fix(measurements))
    return None


def detect_vanishing_gradients(measurements: TrainingMeasurements) -> Finding | None:
    first_gradient, last_gradient = measurements.gradient_magnitudes[0], measurements.gradient_magnitudes[-1]
    if (
        len(measurements.gradient_magnitudes) < 3
        or measurements.spec.silenced
        or not measurements.is_at_chance
    ):
        return None
    if 0 < 100 * first_gradient < last_gradient:
        message = _("The first layer's gradients are {ratio} times smaller than the last layer's.")
        values = {"ratio": round_significant(last_gradient / first_gradient, 2)}
    elif (first_gradient < 1e-6 or measurements.has_vanishing_deltas) and measurements.target_variance > 1e-6:
        message = _("The first layer's gradients are only {size}, too small to learn from.")
        values = {"size": round_significant(first_gradient, 1)}
    else:
        return None
    return Finding("vanishing", message, values, fixes.build_vanishing_gradients_fix(measurements))


def detect_overfitting(measurements: TrainingMeasurements) -> Finding | None:
    if not (measurements.held_out_count and measurements.state.clock.step):
        return None
    is_classification = measurements.spec.output_head.classes > 0
    if not (has_accuracy_gap(measurements) if is_classification else has_loss_gap(measurements)):
        return None
    message = OVERFITTING_MESSAGES["accuracy" if is_classification else "loss", measurements.held_out_subset]
    subsets: list[Subset] = ["train", measurements.held_out_subset]
    values: dict[str, object] = {subset: format_score(measurements, subset) for subset in subsets}
    return Finding("overfitting", message, values, fixes.build_overfitting_fix(measurements))


def has_accuracy_gap(measurements: TrainingMeasurements) -> bool:
    gap, z_score = round(measurements.accuracy_gap, 6), measurements.accuracy_gap_z_score
    if measurements.get_skill("train") < measurements.min_skill or (
        measurements.has_high_train_error and not measurements.is_warmed_up
    ):
        # Every run starts with a poor fit and is tested many times meanwhile, so this test uses a stricter
        # significance level.
        return gap >= LARGE_ACCURACY_GAP and z_score > Z_SCORE_P_0_001
    if (
        gap >= LARGE_ACCURACY_GAP
        and measurements.has_low_held_out_skill
        and measurements.is_warmed_up
        and not measurements.has_high_train_error
    ):
        return True
    # A high held-out loss is further evidence, so a narrower gap suffices.
    train_loss, held_out_loss = (
        measurements.metrics["train_loss"],
        measurements.metrics[f"{measurements.held_out_subset}_loss"],
    )
    if held_out_loss > train_loss + log(2):
        return gap >= 0.05 and z_score > 1
    return gap >= (0.1 if held_out_loss > 2 * train_loss else LARGE_ACCURACY_GAP) and z_score > Z_SCORE_P_0_05


def has_loss_gap(measurements: TrainingMeasurements) -> bool:
    if not measurements.is_warmed_up or measurements.has_high_train_error:
        return False
    skill_gap = measurements.get_skill("train") - measurements.get_skill(measurements.held_out_subset)
    if measurements.has_low_held_out_skill and skill_gap > 0.25:
        return True
    return (
        measurements.held_out_count >= 10
        and skill_gap > 0.1
        and measurements.held_out_error > 2 * measurements.train_error
    )


def detect_underfitting(measurements: TrainingMeasurements) -> Finding | None:
    if measurements.has_good_fit or not measurements.has_timed_out:
        return None
    values: dict[str, object] = {"steps": measurements.elapsed_steps}
    if not measurements.is_learnable:
        message = _(
            "After {steps} steps it is little better than chance, and so is a nearest-neighbour model. The"
            " data may be too noisy, or the inputs may lack the information."
        )
    elif not measurements.has_high_train_error:
        message = _(
            "After {steps} steps the score on unseen examples is still poor, "
            "and the training score is not much better. Try more data or a larger network."
        )
    elif measurements.spec.output_head.classes and measurements.metrics["train_accuracy"] < 0.9:
        message = _(
            "After {steps} steps the training accuracy is only {train}. Try a larger network, other input"
            " features or longer training."
        )
        values["train"] = format_score(measurements, "train")
    else:
        message = _(
            "After {steps} steps the training loss is still {train}, well above the data's noise level. Try"
            " a larger network, other input features or longer training."
        )
        values["train"] = round_significant(measurements.metrics["train_loss"], 2)
    return Finding("underfitting", message, values, fixes.build_underfitting_fix(measurements))


def describe_progress(measurements: TrainingMeasurements) -> Finding:
    if not measurements.state.clock.step:
        return Finding("fresh", _("No problem detected in the initial weights."))
    if not measurements.has_good_fit:
        return Finding("learning", _("The fit is still poor, but no problem is detected so far."))
    return Finding("healthy", _("It fits the training set, and no problem is detected."))


# The first finding is reported, so causes are listed before their effects: an excessive penalty or saturated
# units also make gradients vanish, and most faults cause underfitting.
DETECTORS: list[Callable[[TrainingMeasurements], Finding | None]] = [
    detect_divergence,
    detect_symmetry,
    detect_excessive_penalty,
    detect_small_batch_norm_batches,
    detect_exploding_gradients,
    detect_dead_units,
    detect_saturation,
    detect_vanishing_gradients,
    detect_overfitting,
    detect_underfitting,
]


def diagnose(measurements: TrainingMeasurements) -> Finding:
    return next(filter(None, (detect(measurements) for detect in DETECTORS)), None) or describe_progress(
        measurements
    )
