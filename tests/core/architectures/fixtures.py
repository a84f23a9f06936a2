"""Test inputs: random ResNet-18 weights and encoded images."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL.Image import Image
from safetensors.numpy import save_file

from glassnet.app.catalog.model_download import WEIGHTS_DIRECTORY, WEIGHTS_FILE_NAME
from glassnet.core.labs.architectures.definitions import ResNet18
from glassnet.core.labs.architectures.pretrained import iter_timm_names
from glassnet.core.nn.initializers import He
from glassnet.core.nn.layout import Layout


def write_random_weights(data_dir: Path) -> Path:
    layout = Layout(
        [layer for stage in ResNet18().build_stages().values() for layer in stage], ResNet18.shape
    )
    stores = layout.initialize_arrays(He(), 0, np.float32)
    arrays = [slot.read(stores) for slot in layout.slots.values()]
    path = data_dir / WEIGHTS_DIRECTORY / WEIGHTS_FILE_NAME
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file(dict(zip(iter_timm_names(), arrays, strict=True)), path)
    return path


def encode_image(image: Image, format: str = "PNG", **options: Any) -> bytes:
    buffer = BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()
