"""Output shapes, parameter counts and multiply-adds of an architecture, computed with `Layout`."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import Field

from glassnet.core.arrays import Shape
from glassnet.core.definition import Model
from glassnet.core.nn.containers import Branches, Residual
from glassnet.core.nn.convolution import Conv
from glassnet.core.nn.dense import Dense
from glassnet.core.nn.layer import Layer
from glassnet.core.nn.layout import Layout

from .definitions import Architecture
from .small_variants import build_small_variant_spec

ArchitectureName = Literal["lenet5", "alexnet", "zfnet", "vgg16", "googlenet", "resnet18", "resnet50"]
LayerKind = Literal["conv", "pool", "residual", "branches", "dense"]

LAYER_KINDS: dict[type[Layer], LayerKind] = {
    Conv: "conv",
    Residual: "residual",
    Branches: "branches",
    Dense: "dense",
}


class ArchitectureSelection(Model):
    """The lab's configuration: one architecture, and optionally a second to compare it with."""

    name: ArchitectureName = "alexnet"
    beside: ArchitectureName | None = None


class StageSummary(Model):
    """A layer or a block, with its batch norm, activation and dropout."""

    name: str
    type: LayerKind
    parts: list[dict[str, Any]] = Field(description="As in a spec's `layers`.")
    shape: Shape = Field(description="The output shape: (channels, height, width) or (units).")
    parameters: int
    multiply_adds: int


class ArchitectureSummary(Model):
    name: ArchitectureName
    year: int
    input: Shape
    depth: int = Field(description="The number of layers with weights on the longest path.")
    parameters: int
    multiply_adds: int = Field(description="Counted over convolutional and dense layers, for one image.")
    layers: list[StageSummary]
    small: dict[str, Any] = Field(description="The spec of a small version that can be trained.")


def summarize_architecture(name: ArchitectureName) -> ArchitectureSummary:
    architecture = Architecture.get_variants()[name]()
    stages, shape, rows = architecture.build_stages(), architecture.shape, []
    for stage_name, layers in stages.items():
        rows.append(_summarize_stage(stage_name, layers, shape))
        shape = rows[-1].shape
    return ArchitectureSummary(
        name=name,
        year=architecture.year,
        input=architecture.shape,
        depth=sum(map(_compute_depth, stages.values())),
        parameters=sum(row.parameters for row in rows),
        multiply_adds=sum(row.multiply_adds for row in rows),
        layers=rows,
        small=build_small_variant_spec(name),
    )


def _summarize_stage(name: str, layers: Sequence[Layer], shape: Shape) -> StageSummary:
    layout = Layout(layers, shape)
    return StageSummary(
        name=name,
        type=next((LAYER_KINDS[type(layer)] for layer in layers if type(layer) in LAYER_KINDS), "pool"),
        parts=[layer.model_dump(mode="json") for layer in layers],
        shape=layout.places[-1].shape_out,
        parameters=layout.sizes["theta"],
        multiply_adds=layout.multiply_adds,
    )


def _compute_depth(layers: Sequence[Layer]) -> int:
    depth = 0
    for layer in layers:
        match layer:
            case Residual():
                depth += _compute_depth(layer.layers)
            case Branches():
                depth += max(map(_compute_depth, layer.branches))
            case Conv() | Dense():
                depth += 1
    return depth
