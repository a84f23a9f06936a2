"""Converts an image file to the square input of ResNet-18."""

from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np

from glassnet.core.arrays import Array
from glassnet.core.errors import InputError
from glassnet.core.i18n import _

if TYPE_CHECKING:
    from PIL.Image import Image

INPUT_SIZE = 224
CROP_MARGIN = 0.025  # fraction cropped from each edge, as in the evaluation of the pretrained weights
MAX_PIXEL_COUNT = 30_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")

UNREADABLE_MESSAGE = _(
    "The file is corrupt, or is not JPEG, PNG, WebP, AVIF, GIF, BMP or TIFF. Save it again as a JPEG."
)
TOO_LARGE_MESSAGE = _("The image has too many pixels. Resize it to at most {max} megapixels.")


def read_photo(image_bytes: bytes) -> Array:
    """Returns the center crop as `(224, 224, 3)` uint8, with EXIF rotation applied and a white background."""
    from PIL import Image, ImageOps

    try:
        image = Image.open(BytesIO(image_bytes), formats=FORMATS)
        image.draft(None, (4 * INPUT_SIZE, 4 * INPUT_SIZE))  # a JPEG can be decoded at a fraction of its size
        if image.width * image.height > MAX_PIXEL_COUNT:
            raise Image.DecompressionBombError
        rgba_image = _convert_to_8_bit(ImageOps.exif_transpose(image)).convert("RGBA")
    except Image.DecompressionBombError:
        raise InputError("photo", TOO_LARGE_MESSAGE, max=MAX_PIXEL_COUNT // 10**6) from None
    except Exception:  # each decoder has its own error type: SyntaxError for PNG, RuntimeError for AVIF
        raise InputError("photo", UNREADABLE_MESSAGE) from None
    cropped = ImageOps.fit(rgba_image, (INPUT_SIZE, INPUT_SIZE), Image.Resampling.BICUBIC, bleed=CROP_MARGIN)
    return np.asarray(Image.alpha_composite(Image.new("RGBA", cropped.size, "white"), cropped).convert("RGB"))


def _convert_to_8_bit(image: Image) -> Image:
    """Rescales 16-bit and float grayscale images, which Pillow would clip to white."""
    from PIL import Image

    if not image.mode.startswith(("I", "F")):
        return image
    gray_levels = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
    return Image.fromarray((gray_levels / (gray_levels.max() or 1) * 255).round().astype(np.uint8))
