"""Preparing a set of stimuli, from the photos to the files that an experiment loads."""

import os
from collections.abc import Iterable
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from face_impressions.errors import InputError, some_of
from face_impressions.files.csv_output import write_csv
from face_impressions.files.ownership import Ledger, Output, require_replaceable, written
from face_impressions.numerics.threads import in_parallel
from face_impressions.tools.batch.face_tables import table_file
from face_impressions.tools.batch.inputs import STIMULUS
from face_impressions.tools.batch.photos import printable
from face_impressions.tools.prepare.heads import Framing, common_framing, find_head
from face_impressions.tools.prepare.methods import methods_paragraph
from face_impressions.tools.prepare.rendering import render_versions
from face_impressions.tools.prepare.sources import (
    CONDITION,
    Source,
    Sources,
    read_sources,
    stimulus_names,
    variable_name,
)
from face_impressions.tools.prepare.style import Style
from face_impressions.vision.photo_loop import for_each_photo

File = str | os.PathLike[str]

TABLE, METHODS = "stimuli.csv", "methods.txt"
ENCODING = {"png": {"compress_level": 2}, "jpg": {"quality": 95, "subsampling": 0}}
MEASURES = ["luminance_mean", "luminance_sd", "enlargement", "padding"]


@dataclass(frozen=True)
class Stimuli:
    """What `prepare_stimuli` wrote.

    Attributes
    ----------
    table : pandas.DataFrame
        The content of ``stimuli.csv``.
    methods : str
        The paragraph in ``methods.txt``.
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
    photos: File | Iterable[File] | pd.DataFrame,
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
    force: bool = False,
) -> Stimuli:
    """Align faces on the eyes, and write them with a conditions file and a methods paragraph.

    Parameters
    ----------
    photos : path, list of paths or pandas.DataFrame
        Photos and folders, or one table that names photos, such as ``sets.csv``.
    out : path
        The folder for the stimuli.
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
    force : bool
        Replace files in `out` even if this function did not write them.

    Returns
    -------
    Stimuli
        The conditions table, the methods paragraph, and the photos that were left out.

    Examples
    --------
    >>> stimuli = prepare_stimuli("matched/sets.csv", "stimuli", grey=True, equalise=True)
    >>> print(stimuli.methods)
    """
    style = Style(size, grey, oval, background, equalise, luminance, eyes, format)
    with table_file(photos) if isinstance(photos, pd.DataFrame) else nullcontext(photos) as given:
        inputs = [*map(Path, [given] if isinstance(given, str | os.PathLike) else given)]
        sources = read_sources(inputs, Path(out), Path(images) if images else None)
    return _write_stimuli(sources, inputs, Path(out), style, force)


def _write_stimuli(
    sources: Sources, inputs: list[Path], out: Path, style: Style, force: bool
) -> Stimuli:
    outputs = {
        source: Output(out / f"{name}.{style.format}", STIMULUS, source.photo)
        for source, name in stimulus_names(sources.faces).items()
    }
    table, methods = Output(out / TABLE, "conditions"), Output(out / METHODS, "methods")
    read = [*inputs, *(source.photo for source in outputs)]
    require_replaceable([*outputs.values(), table, methods], read, force)

    found = for_each_photo(partial(find_head, oval=style.oval), {each: each for each in outputs})
    heads = found.results
    left_out = {printable(source.photo): why for source, why in found.left_out.items()}
    if not heads:
        raise InputError(f"no stimulus could be made: {_with_reasons(left_out)}")
    framing = common_framing(list(heads.values()), style)
    if style.equalise and not style.luminance:
        mean, sd = np.mean([head.luminance for head in heads.values()], axis=0).round(1)
        style = replace(style, luminance=(mean, sd))

    # No file appears until all are ready, so a folder never mixes two styles.
    with ExitStack() as stack:
        drafts = [stack.enter_context(written(output)) for output in (table, methods)]
        files = {source: stack.enter_context(written(outputs[source])) for source in heads}

        def save(source: Source) -> list[object]:
            (made,) = render_versions(heads[source], [source.photo], framing, style)
            made.image.save(files[source], None, **ENCODING[style.format])
            return [*made.luminance, made.enlargement, made.padding, "; ".join(made.warnings)]

        made = pd.DataFrame(in_parallel(save, heads), columns=[*MEASURES, "warning"]).round(3)
        made.insert(0, "file", [outputs[source].path.name for source in heads])
        conditions = _conditions(sources, list(heads), made, out)
        paragraph = methods_paragraph(made, framing, style)
        write_csv(conditions, drafts[0])
        drafts[1].write_text(paragraph, encoding="utf-8")
    lines = [sources.notice, *_summary(conditions, framing, style, out)]
    if left_out:
        lines.append(f"{len(left_out):,} left out: {_with_reasons(left_out)}.")
    return Stimuli(conditions, paragraph, left_out, "\n".join(filter(None, lines)))


def _conditions(
    sources: Sources, done: list[Source], made: pd.DataFrame, out: Path
) -> pd.DataFrame:
    """Return a row for each of the sources' rows that has a stimulus, with their own columns."""
    places = {source: place for place, source in enumerate(done)}
    kept = [source for source in sources.faces if source in places]
    given = sources.columns[[source in places for source in sources.faces]].reset_index(drop=True)
    table = made.iloc[[places[source] for source in kept]].reset_index(drop=True)
    table.insert(0, "stimulus", f"{printable(out.resolve().name)}/" + table["file"])
    table.insert(2, CONDITION, given.pop(CONDITION))
    table.insert(3, "source", [printable(source.photo) for source in kept])
    for place, (name, column) in enumerate(given.items(), start=4):
        table.insert(place, variable_name(str(name), table.columns), column)
    return table


def _summary(table: pd.DataFrame, framing: Framing, style: Style, out: Path) -> list[str]:
    sizes = table[CONDITION].replace("", None).value_counts(sort=False)
    counts = f" ({some_of((f'{n:,} {name}' for name, n in sizes.items()), 12)})" * (len(sizes) > 1)
    again = f"--size {style.size[0]} {style.size[1]} --eyes {framing.distance:g} {framing.row:g}"
    again += " --luminance {:g} {:g}".format(*style.luminance) if style.luminance else ""
    lines = [
        f"Wrote {len(table):,} stimul{'i' if len(table) > 1 else 'us'}{counts}, {TABLE} and "
        f"{METHODS} in {out}.",
        f"To prepare more in the same way, add: {again}",
    ]
    warned = table.assign(warning=table["warning"].str.split("; ")).explode("warning")
    for warning, files in warned[warned["warning"] != ""].groupby("warning")["file"]:
        lines.append(f"Look at {some_of(files, 3)}: {warning}.")
    ledger, current = Ledger(out), set(table["file"])
    others = (path for path in sorted(out.iterdir()) if path.name not in current)
    if earlier := [path.name for path in others if STIMULUS in (ledger.origin(path) or ())[:1]]:
        lines.append(f"Still there from an earlier run, and not in {TABLE}: {some_of(earlier, 3)}.")
    return lines


def _with_reasons(left_out: dict[str, str]) -> str:
    return some_of((f"{name} ({reason})" for name, reason in left_out.items()), 10)
