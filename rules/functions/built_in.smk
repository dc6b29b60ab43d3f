from face_impressions.config.built_in import KNOWN_SETS, OMI
from face_impressions.datasets.locations import locate_set, require_set
from face_impressions.files.chunks import chunk_count
from face_impressions.tables.listing import own_files
from face_impressions.workflow.image_sets import folder_stamp

# London and AMFD share their traits with OMI alone, and few users have both.
ABSENT_SETS = [
    name
    for name, each in CONFIG.built_in.real_sets.items()
    if name in KNOWN_SETS
    and not each.images
    and not (study.data.is_omi() and locate_set(getattr(CONFIG, name)))
]
PACKAGED = CONFIG.built_in.without(ABSENT_SETS)
RATED_SETS = [OMI, *PACKAGED.real_sets]
RATED_TABLE = f"{RESULTS}/built_in/sets/{{rated_set}}/table.parquet"
COPIES = f"{RESULTS}/built_in/sets/{{rated_set}}/copies/{{chunk}}.safetensors"
PACKAGE_FEATURES = study.used_features("built_in/")[0]
# Each photo goes through the backbone several times, so these chunks are small.
PHOTOS_PER_COPY_CHUNK = 150


def rated_set_folder(name):
    if name == OMI:
        return study.data.image_folder
    if images := PACKAGED.real_sets[name].images:
        if not Path(images).is_dir():
            raise InputError(f"config: built_in.sets.{name}.images: {images} is no folder")
        return Path(images)
    return require_set(name, getattr(CONFIG, name))


def rated_set_sources(wildcards):
    sources = {"folder": raw(rated_set_folder(wildcards.rated_set))}
    if wildcards.rated_set == OMI:
        sources["cells"] = rules.summarise_ratings.output.cells
        sources["splits"] = rules.make_splits.output.splits
    return sources


def rated_set_photos(name):
    """The digests of a set's photos."""
    if name == OMI:
        return study.data.images
    return {name: folder_stamp(rated_set_folder(name))}


def rated_set_task(wildcards):
    if (name := wildcards.rated_set) == OMI:
        return study.task("list_rated_set", name=name)
    settings, content = PACKAGED.real_sets[name], rated_set_photos(name)
    if settings.ratings:
        content |= digests_by_name(own_files([Path(settings.ratings)], settings))
    dumps = {"set": settings.model_dump(), "splits": CONFIG.splits.model_dump()}
    return study.task("list_rated_set", content, name=name, **dumps)


def copy_chunks(name):
    return chunk_count(len(study.data.images), PHOTOS_PER_COPY_CHUNK) if name == OMI else 2


def training_sets():
    """What `learners.built_in.faces.read_training_faces` reads."""
    chunks = [(name, number) for name in RATED_SETS for number in range(copy_chunks(name))]
    return {
        "sets": expand(RATED_TABLE, rated_set=RATED_SETS),
        "copies": [COPIES.format(rated_set=name, chunk=number) for name, number in chunks],
    }
