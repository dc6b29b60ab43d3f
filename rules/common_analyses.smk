from face_impressions.vision.hub import TOKENIZER_FILES
from face_impressions.workflow.image_sets import folder_stamp

AUDIT, POSE, DEMOGRAPHICS = CONFIG.social_perception, CONFIG.pose_identity, CONFIG.demographics
AUDITED = study.feature_key(AUDIT.features)
DIRECTIONS = f"{RESULTS}/demographics"
# No name in the config has a plus, so none can take the place of these.
FACE_SPACE, OWN_RENDERS = "shape+colour", "shape+colour"
RATED_SPACES = ["pooled+output", FACE_SPACE]
GENERATORS = [OWN_RENDERS, *sorted(DEMOGRAPHICS.renders)]
HEAD_SETTINGS = "folds", "least_r2", "least_accuracy", "kept_variance"


def tokenizer_files_of(feature_set):
    return [raw(study.backbone_folder(feature_set) / name) for name in TOKENIZER_FILES]


def audit_settings(*keys):
    protected = {name: each["protected"] for name, each in image_sets.audited.items()}
    return AUDIT.model_dump(include=set(keys) or None) | {"sets": protected}


def built_in_backbones(*others):
    return backbones_of({*others, *study.used_features("built_in/")})


def measured_chunks(names):
    return [
        rules.measure_faces.output.chunk.format(image_set=name, chunk=chunk)
        for name in names
        for chunk in range(image_sets.chunks(name))
    ]


def pose_settings():
    return CONFIG.pose_identity.model_dump(include={"pose_dimensions", "identity_dimensions"})


def landmark_digests():
    files = [*map(Path, CONFIG.pose_identity.landmarks)]
    return {str(file): digests_by_name([file])[file.name] for file in files}


def own_embedding_digests():
    path = Path(CONFIG.face_models.embedding)
    return digests_by_name([path] if path.is_file() else sorted(path.glob("*.onnx")))


def demographic_settings(*keys):
    return DEMOGRAPHICS.model_dump(include=set(keys))


def word_settings():
    return demographic_settings("attributes", "prompt_pairs") | {"trait_words": AUDIT.trait_words}


def space_sources(wildcards):
    if own := DEMOGRAPHICS.spaces.get(wildcards.space):
        return {"vectors": raw(own.vectors), "labels": raw(own.labels)}
    sources = {
        "cells": rules.summarise_ratings.output.cells,
        "features": feature_file(DEMOGRAPHICS.features),
        "predictions": rules.build_ensemble.output.predictions.format(scope="built_in/"),
        "texts": rules.embed_prompt_pairs.output.texts,
    }
    return sources | (dict(rules.fit_face_space.output) if wildcards.space == FACE_SPACE else {})


def space_digests(wildcards):
    own = DEMOGRAPHICS.spaces.get(wildcards.space)
    return digests_by_name([Path(own.vectors), Path(own.labels)] if own else [])


def space_settings(wildcards):
    words = word_settings() if wildcards.space in RATED_SPACES else {}
    return demographic_settings(*HEAD_SETTINGS) | words | CONFIG.evaluation.model_dump()


def render_folder(generator):
    if generator == OWN_RENDERS:
        return rules.render_portraits.output.renders
    return raw(DEMOGRAPHICS.renders[generator])


def render_stamps(generator):
    if generator == OWN_RENDERS:
        return {}
    return {"images": folder_stamp(Path(DEMOGRAPHICS.renders[generator]))}
