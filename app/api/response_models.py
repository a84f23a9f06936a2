"""Response models for results that the core returns as plain dictionaries of arrays."""

from typing import Any

from pydantic import BaseModel, Field

from glassnet.core.data.photos import Photo

NullableFloat = float | None  # null for NaN or infinity
NestedArray3D = list[list[list[NullableFloat]]]


class ConvolutionResponse(BaseModel):
    output: list[Any] = Field(
        description="Has the input's axes, plus a leading axis if there are several filters."
    )
    input: NestedArray3D
    axes: list[dict[str, int]] = Field(
        description="The terms of the output-size formula, vertical axis first."
    )
    parameters: int
    multiply_adds: int
    photo: Photo | None


class WindowTermsResponse(BaseModel):
    at: list[int]
    result: NullableFloat
    values: NestedArray3D
    weights: NestedArray3D | None
    products: NestedArray3D | None


class LayerShapeInfo(BaseModel):
    shape: list[int]
    parameters: int
    field: int | None = Field(description="The side length of the receptive field.")


class ShapeErrorInfo(BaseModel):
    path: str
    message: str
    values: dict[str, Any]


class LayerShapesResponse(BaseModel):
    input: list[int]
    layers: dict[str, LayerShapeInfo]
    misfit: ShapeErrorInfo | None


class GradientCheckInfo(BaseModel):
    nudge: float
    above: NullableFloat
    below: NullableFloat
    slope: NullableFloat
    agrees: bool
    count: int
    agreeing: int
    largest_gap: NullableFloat


class WeightUpdateInfo(BaseModel):
    weights: dict[str, list[Any]]
    loss: NullableFloat
    value: NullableFloat


class BackpropTraceResponse(BaseModel):
    setup: dict[str, Any] = Field(description="The configuration, with its defaults and weights filled in.")
    loss: NullableFloat
    layers: list[dict[str, Any]] = Field(
        description="Each layer's x, W, b, a, h, slope, dh, delta, dW and db."
    )
    chain: dict[str, Any] = Field(description="The chain rule for the selected weight.")
    check: GradientCheckInfo
    update: WeightUpdateInfo
