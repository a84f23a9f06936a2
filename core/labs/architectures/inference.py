"""ResNet-18 inference on one photo: top predictions, Grad-CAM, filters and feature maps."""

from base64 import b64encode
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from pydantic import Field

from glassnet.core.arrays import Array, Shape
from glassnet.core.definition import Model
from glassnet.core.nn.losses import Softmax
from glassnet.core.visualizations.encoding import quantize_fractions, quantize_signed

from .preprocessing import read_photo
from .pretrained import PretrainedResNet18

TOP_PREDICTION_COUNT = 5


class EncodedImage(Model):
    shape: Shape
    bytes: str = Field(description="Base64-encoded bytes in row-major order.")


class ClassPrediction(Model):
    index: int
    name: str
    probability: float
    logit: float
    grad_cam: EncodedImage = Field(description="A 7×7 map, scaled by its maximum.")


class StageFeatureMaps(Model):
    name: str
    maps: EncodedImage = Field(
        description="Shape (channels, height, width). Each map is scaled by its maximum."
    )
    strongest: int = Field(description="The channel with the largest activation.")


class InferenceResult(Model):
    photo: EncodedImage = Field(description="The preprocessed image, of shape (height, width, color).")
    top: list[ClassPrediction]
    filters: EncodedImage = Field(
        description="First-layer kernels, of shape (filter, height, width, color). 128 is zero."
    )
    stages: list[StageFeatureMaps]


def run_inference(weights_path: Path, image_bytes: bytes) -> InferenceResult:
    photo = read_photo(image_bytes)
    network = _load_cached_model(weights_path, weights_path.stat().st_mtime_ns)
    traces = network.forward(photo)
    head_trace = traces.pop("head")
    logits = head_trace.values[-1]
    probabilities = Softmax().forward(logits).ravel()
    top_predictions = [
        ClassPrediction(
            index=index,
            name=load_class_names()[index],
            probability=probabilities[index],
            logit=logits.flat[index],
            grad_cam=_encode_normalized_maps(network.compute_grad_cam(head_trace, index)),
        )
        for index in np.argsort(-probabilities)[:TOP_PREDICTION_COUNT].tolist()
    ]
    filters = network.filters.transpose(0, 2, 3, 1)
    return InferenceResult(
        photo=_encode_image(photo),
        top=top_predictions,
        filters=_encode_image(quantize_signed(filters.reshape(len(filters), -1)).reshape(filters.shape)),
        stages=[_encode_stage(name, trace.values[-1][0, ..., 0]) for name, trace in traces.items()],
    )


@cache
def load_class_names() -> list[str]:
    lines = Path(__file__).with_name("imagenet.txt").read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


@lru_cache(maxsize=1)
def _load_cached_model(weights_path: Path, modified_time_ns: int) -> PretrainedResNet18:
    """Caches the model in each worker. `modified_time_ns` invalidates the entry when the file is replaced."""
    return PretrainedResNet18.load(weights_path)


def _encode_stage(name: str, maps: Array) -> StageFeatureMaps:
    return StageFeatureMaps(
        name=name, maps=_encode_normalized_maps(maps), strongest=int(maps.max(axis=(1, 2)).argmax())
    )


def _encode_normalized_maps(maps: Array) -> EncodedImage:
    peaks = maps.max(axis=(-2, -1), keepdims=True)
    return _encode_image(quantize_fractions(maps / np.where(peaks, peaks, 1)))


def _encode_image(array: Array) -> EncodedImage:
    return EncodedImage(shape=array.shape, bytes=b64encode(array.tobytes()).decode())
