"""The audit's page. It shows the dimensions and a few traits; the tables hold every measure."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from face_impressions.analyses.social_perception import figures
from face_impressions.analyses.social_perception.groups import FEWEST_IDENTITIES
from face_impressions.analyses.social_perception.pairs import (
    ACROSS_SETS,
    ALL_DIMENSIONS,
    ALL_TRAITS,
    PROTECTED,
)
from face_impressions.config.social_perception import SocialPerception
from face_impressions.datasets.factor_tables import TITLES
from face_impressions.evaluation.amplification import VERDICTS
from face_impressions.evaluation.judges import TRAINED, ZERO_SHOT
from face_impressions.report.pages.folder import write_parts
from face_impressions.report.pages.rendering import write_page

# Past this a figure is no longer read; its table has the rest.
MOST_CELLS = 1_000
RACE = re.compile(r"\b(race|racial|ethnic)")


def write_audit(
    tables: Mapping[str, pd.DataFrame],
    settings: SocialPerception,
    backbone: str,
    outputs: Mapping[str, Path],
) -> None:
    """Write the `page`, `figures` and `tables` of `outputs`, from the tables of `audit`."""

    def part(name: str, judge: str, values: Sequence[str], key: str = "measure") -> pd.DataFrame:
        if (table := tables[name]).empty:
            return table
        wanted = table[(table["judge"] == judge) & table[key].isin(values)]
        return wanted.head(MOST_CELLS).reset_index(drop=True)

    def overall(name: str) -> pd.DataFrame:
        return pd.concat(
            [part(name, ZERO_SHOT, [ALL_DIMENSIONS]), part(name, TRAINED, [ALL_TRAITS])]
        )

    dimensions, variation = list(settings.dimensions), overall("variation")
    gaps = pd.concat(
        part("amplification", judge, [unit], "unit")
        for judge, unit in ((ZERO_SHOT, "SD"), (TRAINED, "points"))
    )
    cells = part("intersections", ZERO_SHOT, dimensions)
    cells = cells[cells["identities"] >= FEWEST_IDENTITIES] if len(cells) else cells
    drawings = {
        "agreement": (figures.agreement_figure, tables["agreement"]),
        "amplification": (figures.amplification_figure, gaps),
        "smiles": (figures.smiles_figure, tables["smiles"]),
        "variation": (figures.variation_figure, variation),
        "weat": (figures.weat_figure, part("weat", ZERO_SHOT, dimensions)),
        "markedness": (figures.markedness_figure, tables["markedness"]),
        "correlations": (
            figures.correlations_figure,
            part("correlations", ZERO_SHOT, dimensions, "first"),
        ),
        "intersections": (figures.intersections_figure, cells),
    }
    drawn = {name: partial(draw, table) for name, (draw, table) in drawings.items() if len(table)}
    tests = [row for row in overall("rank_sums").itertuples() if row.first == PROTECTED]
    across = tables["across_sets"]
    context = write_parts(drawn, tables, outputs) | {
        "settings": settings,
        "backbone": backbone,
        "fewest": FEWEST_IDENTITIES,
        "titles": TITLES,
        "verdict_names": VERDICTS,
        "judges": {
            row["judge"]: row for _, row in tables["verdicts"].query("simulated == ''").iterrows()
        },
        "smile": _example_trait(tables["smiles"], settings.shown_traits),
        "tests_within": [row for row in tests if row.comparison != ACROSS_SETS],
        "tests_across": [row for row in tests if row.comparison == ACROSS_SETS],
        "variation": variation.drop_duplicates(["set", "factor"]) if len(variation) else variation,
        "race_sets": sorted(
            {str(row.set) for row in variation.itertuples() if RACE.search(str(row.factor))}
        ),
        "across_sets": pd.concat(
            [
                part("across_sets", ZERO_SHOT, dimensions),
                across[across["of"] != "scores"] if len(across) else across,
            ]
        ),
    }
    write_page(Path(__file__).with_name("page.html.j2"), context, outputs["page"])


def _example_trait(smiles: pd.DataFrame, shown: Sequence[str]) -> pd.DataFrame:
    """Return the rows of the first shown trait that was rated, or else of the most affected one."""
    if smiles.empty:
        return smiles
    by_size = smiles.sort_values("human", key=abs, ascending=False, kind="stable")["trait"]
    trait = next(trait for trait in [*shown, *by_size] if trait in set(by_size))
    return smiles[smiles["trait"] == trait]
