"""An autoencoder network: an encoder, and a decoder that mirrors it."""

from collections.abc import Sequence
from itertools import pairwise

from glassnet.core.arrays import Array, Shape, dot, get_constant, get_ones_column
from glassnet.core.nn.dense import Dense
from glassnet.core.nn.layer import Context, Layer, Parameter
from glassnet.core.nn.layout import Layout, Slot
from glassnet.core.nn.losses import Loss
from glassnet.core.nn.network import Network

from .latent_penalties import Contraction, Sparsity


class TiedDense(Layer):
    """A decoder layer that uses the transpose of an encoder layer's weights, Wᵀ, and has its own bias."""

    needs_member_axis = False
    units: int

    def forward(self, h: Array, W: Array, c: Array) -> Array:
        return dot(W.mT, h) + c

    def backward(self, dy: Array, h: Array, y: Array, W: Array, c: Array) -> Array:
        return dot(W, dy)

    def compute_gradients(self, dy: Array, h: Array, y: Array, dW: Array, dc: Array) -> None:
        dot(h, dy.mT, out=dW)
        dot(dy, get_ones_column(dy.shape[-1]), out=dc)

    def compute_output_shape(self, shape: Shape) -> Shape:
        return (self.units,)

    def describe_parameters(self, shape: Shape) -> dict[str, Parameter]:
        return {"weight": Parameter("weight", (*shape, self.units)), "bias": Parameter("bias", (self.units,))}

    def count_multiply_adds(self, shape: Shape) -> int:
        return self.units * shape[0]


class AutoencoderLayout(Layout):
    """The encoder's layers, followed by the decoder's.

    A stage is a dense layer and the layers up to the next one. The decoder repeats all stages but the last in
    reverse, and ends in a dense layer as wide as the input: the encoder 64 → 32 → 8 has the decoder 8 → 32 →
    64.
    """

    def __init__(self, encoder: Sequence[Layer], input_size: int, tied: bool) -> None:
        dense_indices = [k for k, layer in enumerate(encoder) if isinstance(layer, Dense)]
        self.bottleneck_index = len(encoder)  # the index of the latent code in a trace's `values`
        self.stages = [range(*bounds) for bounds in pairwise([*dense_indices, self.bottleneck_index])]
        # maps a decoder weight's name to the encoder weight's name
        self.tied_weight_names: dict[str, str] = {}

        layers = list(encoder)
        hidden_stages = [[encoder[k] for k in stage] for stage in self.stages[:-1]]
        # Skips the validation of `units`, because the total network size is limited instead.
        output_stage: list[Layer] = [Dense.model_construct(units=input_size)]
        for encoder_index, (dense, *following_layers) in zip(
            reversed(dense_indices), [*reversed(hidden_stages), output_stage], strict=True
        ):
            if tied:
                self.tied_weight_names[f"{len(layers)}.weight"] = f"{encoder_index}.weight"
            layers += [
                TiedDense(units=dense.compute_output_shape(())[0]) if tied else dense,
                *following_layers,
            ]
        super().__init__(layers, (input_size,))

    @property
    def latent_size(self) -> int:
        return self.places[self.bottleneck_index].shape_in[0]

    @property
    def widths(self) -> list[int]:
        """The layer widths from the input through the bottleneck to the output."""
        encoder_widths = [self.places[stage.start].shape_in[0] for stage in self.stages]
        return [*encoder_widths, self.latent_size, *reversed(encoder_widths)]

    def _allocate_slot(self, name: str, parameter: Parameter) -> Slot:
        return (
            self.slots[self.tied_weight_names[name]]
            if name in self.tied_weight_names
            else super()._allocate_slot(name, parameter)
        )


class Autoencoder(Network):
    def __init__(self, layout: AutoencoderLayout, theta: Array, statistics: Array) -> None:
        super().__init__(layout, theta, statistics)
        self.bottleneck_index = layout.bottleneck_index
        self.encoder, self.decoder = (
            self.slice_layers(slice(self.bottleneck_index)),
            self.slice_layers(slice(self.bottleneck_index, None)),
        )
        self.tied_gradients = [
            layout.slots[name].get_operand({"theta": self.gradient})
            for name in layout.tied_weight_names.values()
        ]

    def encode(self, x: Array) -> Array:
        return self.encoder.forward(x).values[-1]

    def decode(self, h: Array) -> Array:
        """Returns the pre-activations of the output layer."""
        return self.decoder.forward(h).values[-1]

    def compute_gradient(
        self,
        corrupted: Array,
        clean: Array,
        loss: Loss,
        context: Context,
        sparsity: Sparsity | None = None,
        contraction: Contraction | None = None,
    ) -> None:
        """Fills `gradient` with the gradient of the mean reconstruction loss for `clean`, plus the
        penalties.
        """
        encoder_trace = self.encoder.forward(corrupted, context)
        h = encoder_trace.values[-1]
        decoder_trace = self.decoder.forward(h, context)

        delta = loss.compute_delta(decoder_trace.values[-1], clean) / get_constant(clean.shape[-1])
        dh = self.decoder.backward(decoder_trace, delta, to_input=True)[-1]
        # The encoder's backward pass overwrites its gradients, so other contributions are added after it.
        additional_gradients = [(dW, dW.copy()) for dW in self.tied_gradients]
        extra_deltas: dict[int, Array] = {}
        if sparsity:
            dh = dh + sparsity.compute_gradient(h)
        if contraction:
            extra_deltas, direct_gradients = contraction.compute_gradients(encoder_trace)
            additional_gradients += direct_gradients

        self.encoder.backward(encoder_trace, dh, extra_deltas)
        for dW, addition in additional_gradients:
            dW += addition
