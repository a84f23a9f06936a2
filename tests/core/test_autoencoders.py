"""Autoencoders compared with PyTorch and PCA, and the stages of pretraining."""

import numpy as np
import pytest
from pydantic import ValidationError

from glassnet.core import Run
from glassnet.core.nn.activations import Activation
from glassnet.core.runs.spec import read_spec
from glassnet.core.visualizations.base import RenderContext, Visualization
from tests.core.torch_autoencoder_reference import PyTorchAutoencoder
from tests.helpers.server import require_torch


def build_dense_layers(units, activation=None):
    return [{"type": "dense", "units": units}, *([{"type": activation}] if activation else [])]


DEEP_LAYERS = build_dense_layers(12, "tanh") + build_dense_layers(9, "elu") + build_dense_layers(5, "sigmoid")
ALL_REGULARIZERS = {
    "tied": True,
    "corruption": 0.3,
    "sparsity": 0.7,
    "contraction": 0.2,
    "penalty": {"l2": 0.01},
}
OBJECTIVES = {
    "plain": {},
    "tied": {"tied": True},
    "denoising": {"corruption": 0.3, "noise": 0.1},
    "sparse": {"sparsity": 0.7, "sparsity_target": 0.1},
    "contractive": {"contraction": 0.2},
    "all": ALL_REGULARIZERS,
    "all, overcomplete, cross-entropy": ALL_REGULARIZERS
    | {"layers": build_dense_layers(70, "sigmoid"), "output": "sigmoid", "loss": "cross_entropy"},
    "all, deep": ALL_REGULARIZERS | {"layers": DEEP_LAYERS},
    **{
        f"contractive {name}": {
            "contraction": 0.2,
            "layers": build_dense_layers(6, name) + build_dense_layers(4),
        }
        for name in Activation.get_variants().keys() - {"maxout"}
    },
}


@pytest.mark.parametrize("name", sorted(OBJECTIVES))
def test_sgd_step_matches_pytorch_gradient(name):
    torch = require_torch()
    sgd_fields = {"optimizer": {"type": "sgd", "learning_rate": 1}, "dtype": "float64", "batch_size": 7}
    run = Run({"kind": "autoencoder", **sgd_fields, **OBJECTIVES[name]})
    spec, weights_before = run.spec, run.weights
    [batch] = spec.create_stack([spec], [run.state]).generate_batches([run.state.clock], 1)
    corrupted, clean = (torch.tensor(x.reshape(64, 7).T) for x in batch)
    assert torch.equal(corrupted, clean) == (spec.corruption == 0)

    reference = PyTorchAutoencoder(spec.with_changes({"contraction": 0}), weights_before)
    squared_weight_sum = sum(W.square().sum() for W in reference.weights.values() if W.ndim == 2)
    penalties = (
        spec.contraction * reference.compute_contractive_penalty(corrupted)
        + spec.penalty.l2 / 2 * squared_weight_sum
    )
    (reference.compute_loss(corrupted, clean) + penalties).backward()

    weights_after = run.train(steps=1).weights
    for key, weight in reference.weights.items():
        np.testing.assert_allclose(
            weights_before[key] - weights_after[key], weight.grad, atol=1e-12, err_msg=key
        )


def test_tied_weights_are_stored_once():
    assert Run({"kind": "autoencoder", "tied": True}).spec.metadata["parameters"] == 64 * 32 + 32 + 64


@pytest.mark.parametrize(("units", "pca_loss_per_pixel"), [(2, 0.052426), (8, 0.023913)])
def test_linear_autoencoder_loss_is_within_two_percent_of_pca(units, pca_loss_per_pixel):
    data, optimizer = {"name": "digits", "test_share": 0}, {"learning_rate": 0.003}
    run = Run(
        {"kind": "autoencoder", "data": data, "layers": build_dense_layers(units), "optimizer": optimizer}
    )
    inputs = run.spec.autoencoder_inputs
    assert inputs.pca.compute_reconstruction_error(
        inputs.get_inputs(np.arange(1797)).T, units
    ) / 32 == pytest.approx(pca_loss_per_pixel, abs=1e-6)
    assert 1 <= run.train(150).metrics["train_loss"] / 32 / pca_loss_per_pixel < 1.02


