"""Editing photos so that raters should perceive them differently."""

import os
import warnings
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from PIL import Image

from face_impressions.model.bundle import BUILT_IN
from face_impressions.ratings.perceived import listed
from face_impressions.tools.edit.directions import BUILT_IN_EDITOR, Directions
from face_impressions.tools.edit.portrait import Portrait
from face_impressions.tools.edit.proportions import PROPORTIONS
from face_impressions.tools.edit.recipe import Recipe, require_amounts
from face_impressions.tools.edit.strength import NOT_MEASURED
from face_impressions.vision.images import ImageSource

if TYPE_CHECKING:
    import pandas as pd

    from face_impressions.model.fitted import Model

File = str | os.PathLike[str]


class Editor:
    """Changes a face's proportions so that raters should perceive it as more or less of a trait.

    Parameters
    ----------
    directions
        What an editor file holds. `Editor.load` reads it.
    model
        The bundle that scores edits and holds traits still. The default is the built-in model.
    device
        Where that model runs: `auto`, `cpu`, `cuda`, `cuda:N` or `mps`.

    Attributes
    ----------
    traits
        The perceived traits that it has directions for.

    Examples
    --------
    >>> editor = Editor.load()
    >>> editor.edit("face.jpg", "trustworthy", 2).save("more.png")
    >>> table = editor.edit_folder("photos", "edits", "dominant", [-2, 0, 2])
    """

    def __init__(
        self, directions: Directions, model: File | None = None, device: str = "auto"
    ) -> None:
        self.directions, self.traits = directions, directions.traits
        self._bundle, self._device = Path(model or BUILT_IN), device

    @classmethod
    def load(
        cls, path: File | None = None, model: File | None = None, device: str = "auto"
    ) -> Self:
        """Open an editor file, or the built-in one. `model` and `device` are as for the class."""
        return cls(Directions.load(Path(path or BUILT_IN_EDITOR)), model, device)

    @cached_property
    def model(self) -> "Model":
        """The model that scores edits. It is opened when first needed, as PyTorch loads slowly."""
        from face_impressions.model.fitted import Model

        return Model.load(self._bundle, self._device)

    def edit(
        self,
        image: ImageSource,
        trait: str,
        amount: float = 1,
        hold: str | Iterable[str] = (),
        method: str | None = None,
        face: int | None = None,
        colour: bool = False,
    ) -> Image.Image:
        """Return one photo, edited.

        Parameters
        ----------
        image
            A file, a PIL image or an RGB array.
        trait
            The perceived trait to change. A trait that shape conveys weakly gives a warning.
        amount
            From -2 to 2. An amount of 1 changes the main proportions by about one SD.
        hold
            Traits, or "demographics", whose scores by `model` should not change in this face.
        method
            "response", "prototype" or "ridge". The default is the first that the editor has.
        face
            The face's number from the left, starting at 1. The default is the largest face.
        colour
            Whether to change the skin's colour too.

        Raises
        ------
        InputError
            If shape cannot convey the trait, or the face would leave the range of real faces.

        Examples
        --------
        >>> Editor.load().edit("face.jpg", "dominant", -2, hold="happy")
        """
        require_amounts([amount])
        recipe = self._recipe(trait, hold, method, colour)
        portrait = Portrait.open(image, self.directions.space, face)
        return recipe.fitted_to(portrait, lambda: self.model).applied(portrait, amount)

    def edit_folder(
        self,
        photos: "File | Iterable[File] | pd.DataFrame",
        out: File,
        trait: str,
        amounts: Sequence[float] = (-2, 0, 2),
        *,
        hold: str | Iterable[str] = (),
        method: str | None = None,
        colour: bool = False,
        images: File | None = None,
        keep: str | Iterable[str] = (),
        force: bool = False,
        progress: bool = False,
    ) -> "pd.DataFrame":
        """Write a file for each photo and amount, `edits.csv` and a contact sheet.

        Parameters
        ----------
        photos
            Files or folders, of whose photos the largest faces are edited. Or one table that names
            photos, such as ``sets.csv``, whose conditions are kept.
        out
            The folder to write into.
        trait, amounts, hold, method, colour
            As for `edit`.
        images
            The folder of the photos, if the table's names do not lead to them.
        keep
            Columns of the table to copy into `edits.csv`, beside those of the design.
        force
            Whether to replace files that were not written from the same photos in the same way.
        progress
            Whether to show a progress bar.

        Returns
        -------
        The rows that this call added to `edits.csv`. An edit that could not be made has no `file`,
        and its `reason` says why. A last column, `photo_path`, leads to each picture from anywhere.

        Examples
        --------
        >>> table = Editor.load().edit_folder("photos", "edits", "trustworthy", [-2, 0, 2])
        >>> table.groupby("amount")["perceived_trustworthy"].mean()
        """
        from face_impressions.tools.batch.face_list import read_faces
        from face_impressions.tools.edit.folders import FolderEdit

        require_amounts(amounts)
        recipe = self._recipe(trait, hold, method, colour)
        work = FolderEdit(
            read_faces(photos, Path(out), images, listed(keep)), Path(out), recipe, amounts, force
        )
        return work.run(self.model, progress)

    def describe(self) -> "pd.DataFrame":
        """Return a row a trait: how well its edit works, and what an amount of 1 changes.

        The columns are `verdict`, `rises`, `effect` and `side_effect`, and then the change in
        each proportion, in SDs.

        Examples
        --------
        >>> Editor.load().describe().loc["dominant"]
        """
        import pandas as pd

        strengths = self.directions.strengths.items()
        measured = pd.DataFrame.from_dict(
            {trait: {"verdict": each.verdict, **vars(each)} for trait, each in strengths},
            orient="index",
            columns=["verdict", "rises", "effect", "side_effect"],
        )
        steps = self.directions.steps
        changes = pd.DataFrame(steps, pd.Index(self.traits, name="trait"), [*PROPORTIONS])
        return measured.reindex(changes.index).fillna({"verdict": NOT_MEASURED}).join(changes)

    def _recipe(
        self, trait: str, hold: str | Iterable[str], method: str | None, colour: bool
    ) -> Recipe:
        recipe = Recipe.choose(self.directions, trait, listed(hold), method, colour)
        if caution := recipe.caution():
            warnings.warn(caution, stacklevel=3)
        return recipe
