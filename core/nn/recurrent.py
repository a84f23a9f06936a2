"""Recurrent layers, which apply the same weights at every time step and return their last hidden state.

Internally time is the first axis, so `h[t]` is the state after t steps, and `h[0]` is zero. A step's inputs
form one column z = [h; x; 1], so that one product with V = [U W b] gives W x + U h + b.
"""

from functools import reduce
from typing import Annotated, ClassVar, Literal, NamedTuple

import numpy as np

from ..arrays import ONE, Array, Shape, dot
from ..definition import define_setting
from ..errors import InputError
from ..i18n import _
from .layer import Context, Layer, Parameter

MAX_SEQUENCE_LENGTH = 2000
FLUSH_INTERVAL = 8  # time steps between calls of `flush_tiny_values`

Units = Annotated[
    int, define_setting(_("Units"), _("The size of the hidden state."), (1, 64), log=True, ge=1, le=1024)
]
ForgetBias = Annotated[
    float,
    define_setting(
        _("Forget-gate bias"),
        _(
            "Added to the forget gate's initial bias. At 0 the gate starts half open, and at 5 almost fully"
            " open."
        ),
        (0, 8),
        ge=-100,
        le=100,
    ),
]


class RecurrentCache(NamedTuple):
    """The values of the forward pass at every time step."""

    V: Array
    z: Array
    h: Array
    lstm_values: tuple[Array, ...] = ()  # an LSTM's [i; f; g; o], c and tanh c


class Deltas(NamedTuple):
    """The gradient of the loss with respect to the pre-activations and the states, at every time step."""

    a: Array
    h: Array
    c: Array | None = None


class Recurrent(Layer):
    group, takes_context, needs_member_axis = "recurrent", True, False
    gate_count: ClassVar[int]  # pre-activations per unit
    units: Units = 8

    def unroll(self, V: Array, z: Array, h: Array) -> RecurrentCache:
        """The forward pass through time. `h` is a view of `z`, so each step writes the input of the next."""
        raise NotImplementedError

    def backward_through_time(self, dy: Array, forward_cache: RecurrentCache) -> Deltas:
        """Backpropagation through time, from the last step to the first."""
        raise NotImplementedError

    def forward(
        self, x: Array, context: Context, W: Array, U: Array, b_ih: Array, b_hh: Array
    ) -> tuple[Array, RecurrentCache]:
        *members, steps, features, batch = x.shape
        V = np.concatenate([U, W, b_ih + b_hh], axis=-1)
        z = np.zeros((steps + 1, *members, self.units + features + 1, batch), np.result_type(V, x))
        z[:-1, ..., self.units : -1, :] = np.moveaxis(x, -3, 0)
        z[..., -1, :] = 1
        forward_cache = self.unroll(V, z, h=z[..., : self.units, :])
        return forward_cache.h[-1].copy(), forward_cache

    def backward(self, dy: Array, x: Array, forward_cache: RecurrentCache, W: Array, *unused: Array) -> Array:
        return np.moveaxis(W.mT @ self.backward_through_time(dy, forward_cache).a, 0, -3)

    def compute_gradients(
        self,
        dy: Array,
        x: Array,
        forward_cache: RecurrentCache,
        dW: Array,
        dU: Array,
        db_ih: Array,
        db_hh: Array,
    ) -> None:
        """All time steps share the weights, so their gradients are summed, as over a batch."""
        da = self.backward_through_time(dy, forward_cache).a
        dV = reduce(np.add, map(dot, da, transpose_contiguous(forward_cache.z), strict=False))
        dU[...], dW[...] = dV[..., : self.units], dV[..., self.units : -1]
        db_ih[...] = db_hh[...] = dV[..., -1:]

    def compute_output_shape(self, shape: Shape) -> Shape:
        if len(shape) != 2:
            error_message = _(
                "This layer needs sequences, [time][features], but its input has shape {shape}."
            )
            raise InputError("type", error_message, shape=list(shape))
        if shape[0] > MAX_SEQUENCE_LENGTH:
            error_message = _("This layer accepts sequences of at most {max} steps. Its input has {count}.")
            raise InputError("type", error_message, max=MAX_SEQUENCE_LENGTH, count=shape[0])
        return (self.units,)

    def describe_parameters(self, shape: Shape) -> dict[str, Parameter]:
        """PyTorch keeps two biases, though only their sum matters."""
        rows = self.gate_count * self.units
        return {
            "weight_ih_l0": Parameter("weight", (rows, shape[1])),
            "weight_hh_l0": Parameter("weight", (rows, self.units)),
            "bias_ih_l0": Parameter("bias", (rows,)),
            "bias_hh_l0": Parameter("bias", (rows,)),
        }

    def count_multiply_adds(self, shape: Shape) -> int:
        return shape[0] * self.gate_count * self.units * (shape[1] + self.units)

    def count_scratch_values(self, shape: Shape) -> int:
        return shape[0] * (shape[1] + 3 * self.gate_count * self.units)

    def estimate_overhead_us(self, shape: Shape) -> int:
        return 40 + 5 * self.gate_count * shape[0]


