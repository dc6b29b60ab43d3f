"""Preparing a set of stimuli, from the photos to the files that an experiment loads."""

import io
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from face_impressions.errors import InputError, some_of
from face_impressions.files.output_set import OutputSet, folder_lock, output_set
from face_impressions.files.ownership import Output, require_replaceable
from face_impressions.numerics.threads import in_parallel
from face_impressions.photos.listed_face import ListedFace
from face_impressions.photos.listing import STIMULUS
from face_impressions.ratings.perceived import listed
from face_impressions.tools.batch.face_list import CONDITION, FaceList, Faces, File, read_faces
from face_impressions.tools.edit.records import edits_of
from face_impressions.tools.prepare.conditions import FILE, MEASURES, WARNING, conditions_of
from face_impressions.tools.prepare.documents import (
    add_documents,
    summary_lines,
    whole_table,
    with_reasons,
)
from face_impressions.tools.prepare.file_names import codes_of, stimulus_stems
from face_impressions.tools.prepare.heads import Head, common_framing, find_head
from face_impressions.tools.prepare.rendering import render_versions
from face_impressions.tools.prepare.stimulus_set import Record, StimulusFolder
from face_impressions.tools.prepare.style import Style
from face_impressions.vision.photo_loop import for_each_photo

MAX_STIMULI = 20_000
ENCODING: dict[str, dict[str, Any]] = {
    "png": {"format": "PNG", "compress_level": 2},
    "jpg": {"format": "JPEG", "quality": 95, "subsampling": 0},
}


@dataclass(frozen=True)
class Stimuli:
    """What `prepare_stimuli` wrote.

    Attributes
    ----------
    table : pandas.DataFrame
        The content of ``stimuli.csv``.
    methods : str
        The text of ``methods.txt``.
    left_out : dict
        The reason for each photo that gave no stimulus.
    summary : str
        What the command prints.
    """

    table: pd.DataFrame
    methods: str
    left_out: dict[str, str]
    summary: str


def prepare_stimuli(
    photos: Faces,
    out: File,
    *,
    size: tuple[int, int] = Style.size,
    grey: bool = False,
    oval: bool = False,
    background: str | None = None,
    equalise: bool = False,
    luminance: tuple[float, float] | None = None,
    eyes: tuple[float, float] | None = None,
    format: str = Style.format,
    images: File | None = None,
    keep: str | Iterable[str] = (),
    hide_names: bool = False,
    force: bool = False,
) -> Stimuli:
    """Align faces on the eyes, and write them with a conditions file and a methods text.

    Parameters
    ----------
    photos : path, list of paths or pandas.DataFrame
        Photos and folders, or one table that names photos, such as ``sets.csv``.
    out : path
        The folder for the stimuli. If it holds some already, these are added in the same framing.
    size : (int, int)
        The width and height in pixels.
    grey : bool
        Convert to greyscale.
    oval : bool
        Show each face through the same oval, which hides the hair and the ears.
    background : str, optional
        The colour behind the person or around the oval, such as ``"white"`` or ``"#808080"``.
    equalise : bool
        Give every face the set's average mean and SD of luminance.
    luminance : (float, float), optional
        Give every face this mean and SD, on the scale of 0 to 255.
    eyes : (float, float), optional
        The distance between the eyes and their row, in pixels. The default is the closest framing
        that holds everyone's hair.
    format : {"png", "jpg"}
        The kind of file.
    images : path, optional
        The folder of the photos, if the table's names do not lead to them.
    keep : str or list of str, optional
        Columns of the table to copy into ``stimuli.csv``, which otherwise has the design's alone.
    hide_names : bool
        Name the files by codes, and write the key beside `out`.
    force : bool
        Replace stimuli in `out` to which these cannot be added, and files of other origin.

    Returns
    -------
    Stimuli
        The conditions table, the methods text, and the photos that were left out.

    Examples
    --------
    >>> stimuli = prepare_stimuli("matched/sets.csv", "stimuli", grey=True, equalise=True)
    >>> print(stimuli.methods)
    """
    luminance, eyes = ((pair[0], pair[1]) if pair else None for pair in (luminance, eyes))
    style = Style((size[0], size[1]), grey, oval, background, equalise, luminance, eyes, format)
    faces = read_faces(photos, Path(out), images, listed(keep))
    if len(faces.faces) > MAX_STIMULI:
        raise InputError(f"{out}: over {MAX_STIMULI:,} faces; prepare them in parts")
    with folder_lock(Path(out)):
        return _write_stimuli(faces, Path(out), style, hide_names, force)


