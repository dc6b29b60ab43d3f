"""Features of the mirror images of the primary test faces."""

from face_impressions.workflow.job import current_job

with current_job() as job:
    from PIL import ImageOps

    from face_impressions.arrays import read_description, write_arrays
    from face_impressions.feature_files import stacked
    from face_impressions.ratings.cells import Cells
    from face_impressions.ratings.splits import PRIMARY, read_splits
    from face_impressions.stimuli import images_by_stimulus
    from face_impressions.vision.features import FeatureExtractor
    from face_impressions.vision.images import read_image

    names = Cells.load(job.input["cells"]).stimuli
    stimuli = [names[row] for row in read_splits(job.input["splits"])[PRIMARY].test]
    files = images_by_stimulus(job.input["images"].iterdir())
    settings = job.settings | {"precision": read_description(job.input["features"])["precision"]}
    extractor = FeatureExtractor(job.input["backbone"][0].parent, settings)
    images = (read_image(files[name], extractor.ample_pixels)[0] for name in stimuli)
    parts = stacked(list(extractor.batches(map(ImageOps.mirror, images))))
    write_arrays(job.output["mirrored"], parts, stimuli=stimuli, image_folder="")
