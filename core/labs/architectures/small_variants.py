"""A scaled-down variant of each classic architecture that trains on MNIST in seconds."""

from typing import Any

from glassnet.core.nn.activations import ReLU, Tanh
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

relu = ReLU()
DENSE_HEAD = [build_dense(64), relu, Dropout(rate=0.25)]
RESNET_STEM = [*build_conv_batch_norm(16, 5, stride=2), relu, build_max_pool(2)]

SMALL_VARIANTS: dict[str, list[Layer]] = {
    "lenet5": [
        *(build_conv(6, 5), Tanh(), AvgPool(size=2)),
        *(build_conv(16, 5, padding=0), Tanh(), AvgPool(size=2)),
        *(build_conv(120, 5, padding=0), Tanh(), build_dense(84), Tanh()),
    ],
    "alexnet": [
        *(build_conv(12, 7, stride=2), relu, build_max_pool(3)),
        *(build_conv(16, 3), relu, build_conv(16, 3), relu, build_max_pool(3)),
        *DENSE_HEAD,
    ],
    "zfnet": [
        *(build_conv(8, 5), relu, build_max_pool(3)),
        *(build_conv(16, 3, stride=2), relu, build_conv(16, 3), relu, build_max_pool(3)),
        *DENSE_HEAD,
    ],
    "vgg16": [
        *(build_conv(4, 3), relu, build_conv(4, 3), relu, build_max_pool(2)),
        *(build_conv(8, 3), relu, build_conv(8, 3), relu, build_max_pool(2)),
        *DENSE_HEAD,
    ],
    "googlenet": [
        *(build_conv(8, 5, stride=2), relu, build_max_pool(2)),
        *(build_inception_block(4, (6, 12), (2, 4), 4), build_max_pool(2)),
        *(build_inception_block(8, (8, 16), (4, 8), 8), GlobalAvgPool()),
    ],
    "resnet18": [
        *RESNET_STEM,
        build_basic_block(16),
        relu,
        build_basic_block(32, stride=2),
        relu,
        GlobalAvgPool(),
    ],
    "resnet50": [
        *RESNET_STEM,
        build_bottleneck_block(4),
        relu,
        build_bottleneck_block(12, 2, has_projection=True),
        relu,
        GlobalAvgPool(),
    ],
}


def build_small_variant_spec(name: str) -> dict[str, Any]:
    return {
        "kind": "network",
        "data": {"name": "mnist"},
        "layers": [layer.model_dump(mode="json") for layer in SMALL_VARIANTS[name]],
        "optimizer": {"type": "adam", "learning_rate": 0.005},
        "batch_size": 32,
    }
