"""Tests the image layers on more input shapes than the random network tests cover."""

from contextlib import suppress
from random import Random

import numpy as np
import pytest
from pydantic import TypeAdapter, ValidationError

from glassnet.core.data.split import as_batch
from glassnet.core.errors import InputError
from glassnet.core.nn.initializers import Normal
from glassnet.core.nn.layer import Context, Layer
from glassnet.core.nn.layout import Layout
from glassnet.core.nn.network import Network
from glassnet.core.runs.spec import read_spec
from tests.core import torch_reference
from tests.core.spec_generators import sample_variant
from tests.helpers.server import require_torch

LAYER_LIST_ADAPTER = TypeAdapter(list[Layer])
BATCH_NORM, RELU = {"type": "batch_norm"}, {"type": "relu"}


def build_conv(filters=4, size=3, **fields):
    return {"type": "conv", "filters": filters, "size": size, **fields}


def build_residual(*layers, **fields):
    return {"type": "residual", "layers": layers, **fields}


def build_branches(*paths):
    return {"type": "branches", "branches": paths}


def build_network(layout, seeds):
    initial_stores = [layout.initialize_arrays(Normal(bias=0.1), seed, "float64") for seed in seeds]
    return Network(
        layout,
        *(
            np.array([member_stores[store] for member_stores in initial_stores])
            for store in ("theta", "statistics")
        ),
    )


def assert_matches_pytorch(layout, batch_size, seed=0):
    """Assert that the outputs and gradients of `layout` match PyTorch's.

    The input pixels take only three values, so that max pooling has many ties.
    """
    torch, rng = require_torch(), np.random.default_rng(seed)
    network, model = build_network(layout, [seed]), torch_reference.build_sequential(layout.places).double()
    stores = {"theta": network.theta[0], "statistics": network.statistics[0]}
    model.load_state_dict({name: torch.tensor(slot.read(stores)) for name, slot in layout.slots.items()})
    pixels = rng.integers(-1, 2, (batch_size, *layout.places[0].shape_in)).astype(float)
    x = torch.tensor(pixels, requires_grad=True)
    y = model(x)
    dy = rng.normal(size=y.shape)
    y.backward(torch.tensor(dy))

    trace = network.forward(as_batch(pixels), Context(training=True))
    dx = network.backward(trace, as_batch(dy), to_input=True)[-1]
    assert layout.places[-1].shape_out == y.shape[1:]
    pairs = [(trace.values[-1], as_batch(y.detach().numpy())), (dx, as_batch(x.grad.numpy()))]
    for name, parameter in model.named_parameters():
        pairs.append((layout.slots[name].read({"theta": network.gradient[0]}), parameter.grad.numpy()))
    for actual, expected in pairs:
        np.testing.assert_allclose(actual, expected, atol=1e-9, strict=True)


def sample_layouts(name, count):
    rng, layouts = Random(name), []
    while len(layouts) < count:
        shape = rng.randint(1, 4), rng.randint(1, 12), rng.randint(1, 12)
        with suppress(InputError):
            layouts.append(
                Layout(LAYER_LIST_ADAPTER.validate_python([sample_variant(Layer, rng, name)]), shape)
            )
    return layouts


IMAGE_LAYERS = ["conv", "max_pool", "avg_pool", "global_avg_pool", "residual", "branches"]


@pytest.mark.parametrize("name", IMAGE_LAYERS)
def test_each_layer_matches_pytorch_on_random_shapes(name):
    for seed, layout in enumerate(sample_layouts(name, 80)):
        assert_matches_pytorch(layout, batch_size=1 + seed % 4, seed=seed)


@pytest.mark.parametrize("name", IMAGE_LAYERS)
def test_stacking_is_bit_exact_on_random_shapes(name):
    def compute_last_member_bytes(layout, seeds, x):
        network = build_network(layout, seeds)
        trace = network.forward(x)
        dx = network.backward(trace, np.sin(trace.values[-1]), to_input=True)[-1]
        return [array[-1].tobytes() for array in (trace.values[-1], dx, network.gradient)]

    for seed, layout in enumerate(sample_layouts(name, 60)):
        x = np.random.default_rng(seed).normal(size=(3, *layout.places[0].shape_in, 1 + seed % 3))
        assert compute_last_member_bytes(layout, [0, 1, 2], x) == compute_last_member_bytes(
            layout, [2], x[2:].copy()
        )


