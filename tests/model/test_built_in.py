"""The model in the package, with its real backbone."""

import re

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageCms, ImageDraw, ImageOps

from face_impressions.cli import main
from face_impressions.files.tensors import read_arrays
from face_impressions.learners.prior import Prior
from face_impressions.model.bundle import load_manifest
from face_impressions.model.location import BUILT_IN
from face_impressions.model.probe import PROBE, probe_features
from face_impressions.vision.alterations import SOURCE_PIXELS, altered
from face_impressions.vision.crops import largest_face, search_photo
from face_impressions.vision.feature_store import stacked
from toy import ROOT, SHARED


def perceived(table):
    return table.filter(like="perceived_").to_numpy()


def test_it_is_small_accurate_and_licensed(built_in):
    assert sum(path.stat().st_size for path in BUILT_IN.rglob("*")) <= 15e6
    scores = pd.DataFrame(built_in.manifest["mean_scores"]).set_index(["protocol", "metric"])
    assert scores.value["cv", "r2"] >= 0.80
    assert built_in.manifest["licence"] == "CC BY-NC-SA 4.0"
    assert "must not inform decisions about people" in (BUILT_IN / "README.md").read_text()


def test_it_leads_with_real_photos_and_holds_no_real_person(built_in):
    manifest = load_manifest(BUILT_IN)
    on_amfd = {each.trait: each.r for each in manifest.real_scores if each.set == "amfd"}
    # What the model of OMI alone reached, with `happy` for `warm`.
    before = {"attractive": 0.65, "trustworthy": 0.68, "dominant": 0.45, "smart": 0.69, "warm": 0.7}
    assert all(on_amfd[trait] > r for trait, r in before.items())
    headings = re.findall("^## (.*)", (BUILT_IN / "README.md").read_text(), re.MULTILINE)
    assert headings[0] == "Accuracy on real photos"
    # No array has a row or a column for each photo of the real sets, with or without OMI's.
    sizes = {
        n for name in manifest.files for a in read_arrays(BUILT_IN / name).values() for n in a.shape
    }
    assert {size for size in sizes if 64 < size < 30_000} <= {256, 768, 1004}


def test_grey_ovals_score_much_like_their_photos(built_in, portrait):
    """The card's shift of 4.5 points is a mean over faces, so every face at hand takes part.

    One oval cannot test it: the portrait's move by 5 to 9 points, and rounding adds 0.5 either way.
    The expert for whole photos, if it were used alone, would give a mean of 7.
    """
    photos, rng = (portrait, ROOT / "docs/pictures/scores.jpg"), np.random.default_rng(0)
    crops = [crop for photo in photos for crop in search_photo(photo, SOURCE_PIXELS).crops]
    plain = built_in.predict([crop.image for crop in crops])
    masked = built_in.predict([altered(crop, "grey oval", rng) for crop in 2 * crops])
    assert [*plain.status, *masked.status] == ["ok"] * 18
    assert np.abs(perceived(masked) - np.tile(perceived(plain), (2, 1))).mean() < 6


def features_of(model, images):
    crops = (largest_face(image).image for image in images)
    return stacked([parts for crop in crops for parts in model.features(crop).values()])


@pytest.mark.skipif(not (SHARED / "data/london").is_dir(), reason="needs OMI and the London Set")
def test_a_study_may_borrow_for_london_but_not_for_omi_in_disguise(built_in):
    def in_a_grey_oval(path):
        with Image.open(path) as photo:
            grey = photo.convert("L").resize((400, 400))
        mask = Image.new("L", grey.size)
        ImageDraw.Draw(mask).ellipse((95, 70, 305, 365), fill=255)
        return Image.composite(grey, Image.new("L", grey.size, 90), mask)

    (features,) = built_in.model.manifest.features.values()
    prior = Prior(BUILT_IN, features)
    omi = [in_a_grey_oval(SHARED / f"data/omi/images/{number}.jpg") for number in range(1, 7)]
    assert prior.has_seen(features_of(built_in.model, omi))
    london = sorted((SHARED / "data/london/neutral_front").iterdir())[:6]
    assert not prior.has_seen(features_of(built_in.model, london))


