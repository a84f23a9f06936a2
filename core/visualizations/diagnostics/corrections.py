"""Each correction tests one setting of a spec, and returns a replacement if the setting is unsuitable.

A correction moves its setting into a range that no other correction changes back.
"""

from collections.abc import Callable, Mapping, Sequence
from math import prod
from typing import Any, NamedTuple

from glassnet.core.data.images import ImageDataset
from glassnet.core.data.synthetic import SyntheticClassification, SyntheticDataset
from glassnet.core.i18n import _
from glassnet.core.nn.activations import ELU, GELU, Activation, LeakyReLU, ReLU, Sigmoid, Tanh
from glassnet.core.nn.containers import Branches, Residual
from glassnet.core.nn.dense import Dense
from glassnet.core.nn.initializers import Glorot, He, Normal, Uniform, Zero
from glassnet.core.nn.layer import Layer
from glassnet.core.nn.layout import walk_nodes
from glassnet.core.nn.recurrent import LSTM, Recurrent
from glassnet.core.nn.regularizers import BatchNorm, Dropout
from glassnet.core.optimizers import SGD, Adagrad, Adam, Adaptive
from glassnet.core.runs.network_spec import NetworkSpec
from glassnet.core.runs.trainable_spec import Penalty
from glassnet.core.schedules import Constant

from ..encoding import round_significant
from .baseline import estimate_bayes_accuracy
from .measurements import TrainingMeasurements, compute_rms, is_weight

MAX_INLINE_VALUE_COUNT = 2000  # a fix that changes `data` repeats its inline examples in every frame
MAX_GENERATED_SIZE = 5000  # the upper end of the `size` slider
MIN_TRAIN_COUNT = 500  # the minimum training set size that `add_examples` aims for
TABLE_L2_PENALTY = 0.03


class Fix(NamedTuple):
    """A suggested edit. `changes` holds top-level fields of the spec, and `values` fill the placeholders of
    `label`.
    """

    label: str
    changes: dict[str, Any]
    values: Mapping[str, float] = {}


HE_INITIALIZER_FIX = Fix(_("Use He initialization"), {"init": He(), "weights": None})

# A correction receives the spec with all preceding corrections applied, and the measurements of the
# uncorrected run.
type Correction = Callable[[NetworkSpec, TrainingMeasurements], Fix | None]
type LayerTypes = type[Layer] | tuple[type[Layer], ...]


def find_layers(spec: NetworkSpec, types: LayerTypes) -> list[Any]:
    """Returns the layers of `spec` that are instances of `types`, including those inside containers."""
    return [node.layer for node in walk_nodes(spec.layout.places) if isinstance(node.layer, types)]


def map_layers(layers: Sequence[Layer], transform: Callable[[Layer], Layer]) -> tuple[Layer, ...]:
    """Applies `transform` to every layer that is not a container, at any depth."""

    def map_layer(layer: Layer) -> Layer:
        match layer:
            case Residual():
                paths = map_layers(layer.layers, transform), map_layers(layer.shortcut, transform)
                return Residual(layers=paths[0], shortcut=paths[1])
            case Branches():
                return Branches(branches=tuple(map_layers(path, transform) for path in layer.branches))
        return transform(layer)

    return tuple(map(map_layer, layers))


def replace_layers(spec: NetworkSpec, types: LayerTypes, replacement: Layer, label: str) -> Fix | None:
    if not find_layers(spec, types):
        return None
    layers = map_layers(spec.layers, lambda layer: replacement if isinstance(layer, types) else layer)
    return Fix(label, {"layers": layers})


def get_fan_ins(spec: NetworkSpec) -> list[int]:
    """The number of inputs to one unit, for each weight matrix."""
    return [prod(slot.parameter.shape[1:]) for slot in spec.layout.slots.values() if is_weight(slot)]


# Data


def has_input_batch_norm(spec: NetworkSpec) -> bool:
    return isinstance(spec.layout.places[0].layer, BatchNorm)