class RNN(Recurrent):
    """Combines each input with its hidden state, and applies tanh. Early inputs are soon overwritten."""

    label, formula, gate_count = _("RNN"), (r"h_t = \tanh(W x_t + U h_{t-1} + b)",), 1
    pytorch = "RNN({shape[1]}, {units}, batch_first=True)"
    type: Literal["rnn"] = "rnn"

    def unroll(self, V: Array, z: Array, h: Array) -> RecurrentCache:
        for t in range(len(z) - 1):
            np.tanh(dot(V, z[t]), out=h[t + 1])
        return RecurrentCache(V, z, h)

    def backward_through_time(self, dy: Array, forward_cache: RecurrentCache) -> Deltas:
        U_T, h = transpose_contiguous(forward_cache.V[..., : self.units]), forward_cache.h
        da, dh = ONE - h[1:] ** 2, np.empty(h.shape, h.dtype)  # da starts as the derivative of tanh
        dh[-1] = dy
        for t in reversed(range(len(da))):
            da[t] *= dh[t + 1]
            dot(U_T, da[t], out=dh[t])  # repeated multiplication by Uᵀ makes the gradient vanish or explode
            if t % FLUSH_INTERVAL == 0:
                flush_tiny_values(dh[t])
        return Deltas(da, dh[1:])


class LSTM(Recurrent):
    """Keeps a cell state c beside its hidden state. Forget, input and output gates control what is kept,
    written and output.
    """

    label, gate_count = _("LSTM"), 4
    formula = (
        r"a = W x_t + U h_{t-1} + b",
        r"i, f, o = \sigma(a_i), \sigma(a_f), \sigma(a_o)",
        r"g = \tanh a_g",
        r"h_t = o \odot \tanh c_t",
        r"c_t = f \odot c_{t-1} + i \odot g",
    )
    pytorch = "LSTM({shape[1]}, {units}, batch_first=True)"
    type: Literal["lstm"] = "lstm"
    forget_bias: ForgetBias = 0.0

    def unroll(self, V: Array, z: Array, h: Array) -> RecurrentCache:
        gates = np.empty((len(z) - 1, *V.shape[:-1], z.shape[-1]), z.dtype)
        i, f, g, o = np.split(gates, 4, axis=-2)
        c, tanh_c = np.zeros(h.shape, h.dtype), np.empty(i.shape, h.dtype)
        # s tanh(s a) + 1 − s is the sigmoid for s = ½, and tanh for s = 1, so one call computes i, f, g and
        # o.
        s = np.repeat([0.5, 0.5, 1, 0.5], self.units).astype(z.dtype)[:, None]
        sV, scale = s * V, s.repeat(z.shape[-1], axis=-1)
        shift = ONE - scale
        for t, ifgo in enumerate(gates):
            np.tanh(dot(sV, z[t]), out=ifgo)
            ifgo *= scale
            ifgo += shift
            c_t = np.add(f[t] * c[t], i[t] * g[t], out=c[t + 1])
            np.multiply(o[t], np.tanh(c_t, out=tanh_c[t]), out=h[t + 1])
        return RecurrentCache(V, z, h, (gates, c, tanh_c))

    def backward_through_time(self, dy: Array, forward_cache: RecurrentCache) -> Deltas:
        U_T, h, (gates, c, tanh_c) = (
            transpose_contiguous(forward_cache.V[..., : self.units]),
            forward_cache.h[1:],
            forward_cache.lstm_values,
        )
        i, f, g, o = np.split(gates, 4, axis=-2)
        # The local derivatives do not depend on later steps, so they are computed for all steps at once.
        da, cell_input = ONE - gates, i * g
        da_i, da_f, da_g, da_o = np.split(da, 4, axis=-2)
        da_i *= cell_input  # ∂c/∂a_i = (1 − i) i g
        da_f *= f * c[:-1]  # ∂c/∂a_f = (1 − f) f c
        da_g *= i + cell_input  # ∂c/∂a_g = (1 − g²) i
        da_o *= h  # ∂h/∂a_o = (1 − o) o tanh c
        dc, dh = o - h * tanh_c, np.empty_like(c)  # ∂h/∂c = o (1 − tanh² c)
        dh[-1], dc_carry = dy, np.zeros_like(dy)
        for t in reversed(range(len(da))):
            dh_t, dc_t = dh[t + 1], dc[t]
            dc_t *= dh_t
            dc_t += dc_carry
            for da_t, delta in (da_i[t], dc_t), (da_f[t], dc_t), (da_g[t], dc_t), (da_o[t], dh_t):
                da_t *= delta
            dot(U_T, da[t], out=dh[t])
            dc_carry = f[t] * dc_t  # the cell state's gradient passes only the forget gate, and no weights
            if t % FLUSH_INTERVAL == 0:
                flush_tiny_values(dh[t], dc_carry)
        return Deltas(da, dh[1:], dc)

    def describe_parameters(self, shape: Shape) -> dict[str, Parameter]:
        initial_bias = np.repeat([0, self.forget_bias, 0, 0], self.units)
        return super().describe_parameters(shape) | {
            "bias_ih_l0": Parameter("bias", initial_bias.shape, initial_bias)
        }


def transpose_contiguous(matrix: Array) -> Array:
    return np.ascontiguousarray(matrix.mT)


def flush_tiny_values(*deltas: Array) -> None:
    """Zeroes tiny values, because arithmetic on subnormals (below 1e-38 in float32) is a hundred times
    slower.
    """
    for delta in deltas:
        delta[np.abs(delta) < np.finfo(delta.dtype).tiny ** 0.7] = 0