def test_the_feature_code_has_not_drifted_from_it():
    """If this fails, undo the change or run `make built-in`."""
    shipped, now = read_arrays(BUILT_IN / PROBE), probe_features(BUILT_IN)
    assert shipped.keys() == now.keys()
    for part, values in shipped.items():
        limit = 0.001 if "float32" in part else 0.08
        assert np.linalg.norm(now[part] - values) < limit * np.linalg.norm(values), part


def test_ordinary_files_score_like_the_clean_jpeg(built_in, portrait, tmp_path):
    def save(image, name, **options):
        image.save(tmp_path / name, quality=95, **options)

    save(portrait, "0 clean.jpg")
    undo = ["FLIP_LEFT_RIGHT", "ROTATE_180", "FLIP_TOP_BOTTOM", "TRANSPOSE", "ROTATE_90"]
    for tag, name in enumerate([*undo, "TRANSVERSE", "ROTATE_270"], start=2):
        exif = Image.Exif()
        exif[0x0112] = tag
        save(portrait.transpose(Image.Transpose[name]), f"exif {tag}.JPG", exif=exif)
    save(portrait.convert("CMYK"), "cmyk.jpg")
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    save(Image.merge("RGB", portrait.split()[::-1]), "profile.jpg", icc_profile=swapped)
    save(portrait.quantize(256), "palette.png")
    hidden = Image.new("RGBA", (2 * portrait.width, portrait.height))
    hidden.paste(Image.merge("RGBA", [*portrait.split(), Image.new("L", portrait.size)]), (512, 0))
    hidden.paste(portrait)
    save(hidden, "second face hidden.png")
    for suffix in ("webp", "avif", "HEIC"):
        save(portrait, f"é.{suffix}")
    table = built_in.predict(tmp_path)
    assert len(table) == len(list(tmp_path.iterdir()))
    moves = np.abs(perceived(table) - perceived(table)[0]).mean(axis=1)
    assert moves.max() < 2, dict(zip(table.file, moves, strict=True))


def test_a_face_scores_the_same_alone_in_a_batch_and_from_its_saved_crop(
    built_in, portrait, tmp_path
):
    portrait.save(tmp_path / "a.png")
    batch = built_in.predict([np.asarray(portrait), ImageOps.mirror(portrait), tmp_path / "a.png"])
    alone = perceived(built_in.predict(portrait))
    np.testing.assert_allclose(perceived(batch)[[0, 2]], alone[[0, 0]], atol=0.01)
    main(["predict", str(tmp_path / "a.png"), "--save-crops", str(tmp_path / "crops")])
    again = built_in.predict(tmp_path / "crops/a_face1.png", aligned=True)
    np.testing.assert_allclose(perceived(again), alone, atol=0.01)


def test_what_is_no_face_gets_no_scores_or_is_unusual(built_in, portrait):
    noise = np.random.default_rng(0).integers(0, 256, (300, 300, 3), dtype=np.uint8)
    table = built_in.predict([noise, portrait.reduce(5)], intervals=True, embeddings=True)
    assert table.status.tolist() == ["no_face", "unusual"]
    assert table.iloc[0].filter(regex="perceived|embedding|box").isna().all()
    assert "pixels wide" in table.reason[1]
    assert built_in.predict(noise, aligned=True).status.item() == "unusual"


@pytest.mark.parametrize(
    "words",
    [("perceived_gender", "feminine", "masculine"), ("perceived_warm", "amfd"), ("Never checked",)],
)
def test_traits_lists_directions_and_accuracy(capsys, words):
    main(["traits"])
    lines = capsys.readouterr().out.splitlines()
    assert sum(line.startswith("perceived_") for line in lines) == len(
        load_manifest(BUILT_IN).traits
    )
    assert any(all(word in line for word in words) for line in lines)
