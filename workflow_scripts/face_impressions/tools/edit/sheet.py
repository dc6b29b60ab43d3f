"""The contact sheet of a folder of edits."""

from collections import defaultdict
from pathlib import Path

from face_impressions.files.output_set import OutputSet
from face_impressions.photos.listed_face import listed_faces
from face_impressions.report.contact_sheet import Block, Tile, contact_sheet
from face_impressions.tables.table import Table
from face_impressions.tools.edit.records import edits_in
from face_impressions.tools.edit.variants import Variant, signed

TILE_PIXELS, TILES_ACROSS = 220, 10
TITLE = ["Edited faces", "An edit shows raters' stereotypes, and says nothing about the person."]


def sheet_of_edits(table: Table, folder: Path, files: OutputSet) -> bytes:
    """Give each variant a block, in which a face's amounts stand side by side."""
    pictures = [folder / name if name else None for name in table.text("file")]
    made: dict[Variant, dict[object, dict[float, Tile]]] = defaultdict(lambda: defaultdict(dict))
    for edit, face in zip(edits_in(table), listed_faces(table, pictures, "file"), strict=True):
        if face:
            tile = Tile(f"{Path(edit.source).stem} {signed(edit.amount)}", face.photo, face.box)
            made[edit.variant][edit.source, face.box][edit.amount] = tile
    blocks = []
    for variant, faces in made.items():
        amounts = sorted({amount for versions in faces.values() for amount in versions})
        tiles = [
            each.get(amount, Tile("not made")) for each in faces.values() for amount in amounts
        ]
        across = len(amounts) * max(1, TILES_ACROSS // len(amounts))
        blocks.append(Block(variant.in_words(amounts), tiles, across))
    return contact_sheet(TITLE, blocks, (TILE_PIXELS, TILE_PIXELS), files.read)
