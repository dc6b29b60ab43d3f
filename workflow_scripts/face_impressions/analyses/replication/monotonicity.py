"""Does a predicted trait rise over the three levels to which OMI's validation faces were edited?"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from face_impressions.errors import InputError, some_of
from face_impressions.evaluation.metrics import Resampling, estimate, face_weights
from face_impressions.evaluation.rising import random_scores, rises, rising_null
from face_impressions.numerics.arrays import Array
from face_impressions.ratings.perceived import column_name
from face_impressions.ratings.scale import OMI_SCALE
from face_impressions.tables.reading import read_table

KINDS = {"artificial": "synthetic", "real": "real"}
NAME = r"(?P<kind>artificial|real)/(?P<source>[^/]+)_(?P<trait>[^_/]+)_(?P<level>[012])\.\w+$"
LEVELS = [0, 1, 2]


def predicted_levels(
    scored: pd.DataFrame, spans: Mapping[str, float] | None = None
) -> pd.DataFrame:
    """Return each image's score on the trait that it was edited on, and its embedding.

    `scored` is a table from `Predictor.predict` with `embeddings=True`. Images that were edited on
    a trait that the model lacks are left out. `spans` gives the length of each trait's scale, where
    that is not OMI's 100, so that the model's effects are in the raters' units.
    """
    labels = scored["file"].str.extract(NAME)
    if len(bad := scored["file"][labels["kind"].isna() | (scored["status"] == "unreadable")]):
        raise InputError(f"unreadable, or not <kind>/<identity>_<trait>_<level>: {some_of(bad)}")
    columns = scored.columns.get_indexer(pd.Index(labels["trait"].map(column_name)))
    if (columns < 0).all():
        edited = some_of(sorted(set(labels["trait"])))
        raise InputError(f"the model has none of the edited traits: {edited}")
    labels["value"] = scored.to_numpy()[np.arange(len(scored)), columns]
    labels = labels.join(scored.filter(regex=r"^embedding_\d+$"))
    kept = labels[columns >= 0].astype({"level": int, "value": float})
    omi = np.ptp(OMI_SCALE)
    return kept.assign(value=kept["value"] * omi / kept["trait"].map(spans or {}).fillna(omi))


def human_levels(path: Path) -> pd.DataFrame:
    """Read each rater's mean at each level. OMI publishes no means for single images."""
    names = {"stimulus_type": "kind", "anon_id": "source", "condition": "trait"}
    table = read_table(path, [*names, "stimulus_level", "response"])
    labels = pd.DataFrame({new: table.text(old).str.lower() for old, new in names.items()})
    return labels.assign(
        level=table.numbers("stimulus_level", (0, 2)),
        value=table.numbers("response", OMI_SCALE),
    )


def monotonicity_tables(
    predicted: pd.DataFrame, human: pd.DataFrame, settings: Resampling
) -> dict[str, pd.DataFrame]:
    """Return the tables `traits`, by kind of face and trait, and `summary`, by kind of face.

    A triple is one face at the three levels of one edit. `rising` is the share of triples whose
    score goes up at both steps, and `chance` is that share along random directions of the
    embedding. An effect is the score at the highest level less the score at the lowest.

    Parameters
    ----------
    predicted, human : DataFrame
        The results of `predicted_levels` and `human_levels`.
    settings : Resampling
        `resamples` is also the number of random directions.
    """
    rows, people = [], _triples(human, ["value"])
    by_kind: dict[str, list[tuple[Array, Array]]] = {}
    columns = ["value", *predicted.filter(like="embedding_")]
    for number, ((kind, trait), triples) in enumerate(_triples(predicted, columns).items()):
        scores = triples[..., 0]
        null = random_scores(triples[..., 1:], settings.resamples, settings.seed + number)
        by_kind.setdefault(KINDS[kind], []).append((scores, null))
        rated = people.get((kind, trait), np.full((1, len(LEVELS), 1), np.nan))[..., 0]
        rows.append(
            {"faces": KINDS[kind], "trait": trait}
            | _rising(scores, null)
            | _effect("predicted", scores, settings)
            | _effect("human", rated, settings)
        )
    summary = [
        {"faces": kind} | _rising(np.vstack([s for s, _ in each]), np.hstack([n for _, n in each]))
        for kind, each in by_kind.items()
    ]
    return {"traits": pd.DataFrame(rows), "summary": pd.DataFrame(summary)}


def _triples(levels: pd.DataFrame, columns: list[str]) -> dict[tuple[str, str], Array]:
    """Return (sources, levels, columns) for each kind and trait, of sources with every level."""
    triples = {}
    for (kind, trait), rows in levels.groupby(["kind", "trait"]):
        means = rows.groupby(["source", "level"])[columns].mean()
        every = means.reindex(pd.MultiIndex.from_product([means.index.unique("source"), LEVELS]))
        values = every.to_numpy(float).reshape(-1, len(LEVELS), len(columns))
        if len(whole := values[np.isfinite(values).all(axis=(1, 2))]):
            triples[str(kind), str(trait)] = whole
    return triples


def _rising(scores: Array, null_scores: Array) -> dict[str, float]:
    null, count = rising_null(scores, null_scores), int(rises(scores).sum())
    low, high = binomtest(count, len(scores)).proportion_ci(method="wilson")
    share = {"rising": count / len(scores), "rising_low": low, "rising_high": high}
    return {
        "triples": len(scores),
        **share,
        "chance": null.mean,
        "chance_high": null.high,
        "p": null.p,
    }


def _effect(name: str, triples: Array, settings: Resampling) -> dict[str, float]:
    weights = face_weights(len(triples), settings.resamples, settings.seed)
    return estimate(name, weights @ (triples[:, -1] - triples[:, 0]))
