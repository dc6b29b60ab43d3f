"""What sets one edit of a photo apart from another, and its name in files and conditions."""

from collections.abc import Sequence
from dataclasses import dataclass

from face_impressions.files.digests import value_digest
from face_impressions.ratings.perceived import DEMOGRAPHICS, column_name
from face_impressions.tools.edit.limits import RESPONSE

MOST_NAMED = 3


@dataclass(frozen=True)
class Variant:
    """The options of an edit, apart from its amount."""

    trait: str
    hold: tuple[str, ...]
    method: str
    colour: bool

    def condition(self, amount: float) -> str:
        """Return a name such as `dominant_-2` or `dominant_2_hold_happy`."""
        return f"{self.trait}_{amount + 0.0:g}{self._options()}"

    def file_name(self, stem: str, amount: float | None) -> str:
        """Return the name of one edit's file or, with no amount, of a strip of several."""
        ending = "sweep" if amount is None else signed(amount)
        return f"{stem}_{column_name(self.trait)}_{ending}{self._options()}.png"

    def in_words(self, amounts: Sequence[float]) -> str:
        """Describe the edit, for a picture's metadata or heading."""
        parts = [f"perceived {self.trait} {', '.join(map(signed, amounts))}"]
        if self.hold:
            parts.append(f"holding {', '.join(self.hold)}")
        if self.method != RESPONSE:
            parts.append(f"by the method {self.method}")
        if self.colour:
            parts.append("with colour")
        return ", ".join(parts)

    def _options(self) -> str:
        held = sorted(column_name(trait).removeprefix("perceived_") for trait in self.hold)
        if {*self.hold} == {*DEMOGRAPHICS} - {self.trait}:
            held = ["demographics"]
        elif len(held) > MOST_NAMED:
            held = [f"{len(held)}_traits", value_digest(held)[:4]]
        words = ["hold", *held] if held else []
        if self.method != RESPONSE:
            words.append(self.method)
        if self.colour:
            words.append("colour")
        return "".join(f"_{word}" for word in words)


def signed(amount: float) -> str:
    """Write an amount with its sign. Adding 0 turns -0 into +0."""
    return f"{amount + 0.0:+g}"
