"""Backpropagation agrees with finite differences, for a random upstream gradient."""

import numpy as np
import pytest

from glassnet.core.nn.layer import Context, Layer
from glassnet.core.nn.losses import OUTPUT_ACTIVATIONS, CrossEntropy, Squared
from glassnet.core.nn.network import Network
from tests.core.spec_generators import sample_network_spec


def approx_numerical_gradient(function, point, epsilon=1e-6):
    gradient = np.zeros_like(point)
    for index in np.ndindex(point.shape):
        step = np.zeros_like(point)
        step[index] = epsilon
        gradient[index] = (function(point + step) - function(point - step)) / (2 * epsilon)
    return pytest.approx(gradient, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize("has_extra_gradient", [False, True], ids=["plain", "with extra gradient"])
@pytest.mark.parametrize("training", [False, True], ids=["test mode", "training"])
@pytest.mark.parametrize("layer", Layer.get_variants())
def test_each_layer_passes_gradient_check(layer, training, has_extra_gradient):
    spec, rng = (
        sample_network_spec(2 * training + has_extra_gradient, with_layer=layer),
        np.random.default_rng(0),
    )
    layout = spec.layout
    theta = rng.normal(0, 0.7, (1, layout.sizes["theta"]))
    statistics = rng.uniform(0.5, 2, (1, layout.sizes["statistics"]))
    x = rng.normal(size=(1, *spec.data.input_shape, 5))

    def forward(theta, x):
        network = Network(layout, theta, statistics)
        return network, network.forward(x, Context(training, seeds=[1], steps=[7]))

    network, trace = forward(theta, x)
    upstream_gradient = rng.normal(size=trace.values[-1].shape)
    extra_gradients = {
        k: rng.normal(size=value.shape) for k, value in enumerate(trace.values[:-1]) if has_extra_gradient
    }

    def compute_loss(theta, x):
        values = forward(theta, x)[1].values
        return np.vdot(upstream_gradient, values[-1]) + sum(
            np.vdot(extra_gradients[k], values[k]) for k in extra_gradients
        )

    deltas = network.backward(trace, upstream_gradient, extra_gradients, to_input=True)
    assert network.gradient == approx_numerical_gradient(lambda theta: compute_loss(theta, x), theta)
    assert deltas[-1] == approx_numerical_gradient(lambda x: compute_loss(theta, x), x)


@pytest.mark.parametrize(
    "loss",
    [Squared(output()) for output in OUTPUT_ACTIVATIONS.values()]
    + [CrossEntropy(OUTPUT_ACTIVATIONS[name]()) for name in ("sigmoid", "softmax")],
    ids=repr,
)
def test_each_loss_passes_gradient_check(loss):
    a = np.random.default_rng(0).normal(size=(1, 3, 4))
    y = np.eye(3)[:, [0, 2, 1, 2]][None]
    assert loss.compute_delta(a, y) == approx_numerical_gradient(lambda a: loss.compute_loss(a, y).sum(), a)
