"""Bundled grayscale image datasets. See bundled/CREDITS.md for their sources."""

from functools import cache
from pathlib import Path
from typing import Annotated, ClassVar, Literal

import numpy as np
from numpy.random import Generator

from ..arrays import Array
from ..definition import define_setting
from ..i18n import _
from .dataset import Dataset, DatasetInfo, TestFraction

SIZE_LABEL, SIZE_DESCRIPTION = _("Images"), _("The total number of examples.")


class ImageDataset(Dataset):
    """A bundled image dataset, with pixel values from 0 (background) to 1.

    The classes are interleaved, so the first `size` examples are balanced.
    """

    group = "images"
    side_length: ClassVar[int] = 28
    class_names: ClassVar[tuple[str, ...]] = tuple("0123456789")
    name: str
    size: int
    test_share: TestFraction = 0.2

    @property
    def info(self) -> DatasetInfo:
        return DatasetInfo(self.size, (1, self.side_length, self.side_length), classes=len(self.class_names))

    @property
    def class_labels(self) -> list[str]:
        return list(self.class_names)

    @property
    def is_shared(self) -> bool:
        return True

    def load_examples(self, random: Generator) -> tuple[Array, Array]:
        x, y = load_bundled_images(self.name)
        return x[: self.size], y[: self.size]


class Digits(ImageDataset):
    """Handwritten digits of 8×8 pixels, from E. Alpaydin and C. Kaynak (CC BY 4.0)."""

    label, side_length = _("Small digits"), 8
    name: Literal["digits"] = "digits"
    size: Annotated[
        int, define_setting(SIZE_LABEL, SIZE_DESCRIPTION, (100, 1797), log=True, ge=2, le=1797)
    ] = 1797


class Mnist(ImageDataset):
    """Handwritten digits of 28×28 pixels, from Y. LeCun, C. Cortes and C. Burges (CC BY-SA 3.0)."""

    label = _("MNIST")
    name: Literal["mnist"] = "mnist"
    size: Annotated[
        int, define_setting(SIZE_LABEL, SIZE_DESCRIPTION, (100, 5000), log=True, ge=2, le=5000)
    ] = 5000


class Fashion(ImageDataset):
    """Ten kinds of clothing in 28×28 pixels, from Zalando Research (MIT licence)."""

    label = _("Fashion-MNIST")
    class_names = (
        *(_("T-shirt"), _("Trousers"), _("Pullover"), _("Dress"), _("Coat")),
        *(_("Sandal"), _("Shirt"), _("Sneaker"), _("Bag"), _("Ankle boot")),
    )
    name: Literal["fashion"] = "fashion"
    size: Annotated[
        int, define_setting(SIZE_LABEL, SIZE_DESCRIPTION, (100, 12_000), log=True, ge=2, le=12_000)
    ] = 12_000


@cache
def load_bundled_images(name: str) -> tuple[Array, Array]:
    """Returns read-only arrays that all runs in the process share."""
    with np.load(Path(__file__).parent / "bundled" / f"{name}.npz") as file:
        images, labels = file["images"], file["labels"]
    x, y = images[:, None] / np.float32(images.max()), labels.astype(np.intp)
    x.flags.writeable = y.flags.writeable = False
    return x, y