@pytest.mark.parametrize(
    ("fields", "error_message"),
    [
        ({"sparsity": 1, "layers": build_dense_layers(8, "relu")}, "between 0 and 1"),
        ({"contraction": 1, "layers": build_dense_layers(8, "maxout")}, "no maxout"),
        ({"tied": True, "layers": build_dense_layers(8, "maxout")}, "Untie"),
        ({"layers": []}, "at least one dense"),
        ({"data": {"name": "moons"}, "output": "sigmoid", "loss": "cross_entropy"}, "squared loss"),
    ],
)
def test_undefined_objective_is_rejected(fields, error_message):
    with pytest.raises(ValidationError, match=error_message):
        read_spec({"kind": "autoencoder", **fields})


PRETRAINING_SPEC = {
    "kind": "pretraining",
    "layers": build_dense_layers(8, "sigmoid") * 3,
    "pretraining": {"epochs": 1, "optimizer": {"type": "adamw"}},
    "output_epochs": 1,
    "optimizer": {"type": "adamw"},
    "penalty": {"l2": 0.01},
}


def test_pretraining_updates_only_current_stage_layers():
    run, updated_layers = Run(PRETRAINING_SPEC), []
    for _ in range(5):
        weights_before, weights_after = run.weights, run.train(1).weights
        updated_layers.append(
            {
                name[0]
                for name in weights_before
                if not np.array_equal(weights_before[name], weights_after[name])
            }
        )
    assert updated_layers == [{"0"}, {"2"}, {"4"}, {"6"}, {"0", "2", "4", "6"}]
    assert (run.history["rebuild_loss"] > 0).tolist() == [True] * 4 + [False] * 2


def test_random_initialization_baseline_matches_plain_network():
    shared_fields = {name: PRETRAINING_SPEC[name] for name in ("layers", "optimizer", "penalty")}
    network_spec = {
        "kind": "network",
        "data": {"name": "digits", "standardize": False},
        "batch_size": 32,
        **shared_fields,
    }
    baseline_loss = Run(PRETRAINING_SPEC).train(3 + 2).metrics["random_test_loss"]
    assert baseline_loss == Run(network_spec).train(2).metrics["test_loss"]


def test_pretraining_is_independent_of_slice_boundaries():
    uninterrupted_run, sliced_run = Run(PRETRAINING_SPEC).train(steps=210), Run(PRETRAINING_SPEC)
    for _ in range(30):
        sliced_run.train(steps=7)
    np.testing.assert_equal(sliced_run.weights, uninterrupted_run.weights)


@pytest.mark.parametrize(
    "raw_spec",
    [
        {"kind": "autoencoder", "layers": build_dense_layers(1), "noise": 0.1},
        {"kind": "autoencoder", "data": {"name": "moons"}, "layers": DEEP_LAYERS},
        {
            "kind": "autoencoder",
            "data": {"name": "digits", "test_share": 0},
            "layers": build_dense_layers(100, "relu"),
        },
        PRETRAINING_SPEC,
    ],
)
def test_supported_visualizations_are_finite(raw_spec):
    run = Run(raw_spec).train(1)
    default_constructible_types = [
        visualization_type
        for visualization_type in Visualization.get_variants().values()
        if not any(field.is_required() for field in visualization_type.model_fields.values())
    ]
    results = [
        visualization_type().draw(RenderContext(run.spec, run.state))
        for visualization_type in default_constructible_types
        if visualization_type().supports_spec(run.spec)
    ]
    arrays = [array for result in results for array in result.arrays.values()]
    assert len(arrays) > 5
    assert all(np.isfinite(array).all() for array in arrays)
