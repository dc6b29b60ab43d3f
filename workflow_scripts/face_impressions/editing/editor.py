"""A direction in the shape and colour space for each perceived trait, and edits along them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from PIL import Image

from face_impressions.arrays import Array, Arrays, prefixed, read_arrays, widened
from face_impressions.editing.canvas import Canvas
from face_impressions.editing.face_maps import CROP_PIXELS, FaceMaps
from face_impressions.errors import InputError
from face_impressions.perceived import listed, trait_numbers
from face_impressions.stored import open_stored, write_stored
from face_impressions.vision.crops import face_crops, largest
from face_impressions.vision.images import ImageSource, read_image

BUILT_IN_EDITOR = Path(__file__).with_name("editor.safetensors")
METHODS = PROTOTYPE, RIDGE = "prototype", "ridge"
LARGEST_AMOUNT = 3
# A trait that the face's shape and colour hardly carry would otherwise get a caricature.
LARGEST_GAIN = 3


@dataclass(frozen=True)
class Editor:
    """Edits a face so that a model predicts that raters would perceive it otherwise.

    By method, `directions` are (traits, dimensions), and `responses` (traits, traits): how many SDs
    each direction moves each predicted trait.
    """

    traits: list[str]
    maps: FaceMaps
    directions: Arrays
    responses: Arrays

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Self:
        """Open a file from `snakemake demographics`, or the built-in one."""
        file = Path(path or BUILT_IN_EDITOR)
        traits, reference = (
            open_stored(file, "editor")["traits"],
            read_arrays(file, "reference")[""],
        )
        by_method = (widened(read_arrays(file, f"{part}/")) for part in ("directions", "responses"))
        return cls(traits, FaceMaps(reference.view(complex)), *by_method)

    def save(self, path: Path) -> None:
        directions = {name: each.astype(np.float16) for name, each in self.directions.items()}
        arrays = prefixed("directions/", directions) | prefixed("responses/", self.responses)
        write_stored(
            path,
            "editor",
            arrays | {"reference": self.maps.reference.view(float)},
            traits=self.traits,
        )

    def edit(
        self,
        image: ImageSource,
        trait: str,
        amount: float = 1,
        hold: str | Iterable[str] = (),
        method: str = PROTOTYPE,
        face: int | None = None,
    ) -> Image.Image:
        """The photo with `trait` moved by `amount` SDs, and the traits in `hold` kept as they are.

        `face` counts from the left, from 1. By default it is the largest.
        """
        require_amounts([amount])
        change, _ = self.change(trait, listed(hold), method)
        return self.canvas(image, face).edited(amount * change)

    def change(self, trait: str, hold: Sequence[str], method: str) -> tuple[Array, float]:
        """The vector for an amount of 1, and the SDs that it is expected to give: at most 1."""
        if method not in self.directions:
            raise InputError(f"the method {method!r} is not one of {', '.join(self.directions)}")
        target = trait_numbers([trait], self.traits, "the editor")
        if len(target) > 1 or any(
            trait_numbers([name], self.traits, "the editor") == target for name in hold
        ):
            raise InputError(f"{trait!r} must be one trait, and not one that is held")
        used = list(dict.fromkeys(target + trait_numbers(hold, self.traits, "the editor")))
        responses = self.responses[method][np.ix_(used, used)]
        gains = np.linalg.lstsq(responses.T, np.eye(len(used))[0])[0]
        gains /= max(1, np.abs(gains).max() / LARGEST_GAIN)
        return gains @ self.directions[method][used], float(gains @ responses[:, 0])

    def canvas(self, image: ImageSource, face: int | None = None) -> Canvas:
        photo, name = (
            read_image(image)[0],
            image if isinstance(image, str | os.PathLike) else "image",
        )
        if not (crops := face_crops(photo, CROP_PIXELS)):
            raise InputError(f"{name}: no face was found")
        if face is not None and not 1 <= face <= len(crops):
            raise InputError(f"{name}: there is no face {face}; it has {len(crops)}")
        return Canvas(photo, largest(crops) if face is None else crops[face - 1], self.maps)


def require_amounts(amounts: Iterable[float]) -> None:
    for amount in amounts:
        if not abs(amount) <= LARGEST_AMOUNT:
            raise InputError(
                f"the amount {amount:g} is not from -{LARGEST_AMOUNT} to {LARGEST_AMOUNT} SDs"
            )
