"""Recurrent layer training step time against PyTorch: scripts/benchmark recurrent [--rounds 20]

The method is the same as in the images benchmark, on the `first_bit` task. PyTorch runs `nn.RNN` and
`nn.LSTM`, whose loops over time are compiled. Its LSTM is a single fused oneDNN kernel.
"""

# Imported first, because it limits NumPy to one thread.
from benchmarks.images import build_glassnet_job, build_pytorch_job, report_speedup

# isort: split

import typer

from glassnet.core.runs.network_spec import NetworkSpec

# Each size is (units, sequence length). The first is the lab's default.
SIZES = [(16, 100), (16, 10), (64, 100)]
LAYERS: dict[str, dict[str, object]] = {
    "RNN": {"type": "rnn"},
    "LSTM": {"type": "lstm"},  # its gradient vanishes, and subnormal arithmetic is slow
    "LSTM, forget bias 5": {"type": "lstm", "forget_bias": 5},
}


def main(rounds: int = 20) -> None:
    for name, layer in LAYERS.items():
        for units, length in SIZES:
            raw_spec = {
                "data": {"name": "first_bit", "length": length},
                "layers": [layer | {"units": units}],
                "output": "softmax",
                "init": {"type": "uniform", "scale": units**-0.5},
                "optimizer": {"learning_rate": 1e-6},  # so that the weights barely change between rounds
                "batch_size": 32,
            }
            spec = NetworkSpec.model_validate(raw_spec)
            report_speedup(
                f"{name}, {units} × {length}", build_glassnet_job(spec), build_pytorch_job(spec), rounds
            )


if __name__ == "__main__":
    typer.run(main)
