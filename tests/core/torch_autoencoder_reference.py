"""PyTorch reference for an autoencoder's objective."""

from typing import Any

from glassnet.core.arrays import Array
from glassnet.core.labs.autoencoders.spec import AutoencoderSpec
from tests.core.torch_reference import build_module
from tests.helpers.server import require_torch


class PyTorchAutoencoder:
    def __init__(self, spec: AutoencoderSpec, weights: dict[str, Array]) -> None:
        self.spec, self.torch = spec, require_torch()
        self.weights = {name: self.torch.tensor(array, requires_grad=True) for name, array in weights.items()}
        nodes = spec.layout.places
        self.layers = [
            self._build_dense(index) if node.slots else build_module(node) for index, node in enumerate(nodes)
        ]

    def _build_dense(self, index: int) -> Any:
        linear, tied_name = (
            self.torch.nn.functional.linear,
            self.spec.layout.tied_weight_names.get(f"{index}.weight"),
        )
        W, b = self.weights[tied_name or f"{index}.weight"], self.weights[f"{index}.bias"]
        return lambda x: linear(x, W.T if tied_name else W, b)

    def apply_layers(self, x: Any, start: int, stop: int | None = None) -> Any:
        for layer in self.layers[start:stop]:
            x = layer(x)
        return x

    def compute_loss(self, corrupted: Any, clean: Any) -> Any:
        """Return the reconstruction loss plus the sparsity and contractive penalties.

        The closed form of the contractive penalty is valid only for a single sigmoid layer.
        """
        spec, functional = self.spec, self.torch.nn.functional
        h = self.apply_layers(corrupted, 0, spec.layout.bottleneck_index)
        a = self.apply_layers(h, spec.layout.bottleneck_index)
        if spec.loss == "cross_entropy":
            total = functional.binary_cross_entropy_with_logits(a, clean, reduction="sum") / len(a)
        else:
            y = a.sigmoid() if spec.output == "sigmoid" else a
            total = functional.mse_loss(y, clean, reduction="sum") / (2 * len(a))
        if spec.sparsity:
            rho, mean = spec.sparsity_target, h.mean(0)
            divergence = rho * (rho / mean).log() + (1 - rho) * ((1 - rho) / (1 - mean)).log()
            total = total + spec.sparsity * divergence.sum()
        if spec.contraction:
            squared_norms = (h * (1 - h)).square() @ self.weights["0.weight"].square().sum(1)
            total = total + spec.contraction * squared_norms.mean()
        return total

    def compute_contractive_penalty(self, x: Any) -> Any:
        """Sum the mean squared Jacobian norm of each encoder stage, using only automatic differentiation."""
        func, total = self.torch.func, 0
        for stage in self.spec.layout.stages:
            jacobians = func.vmap(func.jacrev(self.apply_layers), (0, None, None))(x, stage.start, stage.stop)
            total, x = (
                total + jacobians.square().sum() / len(x),
                self.apply_layers(x, stage.start, stage.stop),
            )
        return total
