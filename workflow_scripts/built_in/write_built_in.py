"""The folder that ships in the package, and the tables behind its model card."""

import shutil

from face_impressions.workflow.job import current_job

with current_job() as job:
    from face_impressions.config.built_in import BuiltIn
    from face_impressions.config.models import Evaluation
    from face_impressions.evaluation.built_in_bundle import complete_bundle
    from face_impressions.evaluation.real_photos import RealPhotoScores
    from face_impressions.files.provenance import summarise, trace
    from face_impressions.files.tensors import write_arrays
    from face_impressions.learners.built_in.faces import read_training_faces
    from face_impressions.learners.built_in.training import HeldOut
    from face_impressions.learners.export import feature_entry
    from face_impressions.model.bundle import load_manifest
    from face_impressions.model.manifest import FeatureSet
    from face_impressions.model.probe import PROBE, probe_features
    from face_impressions.ratings.cells import Cells
    from face_impressions.report.model_card import card_tables, write_model_card
    from face_impressions.tables.writing import write_csv
    from face_impressions.vision.features import FeatureExtractor

    config = job.settings["config"]
    settings, evaluation = BuiltIn.of(config["built_in"]), Evaluation.of(config["evaluation"])
    faces = read_training_faces(job.input["sets"], job.input["copies"], settings)
    scores = RealPhotoScores(faces, HeldOut.load(job.input["held_out"]), evaluation)
    hidden = shutil.ignore_patterns(".*")
    folder = shutil.copytree(job.input["weights"], job.output["package"], ignore=hidden)

    ((name, given),) = config["features"].items()
    features = FeatureSet.of(given | {"precision": job.input["precision"].read_text()})
    as_run = FeatureExtractor(job.input["backbone"][0].parent, features).description()
    credits = [config["data"]["credit"], *(each.credit for each in settings.real_sets.values())]
    about = {
        "licence": config["data"]["licence"],
        "credit": "; ".join(credits),
        "provenance": summarise([*trace([job.input["held_out"]]), job.record], config),
    }
    entry = feature_entry(name, features, as_run, folder)
    cells = Cells.load(job.input["cells"])
    complete_bundle(folder, scores, (name, entry), about, cells.ceiling, job.settings["is_omi"])
    write_arrays(folder / PROBE, probe_features(folder))

    manifest = load_manifest(folder)
    tables = card_tables(scores, cells, job.settings["rater_groups"], evaluation)
    write_model_card(folder / "README.md", manifest, scores, tables)
    job.output["tables"].mkdir()
    for name, table in tables.items():
        write_csv(table, job.output["tables"] / f"{name}.csv")
    if absent := " or ".join(job.settings["absent"]):
        job.announce(f"The model has not learned from {absent}; see docs/built-in-model.md.")
    job.announce(f"The model {manifest.version} and its card are in built_in/package.")
