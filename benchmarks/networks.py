"""Network specs shared by the benchmarks."""

import random
from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any

STUDENT_WIDTHS = 3, 4, 5, 6, 8, 12, 16
STUDENT_ACTIVATIONS = "tanh", "relu", "elu", "sigmoid"
STUDENT_DATASETS = "circle", "xor", "spiral", "moons"
MAX_STUDENT_DEPTH = 4


def build_network_spec(widths: Sequence[int], learning_rate: float = 0.03, seed: int = 0) -> dict[str, Any]:
    """Build a spec with hidden layers of `widths` and TensorFlow Playground's defaults: the circle dataset,
    250 training points, tanh, and SGD with batch size 10.
    """
    return {
        "kind": "network",
        "data": {"name": "circle", "size": 500, "test_share": 0.5},
        "layers": [
            layer for units in widths for layer in ({"type": "dense", "units": units}, {"type": "tanh"})
        ],
        "optimizer": {"type": "sgd", "learning_rate": learning_rate},
        "batch_size": 10,
        "seed": seed,
    }


def build_student_spec(network_index: int, seed: int) -> dict[str, Any]:
    """Build the spec of a simulated student, who trains with Adam on 250 points in batches of 10.

    Specs with different `network_index` differ in their layers, so they cannot share a stack.
    """
    architectures = list_architectures()
    widths, activation = architectures[network_index % len(architectures)]
    spec = build_network_spec(widths, seed=seed)
    return spec | {
        "data": spec["data"] | {"name": random.Random(seed).choice(STUDENT_DATASETS)},
        "layers": [
            layer for units in widths for layer in ({"type": "dense", "units": units}, {"type": activation})
        ],
        "optimizer": {"type": "adam", "learning_rate": 0.01},
    }


@cache
def list_architectures() -> list[tuple[tuple[int, ...], str]]:
    """Return distinct pairs of hidden widths and activation in a fixed random order.

    The depths alternate, for as long as each has unused architectures.
    """
    generator = random.Random(0)
    ranked_architectures: list[tuple[int, tuple[tuple[int, ...], str]]] = []
    for depth in range(1, MAX_STUDENT_DEPTH + 1):
        architectures = list(product(product(STUDENT_WIDTHS, repeat=depth), STUDENT_ACTIVATIONS))
        generator.shuffle(architectures)
        ranked_architectures += enumerate(architectures)
    return [architecture for _, architecture in sorted(ranked_architectures, key=lambda pair: pair[0])]
