"""Networks that are small enough to compute by hand."""

from typing import Any, Literal

PresetName = Literal["mazur", "small", "chain", "softmax"]


def build_hidden_layers(activation: str, *widths: int) -> list[dict[str, Any]]:
    return [layer for units in widths for layer in ({"type": "dense", "units": units}, {"type": activation})]


def build_named_weights(*layers: tuple[list[list[float]], list[float]]) -> dict[str, list[Any]]:
    """Names each layer's W and b as in a spec. Dense layers have even indices, and activations odd ones."""
    weights: dict[str, list[Any]] = {}
    for k, (W, b) in enumerate(layers):
        weights |= {f"{2 * k}.weight": W, f"{2 * k}.bias": b}
    return weights


PRESETS: dict[PresetName, dict[str, Any]] = {
    # From Matt Mazur's "A Step by Step Backpropagation Example".
    "mazur": {
        "x": [0.05, 0.10],
        "y": [0.01, 0.99],
        "layers": build_hidden_layers("sigmoid", 2),
        "output": "sigmoid",
        "loss": "squared",
        "weights": build_named_weights(
            ([[0.15, 0.20], [0.25, 0.30]], [0.35, 0.35]),
            ([[0.40, 0.45], [0.50, 0.55]], [0.60, 0.60]),
        ),
        "learning_rate": 0.5,
    },
    "small": {
        "x": [1, 2, -1],
        "y": [1],
        "layers": build_hidden_layers("tanh", 2),
        "output": "linear",
        "loss": "squared",
        "weights": build_named_weights(
            ([[0.5, -0.2, 0.3], [0.4, 0.3, 0.6]], [0.1, 0.1]), ([[0.8, -0.5]], [0.2])
        ),
        "learning_rate": 0.1,
    },
    "chain": {
        "x": [1],
        "y": [0],
        "layers": build_hidden_layers("sigmoid", 1, 1, 1),
        "output": "sigmoid",
        "loss": "squared",
        "weights": build_named_weights(([[0.8]], [0]), ([[1.2]], [0]), ([[-0.9]], [0]), ([[1.1]], [0])),
        "learning_rate": 1,
    },
    "softmax": {
        "x": [1, -0.5],
        "y": [0, 1, 0],
        "layers": build_hidden_layers("relu", 3),
        "output": "softmax",
        "loss": "cross_entropy",
        "weights": build_named_weights(
            ([[0.9, -0.4], [-0.6, 0.8], [0.3, -1]], [0.1, 0.2, -0.1]),
            ([[0.7, -0.3, 0.5], [-0.4, 0.6, 0.9], [0.2, 0.8, -0.7]], [0, 0, 0]),
        ),
        "learning_rate": 0.2,
    },
}
