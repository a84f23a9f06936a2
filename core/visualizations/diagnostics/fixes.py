"""The fix for each diagnosis. A fix restarts the run, so that the two runs can be compared.

Correcting one setting rarely helps while another also prevents learning, so a fix combines every correction
that applies.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import cast

from pydantic import ValidationError

from glassnet.core.i18n import _
from glassnet.core.optimizers import Adaptive
from glassnet.core.runs.network_spec import NetworkSpec

from . import corrections
from .baseline import MIN_NEIGHBOR_SAMPLE_SIZE
from .corrections import Correction, Fix
from .measurements import TrainingMeasurements

COMMON_CORRECTIONS: tuple[Correction, ...] = (
    corrections.standardize_inputs,
    corrections.use_linear_output,
    corrections.use_lstm,
    corrections.reset_initializer,
    corrections.replace_stacked_sigmoids,
    corrections.remove_penalty,
    corrections.enlarge_batches,
    corrections.remove_schedule,
    corrections.use_adam_for_unscaled_gradients,
    corrections.reset_hyperparameters,
    corrections.reset_learning_rate,  # last, because the rate depends on the layers and the optimizer
)
LARGER_NETWORK_CORRECTIONS: tuple[Correction, ...] = corrections.enlarge_network, corrections.use_adam

# The label of a fix with several corrections says whether it changes the data, the network and the training.
DATA_FIELDS = {"data"}
NETWORK_FIELDS = {"layers", "output", "loss", "silenced", "init", "weights"}
TRAINING_FIELDS = {"optimizer", "schedule", "penalty", "batch_size"}
COMBINED_LABELS: dict[tuple[bool, ...], str] = {
    (True, False, False): _("Adjust the data settings"),
    (False, True, False): _("Adjust the network settings"),
    (False, False, True): _("Adjust the training settings"),
    (True, True, False): _("Adjust the data and network settings"),
    (True, False, True): _("Adjust the data and training settings"),
    (False, True, True): _("Adjust the network and training settings"),
    (True, True, True): _("Adjust the data, network and training settings"),
}


class FixBuilder:
    """Applies corrections one after another, each to the result of the previous ones."""

    def __init__(self, measurements: TrainingMeasurements) -> None:
        self.measurements, self.spec = measurements, measurements.spec
        self.applied: list[Fix] = []

    def apply(self, *candidates: Correction) -> bool:
        """Applies each of `candidates` in order, and returns whether any changed the spec."""
        previous_count = len(self.applied)
        for correct in candidates:
            if fix := correct(self.spec, self.measurements):
                with suppress(ValidationError):  # the corrected spec may exceed a size limit
                    self.spec = cast(NetworkSpec, self.spec.with_changes(fix.changes))
                    self.applied.append(fix)
        return len(self.applied) > previous_count

    def build(self) -> Fix | None:
        """The combined fix, with JSON values in `changes`."""
        if not self.applied:
            return None
        fields = {field for fix in self.applied for field in fix.changes}
        changes = self.spec.model_dump(mode="json", include=fields)
        if len(self.applied) == 1:
            return self.applied[0]._replace(changes=changes)
        groups = DATA_FIELDS, NETWORK_FIELDS, TRAINING_FIELDS
        return Fix(COMBINED_LABELS[tuple(bool(fields & group) for group in groups)], changes)


def build_fix(
    measurements: TrainingMeasurements,
    *,
    extras: Sequence[Correction] = (),
    fallbacks: Sequence[Correction] = (),
) -> Fix | None:
    """Applies `extras` and the common corrections, or `fallbacks` if none of those changes the spec."""
    builder = FixBuilder(measurements)
    if builder.apply(*extras, *COMMON_CORRECTIONS) or builder.apply(*fallbacks):
        builder.apply(corrections.add_examples_if_undersampled)
    return builder.build()


def build_instability_fix(measurements: TrainingMeasurements) -> Fix | None:
    return build_fix(measurements, fallbacks=[corrections.use_adam])


def build_symmetry_fix(measurements: TrainingMeasurements) -> Fix | None:
    return build_fix(measurements)


def build_dead_units_fix(measurements: TrainingMeasurements) -> Fix | None:
    return build_fix(measurements, fallbacks=[corrections.use_leaky_relu])


def build_saturation_fix(measurements: TrainingMeasurements) -> Fix | None:
    return build_fix(measurements, fallbacks=[corrections.use_elu])


def build_vanishing_gradients_fix(measurements: TrainingMeasurements) -> Fix | None:
    if isinstance(measurements.spec.optimizer, Adaptive) and not measurements.is_warmed_up:
        return None  # an adaptive optimizer rescales small gradients, so the run often recovers
    return build_fix(measurements, fallbacks=[corrections.use_he_initializer, corrections.use_adam])


def build_overfitting_fix(measurements: TrainingMeasurements) -> Fix | None:
    builder = FixBuilder(measurements)
    if not builder.apply(corrections.add_examples_unless_noise_limited, corrections.add_l2_penalty):
        return None
    if measurements.has_high_train_error:  # more examples alone would turn the overfitting into underfitting
        builder.apply(*get_capacity_corrections(measurements), *COMMON_CORRECTIONS)
    elif not measurements.spec.weights:  # the additional steps in each epoch amplify any instability
        builder.apply(corrections.reset_initializer, corrections.reset_learning_rate)
    return builder.build()


def build_underfitting_fix(measurements: TrainingMeasurements) -> Fix | None:
    if not measurements.is_learnable or would_overfit_table(measurements):
        return None
    return build_fix(
        measurements, extras=get_capacity_corrections(measurements), fallbacks=LARGER_NETWORK_CORRECTIONS
    )


def would_overfit_table(measurements: TrainingMeasurements) -> bool:
    """Returns whether the task is a regression on a small or noisy table, where a closer fit raises the test
    loss.
    """
    data = measurements.spec.data
    is_small_or_noisy = data.train_count < MIN_NEIGHBOR_SAMPLE_SIZE or measurements.baseline_skill < 0.3
    return (
        corrections.is_table_regression(measurements.spec)
        and measurements.held_out_count > 0
        and is_small_or_noisy
    )


def get_capacity_corrections(measurements: TrainingMeasurements) -> list[Correction]:
    candidates: list[Correction] = [corrections.restore_silenced_units, corrections.reduce_dropout]
    if corrections.has_minimal_capacity(measurements.spec):
        candidates += LARGER_NETWORK_CORRECTIONS
    return candidates
