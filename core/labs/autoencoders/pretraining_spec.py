"""Greedy layer-wise pretraining, compared with the same network trained from a random initialization."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from math import ceil
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from glassnet.core import rng
from glassnet.core.arrays import Array
from glassnet.core.data.dataset import Dataset
from glassnet.core.data.images import Digits, ImageDataset
from glassnet.core.definition import Model, define_setting
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.nn.activations import Sigmoid, Tanh, is_elementwise_activation
from glassnet.core.nn.dense import Dense
from glassnet.core.nn.layer import Layer
from glassnet.core.nn.losses import OutputName
from glassnet.core.optimizers import SGD, Adam, Optimizer
from glassnet.core.runs.clock import Clock
from glassnet.core.runs.network_spec import NetworkSpec
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State
from glassnet.core.runs.trainable_spec import BatchSize

from .encoded_dataset import EncodedDataset
from .spec import AutoencoderSpec, Corruption

MAX_LAYER_COUNT = 12
MAX_UNIT_COUNT = 256


LayerEpochs = Annotated[
    int,
    define_setting(
        _("Epochs per layer"),
        _("How long each layer trains as an autoencoder."),
        (1, 50),
        ge=1,
        le=10_000,
    ),
]
OutputEpochs = Annotated[
    int,
    define_setting(
        _("Output-layer epochs"),
        _("How long the output layer trains alone, before all layers are unfrozen."),
        (0, 50),
        ge=0,
        le=10_000,
    ),
]
StartBaselineImmediately = Annotated[
    bool,
    define_setting(
        _("Start the baseline immediately"),
        _(
            "The randomly initialized network then trains on the labels for as many epochs as the"
            " pretrained one trains in total."
        ),
    ),
]


class PretrainingStage(NamedTuple):
    """A training stage that starts at `epoch` and updates `theta[span]`.

    The stage's other arrays are stored in the run's state under "<name>/<key>".
    """

    name: str
    epoch: int
    span: slice

    def extract_state(self, arrays: Mapping[str, Array]) -> State:
        """Returns this stage's state.

        Its `theta` is the network's `theta[span]`, followed by any weights that only this stage has, such as
        a decoder's.
        """
        prefix, shared_theta = f"{self.name}/", arrays["theta"][self.span]
        stage_arrays = {
            key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)
        }
        theta = np.concatenate([shared_theta, stage_arrays.get("theta", shared_theta)[len(shared_theta) :]])
        return State({**stage_arrays, "theta": theta, "statistics": arrays["statistics"]})


class LayerPretrainingConfig(Model):
    """The settings for training each layer as an autoencoder."""

    epochs: LayerEpochs = 20
    optimizer: Optimizer = Field(default_factory=Adam)
    corruption: Corruption = 0.0


class PretrainingSpec(NetworkSpec):
    """Trains one layer at a time as an autoencoder, and then the whole network on the labels.

    The fields that it shares with a network say how it learns the labels.
    """

    label, default_visualizations = _("Layer-wise pretraining"), ("stages",)  # type: ignore[assignment]

    kind: Literal["pretraining"] = "pretraining"  # type: ignore[assignment]
    data: Dataset = Field(default_factory=lambda: Digits(standardize=False))
    layers: tuple[Layer, ...] = Field(
        default_factory=lambda: (Dense(units=32), Sigmoid()) * 5, max_length=200
    )
    optimizer: Optimizer = Field(default_factory=lambda: SGD(learning_rate=0.5))
    batch_size: BatchSize = 32
    pretraining: LayerPretrainingConfig = Field(default_factory=LayerPretrainingConfig)
    output_epochs: OutputEpochs = 10
    head_start: StartBaselineImmediately = False

    @property
    def depth(self) -> int:
        return len(self.layers) // 2

    @cached_property
    def stages(self) -> list[PretrainingStage]:
        """One stage per hidden layer, one for the output layer, and one for fine-tuning."""
        slots = [self.layout.places[k].slots for k in self.layout.dense_indices]
        spans = [slice(W.span.start, b.span.stop) for W, b in slots]
        stages = [
            PretrainingStage(f"layer {k + 1}", k * self.pretraining.epochs, span)
            for k, span in enumerate(spans)
        ]
        return [*stages, PretrainingStage("whole", stages[-1].epoch + self.output_epochs, slice(None))]

    @cached_property
    def baseline_stage(self) -> PretrainingStage:
        """The randomly initialized baseline network. It shares no weights with the pretrained one."""
        return PretrainingStage("random", 0 if self.head_start else self.stages[self.depth].epoch, slice(0))

    def get_active_stages(self, clock: Clock) -> list[PretrainingStage]:
        """Returns the current stage, followed by the baseline stage if it has started."""
        started_stages = [stage for stage in self.stages if stage.epoch <= clock.epoch]
        return (
            [started_stages[-1], self.baseline_stage]
            if self.baseline_stage.epoch <= clock.epoch
            else started_stages[-1:]
        )

    def build_stage_spec(self, stage: PretrainingStage, arrays: Mapping[str, Array]) -> Spec:
        """Returns the autoencoder or network spec that `stage` trains."""
        if stage in (self.baseline_stage, self.stages[-1]):
            return self.supervised_spec
        k = self.stages.index(stage)
        return (
            self.build_autoencoder_spec(k, arrays)
            if k < self.depth
            else self._build_network_spec(self._build_layer_dataset(k, arrays), ())
        )

    @cached_property
    def supervised_spec(self) -> NetworkSpec:
        return self._build_network_spec(self.data, self.layers)

    def build_autoencoder_spec(self, k: int, arrays: Mapping[str, Array]) -> AutoencoderSpec:
        """Builds an autoencoder whose encoder is hidden layer `k` (0-based), with an output activation that
        matches the range of its input.
        """
        output_by_activation: dict[type[Layer], OutputName] = {Sigmoid: "sigmoid", Tanh: "tanh"}
        pixel_output: OutputName = "linear" if self.data.standardize else "sigmoid"
        return AutoencoderSpec.model_construct(
            data=self._build_layer_dataset(k, arrays),
            layers=self.layers[2 * k : 2 * k + 2],
            output=output_by_activation.get(type(self.layers[2 * k - 1]), "linear") if k else pixel_output,
            loss="squared",
            optimizer=self.pretraining.optimizer,
            corruption=self.pretraining.corruption,
            **{name: getattr(self, name) for name in ("init", "batch_size", "shuffle", "seed", "dtype")},
        )

    def _build_network_spec(self, data: Dataset, layers: tuple[Layer, ...]) -> NetworkSpec:
        shared_fields = {
            name: getattr(self, name) for name in NetworkSpec.model_fields.keys() - {"kind", "weights"}
        }
        shared_fields.update(data=data, layers=layers)
        return NetworkSpec.model_construct(**shared_fields)

    def _build_layer_dataset(self, k: int, arrays: Mapping[str, Array]) -> Dataset:
        if k == 0:
            return self.data
        return EncodedDataset.model_construct(
            source=self.data,
            test_share=self.data.test_share,
            validation_share=self.data.validation_share,
            standardize=False,
            seed=self.seed,
            dtype=self.dtype,
            layers=self.layers[: 2 * k],
            theta=arrays["theta"][: self.stages[k].span.start].tobytes(),
        )

    def get_continuation_state(self, state: State) -> State:
        stage = self.stages[-1]  # an exported script starts or continues the fine-tuning stage
        clock = state.clock._replace(epoch=max(0, state.clock.epoch - stage.epoch))
        return stage.extract_state(state.arrays)._replace(clock=clock)

    def create_initial_arrays(self) -> Mapping[str, Array]:
        arrays = dict(super().create_initial_arrays())
        seeds = rng.create_generator(self.seed, "decoders").integers(2**32, size=self.depth).tolist()
        for k, seed in enumerate(seeds):
            stage, layout = self.stages[k], self.build_autoencoder_spec(k, arrays).layout
            encoder_theta = arrays["theta"][stage.span]
            decoder_theta = layout.initialize_arrays(self.init, seed, self.dtype)["theta"][
                len(encoder_theta) :
            ]
            arrays[f"{stage.name}/theta"] = np.concatenate([encoder_theta, decoder_theta])
        return arrays | {f"{self.baseline_stage.name}/theta": arrays["theta"].copy()}

    def compute_metrics[Score: (float, Array)](
        self, state: State, evaluate: Callable[[Spec, State], Mapping[str, Score]]
    ) -> dict[str, Score]:
        """Returns the metrics of the pretrained and baseline networks, and `rebuild_loss`: the current
        autoencoder's reconstruction loss, or 0 after pretraining.
        """
        arrays, k = (
            state.arrays,
            max(0, ceil(self.epoch_plan.get_fractional_epoch(state.clock) / self.pretraining.epochs) - 1),
        )
        metrics = dict(evaluate(self.supervised_spec, self.stages[-1].extract_state(arrays)))
        baseline_metrics = evaluate(self.supervised_spec, self.baseline_stage.extract_state(arrays))
        metrics |= {f"random_{name}": value for name, value in baseline_metrics.items()}
        if k >= self.depth:
            return metrics | {"rebuild_loss": 0 * metrics["train_loss"]}
        autoencoder_metrics = evaluate(
            self.build_autoencoder_spec(k, arrays), self.stages[k].extract_state(arrays)
        )
        return metrics | {"rebuild_loss": autoencoder_metrics["train_loss"]}

    def compute_exact_metrics(self, state: State) -> Mapping[str, float]:
        if not self.is_sampled:
            return state.metrics
        return self.compute_metrics(state, lambda spec, state: spec.compute_exact_metrics(state))

    @cached_property
    def metric_names(self) -> Sequence[str]:
        supervised_names = self.supervised_spec.metric_names
        return [*supervised_names, *(f"random_{name}" for name in supervised_names), "rebuild_loss"]

    @property
    def restart_key(self) -> object:
        return super().restart_key, self.pretraining.epochs, self.output_epochs, self.head_start

    @property
    def can_stop_early(self) -> bool:
        return False  # the validation loss is meaningless until supervised training begins

    @cached_property
    def max_stack_size(self) -> int:
        return 1

    @property
    def estimated_cost_us(self) -> float:
        return 4 * super().estimated_cost_us

    @property
    def metadata(self) -> dict[str, Any]:
        *layer_epochs, output_epoch, fine_tuning_epoch = (stage.epoch for stage in self.stages)
        labeled_stages = [
            (epoch, _("Layer {number}"), {"number": k + 1}) for k, epoch in enumerate(layer_epochs)
        ]
        labeled_stages += [(output_epoch, _("Output"), {})] if output_epoch < fine_tuning_epoch else []
        labeled_stages += [(fine_tuning_epoch, _("Fine-tuning"), {})]
        stages = [
            {"epoch": epoch, "label": label, "values": values} for epoch, label, values in labeled_stages
        ]
        return super().metadata | {"stages": stages, "labels_from": output_epoch}

    @field_validator("data", mode="before")
    @classmethod
    def _apply_data_defaults(cls, data: Any) -> Any:
        """Defaults to the digits dataset, with `standardize` set to False as for any autoencoder."""
        return {"name": "digits", "standardize": False} | data if isinstance(data, dict) else data

    @model_validator(mode="after")
    def _validate_pretraining(self) -> Self:
        if not isinstance(self.data, ImageDataset):
            raise InputError(
                "data.name", _("Choose one of {names}."), names=", ".join(ImageDataset.get_variants())
            )
        if (
            len(self.layers) % 2
            or not 0 < self.depth <= MAX_LAYER_COUNT
            or not all(map(is_pretrainable_pair, self.layers[::2], self.layers[1::2], strict=False))
        ):
            error_message = _(
                "Expected 1 to {max} dense layers of at most {units} units, each followed by an activation"
                " other than maxout."
            )
            raise InputError("layers", error_message, max=MAX_LAYER_COUNT, units=MAX_UNIT_COUNT)
        if self.silenced:
            raise InputError("silenced", _("Omit this field: units cannot be ablated in pretraining."))
        return self


def is_pretrainable_pair(dense: Layer, activation: Layer) -> bool:
    return (
        isinstance(dense, Dense) and dense.units <= MAX_UNIT_COUNT and is_elementwise_activation(activation)
    )
