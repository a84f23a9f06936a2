"""Generates the source of a PyTorch `Sequential` whose parameter names match the network's."""

import re
from collections.abc import Sequence
from textwrap import indent

from ..errors import InputError
from ..i18n import _
from ..nn.layout import LayerNode

RECURRENT_MODULE_TEMPLATE = """class {0}(nn.{0}):
    def forward(self, x):
        return super().forward(x)[0][:, -1]  # the last state"""

# Modules that `torch.nn` lacks or implements differently. A script includes only those that it uses.
HELPER_SOURCES = {
    "Apply": """class Apply(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.forward = function""",
    "FlatLinear": """class FlatLinear(nn.Linear):
    def forward(self, x):
        return super().forward(x.flatten(1))""",
    "Residual": """class Residual(nn.Module):
    def __init__(self, layers, shortcut):
        super().__init__()
        self.layers, self.shortcut = layers, shortcut

    def forward(self, x):
        return self.layers(x) + self.shortcut(x)""",
    "Branches": """class Branches(nn.Module):
    def __init__(self, *branches):
        super().__init__()
        self.branches = nn.ModuleList(branches)

    def forward(self, x):
        return torch.cat([branch(x) for branch in self.branches], dim=1)""",
    "Dropout": """class Dropout(nn.Dropout):
    def forward(self, x):
        if not self.training:
            return x
        clock["draws"] += 1
        numbers = draw_uniform(f"draw {clock['draws']}", clock["step"], x.numel())
        keep_mask = numbers.reshape(*x.shape[1:], len(x)).movedim(-1, 0) >= self.p
        return x * keep_mask / (1 - self.p)""",
    "RNN": RECURRENT_MODULE_TEMPLATE.format("RNN"),
    "LSTM": RECURRENT_MODULE_TEMPLATE.format("LSTM"),
}


def render_sequential(nodes: Sequence[LayerNode]) -> str:
    """Returns the source of an `nn.Sequential` of `nodes`.

    An unnamed node is an implicit flatten. It is merged into the following dense layer as `FlatLinear`, so
    that the module indices match the parameter names.
    """
    modules = [
        render_module(node).replace("nn.", "Flat") if k and not nodes[k - 1].name else render_module(node)
        for k, node in enumerate(nodes)
        if node.name
    ]
    return render_call("nn.Sequential", modules)


def render_module(node: LayerNode) -> str:
    layer = node.layer
    if not layer.pytorch:
        raise InputError(
            "layers", _("“{name}” has no PyTorch equivalent. Use another layer."), name=layer.label
        )
    if node.paths:
        return render_call(layer.pytorch, [render_sequential(path) for path in node.paths.values()])
    return layer.pytorch.format(**dict(layer), shape=node.shape_in, sides=max(1, len(node.shape_in) - 1))


def render_call(name: str, arguments: list[str]) -> str:
    lines = "".join(f"{argument},\n" for argument in arguments)
    return f"{name}(\n{indent(lines, '    ')})" if lines else f"{name}()"


def list_required_helpers(source: str) -> list[str]:
    return [helper for name, helper in HELPER_SOURCES.items() if re.search(rf"\b{name}\(", source)]
