"""Pretrained ResNet-18: timm's weights loaded into glassnet's layers."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.nn.layer import Layer
from glassnet.core.nn.layout import Layout
from glassnet.core.nn.network import Network, Trace

from .definitions import ResNet18

# ImageNet's mean and standard deviation for each RGB channel.
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
IMAGENET_STD = np.array([0.229, 0.224, 0.225], np.float32)

INVALID_WEIGHTS_MESSAGE = _(
    "The weights file is corrupt, or is not ResNet-18's. Delete model.safetensors and download it again."
)


class PretrainedResNet18:
    """ResNet-18 as one `Network` per stage, so that a backward pass can stop at a stage boundary."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        timm_names, shape = iter_timm_names(), ResNet18.shape
        self.stages: dict[str, Network] = {}
        for stage_name, layers in _group_stages().items():
            layout = Layout(layers, shape)
            stores = {store: np.empty((1, size), np.float32) for store, size in layout.sizes.items()}
            for slot in layout.slots.values():
                array = weights.get(next(timm_names))
                if array is None or array.shape != slot.parameter.shape or not np.isfinite(array).all():
                    raise InputError("weights", INVALID_WEIGHTS_MESSAGE)
                slot.read(stores)[...] = array
            self.stages[stage_name] = Network(layout, stores["theta"], stores["statistics"])
            shape = layout.places[-1].shape_out
        self.filters = weights["conv1.weight"]

    @classmethod
    def load(cls, path: Path) -> PretrainedResNet18:
        # Imported here, because the browser's runtime has no safetensors.
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

        try:
            return cls(load_file(path))
        except OSError, SafetensorError, TypeError:  # TypeError: a dtype that NumPy does not support
            raise InputError("weights", INVALID_WEIGHTS_MESSAGE) from None

    def forward(self, photo: Array) -> dict[str, Trace]:
        """Returns each stage's trace for a `(height, width, 3)` uint8 photo.

        The head's last value is the logits.
        """
        normalized = (photo.astype(np.float32) / 255 - IMAGENET_MEAN) / IMAGENET_STD
        x = np.ascontiguousarray(normalized.transpose(2, 0, 1))[None, ..., None]
        traces = {}
        for stage_name, network in self.stages.items():
            traces[stage_name] = network.forward(x)
            x = traces[stage_name].values[-1]
        return traces

    def compute_grad_cam(self, head_trace: Trace, class_index: int) -> Array:
        """Returns the Grad-CAM map: the ReLU of the sum of the last feature maps, each weighted by the mean
        gradient of the logit of `class_index`.
        """
        delta = np.zeros_like(head_trace.values[-1])
        delta[0, class_index] = 1
        maps = head_trace.values[0][0, ..., 0]
        map_gradients = self.stages["head"].backward(head_trace, delta, to_input=True)[-1][0, ..., 0]
        alpha = map_gradients.mean(axis=(1, 2), keepdims=True)
        return np.maximum((alpha * maps).sum(axis=0), 0)


def _group_stages() -> dict[str, list[Layer]]:
    stage_layers = ResNet18().build_stages()
    levels = {
        f"res{level}": stage_layers[f"res{level}.1"] + stage_layers[f"res{level}.2"] for level in range(1, 5)
    }
    return {
        "stem": stage_layers["conv1"] + stage_layers["pool1"],
        **levels,
        "head": stage_layers["pool2"] + stage_layers["fc"],
    }


def iter_timm_names() -> Iterator[str]:
    """Yields the timm and torchvision parameter names, in the order of the layouts' slots."""
    conv_norm_names = [("conv1", "bn1")]
    for block in (f"layer{level}.{k}" for level in range(1, 5) for k in range(2)):
        conv_norm_names += [(f"{block}.conv1", f"{block}.bn1"), (f"{block}.conv2", f"{block}.bn2")]
        if block in ("layer2.0", "layer3.0", "layer4.0"):
            conv_norm_names.append((f"{block}.downsample.0", f"{block}.downsample.1"))
    for conv, norm in conv_norm_names:
        yield f"{conv}.weight"
        yield from (f"{norm}.{part}" for part in ("weight", "bias", "running_mean", "running_var"))
    yield from ("fc.weight", "fc.bias")
