"""Image files, PIL images and arrays to upright sRGB pixels."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence, TiffImagePlugin, UnidentifiedImageError
from pillow_heif import register_heif_opener

from face_impressions.errors import UnusableFile
from face_impressions.numerics.arrays import Array
from face_impressions.vision.colour import colour_profile, in_srgb

ImageSource: TypeAlias = str | os.PathLike[str] | Image.Image | Array

MAX_PIXELS = 120_000_000
# Formats that are decoded in this process: EPS, for one, would start another program.
FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF", "HEIF", "PPM")
BACKGROUND = "white"
QUARTER_TURNS = (5, 6, 7, 8)
THUMBNAIL_PIXELS = 32
JPEG_FORMATS, JPEG_END = ("JPEG", "MPO"), b"\xff\xd9"
# The transfer curves PQ and HLG, by their ITU-T H.273 codes.
HIGH_DYNAMIC_RANGE = (16, 18)
# The key of `Image.info` under which a decoded image keeps what `reading_doubts` returns.
DOUBTS = "reading_doubts"

register_heif_opener()


def square_pixels(source: ImageSource, size: int, crop: float, resample: str) -> Array:
    """Scale the shorter side to `size / crop`, and cut out the central (size, size, 3) pixels."""
    shorter = round(size / crop)
    image, _ = read_image(source, at_least=ample_pixels(size, crop))
    square = image.resize(
        (shorter, shorter), Image.Resampling[resample.upper()], central_square(*image.size)
    )
    margin = (shorter - size) // 2
    return np.asarray(square)[margin : margin + size, margin : margin + size]


def thumbnail(image: ImageSource) -> Array:
    """Return the (32, 32) grey bytes by which copies of one picture are recognised."""
    small = square_pixels(image, THUMBNAIL_PIXELS, 1, "bilinear")
    return np.asarray(Image.fromarray(small).convert("L"))


def ample_pixels(size: int, crop: float) -> int:
    """Return the size to decode: a JPEG is faster reduced, and at four times the target alike."""
    return 4 * round(size / crop)


def central_square(width: int, height: int) -> tuple[float, float, float, float]:
    """Return the left, top, right and bottom of the largest square in the middle of an image."""
    side = min(width, height)
    left, top = (width - side) / 2, (height - side) / 2
    return left, top, left + side, top + side


def source_name(source: ImageSource) -> object:
    """Return what an error calls the image."""
    return source if isinstance(source, str | os.PathLike) else "image"


@contextmanager
def enough_memory(source: ImageSource) -> Iterator[None]:
    """Make a lack of memory the fault of this one image, so that a batch goes on without it."""
    try:
        yield
    except MemoryError as error:
        reason = "not enough memory for this image; save a smaller copy, or ask for more memory"
        raise UnusableFile(source_name(source), reason) from error


def read_image(source: ImageSource, at_least: int = 0) -> tuple[Image.Image, tuple[int, int]]:
    """Return an upright sRGB image and its full size, or raise `UnusableFile`.

    Given `at_least`, a large JPEG file may come reduced, to no less than that a side.
    """
    name = source_name(source)
    with enough_memory(source):
        try:
            if isinstance(source, np.ndarray):
                source = _from_array(source)
            if isinstance(source, Image.Image):
                return _decoded(source, at_least=0)
            return _from_file(Path(source), at_least)
        except MemoryError:
            raise
        except Image.DecompressionBombError as error:
            raise UnusableFile(name, f"the image has over {MAX_PIXELS:,} pixels") from error
        except UnidentifiedImageError as error:
            raise UnusableFile(name, f"not an image, or not one of {', '.join(FORMATS)}") from error
        except Exception as error:  # each decoder has its own errors for a damaged file
            cause = " ".join(str(getattr(error, "strerror", None) or error).split())
            raise UnusableFile(name, f"cannot read the image ({cause})") from error


def read_alpha(path: Path) -> Image.Image | None:
    """Return the upright opacity of a file that `read_image` has read, unless it is all opaque."""
    with enough_memory(path), Image.open(path, formats=FORMATS) as image:
        if not image.has_transparency_data:
            return None
        upright = ImageOps.exif_transpose(image)
        alpha = _alpha(_with_8_bits(upright)[0] if upright.mode.startswith("I") else upright)
    return alpha if alpha and alpha.getextrema() != (255, 255) else None


def reading_doubts(image: Image.Image) -> list[str]:
    """Return what `read_image` had to leave out or guess at in the file that gave this image."""
    return list(image.info.get(DOUBTS, ()))


def _from_file(path: Path, at_least: int) -> tuple[Image.Image, tuple[int, int]]:
    if path.exists() and not path.is_file():
        raise ValueError("not a file")
    if not path.stat().st_size:
        raise ValueError("the file is empty")
    with Image.open(path, formats=FORMATS) as image:
        try:
            decoded, size = _decoded(image, at_least)
        except OSError:
            if image.format not in JPEG_FORMATS or not (whole := _with_its_end(path.read_bytes())):
                raise
            return _decoded(whole, at_least)
        if (pages := _page_count(image)) > 1:
            doubt = f"only the first of the file's {pages:,} pages or frames was read"
            decoded.info[DOUBTS] = (*reading_doubts(decoded), doubt)
        return decoded, size


def _with_its_end(data: bytes) -> Image.Image | None:
    """Open a JPEG that lacks its end marker but no pixels: what follows it then changes nothing."""

    def continued(filler: bytes) -> Image.Image:
        # Given the marker, the decoder makes up missing rows. A progressive file must have it.
        end = JPEG_END if Image.open(io.BytesIO(data)).info.get("progressive") else b""
        return Image.open(io.BytesIO(data.removesuffix(JPEG_END[:1]) + 64 * filler + end))

    is_whole = continued(b"\x00").tobytes() == continued(b"\xa5").tobytes()
    return continued(b"\x00") if is_whole else None


def _page_count(image: Image.Image) -> int:
    """Count the pictures in a file, less the previews and depth maps that cameras add."""
    if image.format == "MPO":
        return 1
    if not isinstance(image, TiffImagePlugin.TiffImageFile):
        return getattr(image, "n_frames", 1)
    # The tag's lowest bit marks a reduced copy of another page.
    kinds = (
        image.tag_v2.get(ExifTags.Base.NewSubfileType, 0) for _ in ImageSequence.Iterator(image)
    )
    return sum(not kind & 1 for kind in kinds)


def _decoded(image: Image.Image, at_least: int) -> tuple[Image.Image, tuple[int, int]]:
    width, height = image.size
    if width * height > MAX_PIXELS:
        raise Image.DecompressionBombError
    if not width * height:
        raise ValueError("it has no pixels")
    if at_least and image.format in JPEG_FORMATS and image.draft(None, (at_least, at_least)):
        turned = image.getexif().get(ExifTags.Base.Orientation) in QUARTER_TURNS
        return _as_displayed(image), (height, width) if turned else (width, height)
    image = _as_displayed(image)
    return image, image.size


def _from_array(pixels: Array) -> Image.Image:
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if pixels.ndim != 2 and pixels.shape[2:] not in ((3,), (4,)):
        raise ValueError(f"the shape {pixels.shape} is not height × width, × 3 or × 4")
    if pixels.dtype == np.uint16:
        pixels = pixels / 65535
    if pixels.dtype.kind == "f" and ((pixels >= 0) & (pixels <= 1)).all():
        pixels = (255 * pixels).round().astype(np.uint8)
    if pixels.dtype != np.uint8:
        raise ValueError("an array must hold uint8, uint16, or floats from 0 to 1")
    return Image.fromarray(pixels)


def _as_displayed(image: Image.Image) -> Image.Image:
    profile, doubts = colour_profile(image), reading_doubts(image)
    if image.info.get("nclx_profile", {}).get("transfer_characteristics") in HIGH_DYNAMIC_RANGE:
        doubts.append("the image has a high dynamic range, which reads as pale; export it in sRGB")
    image = ImageOps.exif_transpose(image)
    if image.mode == "F":
        raise ValueError("floating-point pixels have no fixed range; save it with 8 or 16 bits")
    if image.mode.startswith("I"):
        image, bits = _with_8_bits(image)
        if bits < 16:
            doubts.append(f"the 16-bit image is nearly black, so it was read as {bits}-bit")
    if image.mode == "P" and image.has_transparency_data:  # straight to RGB, Pillow would warn
        image = image.convert("RGBA")
    alpha = _alpha(image)
    image = in_srgb(image, profile)
    if alpha is not None:
        image = Image.composite(image, Image.new("RGB", image.size, BACKGROUND), alpha)
    # A saved crop must not carry the photo's metadata.
    image.info = {DOUBTS: tuple(doubts)} if doubts else {}
    return image


def _alpha(image: Image.Image) -> Image.Image | None:
    return image.convert("RGBA").getchannel("A") if image.has_transparency_data else None


def _with_8_bits(image: Image.Image) -> tuple[Image.Image, int]:
    """Scale 16-bit grey, which Pillow would clip, and return how many of its bits are in use.

    Laboratory cameras put 8, 10 or 12 bits into 16 without saying so.
    """
    levels = np.asarray(image)
    largest = levels.max()
    bits = next((bits for bits in (8, 10, 12) if 2 ** (bits - 2) <= largest < 2**bits), 16)
    scaled = levels * np.float32(255 / (2**bits - 1))
    grey = Image.fromarray(scaled.round().clip(0, 255).astype(np.uint8))
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(levels != image.info["transparency"]))
    return grey, bits
