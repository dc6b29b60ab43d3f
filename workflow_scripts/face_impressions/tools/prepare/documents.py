"""What goes with a set of stimuli: the conditions file, methods, contact sheet and summary."""

from pathlib import Path

import pandas as pd

from face_impressions.datasets.photo_groups import by_convention
from face_impressions.errors import some_of
from face_impressions.files.output_set import OutputSet
from face_impressions.numerics.neighbours import group_numbers
from face_impressions.photos.naming import printable
from face_impressions.photos.spellings import without_suffix
from face_impressions.report.contact_sheet import Block, Tile, contact_sheet
from face_impressions.tables.reading import read_table
from face_impressions.tables.writing import EXACT, csv_bytes
from face_impressions.tools.batch.face_list import CONDITION, UNKNOWN_CHOICE
from face_impressions.tools.edit.methods import editing_paragraph
from face_impressions.tools.edit.records import SOURCE, edits_in
from face_impressions.tools.prepare.conditions import (
    EDITED,
    FILE,
    MEASURES,
    ORIGINAL,
    STIMULUS,
    WARNING,
    as_path,
)
from face_impressions.tools.prepare.file_names import code
from face_impressions.tools.prepare.methods import methods_paragraph
from face_impressions.tools.prepare.stimulus_set import Earlier, Record, StimulusFolder

TILE_PIXELS, PERSON = 240, "person"


def whole_table(new: pd.DataFrame, earlier: Earlier | None, out: Path) -> pd.DataFrame:
    """Return the earlier rows and then the `new` ones, with their columns in order."""
    table = pd.concat([earlier.rows, new], ignore_index=True) if earlier else new
    table[STIMULUS] = as_path(f"{printable(out.resolve().name)}/") + table[FILE]
    first, last = [STIMULUS, FILE, CONDITION], [*MEASURES, WARNING]
    return table[[*first, *(name for name in table if name not in (*first, *last)), *last]]


def add_documents(
    table: pd.DataFrame, record: Record, folder: StimulusFolder, files: OutputSet
) -> tuple[pd.DataFrame, str]:
    """Add them to the `files`, and return the content of the conditions file and the methods."""
    methods = _methods(table, record)
    files.add(folder.sheet, _sheet(table, record, folder, files))
    files.add(folder.methods, methods.encode())
    files.add(folder.record, record.as_json())
    if record.hides_names:
        files.add(folder.key, csv_bytes(_with_people(table), EXACT))
        table = table.drop(columns=SOURCE)
        if ORIGINAL in table:
            table[ORIGINAL] = table[ORIGINAL].map(code, na_action="ignore")
    files.add(folder.table, csv_bytes(table, EXACT))
    return table, methods


def summary_lines(
    table: pd.DataFrame, new: int, record: Record, folder: StimulusFolder
) -> list[str]:
    """Say what the folder holds, of which `new` rows are this run's, and what to look at."""
    sizes = table[CONDITION].replace("", None).value_counts(sort=False)
    names = f"{folder.table.path.name}, {folder.methods.path.name} and {folder.sheet.path.name}"
    lines = [f"Wrote {new:,} {'stimuli' if new > 1 else 'stimulus'}, {names} in {folder.out}."]
    if len(table) > new:
        lines.append(f"With those of earlier runs, there are {len(table):,}.")
    if len(sizes) > 1:
        lines.append(
            f"Conditions: {some_of((f'{name} ({n:,})' for name, n in sizes.items()), 12)}."
        )
    if record.hides_names:
        lines.append(
            f"{folder.key.path} has each file's photo. Keep it, the sheet and the methods off the "
            "experiment's server."
        )
    lines.append(f"To prepare more in the same way in another folder, add: {record.options()}")
    if UNKNOWN_CHOICE in record.methods:
        lines.append(f"Say in {folder.methods.path.name} how the faces were chosen.")
    warned = table.assign(warning=table[WARNING].str.split("; ")).explode(WARNING)
    for warning, files in warned[warned[WARNING] != ""].groupby(WARNING)[FILE]:
        lines.append(f"Look at {some_of(dict.fromkeys(files), 3)}: {warning}.")
    if uneven := _lacking_versions(table):
        lines.append(
            f"The conditions do not show the same faces, as {some_of(uneven, 3)} lack some of the "
            "edits. For a paired design, leave those faces out."
        )
    return lines


def with_reasons(left_out: dict[str, str]) -> str:
    return some_of((f"{name} ({reason})" for name, reason in left_out.items()), 10)


def _with_people(table: pd.DataFrame) -> pd.DataFrame:
    """Add the people whom the photos' names tell apart, as the stimuli's names no longer do."""
    if {"identity", PERSON} & {*table}:
        return table
    photos = table[ORIGINAL].fillna(table[SOURCE]) if ORIGINAL in table else table[SOURCE]
    names = photos.unique()
    links = by_convention([without_suffix(name) for name in names], small_groups=True)
    numbers = dict(zip(names, group_numbers(links, len(names)) + 1, strict=True))
    return table.assign(**{PERSON: photos.map(numbers) if links else ""})


def _edited(table: pd.DataFrame) -> pd.DataFrame:
    return table[table[EDITED].fillna("") != ""] if EDITED in table else table[:0]


def _lacking_versions(table: pd.DataFrame) -> list[str]:
    """Return the originals that lack an amount which others have in the same edit."""
    if not len(edited := _edited(table)):
        return []
    lacking = []
    for _, variant in edited.astype(str).groupby([EDITED, "hold", "method", "colour"]):
        amounts = variant.groupby(ORIGINAL)["amount"].nunique()
        lacking += amounts.index[amounts < variant["amount"].nunique()].tolist()
    return list(dict.fromkeys(lacking))


def _methods(table: pd.DataFrame, record: Record) -> str:
    stimuli = table.drop_duplicates(FILE)
    paragraphs = [each for each in record.methods if each != UNKNOWN_CHOICE]
    if UNKNOWN_CHOICE in record.methods:
        paragraphs.append(
            "[Say here how the other faces were chosen.]" if paragraphs else UNKNOWN_CHOICE
        )
    if len(edited := _edited(stimuli)):
        columns = edited.assign(trait=edited[EDITED], source=edited[ORIGINAL])
        paragraphs.append(
            f"{editing_paragraph(edits_in(read_table(columns)))} All versions of a photograph "
            "were aligned by one transformation, and shared one mask, which followed the edit."
        )
    return "\n\n".join([*paragraphs, methods_paragraph(stimuli, record.framing, record.style)])


def _sheet(table: pd.DataFrame, record: Record, folder: StimulusFolder, files: OutputSet) -> bytes:
    """Stimuli with a warning come first, so that they are among those shown of a large set."""
    tiles = [
        Tile(Path(file).stem, folder.out / file, is_flagged=bool(warning))
        for file, warning in zip(table[FILE], table[WARNING], strict=True)
    ]
    blocks = [
        Block(str(condition) or "no condition", sorted(own, key=lambda tile: not tile.is_flagged))
        for condition, own in pd.Series(tiles).groupby(table[CONDITION].to_numpy(), sort=False)
    ]
    width, height = (
        max(60, TILE_PIXELS * side // max(record.style.size)) for side in record.style.size
    )
    title = ["Stimuli by condition. Those marked ! have a warning in stimuli.csv."]
    return contact_sheet(title, blocks, (width, height), files.read)
