"""Autoencoder training step time against PyTorch: scripts/benchmark autoencoders [--rounds 20]

The method is the same as in the images benchmark. PyTorch also uses the closed form of the contractive
penalty.
"""

# Imported first, because it limits NumPy to one thread.
from benchmarks.images import STEPS_PER_TIMING, Job, build_glassnet_job, report_speedup

# isort: split

from typing import Any

import typer

from glassnet.core.labs.autoencoders.spec import AutoencoderSpec
from tests.core.torch_autoencoder_reference import PyTorchAutoencoder
from tests.helpers.server import require_torch

MNIST = {"data": {"name": "mnist"}}
DEEP_LAYERS = [
    layer for units in (128, 32) for layer in ({"type": "dense", "units": units}, {"type": "relu"})
]
CASES: dict[str, dict[str, Any]] = {
    "64-32-64": {},
    "64-32-64, denoising": {"corruption": 0.25},
    "64-32-64, all penalties": {"tied": True, "corruption": 0.25, "sparsity": 1, "contraction": 0.1},
    "784-32-784": MNIST,
    "784-32-784, all penalties": MNIST
    | {"tied": True, "corruption": 0.25, "sparsity": 1, "contraction": 0.1},
    "784-128-32-128-784": MNIST | {"layers": DEEP_LAYERS},
}


def build_pytorch_job(spec: AutoencoderSpec) -> Job:
    torch = require_torch()
    torch.set_num_threads(1)
    reference = PyTorchAutoencoder(spec, spec.get_named_arrays(spec.start().arrays))
    optimizer = torch.optim.Adam(reference.weights.values(), spec.optimizer.learning_rate)
    x = torch.tensor(spec.split.encode(spec.split.x)).flatten(1)
    batches = torch.randperm(len(x)).split(spec.batch_size)[:STEPS_PER_TIMING]

    def run_steps() -> None:
        for indices in batches:
            optimizer.zero_grad()
            clean = x[indices]
            corrupted = clean * (torch.rand_like(clean) >= spec.corruption) if spec.corruption else clean
            reference.compute_loss(corrupted, clean).backward()
            optimizer.step()

    return run_steps


def main(rounds: int = 20) -> None:
    for name, raw_spec in CASES.items():
        spec = AutoencoderSpec.model_validate(raw_spec | {"optimizer": {"learning_rate": 1e-5}})
        report_speedup(name, build_glassnet_job(spec), build_pytorch_job(spec), rounds, target=1.5)


if __name__ == "__main__":
    typer.run(main)
