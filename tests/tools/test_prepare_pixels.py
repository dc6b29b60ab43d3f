"""The pixels that `impressions prepare` writes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage

from face_impressions import InputError
from face_impressions.cli import main
from face_impressions.photos.listed_face import ListedFace
from face_impressions.tools.prepare.heads import Framing, common_framing, find_head
from face_impressions.tools.prepare.luminance import equalising_table
from face_impressions.tools.prepare.motion import optical_flow
from face_impressions.tools.prepare.rendering import render_versions
from face_impressions.tools.prepare.stimuli import prepare_stimuli
from face_impressions.tools.prepare.style import Style
from toy import SHARED

LONDON = SHARED / "data/london"
needs_london = pytest.mark.skipif(not LONDON.is_dir(), reason="needs the London Set")

# The centres of the portrait's eyes.
EYES = np.array([222 + 191j, 307 + 187j])
# The right half of the outline of her head, below the cap's crown, and of her shoulders.
OUTLINE = [(300, 92), (362, 92), (368, 170), (374, 200), (358, 262), (332, 300), (328, 325)]
OUTLINE += [(400, 362), (480, 395), (511, 480), (511, 599)]
BACKDROP, LIME = (190, 205, 215), (0, 255, 0)
FRAMING = Framing((320, 400), 70, 170)
ON_LIME = Style(FRAMING.size, background="lime")


@pytest.fixture
def photos(portrait, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("photos/b").mkdir(parents=True)
    portrait.save("photos/=a.jpg")
    tilted = portrait.resize((900, 1055)).rotate(17, Image.Resampling.BICUBIC, expand=True)
    tilted.point(lambda level: 0.6 * level).save("photos/b/a.jpg")


@pytest.fixture
def cut_out(portrait):
    """The portrait with an alpha of our own drawing, which is thus the truth about her outline."""
    alpha = Image.new("L", portrait.size)
    left_half = [(528 - x, y) for x, y in reversed(OUTLINE)]
    ImageDraw.Draw(alpha).polygon(OUTLINE + left_half, 255)
    return Image.merge("RGBA", [*portrait.split(), alpha])


@pytest.fixture
def save(tmp_path):
    def saved(image, name="photo"):
        image.save(path := tmp_path / f"{name}.png", compress_level=1)
        return path

    return saved


def prepare(arguments, out):
    main(["prepare", *arguments.split(), "--out", out])
    return pd.read_csv(f"{out}/stimuli.csv", keep_default_na=False)


def spot(image, colour):
    """The centre of the pixels of one pure colour."""
    rows, columns = np.nonzero(np.abs(np.asarray(image, int) - colour).max(axis=2) < 90)
    return complex(columns.mean() + 0.5, rows.mean() + 0.5)


def flattened(image, colour=BACKDROP):
    return Image.alpha_composite(Image.new("RGBA", image.size, colour), image).convert("RGB")


def head_of(path, oval=False):
    return find_head(ListedFace(path), oval)


def render(head, style=ON_LIME, version=None, framing=FRAMING):
    (rendered,) = render_versions(head, [version or head.photo], framing, style)
    return rendered


def aligned(head, image, save):
    """Where a picture of the photo's size lies in the stimulus."""
    return np.asarray(render(replace(head, photo=save(image, "truth")), Style()).image)


def near(image, colour, levels=25):
    return np.abs(np.asarray(image, int) - colour).max(axis=2) <= levels


def inner(region, pixels=2):
    return ndimage.binary_erosion(region, iterations=pixels)


def with_jaw(image, pixels):
    """Move each side of the jaw outwards by about so many pixels, and nothing above the eyes."""
    rows, columns = np.indices((image.height, image.width), float)
    across = (columns - 264) / 85
    bump = (1 - ((rows - 275) / 70) ** 2).clip(0) * (1 - (across / 2) ** 2).clip(0)
    sources = rows, columns - pixels * across * bump / 0.75
    bands = [ndimage.map_coordinates(np.asarray(band), sources, order=1) for band in image.split()]
    return Image.fromarray(np.dstack(bands))


