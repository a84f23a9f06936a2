"""Training speed against PyTorch, on one thread each: scripts/benchmark training [--rounds 15]

Both do the same work in float32, from the same weights and data. Each epoch shuffles the 250 training points,
takes every step, records the loss and accuracy of the training and test sets (500 points), and checks that
the weights are finite. PyTorch runs in eager mode with its default optimizers and no DataLoader. The two
alternate and the minimum time of each is reported, which reduces the effect of other load on the machine.
"""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")  # read once, when NumPy loads

from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
import typer

from benchmarks.networks import build_network_spec
from benchmarks.report import report_metric
from glassnet.core.runs.advance import Progress, advance
from glassnet.core.runs.network_spec import NetworkSpec
from tests.core import torch_reference
from tests.helpers.server import require_torch

EPOCHS_PER_TIMING = 10
# Each job is timed several times in a row, because its first timing starts with the other library's data in
# the CPU caches.
REPEAT_COUNT = 3
Job = Callable[[], None]

# (spec, number of stacked runs, target speed-up)
CASES: dict[str, tuple[dict[str, Any], int, float | None]] = {
    "4-2": (build_network_spec([4, 2]), 1, 5),
    "8-8": (build_network_spec([8, 8]), 1, 5),
    "six layers of 8": (build_network_spec([8] * 6), 1, 5),
    "64-64": (build_network_spec([64, 64]), 1, 5),
    "8-8, each of 32 stacked": (build_network_spec([8, 8]), 32, 40),
    "first screen (ELU, Adam)": ({"kind": "network"}, 1, None),
    "8-8, batch of 1": (build_network_spec([8, 8]) | {"batch_size": 1}, 1, None),
    "8-8, full batch": (build_network_spec([8, 8]) | {"batch_size": 250}, 1, None),
    "20 layers of 8": (build_network_spec([8] * 20), 1, None),
    "256-256": (build_network_spec([256, 256]), 1, None),
    "8-8, ten times the data": (
        build_network_spec([8, 8]) | {"data": {"name": "circle", "size": 5000}},
        1,
        None,
    ),
}


def build_glassnet_job(raw_spec: dict[str, Any], member_count: int, epochs: int = EPOCHS_PER_TIMING) -> Job:
    specs = [NetworkSpec.model_validate(raw_spec | {"seed": seed}) for seed in range(member_count)]
    runs = [Progress(spec, spec.start(), goal=0) for spec in specs]

    def run_epochs() -> None:
        for run in runs:
            run.goal += epochs * run.spec.epoch_plan.steps_per_epoch
        advance(runs)
        assert all(run.state.clock.step == run.goal for run in runs), "A run diverged."
        assert len(runs[0].rows) == runs[0].state.clock.epoch, "The history was subsampled. Reduce --rounds."

    return run_epochs


def build_pytorch_job(raw_spec: dict[str, Any]) -> Job:
    torch = require_torch()
    spec = NetworkSpec.model_validate(raw_spec)
    model = torch_reference.build_model(spec, spec.get_named_arrays(spec.start().arrays))
    optimizer = torch_reference.build_optimizer(spec.optimizer, model.parameters())
    cross_entropy = torch.nn.functional.binary_cross_entropy_with_logits
    x, y = (
        torch.tensor(spec.examples.get_inputs(np.arange(spec.data.info.count))),
        torch.tensor(spec.examples.y),
    )
    train_count, batch_size = spec.epoch_plan

    def run_epochs() -> None:
        history = []
        for _ in range(EPOCHS_PER_TIMING):
            permutation = torch.randperm(train_count)
            for inputs, targets in zip(
                x[permutation].split(batch_size), y[permutation].split(batch_size), strict=True
            ):
                optimizer.zero_grad()
                cross_entropy(model(inputs), targets).backward()
                optimizer.step()
            with torch.no_grad():
                logits = model(x)
                per_example_metrics = cross_entropy(logits, y, reduction="none"), ((logits > 0) == y).float()
                history.append(
                    [
                        subset.mean().item()
                        for values in per_example_metrics
                        for subset in values.split(train_count)
                    ]
                )
                assert torch.nn.utils.parameters_to_vector(model.parameters()).isfinite().all()

    return run_epochs


def measure_min_ms(jobs: list[Job], rounds: int) -> list[float]:
    """Return each job's minimum time, in milliseconds."""

    def measure_ms(job: Job) -> float:
        start_time = perf_counter()
        job()
        return 1000 * (perf_counter() - start_time)

    timings = [[min(measure_ms(job) for _ in range(REPEAT_COUNT)) for job in jobs] for _ in range(rounds)]
    return [min(column) for column in zip(*timings, strict=True)]


def main(rounds: int = 15) -> None:
    require_torch().set_num_threads(1)
    print("Time for each epoch, glassnet's and then PyTorch's")
    for name, (raw_spec, member_count, target) in CASES.items():
        pytorch_ms, glassnet_ms = measure_min_ms(
            [build_pytorch_job(raw_spec), build_glassnet_job(raw_spec, member_count)], rounds
        )
        glassnet_ms /= member_count
        label = f"{name}: {glassnet_ms / EPOCHS_PER_TIMING:.3f} ms, not {pytorch_ms / EPOCHS_PER_TIMING:.2f}"
        report_metric(label, pytorch_ms / glassnet_ms, "× PyTorch", at_least=target)

    for member_count in 1, 6:  # a classroom needs 20 of these 3-epoch slices per second
        [slice_ms] = measure_min_ms(
            [build_glassnet_job(build_network_spec([8, 8]), member_count, epochs=3)], rounds
        )
        report_metric(f"a slice of 3 epochs, for {member_count} of 8-8", slice_ms, "ms")


if __name__ == "__main__":
    typer.run(main)
