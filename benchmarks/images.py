"""Image training step time against PyTorch, on one thread each: scripts/benchmark images [--rounds 20]

Both take Adam steps on MNIST in float32 from the same weights, and gather each batch from the dataset.
Neither computes metrics. PyTorch runs in eager mode with its default optimizer and memory format. The two
alternate and the minimum CPU time of each is reported, which reduces the effect of other load on the machine.
"""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")  # read once, when NumPy loads

from collections.abc import Callable
from time import process_time
from timeit import repeat
from typing import Any

import typer

from benchmarks.report import report_metric
from glassnet.core.runs.network_spec import NetworkSpec
from glassnet.core.runs.spec import Spec
from tests.core import torch_reference
from tests.helpers.server import require_torch

STEPS_PER_TIMING = 4
# Each job is timed several times in a row, because its first timing starts with the other library's data in
# the CPU caches.
REPEAT_COUNT = 2
Job = Callable[[], None]
RELU, POOL = {"type": "relu"}, {"type": "max_pool"}


def build_cnn_layers(filter_counts: list[int], kernel_size: int, padding: int = 0) -> list[dict[str, Any]]:
    conv_layers = (
        {"type": "conv", "filters": filter_count, "size": kernel_size, "padding": padding}
        for filter_count in filter_counts
    )
    return [layer for conv in conv_layers for layer in (conv, RELU, POOL)]


DENSE_LAYERS = [{"type": "dense", "units": 128}, RELU]

# (layers, batch size, target speed-up)
CASES: dict[str, tuple[list[Any], int, float | None]] = {
    "784-128-10": (DENSE_LAYERS, 32, 2),
    "5×5, 8 and 16 filters": (build_cnn_layers([8, 16], 5), 32, 2),
    "3×3, 32 and 64 filters": (build_cnn_layers([32, 64], 3, padding=1), 32, None),
    "784-128-10, batch 128": (DENSE_LAYERS, 128, None),
    "5×5, 8 and 16 filters, batch 128": (build_cnn_layers([8, 16], 5), 128, None),
}


def build_glassnet_job(spec: Spec) -> Job:
    state = spec.start()
    stack = spec.create_stack([spec], [state])
    return lambda: stack.run_steps([state.clock], STEPS_PER_TIMING)


def build_pytorch_job(spec: NetworkSpec) -> Job:
    torch, split = require_torch(), spec.split
    torch.set_num_threads(1)
    model = torch_reference.build_model(spec, spec.get_named_arrays(spec.start().arrays))
    optimizer = torch_reference.build_optimizer(spec.optimizer, model.parameters())
    x, y = torch.tensor(split.encode(split.x)), torch.tensor(split.y)
    batches = torch.randperm(len(x)).split(spec.batch_size)[:STEPS_PER_TIMING]

    def run_steps() -> None:
        for indices in batches:
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(model(x[indices]), y[indices]).backward()
            optimizer.step()

    return run_steps


def measure_min_seconds(job: Job) -> float:
    return min(repeat(job, timer=process_time, number=1, repeat=REPEAT_COUNT))


def report_speedup(
    name: str, glassnet_job: Job, pytorch_job: Job, rounds: int, target: float | None = None
) -> None:
    timings = [(measure_min_seconds(glassnet_job), measure_min_seconds(pytorch_job)) for _ in range(rounds)]
    glassnet_ms, pytorch_ms = (
        1000 * min(job_timings) / STEPS_PER_TIMING for job_timings in zip(*timings, strict=True)
    )
    report_metric(
        f"{name} ({glassnet_ms:.2f}, {pytorch_ms:.2f} ms)",
        pytorch_ms / glassnet_ms,
        "× PyTorch",
        at_least=target,
    )


def main(rounds: int = 20) -> None:
    for name, (layers, batch_size, target) in CASES.items():
        # The learning rate is kept low so that the network cannot memorize the few batches, which would make
        # its gradients underflow.
        optimizer = {"learning_rate": 1e-4}
        raw_spec = {
            "data": {"name": "mnist"},
            "layers": layers,
            "batch_size": batch_size,
            "optimizer": optimizer,
        }
        spec = NetworkSpec.model_validate(raw_spec)
        report_speedup(name, build_glassnet_job(spec), build_pytorch_job(spec), rounds, target)


if __name__ == "__main__":
    typer.run(main)
