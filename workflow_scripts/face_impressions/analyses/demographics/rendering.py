"""Editing held-out portraits into a folder of renders."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path

from face_impressions.analyses.demographics.render_folders import HELD, render_path
from face_impressions.numerics.threads import in_parallel
from face_impressions.tools.edit.editor import Editor
from face_impressions.tools.edit.files import marked
from face_impressions.tools.edit.portrait import OutOfRange, Portrait
from face_impressions.tools.edit.recipe import Recipe
from face_impressions.vision.crops import largest_face

AMOUNTS = (-2, -1, -0.5, 0, 0.5, 1, 2)
# Every series has at least these.
INNER_AMOUNTS = (-1, 0, 1)
MOST_TRAITS_BY_DEFAULT = 4


def render_portraits(
    editor: Editor, photos: Sequence[Path], folder: Path, edited: Sequence[str], held: Sequence[str]
) -> int:
    """Write a series of edits for each photo, trait and method, and one that holds `held` still.

    An amount that would leave the range of real faces is left out of its series. If that is one
    of `INNER_AMOUNTS`, the photo is left out for that trait, so that the methods share their faces.
    Returns the number of photos that were edited on any trait, which may be 0.
    """
    directions, model = editor.directions, editor.model
    series: dict[str, dict[str, Recipe]] = {}
    for trait in edited or editor.traits[:MOST_TRAITS_BY_DEFAULT]:
        number = editor.traits.index(trait)
        methods = [name for name, steps in directions.shape.items() if steps[number].any()]
        series[trait] = {name: Recipe.choose(directions, trait, method=name) for name in methods}
        if methods and (others := [t for t in held if t in editor.traits and t != trait]):
            series[trait][methods[0] + HELD] = Recipe.choose(directions, trait, others, methods[0])

    def render(number: int) -> bool:
        portrait = Portrait.of_crop(largest_face(photos[number]), directions.space)
        is_edited = False
        for trait, recipes in series.items():
            fitted = {name: r.fitted_to(portrait, lambda: model) for name, r in recipes.items()}
            pictures = {}
            for (name, recipe), amount in product(fitted.items(), AMOUNTS):
                if amount in INNER_AMOUNTS or not recipe.hold:
                    with suppress(OutOfRange):
                        pictures[name, amount] = recipe.applied(portrait, amount)
            if pictures.keys() >= {*product(fitted, INNER_AMOUNTS)}:
                is_edited = True
                for (name, amount), picture in pictures.items():
                    path = render_path(folder, name, trait, number + 1, amount)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    # The unedited portraits are written alike, so that each is judged once.
                    what = fitted[name].in_words([amount]) if amount else ""
                    path.write_bytes(marked(picture, path.suffix, what))
        return is_edited

    folder.mkdir()
    return sum(in_parallel(render, range(len(photos))))