def _write_stimuli(
    faces: FaceList, out: Path, style: Style, hide_names: bool, force: bool
) -> Stimuli:
    folder, edits = StimulusFolder(out), edits_of(faces)
    conditions, before = conditions_of(faces, edits), folder.earlier_record
    codes, by_content = codes_of(faces.faces, out, before.codes if before else {})
    # A table or a folder gives all the faces of its conditions, where single photos add to them.
    is_whole = faces.table or any(path.is_dir() for path in faces.inputs)
    pairs = list(zip(codes, conditions.table[CONDITION], strict=True))
    whole = set(conditions.table[CONDITION]) if is_whole else set()
    earlier = folder.to_extend(style, hide_names, pairs, whole, force)
    require_replaceable(folder.documents(hide_names), faces.files(), force)

    by_code = dict(zip(codes, faces.faces, strict=True))
    stems = earlier.record.stems if earlier else {}
    stems = stems | ({c: c for c in by_code} if hide_names else stimulus_stems(by_code, stems))
    outputs = {code: Output(out / f"{stems[code]}.{style.format}", STIMULUS) for code in by_code}
    require_replaceable(outputs.values(), faces.files(), force)

    # All versions of a photo are aligned and masked by the face in one of them.
    originals = {
        code: (edit and edit.original) or face
        for code, face, edit in zip(codes, faces.faces, edits, strict=True)
    }
    found = for_each_photo(partial(find_head, oval=style.oval), {f: f for f in originals.values()})
    left_out = faces.left_out | {
        label: found.left_out[originals[code]]
        for code, label in zip(codes, faces.labels, strict=True)
        if originals[code] in found.left_out
    }
    if not found.results:
        raise InputError(f"no stimulus could be made: {with_reasons(left_out)}")
    if earlier:  # faces that are added take the framing and the luminance of their set
        methods = list(dict.fromkeys([*earlier.record.methods, *faces.methods]))
        record = replace(earlier.record, stems=stems, codes=by_content, methods=methods)
    else:
        heads = list(found.results.values())
        framing, style = common_framing(heads, style), _with_luminance(style, heads)
        record = Record(style, framing, hide_names, stems, by_content, faces.methods)

    with output_set(out) as files:
        versions: dict[ListedFace, dict[Output, Path]] = defaultdict(dict)
        for code, original in originals.items():
            versions[original][outputs[code]] = by_code[code].photo
        work = [(head, versions[original]) for original, head in found.results.items()]
        rendered = in_parallel(lambda each: _render(*each, record, files), work)
        made = pd.DataFrame(chain.from_iterable(rendered), columns=[FILE, *MEASURES, WARNING])
        names = [outputs[code].path.name for code in codes]
        new = conditions.table.assign(file=names).merge(made.round(3), on=FILE)
        if earlier:
            earlier = replace(earlier, rows=earlier.rows[~earlier.rows[FILE].isin(names)])
        table = whole_table(new, earlier, out)
        needed = set(map(os.path.realpath, [*(out / name for name in table[FILE]), *faces.files()]))
        outdated = [path for path in folder.pictures() if os.path.realpath(path) not in needed]
        for path in outdated:
            files.remove(path)
        table, text = add_documents(table, record, folder, files)
        files.commit(force)
    lines = [faces.notice, *summary_lines(table, len(new), record, folder), *conditions.notices]
    if outdated:
        lines.append(
            f"Deleted {len(outdated):,} earlier stimuli: {some_of(p.name for p in outdated)}."
        )
    if left_out:
        lines.append(f"{len(left_out):,} left out: {with_reasons(left_out)}.")
    return Stimuli(table, text, left_out, "\n".join(filter(None, lines)))


def _with_luminance(style: Style, heads: Sequence[Head]) -> Style:
    if not style.equalise or style.luminance:
        return style
    mean, sd = np.mean([head.luminance for head in heads], axis=0).round(1).tolist()
    return replace(style, luminance=(mean, sd))


def _render(
    head: Head, versions: Mapping[Output, Path], record: Record, files: OutputSet
) -> list[list[object]]:
    """Add the stimulus of each version to the `files`, and return its name and measures."""
    rows: list[list[object]] = []
    stimuli = render_versions(head, list(versions.values()), record.framing, record.style)
    for output, made in zip(versions, stimuli, strict=True):
        made.image.save(file := io.BytesIO(), **ENCODING[record.style.format])
        files.add(output, file.getvalue())
        warning = "; ".join(made.warnings)
        rows.append([output.path.name, *made.luminance, made.enlargement, made.padding, warning])
    return rows
