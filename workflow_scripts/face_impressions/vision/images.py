"""Image files to upright, square sRGB pixels."""

import io
import os
import warnings
from typing import TypeAlias

import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from face_impressions.arrays import Array
from face_impressions.errors import InputError

ImageSource: TypeAlias = str | os.PathLike[str] | Image.Image

MAX_PIXELS = 120_000_000
# Formats that Pillow decodes by itself: EPS, for one, would start another program.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "PPM")
BACKGROUND = "white"


def square_pixels(source: ImageSource, size: int, crop: float, resample: str) -> Array:
    """Scale the shorter side to `size / crop`, and cut out the central (size, size, 3) pixels."""
    shorter = round(size / crop)
    # A JPEG decodes faster at a reduced size; at four times the target that changes little.
    image = read_image(source, at_least=4 * shorter)
    side = min(image.size)
    left, top = (image.width - side) / 2, (image.height - side) / 2
    square = image.resize(
        (shorter, shorter), Image.Resampling[resample.upper()], (left, top, left + side, top + side)
    )
    margin = (shorter - size) // 2
    return np.asarray(square)[margin : margin + size, margin : margin + size]


def read_image(source: ImageSource, at_least: int) -> Image.Image:
    """An upright RGB image. A large JPEG may come reduced, to no less than `at_least` a side."""
    if isinstance(source, Image.Image):
        return _as_displayed(source)
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(source, formats=FORMATS) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.draft(None, (at_least, at_least))
            return _as_displayed(image)
    except Image.DecompressionBombError as error:
        raise InputError(f"{source}: the image has over {MAX_PIXELS:,} pixels") from error
    except UnidentifiedImageError as error:
        raise InputError(f"{source}: not an image, or not one of {', '.join(FORMATS)}") from error
    except (OSError, SyntaxError, ValueError, ImageCms.PyCMSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{source}: cannot read the image ({cause})") from error


def _as_displayed(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    image = ImageOps.exif_transpose(image)
    if image.mode == "F":
        raise ValueError("floating-point pixels have no fixed range; save it with 8 or 16 bits")
    if image.mode.startswith("I"):
        # Pillow's own conversion clips 16-bit values instead of scaling them.
        image = Image.fromarray((np.asarray(image) / 257).round().clip(0, 255).astype(np.uint8))
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    image = _in_srgb(image, profile) if profile else image.convert("RGB")
    if alpha is not None:
        image = Image.composite(image, Image.new("RGB", image.size, BACKGROUND), alpha)
    return image


def _in_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    embedded = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    mode = {"GRAY": "L", "CMYK": "CMYK"}.get(embedded.profile.xcolor_space.strip(), "RGB")
    if mode != "RGB" and image.mode not in (mode, "LA"):
        return image.convert("RGB")  # the profile outlived a change of mode; viewers ignore it
    srgb = ImageCms.createProfile("sRGB")
    return ImageCms.buildTransform(embedded, srgb, mode, "RGB").apply(image.convert(mode))