def test_nested_blocks_with_batch_norm_match_pytorch():
    pool = {"type": "max_pool", "size": 3, "stride": 1, "padding": 1}
    inception = build_branches(
        [build_conv(2, 1), RELU], [pool], [build_residual(build_conv(3, padding=1), BATCH_NORM)], []
    )
    layers = [
        build_residual(inception, build_conv(5, stride=2, padding=1), BATCH_NORM),
        build_residual(build_conv(6, padding=1), shortcut=[build_conv(6, 1, bias=False), BATCH_NORM]),
        build_residual({"type": "dense", "units": 7}, RELU),
        build_residual({"type": "dense", "units": 7}),
    ]
    assert_matches_pytorch(Layout(LAYER_LIST_ADAPTER.validate_python(layers), (3, 9, 8)), batch_size=4)


def build_digits_spec(*layers):
    return read_spec({"kind": "network", "data": {"name": "digits"}, "layers": layers})


def test_shortcut_has_weights_only_if_shape_changes():
    slots = build_digits_spec(
        build_residual(build_conv(4, stride=2, padding=1)), build_residual(build_conv(4, padding=1))
    ).layout.slots
    shapes = {name: slot.parameter.shape for name, slot in slots.items() if "shortcut" in name}
    assert shapes == {"0.shortcut.0.weight": (4, 1, 1, 1), "0.shortcut.0.bias": (4,)}


def test_receptive_field_matches_nonzero_input_gradient():
    layers = [
        build_conv(padding=1),
        {"type": "avg_pool"},
        build_residual(build_conv(stride=2, padding=1)),
        build_conv(size=2),
    ]
    layout = Layout(LAYER_LIST_ADAPTER.validate_python(layers), (1, 40, 40))
    network = build_network(layout, [0])
    trace = network.forward(np.ones((1, 1, 40, 40, 1)))
    delta = np.zeros_like(trace.values[-1])
    delta[0, 0, 3, 3] = 1
    influencing_rows = np.flatnonzero(
        network.backward(trace, delta, to_input=True)[-1].any(axis=(0, 1, 3, 4))
    )
    size, jump, start = layout.places[-1].sight
    assert influencing_rows.tolist() == list(range(start + 3 * jump, start + 3 * jump + size))


@pytest.mark.parametrize(
    ("layers", "error_pattern"),
    [
        (
            [build_conv(size=5), build_conv(size=5)],
            r"layers\.1\.size: A 5×5 kernel does not fit this layer's 4×4",
        ),
        ([{"type": "dense"}, {"type": "max_pool"}], r"layers\.1\.type: This layer needs an image"),
        ([{"type": "avg_pool", "padding": 2}], r"layers\.0\.padding: Padding must be at most 1"),
        ([build_residual(build_conv())], r"layers\.0\.shortcut: .*\[4, 6, 6\]"),
        ([build_branches([build_conv()], [])], r"layers\.0\.branches: .*\[1, 8, 8\]"),
        (
            [RELU, build_branches([], [build_residual(build_conv(size=9))])],
            r"layers\.1\.branches\.1\.0\.layers\.0\.size",
        ),
        (
            [build_residual(build_residual(build_residual(build_residual(build_residual()))))],
            "at most 4 deep",
        ),
        ([build_residual(*[RELU] * 50)] * 12, "at most 600 layers"),
        (
            [build_conv(64, padding=32), {"type": "max_pool", "size": 32, "stride": 1}],
            "exceed the compute limit",
        ),
    ],
)
def test_shape_error_names_layer_and_cause(layers, error_pattern):
    with pytest.raises(ValidationError, match=error_pattern):
        build_digits_spec(*layers)