@pytest.mark.parametrize(("scale", "degrees"), [(1, 0), (5, -20), (0.8, 90)])
def test_the_eyes_land_on_their_target(portrait, tmp_path, scale, degrees):
    pixels, colours = np.array(portrait.convert("L").convert("RGB")), [(255, 0, 0), (0, 255, 0)]
    for eye, colour in zip(EYES, colours, strict=True):
        row, column = int(eye.imag), int(eye.real)
        pixels[row - 2 : row + 2, column - 2 : column + 2] = colour
    photo = ImageOps.scale(Image.fromarray(pixels), scale).rotate(degrees, expand=True)
    photo.save(tmp_path / "a.jpg", quality=95, subsampling=0)
    prepare_stimuli(tmp_path / "a.jpg", tmp_path / "out", size=(400, 500), eyes=(80, 220))
    stimulus = Image.open(tmp_path / "out/a.png")
    assert stimulus.size == (400, 500)
    for colour, target in zip(colours, (160 + 220j, 240 + 220j), strict=True):
        assert abs(spot(stimulus, colour) - target) < 0.01 * 400


def test_detail_comes_from_the_full_resolution(portrait, tmp_path):
    pixels = np.array(ImageOps.scale(portrait, 6))
    pixels[1300:1500, 1300:1450] = 255 * (np.arange(150) // 2 % 2)[:, None]
    Image.fromarray(pixels).save(tmp_path / "a.jpg", quality=95)
    prepare_stimuli(tmp_path / "a.jpg", tmp_path / "out", size=(800, 800), eyes=(510, 300))
    stripes = np.asarray(Image.open(tmp_path / "out/a.png").convert("L"))[500:600, 120:220]
    assert stripes.std() > 80


@pytest.mark.parametrize("grey", [True, False])
def test_faces_in_an_oval_are_equal_in_luminance_and_contrast(photos, grey):
    options = "photos --size 200 250 --oval --equalise --background black"
    table = prepare(f"{options} --grey" if grey else options, "stimuli")
    images = [Image.open(file) for file in table.stimulus]
    assert {image.mode for image in images} == {"L" if grey else "RGB"}
    levels = np.array([image.convert("L") for image in images])
    oval = ndimage.binary_erosion(ndimage.binary_fill_holes(levels.any(axis=0)), iterations=1)
    assert 0.4 < oval.mean() < 0.7
    assert np.ptp(levels[:, oval].mean(axis=1)) < 1
    assert np.ptp(levels[:, oval].std(axis=1)) < 1
    assert "Willenbockel" in Path("stimuli/methods.txt").read_text()


@pytest.mark.parametrize("seed", range(4))
def test_equalising_reaches_its_target_in_spite_of_clipping(seed):
    rng = np.random.default_rng(seed)
    face = rng.gamma(2, 20, (5000, 1)).clip(0, 255).astype(np.uint8)
    target = rng.uniform(140, 200), rng.uniform(30, 45)
    table = equalising_table(face, target)
    assert (np.diff(table.astype(int)) >= 0).all()
    assert (table[face] == 255).any()
    # Rounding to whole levels can cost half a level.
    np.testing.assert_allclose([table[face].mean(), table[face].std()], target, atol=0.5)


def test_a_background_replaces_the_scene_and_leaves_the_face(photos):
    plain = np.asarray(Image.open(prepare("photos/=a.jpg --size 200 250", "plain").stimulus[0]))
    pixels = np.asarray(
        Image.open(prepare("photos/=a.jpg --size 200 250 --background lime", "lime").stimulus[0])
    )
    assert (pixels[:150, :10] == [0, 255, 0]).all()
    assert (pixels[:150, -10:] == [0, 255, 0]).all()
    np.testing.assert_array_equal(pixels[110:190, 75:125], plain[110:190, 75:125])


def test_the_backdrop_goes_from_between_strands_of_hair_and_the_person_stays(cut_out, save):
    draw = ImageDraw.Draw(cut_out)
    for step in range(4):
        for side in (-1, 1):
            strand = [(95, 130), (112 + 9 * step, 220), (85 + 13 * step, 320)]
            draw.line([(264 + side * x, y) for x, y in strand], (45, 30, 20, 255), 4)
    head = head_of(save(flattened(cut_out)))
    truth = aligned(head, cut_out.getchannel("A"), save)[..., 0]
    made, plain = render(head), render(head, Style()).image
    assert near(made.image, LIME)[inner(truth == 0, 1)].mean() > 0.999
    assert near(made.image, np.asarray(plain))[inner(truth == 255)].mean() > 0.999
    assert made.warnings == []


@pytest.mark.parametrize("luminance", [None, (110, 40)])
@pytest.mark.parametrize("oval", [False, True])
def test_what_was_transparent_takes_the_background(cut_out, save, oval, luminance):
    ImageDraw.Draw(cut_out).rectangle((290, 235, 315, 260), (0, 0, 0, 0))
    head = head_of(save(cut_out), oval)
    truth = aligned(head, cut_out.getchannel("A"), save)[..., 0]
    made = render(head, replace(ON_LIME, oval=oval, luminance=luminance))
    assert near(made.image, LIME, 0)[truth == 0].all()
    seen = FRAMING.oval() == 1 if oval else True
    assert not near(made.image, LIME)[(truth == 255) & seen].any()
    if luminance:
        np.testing.assert_allclose(made.luminance, luminance, atol=0.5)


def test_a_half_transparent_edge_keeps_no_white(cut_out, save):
    ImageDraw.Draw(cut_out).rectangle((375, 110, 400, 300), (100, 50, 0, 128))
    head, on_black = head_of(save(cut_out)), replace(ON_LIME, background="black")
    expected = aligned(head, flattened(cut_out, "black"), save)
    made = render(head, on_black).image
    is_half = near(expected, (50, 25, 0), 1)
    assert inner(is_half).sum() > 1000
    assert near(made, expected, 2)[inner(is_half)].all()
    assert (np.asarray(made, int) - expected).max() < 12


def test_the_oval_is_the_same_for_each_face_and_shows_no_backdrop(cut_out, save):
    style, outside = replace(ON_LIME, oval=True), FRAMING.oval() == 0
    for photo in (cut_out, ImageOps.mirror(cut_out).rotate(8)):
        made = render(head_of(save(flattened(photo)), oval=True), style)
        assert near(made.image, LIME, 0)[outside].all()
        assert not near(made.image, LIME)[FRAMING.oval() == 1].any()
        assert not near(made.image, BACKDROP, 10).any()
        assert made.warnings == []


def test_a_jaw_too_narrow_for_the_oval_shows_no_backdrop_and_is_reported(cut_out, save):
    head = head_of(save(flattened(cut_out)), oval=True)
    narrow = save(flattened(with_jaw(cut_out, -22)), "narrow")
    made = render(head, replace(ON_LIME, oval=True), narrow)
    assert near(render(head, Style(), narrow).image, BACKDROP, 10)[FRAMING.oval() == 1].sum() > 100
    assert near(made.image, BACKDROP, 10).sum() < 5
    assert made.warnings == ["the head does not fill the oval"]
    equalised = render(head, replace(ON_LIME, oval=True, luminance=(110, 40)), narrow)
    skin = (FRAMING.oval() == 1) & ~ndimage.binary_dilation(near(made.image, LIME, 90))
    levels = np.asarray(equalised.image.convert("L"))[skin]
    np.testing.assert_allclose([levels.mean(), levels.std()], (110, 40), atol=1)


def test_clipping_is_reported_where_there_is_some(cut_out, save):
    head = head_of(save(flattened(cut_out)))
    mean, sd = head.luminance
    assert render(head, Style(luminance=(mean - 5, 0.8 * sd))).warnings == []
    harsh = render(head, Style(luminance=(mean, 2 * sd)))
    assert "equalising clipped pixels to black or white" in harsh.warnings
    darker = render(head, Style(luminance=(mean - 40, 0.5 * sd)))
    assert darker.warnings == ["equalising made the skin much lighter or darker"]


def test_a_person_who_blends_into_the_scene_is_reported(cut_out, portrait, save):
    scene = ImageOps.scale(portrait, 2).crop((0, 600, 512, 1200)).convert("RGBA")
    head = head_of(save(Image.alpha_composite(scene, cut_out).convert("RGB")))
    assert "the person may not be cleanly cut from the background" in render(head).warnings


@pytest.mark.parametrize("count", [1, 5, 40])
@pytest.mark.parametrize("reach", [{"half_width": 3.0}, {"top": 3.2}])
def test_one_outlier_does_not_shrink_the_set_and_is_reported(cut_out, save, count, reach):
    head = head_of(save(flattened(cut_out)))
    outlier = replace(head, **reach)
    framing = common_framing([head] * count + [outlier], ON_LIME)
    assert framing == common_framing([head] * count, ON_LIME)
    assert render(head, framing=framing).warnings == []
    assert render(outlier, framing=framing).warnings == ["the frame cuts off part of the head"]
    assert common_framing([head, outlier, outlier], ON_LIME).holds(outlier)
    assert common_framing([head], replace(ON_LIME, eyes=(framing.distance, framing.row))) == framing


@pytest.mark.parametrize("transparent", [False, True])
@pytest.mark.parametrize("pixels", [-12, 16])
def test_an_edited_jaw_is_neither_clipped_nor_fringed(cut_out, save, pixels, transparent):
    head = head_of(save(cut_out if transparent else flattened(cut_out)))
    edited = with_jaw(cut_out, pixels)
    version = save(flattened(edited, "white" if transparent else BACKDROP), "version")
    before, truth = (
        aligned(head, each.getchannel("A"), save)[..., 0] for each in (cut_out, edited)
    )
    moved = (inner(truth == 0, 1) & (before == 255)) | (inner(truth == 255, 1) & (before == 0))
    assert moved.sum() > 100
    is_lime = near(render(head, version=version).image, LIME)
    assert (is_lime == (truth == 0))[moved].mean() > 0.98


@pytest.mark.parametrize("luminance", [None, (110, 40)])
def test_versions_differ_only_where_their_photos_do(cut_out, save, luminance):
    head, style = head_of(save(flattened(cut_out))), replace(ON_LIME, luminance=luminance)
    versions = [save(flattened(with_jaw(cut_out, pixels)), pixels) for pixels in (-9, 0, 9)]
    made = list(render_versions(head, versions, FRAMING, style))
    images = np.array([each.image for each in made])
    np.testing.assert_array_equal(images[1], render(head, style).image)
    np.testing.assert_array_equal(images[2], render(head, style, versions[2]).image)
    plain = np.array([each.image for each in render_versions(head, versions, FRAMING, Style())])
    same = (plain == plain[0]).all(axis=(0, 3))
    if luminance:
        np.testing.assert_allclose([each.luminance for each in made], [luminance] * 3, atol=0.5)
        same &= ~FRAMING.within(head.outline, 1.15)  # each face needs a table of its own
    assert 0.6 < same.mean() < 1
    assert (images == images[0])[:, same].all()


def test_a_large_jpeg_and_its_copy_as_a_png_give_one_stimulus(portrait, tmp_path, save):
    ImageOps.scale(portrait, 3).save(photo := tmp_path / "a.jpg")
    head, copy = head_of(photo), save(Image.open(photo))
    np.testing.assert_array_equal(render(head, version=copy).image, render(head).image)


def test_a_version_of_another_size_is_refused(portrait, save):
    with pytest.raises(InputError, match="it is not the size of"):
        render(head_of(save(portrait)), version=save(portrait.reduce(2), "small"))


@pytest.mark.parametrize("seed", range(3))
def test_optical_flow_finds_a_known_shift(portrait, seed):
    shift = np.random.default_rng(seed).uniform(-6, 6, 2)
    face = np.asarray(portrait)[100:340, 150:380]
    flow = optical_flow(ndimage.shift(face, [*shift, 0], order=1, mode="nearest"), face, 85)
    assert np.percentile(abs(flow + shift[:, None, None])[:, 20:-20, 20:-20], 90) < 0.5


@needs_london
@pytest.mark.parametrize("person", ["001", "042", "127"])
def test_a_turned_head_keeps_its_size(person):
    views = "neutral_front", "neutral_left_3quarter"
    front, turned = (head_of(next((LONDON / view).glob(f"{person}_*"))) for view in views)
    assert np.ptp(turned.outline.imag) == pytest.approx(np.ptp(front.outline.imag), rel=0.1)


@needs_london
@pytest.mark.parametrize(("person", "oval"), [(1, False), (39, False), (127, True), (139, True)])
def test_no_backdrop_is_left_beside_a_real_head(person, oval):
    head = head_of(LONDON / f"neutral_front/{person:03}_03.jpg", oval)
    framing = Framing((512, 640), 117, 345)
    made = np.asarray(render(head, Style(oval=oval, background="black"), framing=framing).image)
    plain = np.asarray(render(head, Style(), framing=framing).image)
    backdrop = near(made, plain[345, 10], 35) & (np.ptp(made, axis=2) < 14)
    backdrop[:400, 170:342] = False  # the eyes' whites
    assert ndimage.binary_opening(backdrop[200:560], np.ones((2, 2))).sum() < 10
