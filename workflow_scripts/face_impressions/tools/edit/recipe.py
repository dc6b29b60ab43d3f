"""A checked request for an edit: the trait, its direction, and what is held."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np
from PIL import Image

from face_impressions.errors import InputError, some_of
from face_impressions.numerics.arrays import Array
from face_impressions.ratings.perceived import one_and_others, trait_numbers
from face_impressions.tools.edit.directions import Directions, cost_matrix, kin_of
from face_impressions.tools.edit.limits import LARGEST_AMOUNT, MOST_AMOUNTS
from face_impressions.tools.edit.portrait import Portrait
from face_impressions.tools.edit.strength import CLEAR, REFUSED
from face_impressions.tools.edit.variants import Variant

if TYPE_CHECKING:
    from face_impressions.model.fitted import Model


def require_amounts(amounts: Sequence[float]) -> None:
    """Refuse too few or too many amounts, and any that no face could take."""
    if not 1 <= len(amounts) <= MOST_AMOUNTS:
        raise InputError(f"give from 1 to {MOST_AMOUNTS} amounts, not {len(amounts)}")
    for amount in amounts:
        if not abs(amount) <= LARGEST_AMOUNT:
            raise InputError(
                f"the amount {amount:g} is not from -{LARGEST_AMOUNT} to {LARGEST_AMOUNT}; a "
                "larger one would leave the range of real faces"
            )


@dataclass(frozen=True)
class Recipe(Variant):
    """One trait's edit, for any amount. `step` is the change in the proportions for 1."""

    directions: Directions
    step: Array

    @classmethod
    def choose(
        cls,
        directions: Directions,
        trait: str,
        hold: Sequence[str] = (),
        method: str | None = None,
        colour: bool = False,
    ) -> Self:
        """Look up the names that a user gives. Refuse a trait that shape does not convey."""
        method = method or directions.default_method
        if method not in directions.shape:
            known = ", ".join(directions.shape)
            raise InputError(f"the editor has no method {method!r}; it has {known}")
        numbers = one_and_others(trait, hold, directions.traits, "the editor", "held")
        trait, *held = (directions.traits[number] for number in numbers)
        step, strengths = directions.shape[method][numbers[0]], directions.strengths
        if not step.any():
            raise InputError(f"too few faces are rated on {trait} for the method {method!r}")
        if trait in strengths and strengths[trait].verdict == REFUSED and not colour:
            clear = [name for name, each in strengths.items() if each.verdict == CLEAR]
            others = f"Edits work clearly for {some_of(clear, 40)}. " if clear else ""
            raise InputError(
                f"a change of shape does not convey perceived {trait}: {strengths[trait]}. "
                f"{others}For this trait, choose among unedited faces with `impressions match`."
            )
        return cls(trait, tuple(held), method, colour, directions, step)

    def caution(self) -> str:
        """Return what the user should know about this edit's strength, if anything."""
        strength = self.directions.strengths.get(self.trait)
        if strength is None or self.method != self.directions.default_method:
            return f"This edit of perceived {self.trait} has not been measured, and may be weak."
        if strength.verdict != CLEAR:
            return f"The change of shape for perceived {self.trait} is weak: {strength}."
        return ""

    def fitted_to(self, portrait: Portrait, model: Callable[[], "Model"]) -> Self:
        """Return the recipe whose step holds the held traits still in this face, by a model."""
        if not self.hold:
            return self
        # Imported here because it needs PyTorch, which an edit without a hold does not.
        from face_impressions.tools.edit.responses import corrections, held_step, responses

        directions, opened = self.directions, model()
        others = directions.steps[[*map(directions.traits.index, self.hold)]]
        held = trait_numbers(self.hold, opened.traits, "the model that holds traits (--model)")
        preview = Portrait.of_crop(portrait.crop, directions.space)
        cost = cost_matrix(directions.space, directions.nuisance_slopes, kin_of(self.trait))
        steps = np.vstack([self.step, corrections(self.step, others, cost)])
        return replace(self, step=held_step(steps, responses(opened, preview, steps)[:, held]))

    def applied(self, portrait: Portrait, amount: float) -> Image.Image:
        """Return the portrait's photo, edited. Raises `OutOfRange` if the amount is too large."""
        gains = self.directions.colour[self.directions.traits.index(self.trait)]
        return portrait.edited(amount * self.step, amount * gains if self.colour else None)
