"""Random networks match PyTorch at every step, in float64."""

from itertools import product

import numpy as np
import pytest

from glassnet.core import Run
from glassnet.core.nn.layer import Context, Layer
from glassnet.core.nn.losses import LOSSES, OUTPUT_ACTIVATIONS
from glassnet.core.optimizers import Optimizer
from glassnet.core.runs.batches import generate_permutations
from glassnet.core.schedules import Schedule
from tests.core import torch_reference
from tests.core.spec_generators import sample_network_spec
from tests.helpers.server import require_torch

torch = require_torch()
EPOCHS = 3
SEEDS = range(4)


class PyTorchRun:
    """Reference run in PyTorch. It shares only the initial weights, the example order and the
    dropout masks.
    """

    def __init__(self, spec, initial_weights):
        self.spec, self.optimizer_spec = spec, spec.optimizer
        self.model = torch_reference.build_model(spec, initial_weights)
        self.optimizer = torch_reference.build_optimizer(self.optimizer_spec, self.model.parameters())
        self.scheduler = torch_reference.build_scheduler(spec.schedule, self.optimizer)
        self.x, self.y = torch.tensor(spec.split.encode(spec.split.x)), torch.tensor(spec.split.y)

    def step(self, indices, step):
        dropout_context, x = Context(True, [self.spec.seed], [step]), self.x[indices]
        for node, module in zip(self.spec.layout.places, self.model.train(), strict=True):
            if node.layer.type == "dropout":
                keep_mask = (
                    np.moveaxis(dropout_context.draw_uniform((1, *x.shape[1:], len(x)))[0], -1, 0) >= module.p
                )
                x = x * torch.tensor(keep_mask) / (1 - module.p)
            else:
                # PyTorch's batch norm rejects a single value in training mode.
                x = module.train(x[:, 0].numel() > 1)(x)
        self.optimizer.zero_grad()
        (torch_reference.compute_loss(self.spec, x, self.y[indices]) + self.compute_penalty()).backward()
        self.optimizer.step()

    def compute_penalty(self):
        l1, l2 = self.spec.penalty.l1, self.spec.penalty.l2
        return sum((l1 * W.abs() + l2 / 2 * W**2).sum() for W in self.model.parameters() if W.ndim > 1)

    def finish_epoch(self):
        """Step the scheduler and rescale the momentum buffers.

        PyTorch multiplies the velocity by the current learning rate, whereas glassnet's velocity includes the
        rates of earlier steps.
        """
        [previous_rate] = self.scheduler.get_last_lr()
        self.scheduler.step()
        for optimizer_state in self.optimizer.state.values():
            if "momentum_buffer" in optimizer_state:
                optimizer_state["momentum_buffer"] *= previous_rate / self.scheduler.get_last_lr()[0]

    def get_weights(self):
        state_dict = self.model.state_dict()
        if self.optimizer_spec.type == "nesterov":  # PyTorch stores the look-ahead point θ − γv
            [rate] = self.scheduler.get_last_lr()
            for name, lookahead in self.model.named_parameters():
                state_dict[name] = (
                    lookahead
                    + self.optimizer_spec.gamma * rate * self.optimizer.state[lookahead]["momentum_buffer"]
                )
        return {name: value.detach() for name, value in state_dict.items()}

    def compute_loss(self, indices):
        model = torch_reference.build_model(
            self.spec, {name: value.numpy() for name, value in self.get_weights().items()}
        )
        return torch_reference.compute_loss(self.spec, model.eval()(self.x[indices]), self.y[indices]).item()


def get_tolerance(spec, name):
    """Return the absolute tolerance for the array `name`.

    It is larger for a bias that feeds batch norm, whose gradient is only rounding noise, and for the running
    mean, which that noise reaches.
    """
    layer_index, *_, parameter_name = name.split(".")
    feeds_batch_norm = any(layer.type == "batch_norm" for layer in spec.layers[int(layer_index) :])
    return 1e-6 if feeds_batch_norm and parameter_name in ("bias", "running_mean") else 1e-9


def assert_matches_pytorch(spec):
    run = Run(spec)
    reference, (train_count, batch_size) = PyTorchRun(spec, run.weights), spec.epoch_plan
    for epoch in range(EPOCHS):
        permutation = spec.split.train[
            generate_permutations((spec.seed,), (epoch,), train_count)[0] if spec.shuffle else slice(None)
        ]
        for start in range(0, train_count, batch_size):
            reference.step(permutation[start : start + batch_size], run.state.clock.step)
            expected = reference.get_weights()
            for name, array in run.train(steps=1).weights.items():
                assert np.abs(array - expected[name].numpy()).max() < get_tolerance(spec, name), name
        reference.finish_epoch()
    assert run.state.clock.epoch == EPOCHS
    assert run.metrics["train_loss"] == pytest.approx(reference.compute_loss(spec.split.train), rel=1e-7)
    assert run.metrics["test_loss"] == pytest.approx(reference.compute_loss(spec.split.test), rel=1e-7)


@pytest.mark.parametrize(
    ("layer", "optimizer"), list(product(Layer.get_variants(), Optimizer.get_variants()))
)
def test_each_layer_with_each_optimizer_matches_pytorch(layer, optimizer):
    assert_matches_pytorch(sample_network_spec(0, with_layer=layer, with_optimizer=optimizer))


@pytest.mark.parametrize(
    ("output", "loss"),
    [
        (output, loss)
        for output, loss in product(OUTPUT_ACTIVATIONS, LOSSES)
        if loss == "squared" or output in ("sigmoid", "softmax")
    ],
)
def test_each_output_with_each_loss_matches_pytorch(output, loss):
    for seed in SEEDS:
        assert_matches_pytorch(sample_network_spec(seed, output=output, loss=loss))


@pytest.mark.parametrize("schedule", Schedule.get_variants())
def test_each_schedule_matches_pytorch(schedule):
    schedule_fields = {"step": {"every": 1}, "cosine": {"epochs": EPOCHS + 1}}.get(schedule, {})
    for seed in SEEDS:
        assert_matches_pytorch(sample_network_spec(seed, schedule={"type": schedule} | schedule_fields))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 301))
def test_random_networks_match_pytorch(seed):
    assert_matches_pytorch(sample_network_spec(seed))
