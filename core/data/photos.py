"""Sample photos that are free for any use. `scripts/bundle-photos` copies them from scikit-image."""

from pathlib import Path
from typing import Literal

import numpy as np

from ..arrays import Array
from ..definition import Model
from ..i18n import _

PhotoName = Literal["cat", "coffee", "rocket", "astronaut"]


class Photo(Model):
    name: PhotoName
    label: str
    credit: str

    @property
    def path(self) -> Path:
        """The path of a square color JPEG."""
        return Path(__file__).parent / "photographs" / f"{self.name}.jpg"

    def load_pixels(self, side_length: int, is_color: bool) -> Array:
        """Returns an array of shape `(channels, side_length, side_length)`, with values in [0, 1]."""
        from PIL import Image  # imported lazily, because Pillow is slow to import

        with Image.open(self.path) as file:
            image = file.convert("RGB" if is_color else "L").resize(
                (side_length, side_length), Image.Resampling.LANCZOS
            )
        scaled_pixels: Array = np.atleast_3d(np.asarray(image)).transpose(2, 0, 1) / 255
        return scaled_pixels


PHOTOS = {
    photo.name: photo
    for photo in [
        Photo(name="cat", label=_("Cat"), credit=_("Photo by Stefan van der Walt, CC0.")),
        Photo(name="coffee", label=_("Coffee"), credit=_("Photo by Rachel Michetti, CC0.")),
        Photo(name="rocket", label=_("Rocket"), credit=_("Photo by SpaceX, public domain.")),
        Photo(name="astronaut", label=_("Astronaut"), credit=_("Eileen Collins, by NASA, public domain.")),
    ]
}
