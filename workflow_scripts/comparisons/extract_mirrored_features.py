"""Compute the features of the primary test faces' mirror images."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    from PIL import ImageOps

    from face_impressions.config.features import Features
    from face_impressions.files.tensors import read_description, write_arrays
    from face_impressions.photos.ids import images_under
    from face_impressions.ratings.cells import Cells
    from face_impressions.ratings.splits import PRIMARY, read_splits
    from face_impressions.vision.crops import main_crop
    from face_impressions.vision.feature_store import stacked
    from face_impressions.vision.features import FeatureExtractor

    names = Cells.load(job.input["cells"]).stimuli
    stimuli = [names[row] for row in read_splits(job.input["splits"])[PRIMARY].test]
    files = images_under(job.input["images"])
    settings = job.settings | {"precision": read_description(job.input["features"])["precision"]}
    extractor = FeatureExtractor(job.input["backbone"][0].parent, Features.of(settings))
    crops = (
        main_crop(files[name], extractor.ample_pixels, settings["aligned"]) for name in stimuli
    )
    images = (each.image for each in crops)
    parts = stacked(list(extractor.batches(map(ImageOps.mirror, images))))
    write_arrays(job.output["mirrored"], parts, stimuli=stimuli, image_folder="")
