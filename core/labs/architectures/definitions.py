"""Seven classic image classifiers, defined with the same layers as a trainable network."""

from typing import ClassVar, Literal

from glassnet.core.arrays import Shape
from glassnet.core.definition import Definition
from glassnet.core.i18n import _
from glassnet.core.nn.activations import ReLU, Tanh
from glassnet.core.nn.convolution import Conv
from glassnet.core.nn.layer import Layer
from glassnet.core.nn.pooling import AvgPool, GlobalAvgPool
from glassnet.core.nn.regularizers import Dropout

from .blocks import (
    build_basic_block,
    build_bottleneck_block,
    build_conv,
    build_conv_batch_norm,
    build_dense,
    build_inception_block,
    build_max_pool,
)

Stages = dict[str, list[Layer]]

IMAGENET_CLASS_COUNT = 1000


class Architecture(Definition):
    """A classic image classifier.

    `build_stages` returns its layers in order, in named groups like the rows of a paper's architecture table.
    """

    tag = "name"
    year: ClassVar[int]
    shape: ClassVar[Shape] = (3, 224, 224)

    def build_stages(self) -> Stages:
        raise NotImplementedError


class LeNet5(Architecture):
    """Recognized handwritten digits and set the pattern: convolution, pooling, repeat, then dense layers."""

    label, year, shape = _("LeNet-5"), 1998, (1, 32, 32)
    name: Literal["lenet5"] = "lenet5"

    def build_stages(self) -> Stages:
        return {
            "conv1": [Conv(filters=6, size=5), Tanh()],
            "pool1": [AvgPool(size=2)],
            "conv2": [Conv(filters=16, size=5), Tanh()],
            "pool2": [AvgPool(size=2)],
            "conv3": [Conv(filters=120, size=5), Tanh()],
            "fc4": [build_dense(84), Tanh()],
            "fc5": [build_dense(10)],
        }


class AlexNet(Architecture):
    """LeNet scaled up a thousand times, with ReLU, dropout and overlapping pooling. It won ImageNet."""

    label, year, shape = _("AlexNet"), 2012, (3, 227, 227)
    name: Literal["alexnet"] = "alexnet"

    def build_stages(self) -> Stages:
        return {
            "conv1": [build_conv(96, 11, stride=4, padding=0), ReLU()],
            "pool1": [build_max_pool(3)],
            "conv2": [build_conv(256, 5), ReLU()],
            "pool2": [build_max_pool(3)],
            "conv3": [build_conv(384, 3), ReLU()],
            "conv4": [build_conv(384, 3), ReLU()],
            "conv5": [build_conv(256, 3), ReLU()],
            "pool5": [build_max_pool(3)],
            **build_dense_head(),
        }


class ZFNet(Architecture):
    """AlexNet with smaller first-layer filters and a smaller stride, chosen by visualizing its features."""

    label, year = _("ZFNet"), 2013
    name: Literal["zfnet"] = "zfnet"

    def build_stages(self) -> Stages:
        return AlexNet().build_stages() | {
            "conv1": [build_conv(96, 7, stride=2, padding=1), ReLU()],
            "pool1": [build_max_pool(3, padding=1)],
            "conv2": [build_conv(256, 5, stride=2, padding=0), ReLU()],
            "pool2": [build_max_pool(3, padding=1)],
        }


class VGG16(Architecture):
    """A deep stack of 3×3 filters. Two of them have the receptive field of one 5×5, with fewer weights."""

    label, year = _("VGG-16"), 2014
    name: Literal["vgg16"] = "vgg16"

    def build_stages(self) -> Stages:
        named_stages: Stages = {}
        for level, (filters, repeat_count) in enumerate([(64, 2), (128, 2), (256, 3), (512, 3), (512, 3)], 1):
            named_stages |= {
                f"conv{level}.{k}": [build_conv(filters, 3), ReLU()] for k in range(1, repeat_count + 1)
            }
            named_stages[f"pool{level}"] = [build_max_pool(2)]
        return named_stages | build_dense_head()


class GoogLeNet(Architecture):
    """Filters of several sizes in parallel, made cheap by 1×1 convolutions. Average pooling replaces the
    large dense layers.
    """

    label, year = _("GoogLeNet"), 2014
    name: Literal["googlenet"] = "googlenet"

    def build_stages(self) -> Stages:
        return {
            "conv1": [build_conv(64, 7, stride=2), ReLU()],
            "pool1": [build_max_pool(3, padding=1)],
            "conv2": [build_conv(64, 1), ReLU(), build_conv(192, 3), ReLU()],
            "pool2": [build_max_pool(3, padding=1)],
            "inc3a": [build_inception_block(64, (96, 128), (16, 32), 32)],
            "inc3b": [build_inception_block(128, (128, 192), (32, 96), 64)],
            "pool3": [build_max_pool(3, padding=1)],
            "inc4a": [build_inception_block(192, (96, 208), (16, 48), 64)],
            "inc4b": [build_inception_block(160, (112, 224), (24, 64), 64)],
            "inc4c": [build_inception_block(128, (128, 256), (24, 64), 64)],
            "inc4d": [build_inception_block(112, (144, 288), (32, 64), 64)],
            "inc4e": [build_inception_block(256, (160, 320), (32, 128), 128)],
            "pool4": [build_max_pool(3, padding=1)],
            "inc5a": [build_inception_block(256, (160, 320), (32, 128), 128)],
            "inc5b": [build_inception_block(384, (192, 384), (48, 128), 128)],
            "pool5": [GlobalAvgPool()],
            "fc": [Dropout(rate=0.4), build_dense(IMAGENET_CLASS_COUNT)],
        }


class ResNet18(Architecture):
    """Each block adds a residual to its input, so the gradient has a skip connection at any depth."""

    label, year = _("ResNet-18"), 2015
    name: Literal["resnet18"] = "resnet18"

    def build_stages(self) -> Stages:
        return build_resnet([2, 2, 2, 2], use_bottleneck=False)


class ResNet50(Architecture):
    """Bottleneck residual blocks: 1×1 convolutions reduce the channels before a 3×3, and restore them after
    it.
    """

    label, year = _("ResNet-50"), 2015
    name: Literal["resnet50"] = "resnet50"

    def build_stages(self) -> Stages:
        return build_resnet([3, 4, 6, 3], use_bottleneck=True)


def build_dense_head() -> Stages:
    hidden_layers = [build_dense(4096), ReLU(), Dropout()]
    return {"fc6": hidden_layers, "fc7": hidden_layers, "fc8": [build_dense(IMAGENET_CLASS_COUNT)]}


def build_resnet(block_counts: list[int], use_bottleneck: bool) -> Stages:
    """Builds a ResNet with `block_counts[i]` residual blocks at level i.

    Each level after the first halves the resolution and doubles the channels.
    """
    stages: Stages = {
        "conv1": [*build_conv_batch_norm(64, 7, stride=2), ReLU()],
        "pool1": [build_max_pool(3, padding=1)],
    }
    for level, repeat_count in enumerate(block_counts):
        for k in range(repeat_count):
            width, stride = 64 * 2**level, 2 if level and not k else 1
            block = (
                build_bottleneck_block(width, stride, has_projection=not k)
                if use_bottleneck
                else build_basic_block(width, stride)
            )
            stages[f"res{level + 1}.{k + 1}"] = [block, ReLU()]
    return stages | {"pool2": [GlobalAvgPool()], "fc": [build_dense(IMAGENET_CLASS_COUNT)]}
