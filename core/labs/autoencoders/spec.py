"""The spec of an autoencoder run."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from math import prod
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from glassnet.core.arrays import Array
from glassnet.core.data.dataset import Dataset
from glassnet.core.data.drawings import HandDrawnDataset
from glassnet.core.data.images import Digits
from glassnet.core.data.inline import Inline
from glassnet.core.data.split import METRIC_SAMPLE_SIZE, Split, as_batch
from glassnet.core.data.synthetic import SyntheticDataset
from glassnet.core.data.tabular import Tabular
from glassnet.core.definition import define_setting
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.nn.activations import Activation, Maxout, Sigmoid
from glassnet.core.nn.dense import Dense, Flatten
from glassnet.core.nn.layer import Layer
from glassnet.core.nn.output_head import OutputHead
from glassnet.core.nn.regularizers import BatchNorm, Dropout
from glassnet.core.runs.state import State
from glassnet.core.runs.trainable_spec import BatchSize, LossSetting, OutputSetting, TrainableSpec

from .inputs import AutoencoderInputs, get_shared_inputs
from .latent_penalties import supports_contraction
from .network import Autoencoder, AutoencoderLayout

MAX_ENCODER_LAYER_COUNT = 24
MAX_INPUT_COUNT = 4096

Tied = Annotated[
    bool, define_setting(_("Tied weights"), _("The decoder uses the transpose of the encoder's weights: Wᵀ."))
]
Corruption = Annotated[
    float,
    define_setting(
        _("Masking noise q"),
        _("The probability that an input is set to zero. The target stays clean."),
        (0, 0.9),
        ge=0,
        lt=1,
    ),
]
Noise = Annotated[
    float,
    define_setting(
        _("Gaussian noise σ"),
        _("The standard deviation of the noise added to each input. The target stays clean."),
        (0, 2),
        ge=0,
        le=1e6,
    ),
]
SparsityWeight = Annotated[
    float,
    define_setting(
        _("Sparsity β"),
        _("How strongly each unit's mean activation is pulled to ρ."),
        (1e-3, 10),
        log=True,
        ge=0,
        le=1e6,
    ),
]
SparsityTarget = Annotated[
    float,
    define_setting(
        _("Sparsity target ρ"),
        _("The mean activation that the sparsity penalty pulls each unit toward."),
        (0.01, 0.5),
        log=True,
        ge=1e-4,
        le=0.9999,
    ),
]
ContractionWeight = Annotated[
    float,
    define_setting(
        _("Contraction λ"),
        _("The weight of the Jacobian penalty, which keeps the latent code stable when the input changes."),
        (1e-3, 10),
        log=True,
        ge=0,
        le=1e6,
    ),
]


class AutoencoderSpec(TrainableSpec):
    """A network that learns to reconstruct its input from a latent code.

    `layers` is the encoder. The decoder reverses its sizes, and ends in `output`.
    """

    label, default_visualizations = _("Autoencoder"), ("reconstructions", "responses", "firing")

    kind: Literal["autoencoder"] = "autoencoder"
    data: Dataset = Field(default_factory=lambda: Digits(standardize=False))
    layers: tuple[Layer, ...] = Field(
        default_factory=lambda: (Dense(units=32), Sigmoid()), max_length=MAX_ENCODER_LAYER_COUNT
    )
    output: OutputSetting = "linear"
    loss: LossSetting = "squared"
    batch_size: BatchSize = 32
    tied: Tied = False
    corruption: Corruption = 0.0
    noise: Noise = 0.0
    sparsity: SparsityWeight = 0.0
    sparsity_target: SparsityTarget = 0.05
    contraction: ContractionWeight = 0.0

    @cached_property
    def output_head(self) -> OutputHead:
        return OutputHead(0, prod(self.data.input_shape), self.output, self.loss)

    @cached_property
    def layout(self) -> AutoencoderLayout:
        return AutoencoderLayout(self.layers, self.output_head.output_count, self.tied)

    @cached_property
    def split(self) -> Split:
        return self.autoencoder_inputs.split

    @cached_property
    def autoencoder_inputs(self) -> AutoencoderInputs:
        if self.data.is_shared:
            return get_shared_inputs(self.data, self.seed, self.dtype)
        return AutoencoderInputs(Split(self.data, self.seed, self.dtype), self.seed)

    def build_network(self, state: State) -> Autoencoder:
        """Builds the network with the weights of `state`, as a stack with one member."""
        return Autoencoder(self.layout, state.arrays["theta"][None], state.arrays["statistics"][None])

    def as_inputs(self, rows: Array) -> Array:
        """Converts examples in the data's shape and units to a batch of network inputs."""
        return as_batch(self.split.encode(rows).reshape(len(rows), -1))

    def as_examples(self, a: Array) -> Array:
        """Converts the decoder's output pre-activations to examples in the data's shape and units."""
        return self.autoencoder_inputs.restore_examples(self.output_head.loss.output.forward(a))

    @np.errstate(all="ignore")
    def predict(self, state: State, x: Any) -> Array:
        return self.as_examples(
            self.build_network(state).compute_outputs(self.as_inputs(self._read_examples(x)))
        )

    @np.errstate(all="ignore")
    def compute_exact_metrics(self, state: State) -> Mapping[str, float]:
        if not self.is_sampled:
            return state.metrics
        autoencoder, batches = (
            self.build_network(state),
            (as_batch(self.autoencoder_inputs.get_inputs(rows)) for rows in self._index_chunks),
        )
        losses = np.concatenate(
            [self.output_head.loss.compute_loss(autoencoder.compute_outputs(x), x)[0] for x in batches],
            dtype=float,
        )
        counts = self.data.part_counts
        parts = zip(counts, np.split(losses, np.cumsum(list(counts.values()))[:-1]), strict=True)
        return {**state.metrics, **{f"{name}_loss": part.mean().item() for name, part in parts}}

    @property
    def metric_names(self) -> Sequence[str]:
        penalty_names = "sparsity_loss", "contraction_loss", "weight_loss"
        other_names = "damaged_loss", "noise_loss", "activation", "sensitivity", "validation_loss"
        return "train_loss", "test_loss", *penalty_names, *other_names

    @property
    def latent_layer(self) -> Layer:
        """The last encoder layer other than dropout or flatten.

        It determines the range of the latent code.
        """
        return [layer for layer in self.layers if not isinstance(layer, Dropout | Flatten)][-1]

    @property
    def is_linear(self) -> bool:
        return self.output == "linear" and not any(isinstance(layer, Activation) for layer in self.layers)

    @property
    def metadata(self) -> dict[str, Any]:
        sizes = {
            "inputs": self.output_head.output_count,
            "code": self.layout.latent_size,
            "widths": self.layout.widths,
        }
        return super().metadata | sizes | {"linear": self.is_linear}

    @property
    def loss_scale(self) -> str:
        return f"{self.loss} {self.output_head.output_count} {self.data.standardize}"

    @property
    def restart_key(self) -> object:
        return self.layers, self.tied, self.data.input_shape, self.init, self.weights, self.seed, self.dtype

    @cached_property
    def stack_key(self) -> Hashable:
        shapes = self.layers, self.tied, self.data.input_shape, self.data.part_counts
        return repr((shapes, self.output, self.loss, self.optimizer.stack_key, self.shuffle, self.dtype))

    @property
    def estimated_cost_us(self) -> float:
        return self.layout.estimate_cost_us(self.epoch_plan.batch_size + 2 * METRIC_SAMPLE_SIZE)

    @property
    def _defined_metrics(self) -> Sequence[str]:
        is_defined_by_metric = {
            "test_loss": self.data.test_count > 0,
            "sensitivity": supports_contraction(self.layers),
        }
        is_defined_by_metric["validation_loss"] = self.data.validation_count > 0
        return [name for name in self.metric_names if is_defined_by_metric.get(name, True)]

    @field_validator("data", mode="before")
    @classmethod
    def _apply_data_defaults(cls, data: Any) -> Any:
        """Supplies placeholder targets for inline data, and defaults `standardize` to False, because a
        sigmoid output cannot reproduce standardized values.
        """
        match data:
            case {"name": "inline", "x": list(x)}:
                return {"y": [0] * len(x)} | data
            # Rows with missing values are dropped, because a missing value cannot be reconstructed.
            case {"name": str(name)} if name in Tabular.get_variants():
                return {"standardize": False, "missing": "drop"} | data
            case dict():
                return {"standardize": False} | data
        return data

    def _check_size(self) -> None:
        """Validates the encoder's structure first, because the size checks need a valid layout."""
        for index, layer in enumerate(self.layers):
            if not isinstance(layer, Dense | Activation | Dropout | BatchNorm | Flatten):
                error_message = _(
                    "An encoder supports only dense layers, activations, dropout and batch norm."
                )
                raise InputError(f"layers.{index}.type", error_message)
            if self.tied and isinstance(layer, Maxout):
                raise InputError(
                    "tied",
                    _(
                        "Maxout changes a layer's width, so it cannot be used with tied weights. Untie the"
                        " weights or replace it."
                    ),
                )
        if not self.data.info.count:
            raise InputError("data.points", _("The drawing is empty. Draw some points first."))
        if not any(isinstance(layer, Dense) for layer in self.layers):
            raise InputError("layers", _("The encoder needs at least one dense layer."))
        if self.output_head.output_count > MAX_INPUT_COUNT:
            error_message = _(
                "The examples have {count} values each. Each example may have at most {max} values. Use"
                " data with fewer inputs."
            )
            raise InputError("data", error_message, max=MAX_INPUT_COUNT, count=self.output_head.output_count)
        super()._check_size()

    @model_validator(mode="after")
    def _validate_options(self) -> Self:
        if self.data.inputs and self.data.inputs != ("x1", "x2")[: self.data.info.shape[0]]:
            raise InputError(
                "data.inputs",
                _("Omit this field: an autoencoder reconstructs the point coordinates themselves."),
            )
        if isinstance(self.data, Tabular) and any(self.data.levels):
            raise InputError(
                "data.columns", _("An autoencoder can reconstruct only numeric columns. Deselect the others.")
            )
        if isinstance(self.data, Tabular) and self.data.indicated_columns:
            raise InputError(
                "data.missing", _("An autoencoder cannot reconstruct a missing value. Drop those rows.")
            )
        if self.sparsity and not isinstance(self.latent_layer, Sigmoid):
            error_message = _(
                "The sparsity penalty needs latent activations between 0 and 1. End the encoder with a"
                " sigmoid, or set the penalty to 0."
            )
            raise InputError("sparsity", error_message)
        if self.contraction and not supports_contraction(self.layers):
            error_message = _(
                "The contractive penalty needs at most one activation directly after each dense layer, and"
                " no maxout or batch norm. Change the encoder, or set the penalty to 0."
            )
            raise InputError("contraction", error_message)
        if self.loss == "cross_entropy" and not self._has_unit_interval_inputs:
            raise InputError(
                "loss", _("Cross-entropy needs inputs between 0 and 1. Choose the squared loss.")
            )
        return self

    @property
    def _has_unit_interval_inputs(self) -> bool:
        if self.data.standardize or isinstance(self.data, SyntheticDataset | Tabular | HandDrawnDataset):
            return False
        return not isinstance(self.data, Inline) or 0 <= self.data.x.minimum <= self.data.x.maximum <= 1
