"""Random specs sampled from the catalog, so that a new layer, optimizer or schedule is tested
automatically.
"""

from contextlib import suppress
from random import Random

import numpy as np
from pydantic import ValidationError

from glassnet.core.nn.layer import Layer
from glassnet.core.nn.losses import LOSSES, OUTPUT_ACTIVATIONS
from glassnet.core.nn.recurrent import Recurrent
from glassnet.core.optimizers import Optimizer
from glassnet.core.runs.spec import read_spec
from glassnet.core.schedules import Schedule

INPUT_SHAPES = [(1,), (2,), (5,), (2, 3, 3)]
SEQUENCE_SHAPES = [(1, 1), (4, 1), (6, 3)]
BLOCK_LAYER_TYPES = ["dense", "conv", "tanh", "elu", "avg_pool"]


def sample_variant(family, rng, name=None):
    """Sample a variant of `family`, with a random value in each slider's range.

    Integer fields exceed the slider's minimum by at most 5.
    """
    name = name or rng.choice(list(family.get_variants()))
    raw_spec = {family.tag: name}
    for key, field in family.get_variants()[name].model_fields.items():
        if slider := (field.json_schema_extra or {}).get("slider"):
            low, high = slider["min"], slider["max"]
            if field.annotation is int:
                raw_spec[key] = rng.randint(low, min(high, low + 5))
            else:
                raw_spec[key] = (
                    low * (high / low) ** rng.random() if slider["log"] else rng.uniform(low, high)
                )
        elif key in ("bias", "ceil_mode"):
            raw_spec[key] = rng.random() < 0.5
    if name == "residual":
        raw_spec["layers"] = sample_block_layers(rng)
    if name == "branches":
        raw_spec["branches"] = [sample_block_layers(rng) for _ in range(rng.randint(1, 3))]
    return raw_spec


def sample_block_layers(rng):
    return [sample_variant(Layer, rng, rng.choice(BLOCK_LAYER_TYPES)) for _ in range(rng.randint(1, 2))]


def sample_optimizer(rng, name=None):
    return sample_variant(Optimizer, rng, name) | {"learning_rate": rng.uniform(0.002, 0.03)}


def sample_inline_data(rng, example_count, shape, class_count):
    """Sample an inline dataset. A `class_count` of 0 gives a regression task with two targets."""
    numpy_rng = np.random.default_rng(rng.getrandbits(32))
    y = np.arange(example_count) % class_count if class_count else numpy_rng.random((example_count, 2))
    return {
        "name": "inline",
        "task": "classification" if class_count else "regression",
        "x": numpy_rng.normal(size=(example_count, *shape)).tolist(),
        "y": y.tolist(),
        "test_share": 0.25,
    }


def sample_network_spec(seed, *, with_layer=None, with_optimizer=None, **fields):
    """Sample a valid network spec. `fields` override the random values."""
    rng = Random(f"{seed} {with_layer} {with_optimizer} {fields}")
    shapes = SEQUENCE_SHAPES if with_layer in Recurrent.get_variants() else INPUT_SHAPES
    for _ in range(1000):
        layer_types = [None] * rng.randint(0, 4) + ["dense"] * rng.randint(0, 2) + [with_layer]
        rng.shuffle(layer_types)
        raw_spec = {
            "kind": "network",
            "data": sample_inline_data(rng, rng.randint(8, 24), rng.choice(shapes), rng.choice([0, 2, 3])),
            "layers": [sample_variant(Layer, rng, name) for name in layer_types],
            "output": rng.choice(list(OUTPUT_ACTIVATIONS)),
            "loss": rng.choice(list(LOSSES)),
            "optimizer": sample_optimizer(rng, with_optimizer),
            "schedule": sample_variant(Schedule, rng),
            "init": {"type": "glorot", "bias": 0.1},
            "penalty": {"l1": rng.choice([0, 0.01]), "l2": rng.choice([0, 0.1])},
            "batch_size": rng.choice([1, 4, 5, 7, 100]),
            "shuffle": rng.random() < 0.7,
            "seed": seed,
            "dtype": "float64",
        }
        with suppress(ValidationError):
            return read_spec(raw_spec | fields)
    raise AssertionError(f"No valid network has {with_layer=} and {fields}.")


def snapshot_state(state):
    """Return the whole state in a form that `==` compares bit for bit."""
    arrays = {name: (array.dtype, array.shape, array.tobytes()) for name, array in state.arrays.items()}
    return state.clock, state.status, dict(state.metrics), arrays
