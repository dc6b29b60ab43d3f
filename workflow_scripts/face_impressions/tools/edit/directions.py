"""How each trait's edit changes the proportions and, on request, the colour of the skin."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Self

import numpy as np

from face_impressions.errors import InputError
from face_impressions.files.file_kinds import open_stored, write_stored
from face_impressions.files.tensors import read_arrays
from face_impressions.numerics.arrays import Array, Arrays, prefixed, widened
from face_impressions.ratings.perceived import ETHNICITIES
from face_impressions.tools.edit.format_1 import changes_in_format_1
from face_impressions.tools.edit.landmarks import LEFT_EYE, LIPS, OUTLINE, RIGHT_EYE
from face_impressions.tools.edit.limits import METHODS
from face_impressions.tools.edit.proportions import FaceSpace
from face_impressions.tools.edit.strength import Strength

BUILT_IN_EDITOR = Path(__file__).with_name("editor.safetensors")
SKIN = "skin-color"
# What an edit should leave alone, and how much a point of change in each counts against it.
# A little smile is allowed, because it is part of many impressions.
NUISANCES = {"age": 1.2, "gender": 4, SKIN: 2, **dict.fromkeys(ETHNICITIES, 0.5), "happy": 0.2}
# The root sum of squares of the changes in the proportions, in their SDs, at an amount of 1.
STEP = 2.6
# The share of the proportions' correlations that a direction follows. The mesh overstates them.
CORRELATED = 0.5
# Colour is blurred over this share of the face's width, and at an amount of 1 no channel changes
# by more than 4%.
COLOUR_BLUR, LARGEST_GAIN = 0.08, 0.04
LUMA = np.array([0.299, 0.587, 0.114])


@dataclass(frozen=True)
class Directions:
    """The content of an editor file.

    Attributes
    ----------
    traits, space
        The perceived traits, and the proportions in which their directions lie.
    shape
        By method, (traits, proportions): the change for an amount of 1. The first method is the
        default. A trait without a direction has zeros.
    colour
        (traits, landmarks, 3): the log gain of red, green and blue for an amount of 1.
    nuisance_slopes
        (proportions, `NUISANCES`): the points that a unit of each proportion adds to each.
    strengths
        What a judge made of the default method's edits, for each trait that it could judge.
    """

    traits: list[str]
    space: FaceSpace
    shape: Arrays
    colour: Array
    nuisance_slopes: Array
    strengths: Mapping[str, Strength] = field(default_factory=dict)

    @property
    def version(self) -> str:
        """A code that differs between editors whose edits differ."""
        arrays = [*self.shape.values(), self.colour, self.space.deformations, self.space.limits]
        return f"editor-{hashlib.sha256(b''.join(map(np.ndarray.tobytes, arrays))).hexdigest()[:8]}"

    @property
    def default_method(self) -> str:
        """The method that `strengths` describes."""
        return next(iter(self.shape))

    @property
    def steps(self) -> Array:
        """The default method's (traits, proportions) changes for an amount of 1."""
        return self.shape[self.default_method]

    @classmethod
    def load(cls, path: Path = BUILT_IN_EDITOR) -> Self:
        """Read an editor file of any format."""
        about, arrays = open_stored(path, "editor"), widened(read_arrays(path))
        try:
            if about["format_version"] == 1:
                return cls._from_format_1(about["traits"], arrays)
            space = FaceSpace(*(arrays[f"space/{each.name}"] for each in fields(FaceSpace)))
            shape = {name: arrays[f"shape/{name}"] for name in METHODS if f"shape/{name}" in arrays}
            strengths = {trait: Strength(**each) for trait, each in about["strengths"].items()}
            return cls(about["traits"], space, shape, arrays["colour"], arrays["slopes"], strengths)
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(f"{path}: the editor is damaged ({error}); fit it again") from error

    def save(self, path: Path) -> None:
        """Write an editor file."""
        arrays = prefixed("space/", asdict(self.space)) | prefixed("shape/", self.shape)
        arrays |= {"colour": self.colour.astype(np.float16), "slopes": self.nuisance_slopes}
        strengths = {trait: asdict(each) for trait, each in self.strengths.items()}
        write_stored(path, "editor", arrays, traits=self.traits, strengths=strengths)

    @classmethod
    def _from_format_1(cls, traits: Sequence[str], arrays: Arrays) -> Self:
        """Keep only what an edit may change today, by the built-in editor's limits."""
        built_in = cls.load()
        space, slopes = built_in.space, built_in.nuisance_slopes
        changes, gains = changes_in_format_1(arrays, space)
        shape = {
            method: np.array(
                [
                    shape_step(row, space, slopes, kin_of(trait))
                    for trait, row in zip(traits, rows, strict=True)
                ]
            )
            for method, rows in changes.items()
        }
        colour = [colour_step(*each, space) for each in zip(gains, traits, strict=True)]
        return cls(list(traits), space, shape, np.array(colour), slopes)


def kin_of(trait: str) -> set[str]:
    """Return the traits that cannot be held still while this one changes."""
    family = {SKIN, *ETHNICITIES}
    return family if trait in family else {trait}


def plausible(space: FaceSpace) -> Array:
    """Return the covariance by which changes are more or less like those between real faces."""
    return CORRELATED * space.correlation + (1 - CORRELATED) * np.eye(len(space.correlation))


def cost_matrix(space: FaceSpace, slopes: Array, free: Collection[str]) -> Array:
    """Return Q, where zᵀQz is how implausible a change z is plus how far it moves the nuisances.

    Q = C⁻¹ + HHᵀ, with C from `plausible`, and H the weighted `slopes` of those not `free`.
    """
    held = slopes * [weight * (name not in free) for name, weight in NUISANCES.items()]
    return np.linalg.inv(plausible(space)) + held @ held.T


def shape_step(change: Array, space: FaceSpace, slopes: Array, free: Collection[str]) -> Array:
    """Return the step that is most like `change` but leaves the nuisances, less `free`, alone.

    It minimises (z − change)ᵀ C⁻¹ (z − change) + |Hᵀz|², and is then scaled to a whole step.
    """
    gradient = np.linalg.solve(plausible(space), change)
    return full_step(np.linalg.solve(cost_matrix(space, slopes, free), gradient))


def full_step(change: Array) -> Array:
    """Scale a change in the proportions to the length of an amount of 1. Zeros stay zeros."""
    return STEP * change / (np.linalg.norm(change) or 1)


def colour_step(gains: Array, trait: str, space: FaceSpace) -> Array:
    """Make (landmarks, 3) log gains smooth and small, from the skin's landmarks alone.

    Unless the trait is skin colour, the face as a whole gets no lighter or darker.
    """
    is_skin = space.distances[[*LIPS, *LEFT_EYE, *RIGHT_EYE, *OUTLINE]].min(axis=0) > COLOUR_BLUR
    weights = np.exp(-((space.distances[:, is_skin] / COLOUR_BLUR) ** 2) / 2)
    smooth = weights @ gains[is_skin] / weights.sum(axis=1, keepdims=True)
    if trait != SKIN:
        smooth -= (smooth[is_skin] @ LUMA).mean()
    return smooth / max(1, np.abs(smooth).max() / LARGEST_GAIN)
