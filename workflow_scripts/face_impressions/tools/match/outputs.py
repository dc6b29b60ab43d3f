"""The files of a design: its sets, their balance, its notes and a contact sheet."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import pandas as pd

from face_impressions.errors import some_of
from face_impressions.files.output_set import output_set
from face_impressions.files.ownership import Output, require_replaceable
from face_impressions.photos.listed_face import BOX, FACE
from face_impressions.photos.listing import SHEET, SHEET_FILE
from face_impressions.photos.locating import PHOTO_PATH, path_from
from face_impressions.report.contact_sheet import Block, Tile, contact_sheet
from face_impressions.tables.writing import EXACT, csv_bytes
from face_impressions.tools.batch.design_notes import DesignNotes, notes_output

SETS, BALANCE = "sets.csv", "balance.csv"
TILE_PIXELS = 140


def safe_outputs(folder: Path, inputs: Sequence[Path], force: bool) -> list[Output]:
    """Return a design's files, once it is known that writing them loses nothing."""
    outputs = [
        Output(folder / SHEET_FILE, SHEET),
        Output(folder / BALANCE, "balance"),
        notes_output(folder / SETS),
        Output(folder / SETS, "sets"),
    ]
    require_replaceable(outputs, inputs, force)
    return outputs


def write_design(
    outputs: Sequence[Output],
    sets: pd.DataFrame,
    balance: pd.DataFrame,
    name: str,
    notes: DesignNotes,
    title: Sequence[str],
    force: bool,
) -> str:
    """Write the `safe_outputs`, and say so. The column `name` of `sets` names the photos."""
    folder, sets = outputs[0].path.parent, sets.reset_index(drop=True)
    paths = sets[PHOTO_PATH] if PHOTO_PATH in sets else [""] * len(sets)
    photos = [Path(path) if path else None for path in paths]
    tiles = pd.Series(_tiles(sets, name, photos))
    blocks = [Block(str(label), [*own]) for label, own in tiles.groupby(sets["set"], sort=False)]
    if any(photos):
        sets[PHOTO_PATH] = [path_from(folder, photo) if photo else "" for photo in photos]
    # A mean of ratings needs no more digits than these, but a lab's own number keeps all of its.
    means = sets.filter(regex="^perceived_").select_dtypes(float).round(6)
    contents = [
        contact_sheet(title, blocks, (TILE_PIXELS, TILE_PIXELS)),
        csv_bytes(balance),
        notes.as_json(),
        csv_bytes(sets.assign(**means), EXACT),
    ]
    with output_set(folder) as files:
        for output, content in zip(outputs, contents, strict=True):
            files.add(output, content)
        files.commit(force)
    lines = [f"Wrote {SETS}, {BALANCE} and {SHEET_FILE} in {folder}."]
    if blank := [label for label, photo in zip(sets[name], photos, strict=True) if not photo]:
        lines.insert(
            0, f"The sheet lacks the photos {some_of(blank, 3)}; --images says where they are."
        )
    return "\n".join(lines)


def _tiles(sets: pd.DataFrame, name: str, photos: Sequence[Path | None]) -> list[Tile]:
    numbers = (
        sets.drop(columns=name).reindex(columns=[FACE, *BOX]).apply(pd.to_numeric, errors="coerce")
    )
    tiles = []
    for label, photo, (face, *box) in zip(
        sets[name], photos, numbers.astype(float).to_numpy(), strict=True
    ):
        caption = PurePosixPath(str(label)).name
        tiles.append(Tile(f"{caption}, face {face:g}" if face > 1 else caption, photo, box))
    return tiles
