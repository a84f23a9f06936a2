"""Builds the PyTorch reference for a network spec. Every new layer or optimizer needs an entry here."""

from collections.abc import Callable
from typing import Any

from glassnet.core.arrays import Array
from glassnet.core.nn.layout import LayerNode
from glassnet.core.runs.network_spec import NetworkSpec
from tests.helpers.server import require_torch


def build_module(node: LayerNode) -> Any:
    layer: Any = node.layer
    nn, shape = require_torch().nn, node.shape_in
    factories: dict[str, Callable[[], Any]] = {
        "dense": lambda: nn.Linear(shape[0], layer.units),
        "flatten": nn.Flatten,
        "sigmoid": nn.Sigmoid,
        "tanh": nn.Tanh,
        "relu": nn.ReLU,
        "leaky_relu": lambda: nn.LeakyReLU(layer.slope),
        "elu": lambda: nn.ELU(layer.alpha),
        "gelu": nn.GELU,
        "sin": lambda: wrap_function(lambda x: x.sin()),
        "maxout": lambda: wrap_function(lambda x: x.unflatten(1, (-1, layer.pieces)).max(dim=2).values),
        "dropout": lambda: nn.Dropout(layer.rate),
        "batch_norm": lambda: (nn.BatchNorm2d if len(shape) == 3 else nn.BatchNorm1d)(shape[0]),
        "conv": lambda: nn.Conv2d(shape[0], layer.filters, *get_window_arguments(layer), bias=layer.bias),
        "max_pool": lambda: nn.MaxPool2d(*get_window_arguments(layer), ceil_mode=layer.ceil_mode),
        "avg_pool": lambda: nn.AvgPool2d(*get_window_arguments(layer), ceil_mode=layer.ceil_mode),
        "global_avg_pool": lambda: wrap_function(lambda x: x.mean((2, 3))),
        "rnn": lambda: wrap_last_hidden_state(nn.RNN(shape[1], layer.units, batch_first=True)),
        "lstm": lambda: wrap_last_hidden_state(nn.LSTM(shape[1], layer.units, batch_first=True)),
        "residual": lambda: build_residual(*map(build_sequential, node.paths.values())),
        "branches": lambda: build_branches(*map(build_sequential, node.paths.values())),
    }
    return factories[layer.type]()


def get_window_arguments(layer: Any) -> tuple[int, int, int]:
    return layer.size, layer.stride, layer.padding


def wrap_last_hidden_state(recurrent: Any) -> Any:
    recurrent.register_forward_hook(lambda _module, x, result: result[0][:, -1])
    return recurrent


def build_residual(layers: Any, shortcut: Any) -> Any:
    block = wrap_function(lambda x: shortcut(x) + layers(x))
    block.layers, block.shortcut = layers, shortcut
    return block


def build_branches(*paths: Any) -> Any:
    torch = require_torch()
    block = wrap_function(lambda x: torch.cat([path(x) for path in paths], dim=1))
    block.branches = torch.nn.ModuleList(paths)
    return block


def build_sequential(nodes: list[LayerNode]) -> Any:
    model = require_torch().nn.Sequential()
    for index, node in enumerate(nodes):
        model.add_module(node.name.split(".")[-1] or f"flatten{index}", build_module(node))
    return model


def wrap_function(forward: Callable[[Any], Any]) -> Any:
    wrapper = require_torch().nn.Module()
    wrapper.forward = forward
    return wrapper


def build_model(spec: NetworkSpec, weights: dict[str, Array]) -> Any:
    """Build the PyTorch model, without the output activation, and load `weights`.

    `load_state_dict` also checks the weights' names and shapes.
    """
    torch = require_torch()
    model = build_sequential(spec.layout.places).to(getattr(torch, spec.dtype))
    model.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    return model


def build_optimizer(optimizer_spec: Any, parameters: Any) -> Any:
    optim = require_torch().optim
    factories: dict[str, Callable[..., Any]] = {
        "sgd": optim.SGD,
        "momentum": lambda *arguments: optim.SGD(*arguments, momentum=optimizer_spec.gamma),
        "nesterov": lambda *arguments: optim.SGD(*arguments, momentum=optimizer_spec.gamma, nesterov=True),
        "adagrad": lambda *arguments: optim.Adagrad(*arguments, eps=optimizer_spec.eps),
        "rmsprop": lambda *arguments: optim.RMSprop(
            *arguments, alpha=optimizer_spec.beta, eps=optimizer_spec.eps
        ),
        "adam": lambda *arguments: optim.Adam(
            *arguments, (optimizer_spec.beta1, optimizer_spec.beta2), optimizer_spec.eps
        ),
        "adamw": lambda *arguments: optim.AdamW(
            *arguments,
            (optimizer_spec.beta1, optimizer_spec.beta2),
            optimizer_spec.eps,
            optimizer_spec.weight_decay,
        ),
    }
    return factories[optimizer_spec.type](parameters, optimizer_spec.learning_rate)


def compute_loss(spec: NetworkSpec, a: Any, y: Any) -> Any:
    """Return the mean loss for logits `a` and targets `y`, which are in the dataset's format."""
    torch = require_torch()
    functional = torch.nn.functional
    if spec.loss == "cross_entropy" and spec.output == "softmax":
        return functional.cross_entropy(a, y)
    if y.ndim == 1 and a.shape[1] > 1:
        y = functional.one_hot(y, a.shape[1])
    elif y.ndim == 1:
        y = (2 * y - 1 if spec.output == "tanh" else y)[:, None]
    if spec.loss == "cross_entropy":
        return functional.binary_cross_entropy_with_logits(a, y.to(a.dtype), reduction="sum") / len(a)
    y_hat = {"sigmoid": a.sigmoid(), "softmax": a.softmax(1), "tanh": a.tanh(), "linear": a}[spec.output]
    return functional.mse_loss(y_hat, y.to(a.dtype), reduction="sum") / 2 / len(a)


def build_scheduler(schedule: Any, torch_optimizer: Any) -> Any:
    schedulers = require_torch().optim.lr_scheduler
    factories: dict[str, Callable[[], Any]] = {
        "constant": lambda: schedulers.ConstantLR(torch_optimizer, factor=1),
        "step": lambda: schedulers.StepLR(torch_optimizer, schedule.every, schedule.factor),
        "cosine": lambda: schedulers.CosineAnnealingLR(torch_optimizer, schedule.epochs),
    }
    return factories[schedule.type]()
