"""Ratings as they were read: the mean of each photo on each trait, and how that came about."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from face_impressions.errors import some_of
from face_impressions.numerics.arrays import Array
from face_impressions.ratings.export import ROWS_LEFT_OUT
from face_impressions.ratings.reliability import Reliability

NAMED = 10


@dataclass(frozen=True, repr=False)
class Ratings:
    """The mean ratings of photos, as `read_ratings` returns them.

    They are raters' impressions, never facts about the people in the photos.

    Attributes
    ----------
    stimuli : list of str
        The rated photos, each as its path in the folder of images without the extension.
    labels : list of str
        Each photo as the table names it.
    traits : list of str
        The traits, in lower case and in alphabetical order.
    mean, sd, count : array of shape (photos, traits)
        NaN where the table does not give them. `count` is the number of ratings.
    scale : array of shape (2, traits)
        The lowest and the highest possible rating.
    people : list of str
        The person in each photo, or "" where the table does not say.
    originals : list of str
        The unedited photo behind each stimulus, or "" where the table does not say.
    stimulus_column : str or None
        The column that names the photos, or None if the header does.
    understood : list of str
        Sentences that say how the table was read.
    notes : dict
        The names of all that was left out, under the reason.

    Examples
    --------
    >>> ratings = read_ratings("export.csv", images="photos")
    >>> print(ratings.summary())
    >>> ratings.means().to_csv("means.csv", index=False)
    """

    stimuli: list[str]
    labels: list[str]
    traits: list[str]
    mean: Array
    sd: Array
    count: Array
    scale: Array
    people: list[str]
    originals: list[str]
    stimulus_column: str | None
    understood: list[str]
    notes: dict[str, list[str]]
    agreement: list[Reliability]

    def __repr__(self) -> str:
        return f"<Ratings of {len(self.stimuli):,} photos on perceived {some_of(self.traits)}>"

    @property
    def ceiling(self) -> Array:
        """Each trait's noise ceiling: the R² that a perfect model of these means would reach."""
        return np.array([each.ceiling for each in self.agreement])

    def means(self) -> pd.DataFrame:
        """Return a row for each photo and trait: `stimulus`, `trait`, `mean`, `sd` and `n`."""
        index = pd.MultiIndex.from_product([self.stimuli, self.traits], names=["stimulus", "trait"])
        columns = {"mean": self.mean.ravel(), "sd": self.sd.ravel(), "n": self.count.ravel()}
        table = pd.DataFrame(columns, index).dropna(subset="mean").reset_index()
        return table.assign(n=table["n"].round().astype("Int64"))

    def reliability(self) -> pd.DataFrame:
        """Return a row for each trait, with its ICCs, Cronbach's alpha and noise ceiling.

        `icc_single` is the reliability of one rater's ratings, and `icc_mean` that of the means,
        whose 95% interval is `icc_mean_low` to `icc_mean_high`.
        """
        table = pd.DataFrame(map(asdict, self.agreement)).drop(columns=["noise", "repeats"])
        table.insert(0, "trait", self.traits)
        table.insert(1, "photos", (~np.isnan(self.mean)).sum(axis=0))
        return table.rename(columns={"low": "icc_mean_low", "high": "icc_mean_high"})

    def summary(self) -> str:
        """Return what was understood, each trait's reliability, and all that was left out."""
        notes = note_lines(self.notes, NAMED)
        paragraphs = [self.understood, [self._trait_table()], self._legend(), notes]
        wrapped = (
            "\n".join(
                line
                if "\n" in line
                else textwrap.fill(line, 100, subsequent_indent="  ", break_on_hyphens=False)
                for line in lines
            )
            for lines in paragraphs
            if lines
        )
        return "\n\n".join(wrapped)

    def _trait_table(self) -> str:
        def shown(value: float, form: str = "z.2f") -> str:
            return "" if np.isnan(value) else format(value, form)

        rows = [
            {
                "perceived": trait,
                "scale": f"{low:g} to {high:g}",
                "mean": f"{np.nanmean(mean):.4g}",
                "photos": f"{(~np.isnan(mean)).sum():,}",
                "raters each": shown(each.raters_per_face, ",.1f"),
                "ICC single": shown(each.icc_single),
                "ICC mean": shown(each.icc_mean),
                "95% interval": ""
                if np.isnan(each.low)
                else f"{each.low:z.2f} to {each.high:z.2f}",
                "alpha": shown(each.alpha),
            }
            for trait, (low, high), mean, each in zip(
                self.traits, self.scale.T, self.mean.T, self.agreement, strict=True
            )
        ]
        table = pd.DataFrame(rows)
        return table.loc[:, (table != "").any()].to_string(index=False)

    def _legend(self) -> list[str]:
        if all(np.isnan(each.icc_mean) for each in self.agreement):
            return [
                "Reliability needs several ratings of each photo, or means with SDs and counts."
            ]
        model = "ICC(2,1) and ICC(2,k) where alpha is given, and otherwise ICC(1,1) and ICC(1,k)"
        if not any(np.isnan(each.alpha) for each in self.agreement):
            model = "ICC(2,1) and ICC(2,k)"
        elif all(np.isnan(each.alpha) for each in self.agreement):
            model = "ICC(1,1) and ICC(1,k); alpha needs rater IDs"
        return [f"The ICCs are {model}. Each is near 0 if raters do not agree at all."]


def note_lines(notes: Mapping[str, list[str]], limit: int) -> list[str]:
    """Return a sentence for each reason, with the first names under it and their number."""
    lines = []
    for reason, names in notes.items():
        # Any of the columns could be one that the user expected to be read.
        shown = some_of(names, limit**2 if reason.startswith("Columns") else limit)
        is_counted = reason == ROWS_LEFT_OUT
        lines.append(
            f"{reason}: {'; '.join(names)}."
            if is_counted
            else f"{reason} ({len(names):,}): {shown}."
        )
    return lines


def without_file_names(
    notes: Mapping[str, list[str]], files: Iterable[Path]
) -> dict[str, list[str]]:
    """Return the notes with a number for each of the `files`, whose name may be a rater's ID."""
    numbers = {str(file): f"file {number}" for number, file in enumerate(files, 1)}
    names = re.compile("|".join(map(re.escape, sorted(numbers, key=len, reverse=True))))
    return {
        reason: [
            numbers.get(note) or names.sub(lambda name: numbers[name[0]], note) for note in each
        ]
        for reason, each in notes.items()
    }
