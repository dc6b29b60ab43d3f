"""Both encoders on people whom they never saw: each person is held out once."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression

from face_impressions.analyses.pose_identity import recognition
from face_impressions.analyses.pose_identity.fitting import FEWEST_PEOPLE, fit_encoder
from face_impressions.analyses.pose_identity.measured import EDITED, Faces
from face_impressions.analyses.pose_identity.pose_fitting import (
    expressive,
    group_means,
    principal_components,
)
from face_impressions.analyses.pose_identity.recognition import cosines, verification
from face_impressions.config.models import Evaluation
from face_impressions.config.pose_identity import HeldOut
from face_impressions.datasets.photo_set import FRONT, NEUTRAL, SMILING
from face_impressions.evaluation.metrics import ratio_estimate
from face_impressions.learners.linear import out_of_fold
from face_impressions.numerics.arrays import Array
from face_impressions.numerics.axes import project_out
from face_impressions.ratings.splits import other_rows, shuffled_folds
from face_impressions.vision.descriptors.encoder import Encoder
from face_impressions.vision.descriptors.identity import IdentityEncoder
from face_impressions.vision.descriptors.model_files import EmbeddingModel
from face_impressions.vision.descriptors.pose import PoseEncoder
from face_impressions.vision.descriptors.rotation import angles, rotations_of

# The vectors.
POSE, PUBLISHED, PLAIN = "pose", "frontalised PCA", "2-D Procrustes"
IDENTITY, RANDOM, EMBEDDING = "identity", "random projection", "embedding"
CLEANED, RECONSTRUCTION = "embedding without yaw", "reconstruction against embedding"
CHANCE, SHUFFLED = "chance", "identities shuffled"
# The measures.
AUC, SAME_VIEW, SAME_EXPRESSION = "AUC", "AUC, same view", "AUC, same expression"
SMILE, FRONTAL_SMILE = "smile AUC", "smile AUC, from the front"
LEAK, LEAK_SHARE = "yaw leak", "yaw leak, as a share of 2-D Procrustes'"
YAW_R2, TURN_R2 = "R² of yaw", "R² of the size of yaw"
KEYS = ["set", "measure", "vector", "dimensions"]
SWEEP, PROJECTIONS, PUBLISHED_DIMENSIONS = (2, 4, 8, 16, 32, 64), 3, 50
# Every two images of a set's fold are compared, so a larger one is thinned to this.
MOST_IMAGES = 2_000

# A measure, a vector and its dimensions; then the values by person. Where these are a table, the
# measure is the sum of its first column over the sum of its second.
Values = Iterator[tuple[str, str, int, pd.Series | pd.DataFrame]]


def held_out_values(
    people: Faces, extra: Array, embedding: EmbeddingModel, settings: HeldOut, seed: int
) -> pd.DataFrame:
    """Fit without each fold of people in turn, and measure on that fold, one set at a time.

    The table has `KEYS`, `identity`, `value` and `base`. A measure is the sum of its values over
    the sum of its bases. The pose vector is tested only if these people suffice to fit it, as the
    built-in one may have seen them.
    """
    folds = shuffled_folds(people.identities, min(settings.folds, people.people // 3), seed)
    trained = [people[other_rows(test, len(people))] for test in folds]
    # One size for all folds, so that their values can be pooled.
    size = min(settings.identity_dimensions, min(each.people for each in trained) - 1)
    sizes = settings.model_copy(update={"identity_dimensions": size})
    tests_pose = expressive(people).people >= FEWEST_PEOPLE
    rng, frames = np.random.default_rng(seed), []
    for test, train in zip(folds, trained, strict=True):
        encoder = fit_encoder(train, extra, embedding, sizes, fewest=2)
        rivals = _shape_encoders(expressive(train), encoder.pose) if tests_pose else {}
        for name, rows in people.table.iloc[test].groupby("set").groups.items():
            kept = np.sort(rng.permutation(np.array(rows))[:MOST_IMAGES])
            if (faces := people[kept]).people < 2:
                continue
            persons, shapes = people.identities[kept], {} if name == EDITED else rivals
            values = [*_shape_values(faces, persons, shapes, train)]
            values += _identity_values(faces, persons, encoder.identity, rng)
            values += (
                _yaw_values(faces, persons, shapes, encoder) if faces.varies_in("view") else []
            )
            for measure, vector, count, each in values:
                table = each.to_frame().assign(base=1.0) if isinstance(each, pd.Series) else each
                table = table.set_axis(["value", "base"], axis=1).reset_index(names="identity")
                frames.append(
                    table.assign(set=str(name), measure=measure, vector=vector, dimensions=count)
                )
    table = pd.concat(frames, ignore_index=True).dropna()
    # The number of pose directions can differ between folds.
    is_shape = table["vector"].isin([POSE, PUBLISHED, PLAIN])
    most = table.groupby("vector")["dimensions"].transform("max")
    return table.assign(dimensions=most.where(is_shape, table["dimensions"]))


def summary_table(values: pd.DataFrame, evaluation: Evaluation) -> pd.DataFrame:
    """Give each measure of `held_out_values` with its interval over people.

    A vector of shape was compared both by cosine and by distance. It is given the higher AUC.
    """
    table = pd.DataFrame(
        dict(zip(KEYS, key, strict=True))
        | {"identities": len(each)}
        | ratio_estimate("value", each["value"].to_numpy(), each["base"].to_numpy(), evaluation)
        for key, each in values.groupby(KEYS)
    )
    table["measure"] = table["measure"].str.removesuffix(" by distance")
    return (
        table.sort_values("value", kind="stable")
        .drop_duplicates(KEYS, keep="last")
        .sort_values(KEYS)
    )


def _shape_encoders(train: Faces, pose: PoseEncoder) -> dict[str, PoseEncoder]:
    """Return our pose vector, the published one, and the one that that was published against."""
    templates = {PUBLISHED: pose.template, PLAIN: np.empty(0)}
    return {POSE: pose} | {
        name: principal_components(train.shapes, template, PUBLISHED_DIMENSIONS)
        for name, template in templates.items()
    }


def _shape_values(
    faces: Faces, persons: Array, encoders: Mapping[str, PoseEncoder], train: Faces
) -> Values:
    """Yield how well each vector of shape tells people apart, and how well it reads a smile."""
    conditions = faces.table.groupby(["view", "expression"]).ngroup().to_numpy()
    same_view, same_expression = (_same(faces, column) for column in ("view", "expression"))
    allowed = _comparable(faces, persons)
    kinds = {AUC: _across_views(faces, persons)}
    if faces.varies_in("expression"):
        kinds[SAME_VIEW] = allowed & same_view & ~same_expression
        kinds[SAME_EXPRESSION] = kinds[AUC] & same_expression
    train = train[np.flatnonzero(train.table["expression"].isin([NEUTRAL, SMILING]))]
    is_labelled = faces.table["expression"].isin([NEUTRAL, SMILING]).to_numpy()
    smiles = (faces.table["expression"] == SMILING).to_numpy()
    views = {SMILE: is_labelled}
    if faces.varies_in("view"):
        views[FRONTAL_SMILE] = is_labelled & (faces.table["view"] == FRONT).to_numpy()
    for name, encoder in encoders.items():
        vectors, size = encoder.encode(faces.shapes), encoder.dimensions
        for measure, pairs in kinds.items():
            # The two harder tests also take out what the view and the expression do to everyone.
            own = vectors if measure == AUC else vectors - group_means(vectors, conditions)
            for suffix, likeness in (("", cosines(own)), (" by distance", -cdist(own, own))):
                yield measure + suffix, name, size, verification(likeness, persons, pairs)
        if train.varies_in("expression"):
            known = encoder.encode(train.shapes), train.table["expression"] == SMILING
            scores = LogisticRegression().fit(*known).decision_function(vectors)
            for measure, rows in views.items():
                parts = recognition.detection(scores[rows], smiles[rows], persons[rows])
                yield measure, name, size, parts


def _yaw_values(
    faces: Faces, persons: Array, shapes: Mapping[str, PoseEncoder], encoder: Encoder
) -> Values:
    """Yield what a real turn of the head does to each vector."""
    vectors = {name: each.encode(faces.shapes) for name, each in shapes.items()}
    keys = [persons, faces.table["expression"].to_numpy(str)]
    leaks = {
        name: pd.DataFrame(each).groupby(keys).std().mean(axis=1).groupby(level=0).mean()
        for name, each in vectors.items()
    }
    for name, leak in leaks.items():
        yield LEAK, name, vectors[name].shape[1], leak
        yield LEAK_SHARE, name, vectors[name].shape[1], pd.concat([leak, leaks[PLAIN]], axis=1)
    centred = encoder.identity.centred(faces.embeddings)
    vectors[EMBEDDING], vectors[CLEANED] = centred, project_out(centred, encoder.identity.removed)
    vectors[IDENTITY] = encoder.identity.encode(faces.embeddings)
    yaws = angles(rotations_of(faces.shapes, encoder.pose.template))[:, 0]
    targets = np.column_stack([yaws, np.abs(yaws)])
    # A fresh probe among the held-out people, as the training people's yaw was removed by design.
    folds = shuffled_folds(persons, min(5, faces.people), 0)
    total = (out_of_fold(targets[:, :0], targets, persons, folds) - targets) ** 2
    for name, each in vectors.items() if faces.people >= FEWEST_PEOPLE else ():
        explained = total - (out_of_fold(each, targets, persons, folds) - targets) ** 2
        for column, measure in enumerate((YAW_R2, TURN_R2)):
            parts = pd.DataFrame({"explained": explained[:, column], "total": total[:, column]})
            yield measure, name, each.shape[1], parts.groupby(persons).sum()


def _identity_values(
    faces: Faces, persons: Array, encoder: IdentityEncoder, rng: np.random.Generator
) -> Values:
    vectors, centred = encoder.encode(faces.embeddings), encoder.centred(faces.embeddings)
    allowed, size, width = _across_views(faces, persons), encoder.dimensions, centred.shape[1]

    def auc(one: Array, other: Array | None = None) -> pd.Series:
        return verification(cosines(one, other), persons, allowed)

    def projected(count: int) -> list[Array]:
        return list(centred @ rng.normal(size=(PROJECTIONS, width, count)))

    for count in sorted({size, *(count for count in SWEEP if count < size)}):
        yield AUC, IDENTITY, count, auc(vectors[:, :count])
        yield AUC, RECONSTRUCTION, count, auc(encoder.decode(vectors[:, :count]), centred)
        yield AUC, RANDOM, count, pd.concat(map(auc, projected(count)), axis=1).mean(axis=1)
    yield AUC, EMBEDDING, width, auc(centred)
    yield AUC, CLEANED, width, auc(project_out(centred, encoder.removed))
    compared = {IDENTITY: vectors, RANDOM: projected(size)[0]}
    recalls = {k: recognition.recall(cosines(v), persons, allowed) for k, v in compared.items()}
    for name, table in (recalls | {CHANCE: recognition.chance_recall(persons, allowed)}).items():
        yield from ((f"R@{rank}", name, size, each) for rank, each in table.items())
    for name, each in compared.items():
        yield "Fisher's J", name, size, recognition.scatter(each, persons)
    yield "Fisher's J", SHUFFLED, size, recognition.scatter(vectors, rng.permutation(persons))
    passes = pd.DataFrame(cosines(centred) > encoder.threshold).astype(float)
    same = persons[:, None] == persons
    for measure, pairs in (("same person found", same), ("strangers joined", ~same)):
        share = passes.where(pairs & _comparable(faces, persons)).mean(axis=1)
        yield measure, EMBEDDING, width, share.groupby(persons).mean()


def _same(faces: Faces, column: str) -> Array:
    labels = pd.factorize(faces.table[column])[0]
    return labels[:, None] == labels


def _comparable(faces: Faces, persons: Array) -> Array:
    """Mark the pairs that may be compared. Where a set has shoots, a person's must cross them."""
    same_sitting = _same(faces, "shoot" if (faces.table["shoot"] != "").all() else "file")
    return (persons[:, None] != persons) | ~same_sitting


def _across_views(faces: Faces, persons: Array) -> Array:
    """Keep those of the `_comparable` pairs that differ in their view, if the set has several."""
    allowed = _comparable(faces, persons)
    return allowed & ~_same(faces, "view") if faces.varies_in("view") else allowed
