"""A contact sheet: many small pictures, each with its name, in blocks under headings."""

import io
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from face_impressions.errors import UnusableFile
from face_impressions.report.pages.style import CEILING, FAINT
from face_impressions.vision.images import read_image

GAP, LINE, LEAST_WIDTH, WARNING = 6, 18, 800, "#b34d00"
# A sheet is for a first look, and a larger one would be slow to make and to open.
MOST_BLOCKS, MOST_TILES = 40, 600
# A picture is this much wider than its face's box.
MARGIN = 1.6
FONT = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")


@dataclass(frozen=True)
class Tile:
    """A picture, or the part of it around a face's `box`. Without a picture it stays blank."""

    caption: str
    picture: Path | None = None
    box: Sequence[float] | None = None
    is_flagged: bool = False


@dataclass(frozen=True)
class Block:
    """Tiles under a heading, in rows of `across`."""

    heading: str
    tiles: Sequence[Tile]
    across: int = 10


def contact_sheet(
    title: Sequence[str],
    blocks: Sequence[Block],
    size: tuple[int, int],
    read: Callable[[Path], bytes] | None = None,
) -> bytes:
    """Return a PNG file that shows the first tiles of each block, each within `size`.

    `read` gives the content of pictures that are not on disk yet.
    """
    if len(blocks) > MOST_BLOCKS:
        title = [*title, f"These are the first {MOST_BLOCKS} of {len(blocks):,} groups."]
    blocks = blocks[:MOST_BLOCKS]
    (width, height), top = (size[0] + GAP, size[1] + LINE + GAP), GAP + LINE * len(title)
    headings, places = [], []
    for block in blocks:
        shown = block.tiles[: block.across * max(1, MOST_TILES // len(blocks) // block.across)]
        count = f"{len(block.tiles):,}"
        if len(shown) < len(block.tiles):
            count = f"the first {len(shown):,} of {count}"
        headings.append((top + LINE - 4, f"{block.heading} ({count})"))
        top += 2 * LINE
        for number, tile in enumerate(shown):
            row, column = divmod(number, block.across)
            places.append((GAP + column * width, top + row * height, tile))
        top += -(-len(shown) // block.across) * height
    across = max(min(block.across, len(block.tiles)) for block in blocks)
    sheet = Image.new("RGB", (max(LEAST_WIDTH, GAP + width * across), top), "white")
    pen, small, large = ImageDraw.Draw(sheet), *(ImageFont.truetype(FONT, n) for n in (12, 15))
    pen.text((GAP, GAP), "\n".join(title), CEILING, large)
    for y, heading in headings:
        pen.text((GAP, y), " ".join(heading.split()), CEILING, large)
    with ThreadPoolExecutor(4) as pool:
        pictures = pool.map(lambda place: _picture(place[2], size, read), places)
        for (x, y, tile), picture in zip(places, pictures, strict=True):
            sheet.paste(picture or FAINT, (x, y, x + size[0], y + size[1]))
            caption = f"! {tile.caption}" if tile.is_flagged else tile.caption
            colour = WARNING if tile.is_flagged else CEILING
            pen.text((x, y + size[1] + 1), _fitted(caption, small, size[0]), colour, small)
    sheet.save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def _fitted(caption: str, font: ImageFont.FreeTypeFont, width: int) -> str:
    """Shorten a caption in the middle until it fits under its picture."""
    text = caption = " ".join(caption.split())
    kept = min(len(caption) // 2, 20)
    while font.getlength(text) > width and kept:
        text, kept = f"{caption[:kept]}…{caption[-kept:]}", kept - 1
    return text


def _picture(
    tile: Tile, size: tuple[int, int], read: Callable[[Path], bytes] | None
) -> Image.Image | None:
    if not tile.picture:
        return None
    try:
        source = Image.open(io.BytesIO(read(tile.picture))) if read else tile.picture
        image, (width, _) = read_image(source, 3 * max(size))
    except (UnusableFile, OSError):
        return None
    left, top, right, bottom = np.array(tile.box or [0] * 4) * image.width / width
    if right > left and bottom > top:
        reach = min(MARGIN * (bottom - top), *image.size) / 2
        middle = (left + right) / 2, (top + bottom) / 2
        x, y = np.clip(middle, reach, np.subtract(image.size, reach))
        image = image.crop((x - reach, y - reach, x + reach, y + reach))
    return ImageOps.pad(image, size, color="white")