def standardize_inputs(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    data = spec.data
    scale = max(compute_rms(measurements.probe.x), compute_rms(measurements.y) if data.scales_targets else 0)
    max_scale = 1.5 if measurements.state.status == "diverged" else 5
    if data.standardize or scale <= max_scale or has_input_batch_norm(spec):
        return None
    if data.group == "own" and data.info.count * prod(data.info.shape) > MAX_INLINE_VALUE_COUNT:
        changes = {"layers": (BatchNorm(), *spec.layers), "weights": None}
        return Fix(_("Add batch norm to the inputs"), changes)
    return Fix(_("Standardize the inputs"), {"data": data.model_copy(update={"standardize": True})})


def add_examples(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    """Enlarges the dataset if `size` can at least triple.

    A smaller increase does not reliably improve the test score.
    """
    data = spec.data
    if not isinstance(data, SyntheticDataset | ImageDataset):
        return None
    max_size = (
        MAX_GENERATED_SIZE if isinstance(data, SyntheticDataset) else type(data).model_fields["size"].default
    )
    min_size = round(MIN_TRAIN_COUNT * data.size / data.train_count / 100) * 100
    size = min(max_size, max(min_size, 5 * data.size))
    if size < 3 * data.size:
        return None
    return Fix(_("Use {size} examples"), {"data": data.model_copy(update={"size": size})}, {"size": size})


def add_examples_unless_noise_limited(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    """Applies `add_examples`, unless the held-out accuracy is already near the Bayes accuracy."""
    if isinstance(spec.data, SyntheticClassification):
        max_accuracy = estimate_bayes_accuracy(type(spec.data), spec.data.noise)
        if measurements.metrics[f"{measurements.held_out_subset}_accuracy"] > max_accuracy - 0.02:
            return None
    return add_examples(spec, measurements)


def add_examples_if_undersampled(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    return add_examples(spec, measurements) if measurements.cache_entry.baseline.is_undersampled else None


# Architecture


def restore_silenced_units(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    return Fix(_("Restore the ablated units"), {"silenced": ()}) if spec.silenced else None


def use_linear_output(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    """Switches to a linear output if regression targets lie outside the range of the output activation."""
    if spec.output_head.classes or spec.output == "linear":
        return None
    if (
        spec.output != "softmax"
        and spec.output_head.negative_target - 0.1 <= measurements.y.min() <= measurements.y.max() <= 1.1
    ):
        return None
    return Fix(_("Use a linear output"), {"output": "linear", "loss": "squared"})


def reduce_dropout(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    if all(layer.rate < 0.3 for layer in find_layers(spec, Dropout)):
        return None
    return replace_layers(spec, Dropout, Dropout(rate=0.1), _("Reduce dropout to 0.1"))


def replace_stacked_sigmoids(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    """Replaces two or more sigmoids with tanh, unless the network has batch norm.

    Each sigmoid scales the gradient by at most 1/4.
    """
    if len(find_layers(spec, Sigmoid)) < 2 or find_layers(spec, BatchNorm):
        return None
    return replace_layers(spec, Sigmoid, Tanh(), _("Use tanh instead"))


def use_lstm(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    """Replaces recurrent layers with LSTMs that have a high forget bias, so that gradients do not vanish over
    a long sequence.
    """
    if all(
        node.shape_in[0] <= 10 for node in walk_nodes(spec.layout.places) if isinstance(node.layer, Recurrent)
    ):
        return None

    def open_forget_gate(layer: Layer) -> Layer:
        if not isinstance(layer, Recurrent) or (isinstance(layer, LSTM) and layer.forget_bias >= 3):
            return layer
        return LSTM(units=layer.units, forget_bias=5)

    layers = map_layers(spec.layers, open_forget_gate)
    if layers == spec.layers:
        return None
    return Fix(_("Use an LSTM with a forget bias of 5"), {"layers": layers, "weights": None})


def use_elu(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    return replace_layers(spec, (Sigmoid, Tanh), ELU(), _("Use ELU instead"))


def use_leaky_relu(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    return replace_layers(spec, (ReLU, ELU, GELU), LeakyReLU(slope=0.1), _("Use Leaky ReLU"))


def enlarge_network(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    widths = spec.layout.hidden_widths
    is_large = len(widths) >= 2 and min(widths) >= 16 and not has_minimal_capacity(spec)
    if is_large or len(spec.data.input_shape) > 1:
        return None
    # Keep the results of `standardize_inputs` and `use_leaky_relu`.
    input_layers = spec.layers[:1] if has_input_batch_norm(spec) else ()
    activation = next(iter(find_layers(spec, LeakyReLU)), ELU())
    layers = input_layers + (Dense(units=16), activation) * 3
    return Fix(_("Use three layers of 16"), {"layers": layers, "weights": None, "silenced": ()})


def has_minimal_capacity(spec: NetworkSpec) -> bool:
    """Whether the network is linear, or has a bottleneck of fewer than four units."""
    is_linear = len(get_fan_ins(spec)) == 1 or not find_layers(spec, (Activation, Recurrent))
    return is_linear or any(width < 4 for width in spec.layout.hidden_widths)


# Initialization


def reset_initializer(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    init, fan_ins = spec.init, get_fan_ins(spec)
    has_hidden_layer = len(fan_ins) > 1
    has_unsuitable_scale = isinstance(init, Zero) and has_hidden_layer
    if isinstance(init, Normal | Uniform):
        variance = init.scale**2 / (3 if isinstance(init, Uniform) else 1)
        gain = variance * max(fan_ins)  # the factor by which the widest layer scales its input's variance
        has_unsuitable_scale = gain > 6 or (gain < 0.1 and has_hidden_layer)
    if not (has_unsuitable_scale or abs(init.bias) > 0.3 or spec.weights):
        return None
    if isinstance(init, He) or find_layers(spec, (ReLU, LeakyReLU, GELU)):
        return HE_INITIALIZER_FIX
    return Fix(_("Use Glorot initialization"), {"init": Glorot(), "weights": None})


def use_he_initializer(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    return None if isinstance(spec.init, He) else HE_INITIALIZER_FIX


# Regularization


def remove_penalty(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    l1, l2 = spec.penalty.l1, spec.penalty.l2
    if max(l1, l2) < 0.001 or (is_table_regression(spec) and not l1 and l2 <= TABLE_L2_PENALTY):
        return None
    return Fix(_("Remove regularization"), {"penalty": Penalty()})


def add_l2_penalty(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    if not is_table_regression(spec) or spec.penalty.l1 or spec.penalty.l2 > TABLE_L2_PENALTY / 5:
        return None
    # If the held-out predictions are already better than the mean, shrinkage could make them worse.
    if measurements.get_skill(measurements.held_out_subset) > 0.1:
        return None
    if find_layers(spec, (Sigmoid, BatchNorm)):  # sigmoids need large weights; batch norm undoes shrinkage
        return None
    return Fix(
        _("Try an L2 penalty of {l2}"), {"penalty": Penalty(l2=TABLE_L2_PENALTY)}, {"l2": TABLE_L2_PENALTY}
    )


def is_table_regression(spec: NetworkSpec) -> bool:
    """Whether `spec` is a regression on a standardized table, for which one L2 strength suits every table."""
    return spec.data.scales_targets and spec.data.standardize and not spec.output_head.classes


# Optimization


def has_small_batch_norm_batches(spec: NetworkSpec) -> bool:
    return spec.batch_size <= 4 and bool(find_layers(spec, BatchNorm))


def enlarge_batches(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    return Fix(_("Use batch size 50"), {"batch_size": 50}) if has_small_batch_norm_batches(spec) else None


def remove_schedule(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    if spec.schedule.compute_factor(measurements.state.clock.epoch) > 0.1:
        return None
    return Fix(_("Keep the learning rate constant"), {"schedule": Constant()})


def get_recommended_learning_rate(spec: NetworkSpec) -> float:
    """A learning rate at which the optimizer of `spec`, with default hyperparameters, is stable and fast."""
    match spec.optimizer:
        case Adagrad():
            rate = 0.2
        case Adaptive():
            rate = 0.01
        case SGD():
            rate = 0.1 if spec.loss == "squared" else 0.3
        case _:  # a momentum of 0.9 multiplies the effective rate by 10
            rate = 0.03
    # The curvature of the loss grows with the number of inputs to a unit.
    return round_significant(
        rate * min(1, (32 if spec.loss == "squared" else 64) / max(get_fan_ins(spec))), 1
    )


def reset_hyperparameters(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    optimizer = spec.optimizer
    hyperparameters = optimizer.model_dump()
    is_extreme = (
        hyperparameters.get("gamma", 0) > 0.95
        or hyperparameters.get("beta1", 0) > 0.95
        or min(hyperparameters.get("beta", 1), hyperparameters.get("beta2", 1)) < 0.85
        or hyperparameters.get("eps", 0) > 0.01
        or hyperparameters.get("weight_decay", 0) > 0.1
    )
    if not is_extreme:
        return None
    default_optimizer = type(optimizer)(learning_rate=optimizer.learning_rate)
    return Fix(_("Use the optimizer's default hyperparameters"), {"optimizer": default_optimizer})


def reset_learning_rate(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    rate = get_recommended_learning_rate(spec)
    # A run that has timed out has a higher minimum rate, and one that has diverged has a lower maximum.
    min_rate = rate / (4 if measurements.has_timed_out else 12)
    max_rate = rate * (1 if measurements.state.status == "diverged" else 5)
    if min_rate <= spec.optimizer.learning_rate <= max_rate:
        return None
    optimizer = spec.optimizer.model_copy(update={"learning_rate": rate})
    return Fix(_("Try learning rate {rate}"), {"optimizer": optimizer}, {"rate": rate})


def use_adam(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    if isinstance(spec.optimizer, Adaptive) and not isinstance(spec.optimizer, Adagrad):
        return None
    rate = get_recommended_learning_rate(spec.model_copy(update={"optimizer": Adam()}))
    return Fix(_("Use Adam"), {"optimizer": Adam(learning_rate=rate)})


def use_adam_for_unscaled_gradients(spec: NetworkSpec, measurements: TrainingMeasurements) -> Fix | None:
    """Switches to Adam if large targets or recurrent layers rescale the gradients.

    Adam's step size does not depend on their scale.
    """
    has_large_targets = compute_rms(measurements.y) > 5 and not (
        spec.data.scales_targets and spec.data.standardize
    )
    return use_adam(spec, measurements) if has_large_targets or find_layers(spec, Recurrent) else None
