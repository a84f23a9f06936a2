import numpy as np
import pytest

from glassnet.core.nn.activations import Activation, Sigmoid
from glassnet.core.nn.losses import CrossEntropy, Softmax

# Training also ignores overflow, because exp may overflow to infinity.
pytestmark = pytest.mark.filterwarnings("ignore:overflow")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("magnitude", [50, 1e4, 1e30])
@pytest.mark.parametrize(
    ("output", "output_count"), [(Sigmoid(), 1), (Softmax(), 2)], ids=["sigmoid", "softmax"]
)
def test_saturated_cross_entropy_is_zero_if_correct_and_logit_magnitude_if_wrong(
    output, output_count, magnitude, dtype
):
    a = np.array([[[magnitude, magnitude, -magnitude, -magnitude], [0, 0, 0, 0]]], dtype)[:, :output_count]
    y = np.array([[[1, 0, 1, 0], [0, 1, 0, 1]]], dtype)[:, :output_count]
    loss = CrossEntropy(output)
    assert loss.compute_loss(a, y)[0] == pytest.approx([0, magnitude, magnitude, 0])
    assert loss.compute_delta(a, y)[0, 0] == pytest.approx([0, 1, -1, 0])


@pytest.mark.parametrize("name", Activation.get_variants())
def test_activation_and_derivative_are_finite_for_large_inputs(name):
    layer = Activation.get_variants()[name]()
    a = np.array([[[-1e30, -1e3, 0], [1e30, 1e3, 0]]], np.float32)
    h = layer.forward(a)
    assert np.isfinite(h).all()
    assert np.isfinite(layer.backward(np.ones_like(h), a, h)).all()
