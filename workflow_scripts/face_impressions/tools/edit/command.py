"""`impressions edit`: from one photo to one picture, or from many photos to a folder."""

from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from face_impressions.errors import InputError
from face_impressions.files.ownership import Output, require_replaceable, written
from face_impressions.photos.listing import EDIT, SHEET_FILE
from face_impressions.photos.naming import short_stem
from face_impressions.ratings.perceived import column_name
from face_impressions.tables.listing import is_table
from face_impressions.tools.edit.editor import Editor
from face_impressions.tools.edit.files import OPTIONS, marked
from face_impressions.tools.edit.portrait import Portrait
from face_impressions.tools.edit.recipe import Recipe
from face_impressions.tools.edit.variants import signed

PANEL_PIXELS = 1024


def is_one_picture(photos: Sequence[Path], out: Path | None, face: int | None) -> bool:
    """Return whether the output is one picture and not a folder, and refuse what fits neither."""
    is_one_photo = len(photos) == 1 and not (photos[0].is_dir() or is_table(photos[0]))
    names_a_file = out is not None and bool(out.suffix) and not out.is_dir()
    if is_one_photo and (out is None or names_a_file):
        return True
    if out is None or (names_a_file and out.suffix.lower() in OPTIONS):
        raise InputError("the edits of several photos need a folder; name it with --out FOLDER")
    if face is not None:
        raise InputError("--face needs one photo, and a picture's name as --out")
    return False


def edit_one(
    editor: Editor,
    recipe: Recipe,
    photo: Path,
    amounts: Sequence[float],
    path: Path | None,
    face: int | None,
    force: bool,
) -> str:
    """Write one edit, or a strip of several, and return what to tell the user."""
    stem = short_stem(photo.stem) + (f"_face{face}" if face and face > 1 else "")
    name = recipe.file_name(stem, amounts[0] if len(amounts) == 1 else None)
    output = Output(path or Path(name), EDIT, photo)
    if output.path.suffix.lower() not in OPTIONS:
        raise InputError(
            f"{output.path}: the name must end in {', '.join(OPTIONS)}, or be a folder's"
        )
    require_replaceable([output], [photo], force)
    portrait = Portrait.open(photo, editor.directions.space, face)
    recipe = recipe.fitted_to(portrait, lambda: editor.model)
    pictures = (recipe.applied(portrait, amount) for amount in amounts)
    if len(amounts) == 1:
        picture = next(pictures)
    else:
        panels = [_reduced(each.crop(portrait.canvas.box)) for each in pictures]
        picture = _strip(panels, [f"perceived {recipe.trait} {signed(a)}" for a in amounts])
    with written(output) as draft:
        draft.write_bytes(marked(picture, output.path.suffix, what := recipe.in_words(amounts)))
    return f"{output.path}: {what}. With --out FOLDER, you also get the scores reached."


def edit_many(
    editor: Editor,
    recipe: Recipe,
    photos: Sequence[Path],
    amounts: Sequence[float],
    folder: Path,
    images: Path | None,
    keep: Sequence[str],
    force: bool,
) -> str:
    """Write a file for each photo and amount, and return what to tell the user."""
    # These need pandas and PyTorch, which one picture does not.
    from face_impressions.tools.batch.face_list import read_faces
    from face_impressions.tools.edit.folders import FolderEdit, left_out
    from face_impressions.tools.edit.records import TABLE

    faces = read_faces(photos, folder, images, keep)
    table = FolderEdit(faces, folder, recipe, amounts, force).run(editor.model, progress=True)
    made = table[table["file"].ne("")]
    lines = [
        f"{len(made):,} of {len(table):,} edits are in {folder}, with {TABLE} and {SHEET_FILE}."
    ]
    if len(made) < len(table):
        lines.append(f"Not made: {left_out(table)}.")
    if (column := column_name(recipe.trait)) in made:
        means = made.groupby("amount")[column].mean()
        levels = ", ".join(f"{mean:.1f} at {amount:g}" for amount, mean in means.items())
        lines.append(
            f"Mean perceived {recipe.trait}, by the model {editor.model.version}: {levels}."
        )
    return "\n".join(lines)


def _reduced(panel: Image.Image) -> Image.Image:
    panel.thumbnail((PANEL_PIXELS, PANEL_PIXELS))
    return panel


def _strip(panels: Sequence[Image.Image], labels: Sequence[str]) -> Image.Image:
    width, height = panels[0].size
    line = max(12, width // 12)
    strip = Image.new("RGB", (width * len(panels), height + line), "white")
    draw, font = ImageDraw.Draw(strip), ImageFont.load_default(0.6 * line)
    for index, (panel, label) in enumerate(zip(panels, labels, strict=True)):
        strip.paste(panel, (index * width, 0))
        draw.text(((index + 0.5) * width, height + line / 2), label, "black", font, "mm")
    return strip
