"""Creating, training and reading runs over REST."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.helpers.api_client import (
    DIVERGING_CHANGES,
    SMALL_SPEC,
    STEPS_PER_EPOCH,
    RemoteRun,
    create_inline_data,
    expect_json,
)


def test_minimal_spec_creates_paused_run_with_defaults(server):
    report = RemoteRun(server, {"kind": "network"}).get()
    assert (report["state"], report["step"], report["epoch"], report["revision"]) == ("paused", 0, 0, 0)
    assert report["spec"]["data"]["name"] == "spiral"
    assert set(report["metrics"]) >= {"train_loss", "test_loss", "train_accuracy", "test_accuracy"}
    assert RemoteRun(server, report["spec"]).get()["spec"] == report["spec"]


def test_training_counts_epochs_and_steps_and_lowers_loss(new_run):
    run = new_run()
    initial_loss = run.get()["metrics"]["train_loss"]
    assert run.train(epochs=50)["step"] == 50 * STEPS_PER_EPOCH
    report = run.train(steps=STEPS_PER_EPOCH + 1)
    assert (report["state"], report["epoch"], report["step"]) == ("paused", 51, 51 * STEPS_PER_EPOCH + 1)
    assert report["metrics"]["train_loss"] < 0.75 * initial_loss


def test_training_in_chunks_is_bitwise_identical(new_run):
    dropout_layers = [*SMALL_SPEC["layers"], {"type": "dropout", "rate": 0.2}]
    chunked_run = new_run(layers=dropout_layers)
    chunked_run.train(steps=37)
    chunked_run.train(steps=63)
    assert (
        chunked_run.get_weights()
        == new_run(epochs=100 // STEPS_PER_EPOCH, layers=dropout_layers).get_weights()
    )


def test_concurrent_training_matches_sequential_training(new_run):
    runs = [new_run(seed=seed) for seed in range(6)]
    with ThreadPoolExecutor(len(runs)) as pool:
        list(pool.map(lambda run: run.train(epochs=200), runs))
    for seed, run in enumerate(runs):
        assert run.get_weights() == new_run(epochs=200, seed=seed).get_weights()


def test_weights_use_pytorch_names_and_shapes_and_can_initialize_run(new_run):
    weights = new_run(epochs=3).get_weights()
    shapes = {name: np.shape(array) for name, array in weights.items()}
    assert shapes == {"0.weight": (4, 2), "0.bias": (4,), "2.weight": (1, 4), "2.bias": (1,)}
    assert new_run(weights=weights).get_weights() == weights


def test_predictions_and_loss_match_manual_forward_pass(new_run):
    x, y = np.array([[0, 1], [2, -1], [-3, 0.5]]), np.array([0, 1, 1])
    run = new_run(epochs=5, data=create_inline_data(x.tolist(), y.tolist()), dtype="float64")
    weights = {name: np.array(array) for name, array in run.get_weights().items()}
    hidden = np.tanh(x @ weights["0.weight"].T + weights["0.bias"])
    expected = 1 / (1 + np.exp(-(hidden @ weights["2.weight"].T + weights["2.bias"])))
    np.testing.assert_allclose(run.post("/predict", x=x.tolist())["y"], expected)
    loss = -np.log(np.where(y, expected[:, 0], 1 - expected[:, 0])).mean()
    assert run.get()["metrics"]["train_loss"] == pytest.approx(loss)


def test_undefined_metrics_are_null(new_run):
    metrics = new_run(data=create_inline_data([[0], [1]], [[1], [3]], "regression")).get()["metrics"]
    assert metrics["train_loss"] > 0
    assert metrics["train_accuracy"] is metrics["test_loss"] is metrics["test_accuracy"] is None


def test_batch_size_above_dataset_size_uses_full_batch(new_run):
    assert new_run(epochs=3, batch_size=5000).get_weights() == new_run(epochs=3, batch_size=50).get_weights()


def test_training_stops_early_at_target(new_run):
    report = new_run(target={"epoch": 7}).train(epochs=100)
    assert (report["state"], report["epoch"]) == ("finished", 7)


def test_diverging_run_stops_at_last_finite_state(new_run):
    run = new_run(**DIVERGING_CHANGES)
    report = run.train(epochs=1000)
    assert report["state"] == "diverged"
    assert report["epoch"] < 1000
    assert all(np.isfinite(array).all() for array in run.get_weights().values())
    assert run.replay().get_weights() == run.get_weights()


def test_deleted_run_returns_404(server, new_run):
    run = new_run()
    assert server.api.delete(run.path).is_success
    for subpath in "", "/weights", "/timeline":
        assert expect_json(server.api.get(run.path + subpath), 404)["detail"]


def test_every_catalog_dataset_trains(server, new_run):
    for entry in expect_json(server.api.get("/api/catalog"))["datasets"]:
        if entry["group"] != "own" and entry["name"] != "upload":
            run = new_run(epochs=1, data={"name": entry["name"], "test_share": 0.5})
            assert run.get()["metrics"]["test_loss"] > 0, entry["name"]


def test_catalog_returns_optimizer_source(server):
    assert "class Nesterov" in expect_json(server.api.get("/api/catalog/optimizers/nesterov"))["source"]
    assert server.api.get("/api/catalog/optimizers/unheard_of").status_code == 404


def test_editing_drawn_points_keeps_weights(server):
    run = RemoteRun.create_small(server, epochs=5, data={"name": "drawn_points"})
    weights_before = run.get_weights()
    run.edit(data={"name": "drawn_points", "points": [[0, 0, 1], [2, 2, 0]]})
    assert run.get_weights() == weights_before
    assert run.train(epochs=100)["metrics"]["train_accuracy"] == 1
