"""Finding the ratings and images, on disk or still to be downloaded."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from face_impressions.config.data import Data
from face_impressions.config.own_data import OwnData
from face_impressions.datasets.omi_download import read_checksums, what_to_put_where
from face_impressions.errors import InputError
from face_impressions.files.digest_cache import content_digests
from face_impressions.photos.ids import images_by_stimulus, images_under
from face_impressions.tables.listing import own_files

OMI_CHECKSUMS = Path(__file__).with_name("omi.sha256")
TRIALS, MEANS, IMAGES = "attribute_ratings.zip", "attribute_means.csv", "images"


@dataclass(frozen=True)
class Dataset:
    """This says where the raw files are, or will be, and gives the SHA-256 of each.

    Before a download the digests are those that it must match. So a dry run shows the whole DAG,
    and the run after the download finds nothing changed.
    """

    folder: Path
    tables: dict[str, Path]
    image_folder: Path
    images: list[Path]
    digests: dict[Path, str]
    checksums_to_download: Path | None = None

    def is_omi(self) -> bool:
        """Whether the ratings are the ones behind the published scores."""
        means = self.tables.get("means")
        return bool(means and self.digests[means] == read_checksums(OMI_CHECKSUMS)[MEANS])

    def named_digests(self, files: Iterable[Path]) -> dict[str, str]:
        """Return the digests of images by their path in the image folder, and of tables by name."""
        inside = f"{self.image_folder}/"
        return {
            str(path).removeprefix(inside) if str(path).startswith(inside) else path.name: (
                self.digests[path]
            )
            for path in files
        }


def own_dataset(own: OwnData, digest_cache: Path, skipped: Collection[Path]) -> Dataset:
    folder = Path(own.images)
    tables = {f"table_{number}": path for number, path in enumerate(own_files(own.tables(), own))}
    images = list(images_under(folder, skipped).values())
    digests = content_digests([*tables.values(), *images], digest_cache)
    return Dataset(folder, tables, folder, images, digests)


def find_dataset(data: Data, digest_cache: Path) -> Dataset:
    for folder in map(Path, data.folders):
        if folder.is_dir() and any(folder.iterdir()):
            return _on_disk(folder, digest_cache)
    folder = Path(data.folders[0])
    if not data.url:
        raise InputError(f"no data in {' or '.join(data.folders)}. {what_to_put_where(folder)}")
    checksums = Path(data.checksums or OMI_CHECKSUMS)
    digests = {folder / name: digest for name, digest in read_checksums(checksums).items()}
    images = images_by_stimulus(
        (p for p in digests if p.parent == folder / IMAGES), folder / IMAGES
    )
    if not images or not {folder / TRIALS, folder / MEANS} <= digests.keys():
        raise InputError(f"{checksums}: the listing needs {TRIALS}, {MEANS} and {IMAGES}/")
    tables = {"trials": folder / TRIALS, "means": folder / MEANS}
    return Dataset(folder, tables, folder / IMAGES, list(images.values()), digests, checksums)


def _on_disk(folder: Path, digest_cache: Path) -> Dataset:
    # Someone who unpacked the trials has done so to edit them.
    unpacked = (folder / TRIALS).with_suffix(".csv")
    trials = unpacked if unpacked.exists() else folder / TRIALS
    images = list(images_by_stimulus((folder / IMAGES).glob("*"), folder / IMAGES).values())
    present = {TRIALS: trials.exists(), MEANS: (folder / MEANS).exists(), f"{IMAGES}/": images}
    if missing := [name for name, found in present.items() if not found]:
        raise InputError(f"{folder} lacks {', '.join(missing)}. {what_to_put_where(folder)}")
    digests = content_digests([trials, folder / MEANS, *images], digest_cache)
    return Dataset(
        folder, {"trials": trials, "means": folder / MEANS}, folder / IMAGES, images, digests
    )
