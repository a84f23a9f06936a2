import numpy as np
import pytest
from PIL import ExifTags, Image

from glassnet.core.errors import InputError
from glassnet.core.labs.architectures.preprocessing import FORMATS, read_photo
from tests.core.architectures.fixtures import encode_image

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)


def create_two_color_image(size=(90, 60)):
    """Return an image whose top half is red and whose bottom half is blue."""
    image = Image.new("RGB", size, BLUE)
    image.paste(RED, (0, 0, size[0], size[1] // 2))
    return image


def assert_decoded_colors(file, top_color, bottom_color):
    photo = read_photo(file)
    assert photo.shape == (224, 224, 3)
    np.testing.assert_allclose([photo[30, 30], photo[190, 30]], [top_color, bottom_color], atol=8)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_decodes_to_same_image(format):
    assert_decoded_colors(encode_image(create_two_color_image(), format), RED, BLUE)


def test_cmyk_is_converted_to_rgb():
    assert_decoded_colors(encode_image(create_two_color_image().convert("CMYK"), "JPEG"), RED, BLUE)


@pytest.mark.parametrize(("orientation", "angle"), [(3, 180), (6, 90), (8, 270)])
def test_exif_orientation_is_applied(orientation, angle):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    assert_decoded_colors(
        encode_image(create_two_color_image().rotate(angle, expand=True), "JPEG", exif=exif), RED, BLUE
    )


def test_transparent_pixels_become_white():
    assert_decoded_colors(encode_image(create_two_color_image(), transparency=BLUE), RED, WHITE)


def test_16_bit_grayscale_is_scaled_to_8_bits():
    gray_levels = np.repeat(np.array([65535, 32768], np.uint16), 200).reshape(20, 20)
    assert_decoded_colors(encode_image(Image.fromarray(gray_levels)), WHITE, (128, 128, 128))


@pytest.mark.parametrize("size", [(1, 1), (3000, 1), (1, 3000)])
def test_one_pixel_wide_or_tall_image_is_resized_to_square(size):
    assert_decoded_colors(encode_image(Image.new("RGB", size, RED)), RED, RED)


def test_oversized_jpeg_is_decoded_at_reduced_scale():
    assert_decoded_colors(encode_image(Image.new("L", (8000, 6000), 255), "JPEG"), WHITE, WHITE)


def test_oversized_png_is_rejected():
    with pytest.raises(InputError, match="at most 30 megapixels"):
        read_photo(encode_image(Image.new("1", (8000, 6000))))


@pytest.mark.parametrize("format", FORMATS)
def test_truncated_file_is_rejected(format):
    file = encode_image(Image.effect_noise((90, 60), 50).convert("RGB"), format)
    with pytest.raises(InputError, match="corrupt"):
        read_photo(file[: len(file) // 2])


@pytest.mark.parametrize("file", [b"", b"<svg/>"])
def test_unsupported_format_is_rejected(file):
    with pytest.raises(InputError, match="Save it again as a JPEG"):
        read_photo(file)
