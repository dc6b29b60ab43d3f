"""Editing photos: what an edit changes, what it must leave alone, and the files that it writes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw

from face_impressions import Editor, InputError, prepare_stimuli
from face_impressions.cli import main
from face_impressions.photos.naming import distinct_stems
from face_impressions.tools.edit import landmarks
from face_impressions.tools.edit.canvas import Canvas
from face_impressions.tools.edit.directions import STEP
from face_impressions.tools.edit.portrait import Portrait
from face_impressions.tools.edit.proportions import FIXED, MEASURES, PROPORTIONS, mesh_of
from face_impressions.tools.edit.strength import Strength
from face_impressions.vision.crops import largest_face

pytestmark = pytest.mark.filterwarnings("ignore:.*(weak|not been measured)")
EDITOR = Editor.load()
SPACE = EDITOR.directions.space
STORED = Path(__file__).with_name("editors")


@pytest.fixture
def photo(portrait, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    portrait.save("a.png")
    return "a.png"


def edit(arguments):
    main(["edit", *arguments.split()])


def inside(portrait, part):
    crop, mask = largest_face(portrait), Image.new("1", portrait.size)
    corners = crop.frame.points(crop.points[part])
    ImageDraw.Draw(mask).polygon([(each.real, each.imag) for each in corners], 1)
    return np.asarray(mask)


def with_strength(trait, *values):
    return Editor(replace(EDITOR.directions, strengths={trait: Strength(*values)}))


def test_the_mirror_pairs_match_on_a_real_face(portrait):
    points = largest_face(portrait).points
    width, partners = np.ptp(points.real), points[landmarks.MIRROR]
    assert np.abs(points.imag - partners.imag).max() < 0.05 * width
    assert np.ptp(points.real + partners.real) < 0.2 * width


def test_each_deformation_changes_its_own_proportion_and_nothing_that_is_fixed():
    changed = SPACE.deformations @ MEASURES.T / SPACE.units
    np.testing.assert_allclose(changed, np.eye(len(PROPORTIONS)), atol=0.01)
    fixed = SPACE.deformations @ np.array([each.weights() for each in FIXED]).T
    assert np.abs(fixed).max() < 0.02 * SPACE.units.min()


@pytest.mark.parametrize("left", [0, 170])
def test_a_pixel_goes_where_its_landmark_goes_even_if_the_photo_cuts_the_face(portrait, left):
    crop = largest_face(portrait)
    points = crop.frame.points(crop.points) - left
    rows, columns = np.indices((portrait.height, portrait.width - left))
    spot = 255 * np.exp(-(np.abs(columns + 1j * rows - points[1]) ** 2) / 8)
    canvas = Canvas(Image.fromarray(spot.astype(np.uint8)).convert("RGB"), points)
    moved = np.asarray(canvas.edited(np.full(len(points), 3 - 5j)))[..., 0]
    centre = ((columns + 1j * rows) * moved).sum() / moved.sum()
    assert centre == pytest.approx(points[1] + 3 - 5j, abs=0.1)


def test_nothing_changes_at_0_or_away_from_the_face_and_detail_and_skin_tone_stay(portrait):
    grain = np.random.default_rng(0).normal(0, 6, (1200, 1024, 1))
    pixels = (np.asarray(portrait.resize((1024, 1200))) * 0.8 + 25 + grain).astype(np.uint8)
    np.testing.assert_array_equal(EDITOR.edit(pixels, "trustworthy", 0), pixels)
    edited = np.asarray(EDITOR.edit(pixels, "dominant", 2))
    np.testing.assert_array_equal(edited[850:], pixels[850:])
    before, after = (each[350:600, 400:650].astype(int) for each in (pixels, edited))
    assert np.abs(after - before).mean() > 3
    assert 0.85 < np.diff(after).std() / np.diff(before).std() < 1.15
    assert np.abs(np.median(after, (0, 1)) - np.median(before, (0, 1))).max() <= 3


def test_a_tilted_face_gets_the_proportions_that_were_asked_for(portrait):
    tilted = portrait.rotate(25, Image.Resampling.BICUBIC)
    pictures = (EDITOR.edit(tilted, "weight", amount) for amount in (-1.5, 1.5))
    low, high = SPACE.proportions(np.array([mesh_of(largest_face(each)) for each in pictures]))
    asked = EDITOR.directions.steps[EDITOR.traits.index("weight")]
    assert np.corrcoef(high - low, asked)[0, 1] > 0.5


def test_colour_is_asked_for_and_spares_the_lips_teeth_and_eyes(portrait):
    face, gains = Portrait.open(portrait, SPACE), np.full((landmarks.LANDMARKS, 3), -0.5)
    changed = (np.asarray(face.edited(np.zeros(len(PROPORTIONS)), gains)) != portrait).any(axis=2)
    for part in (landmarks.LIPS, landmarks.LEFT_EYE, landmarks.RIGHT_EYE):
        assert not changed[inside(portrait, part)].any()
    skin = inside(portrait, landmarks.OUTLINE)
    assert changed[skin].mean() > 0.6
    assert not changed[~skin].any()
    darker = np.asarray(EDITOR.edit(portrait, "skin-color", 1, colour=True))
    assert 0.94 < darker[skin].mean() / np.asarray(portrait)[skin].mean() < 0.99


def test_a_proportion_stops_at_the_range_of_real_faces_and_too_large_an_edit_is_refused(portrait):
    own = SPACE.limits[1] + np.r_[-1, 2, np.full(len(PROPORTIONS) - 2, -3)]
    allowed = SPACE.within_limits(own, np.full(len(own), 4))
    np.testing.assert_allclose(allowed[:3], [2, 0, 4], atol=1e-9)
    measured = SPACE.proportions(mesh_of(largest_face(portrait))[None])[0]
    narrow = replace(SPACE, limits=measured + np.array([[-0.2], [0.2]]))
    editor = Editor(replace(EDITOR.directions, space=narrow))
    editor.edit(portrait, "dominant", 0.2)
    with pytest.raises(InputError, match="would leave the range of real faces; use a smaller"):
        editor.edit(portrait, "dominant", 2)


def test_a_trait_that_shape_conveys_weakly_warns_and_one_that_it_cannot_is_refused(portrait):
    with pytest.warns(UserWarning, match="is weak: .* 97% of faces, by 0.50 SD"):
        with_strength("smart", 0.97, 0.5, 0.1).edit(portrait, "smart")
    with pytest.warns(UserWarning, match="skin colour move 0.6 times as far"):
        with_strength("smart", 1, 2, 0.6).edit(portrait, "smart")
    with pytest.raises(InputError, match="does not convey perceived smart"):
        with_strength("smart", 0.6, 0.1, 0.1).edit(portrait, "smart")


def test_the_model_sees_the_trait_rise_and_what_is_held_move_less(built_in, portrait):
    edits = [EDITOR.edit(portrait, "dominant", a, hold) for hold in ("", "happy") for a in (-1, 1)]
    change = built_in.predict(edits).filter(like="perceived_").diff().iloc[[1, 3]]
    assert change.perceived_dominant[1] > 1
    assert abs(change.perceived_happy[3]) < abs(change.perceived_happy[1]) / 2


def test_an_editor_of_format_1_opens_and_no_longer_paints_or_opens_the_mouth(portrait):
    editor = Editor.load(STORED / "format-1.safetensors")
    assert editor.traits == ["trustworthy", "age"]
    for steps in editor.directions.shape.values():
        np.testing.assert_allclose(np.linalg.norm(steps, axis=1), STEP)
    assert editor.describe().loc["trustworthy", "mouth corner height"] > 0
    plain = Image.new("RGB", portrait.size, (120, 80, 60))
    face = Portrait(plain, largest_face(portrait), editor.directions.space)
    np.testing.assert_array_equal(face.edited(editor.directions.steps[0]), plain)
    with pytest.warns(UserWarning, match="has not been measured"):
        shaped = editor.edit(portrait, "trustworthy", method="ridge")
    assert shaped != portrait
    assert shaped != editor.edit(portrait, "trustworthy", method="ridge", colour=True)


def test_an_editor_of_format_2_opens_whole(portrait):
    editor = Editor.load(STORED / "format-2.safetensors")
    assert editor.describe()["verdict"].to_dict() == {"trustworthy": "clear", "age": "weak"}
    assert [*editor.directions.shape] == ["response", "prototype", "ridge"]
    assert editor.edit(portrait, "trustworthy", colour=True) != editor.edit(portrait, "trustworthy")


@pytest.mark.parametrize("suffix", ["png", "JPG", "tif", "webp"])
def test_the_file_has_the_photos_size_and_says_that_it_is_edited(photo, portrait, suffix):
    for _ in range(2):
        edit(f"{photo} --trait trustworthy --amount -1 --out b.{suffix}")
    with Image.open(f"b.{suffix}") as image:
        assert image.size == portrait.size
        assert image.getexif()[270] == "Edited by face-impressions: perceived trustworthy -1"


def test_a_sweep_is_a_strip(photo):
    edit(f"{photo} --trait Dominant --sweep")
    with Image.open("a_perceived_dominant_sweep.png") as strip:
        assert strip.width > 4 * strip.height


def test_two_photos_of_one_name_never_write_one_file(photo):
    Path("b").mkdir()
    Path("b/a.png").write_bytes(Path(photo).read_bytes())
    edit("a.png --trait dominant")
    with pytest.raises(SystemExit, match="would be replaced"):
        edit("b/a.png --trait dominant")
    edit("b/a.png --trait dominant --force")
    names = ["p/a/x.jpg", "p/b/X.jpg", "p/b/y.jpg", "p/b/y.png", "p/z.jpg"]
    assert [*distinct_stems(map(Path, names)).values()] == ["a_x", "b_X", "b_y_jpg", "b_y_png", "z"]


def test_a_folder_gets_a_file_for_each_photo_and_amount_and_the_scores_reached(
    photo, built_in, capsys
):
    Path("=in").mkdir()
    Path(photo).rename("=in/=a.png")
    Path("=in/notes.txt").write_text("no photo")
    edit("=in --trait trustworthy --amount -2 0 2 --out =in/out")
    assert "3 of 6 edits" in (said := capsys.readouterr().out)
    assert "notes.txt at -2 and 0 and 2 (not an image" in said
    table = pd.read_csv("=in/out/edits.csv")
    assert [*table][:5] == ["source", "file", "trait", "amount", "perceived_trustworthy"]
    assert set(table.model) == {built_in.version}
    made = table.dropna(subset="file")
    assert made.perceived_trustworthy.is_monotonic_increasing
    scores = built_in.predict(f"=in/out/{made.file[2][1:]}")
    assert made.perceived_trustworthy[2] == pytest.approx(scores.perceived_trustworthy[0], abs=0.01)
    assert len(EDITOR.edit_folder("=in", "=in/out", "dominant", [1])) == 2
    both = pd.read_csv("=in/out/edits.csv").dropna(subset="file")
    assert both.trait.tolist() == [*3 * ["trustworthy"], "dominant"]
    assert both.file[:3].tolist() == made.file.tolist()


def test_other_options_are_another_condition_and_another_editor_is_refused(photo):
    edit("a.png --trait dominant --amount 1 --out e")
    plain = Path("e/a_perceived_dominant_+1.png").read_bytes()
    for options in ("--hold happy", "--colour", "--method ridge", ""):
        edit(f"a.png --trait dominant --amount 1 --out e {options}")
    table = pd.read_csv("e/edits.csv")
    assert table.condition.tolist() == [
        f"dominant_1{ending}" for ending in ("_hold_happy", "_colour", "_ridge", "")
    ]
    assert {path.name for path in Path("e").glob("*.png")} == {*table.file, "sheet.png"}
    assert len({Path("e", name).read_bytes() for name in table.file}) == 4
    other = Editor(replace(EDITOR.directions, shape={"response": -EDITOR.directions.steps}))
    with pytest.raises(
        InputError, match=r"it lists a_perceived_dominant_\+1\.png.* another editor"
    ):
        other.edit_folder("a.png", "e", "dominant", [1])
    assert Path("e/a_perceived_dominant_+1.png").read_bytes() == plain


def test_a_table_keeps_its_conditions_through_two_edits_and_a_deleted_picture(photo):
    Path("t.csv").write_text("file,condition,block,email\na.png,high,1,a@b.org\n")
    edit("t.csv --trait dominant --amount -1 1 --keep block --out e")
    assert "a@b.org" not in Path("e/edits.csv").read_text()
    Path("e/a_perceived_dominant_-1.png").unlink()
    edit("e/edits.csv --trait happy --amount 1 --out f")
    stimuli = prepare_stimuli("f/edits.csv", "s", size=(64, 80))
    row = stimuli.table[["condition", "original", "block"]].to_numpy().tolist()
    assert row == [["high_dominant_1_happy_1", "a.png", 1]]
    assert all(f"Perceived {trait} was" in stimuli.methods for trait in ("dominant", "happy"))


@pytest.mark.parametrize("moved", [False, True])
def test_all_versions_of_a_photo_are_prepared_alike_from_a_table_or_a_folder(photo, moved):
    edit("a.png --trait weight --amount -2 2 --out e")
    if moved:
        Image.new("RGB", (9, 9)).save("a.png")
    for number, given in enumerate(["e/edits.csv", "e"]):
        table = prepare_stimuli(given, f"s{number}", size=(200, 250)).table
        assert sorted(table.condition) == ["weight_-2", "weight_2"]
        assert table.enlargement.nunique() == 1
        thin, heavy = (np.asarray(Image.open(file)) for file in table.stimulus)
        np.testing.assert_array_equal(thin[:40], heavy[:40])
        assert (thin != heavy).any()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.png --trait dominant --out a.png --force", "an input cannot also be an output"),
        ("a.png --trait dominant --out blank.png", "blank.png: would be replaced"),
        ("a.png --trait dominant --out b.txt", "must end in"),
        ("a.png --trait nice", "no trait 'nice'; it has"),
        ("a.png --trait dominant --hold dominant --hold age", "not one that is held"),
        ("a.png --trait dominant --amount 3", "not from -2 to 2"),
        ("a.png --trait dominant --face 2", "there is no face 2"),
        ("a.png --trait dominant --editor a.png", "no editor is stored in it"),
        ("blank.png --trait dominant", "blank.png: no face was found"),
        ("blank.png --trait dominant --out edits", "no photo could be edited. blank.png"),
        (". --trait dominant", "need a folder"),
        (". --trait dominant --out .", "it holds the photos"),
    ],
)
def test_a_bad_request_is_named_and_writes_nothing(photo, tmp_path, arguments, message):
    Image.new("RGB", (99, 99)).save("blank.png")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SystemExit, match=message):
        edit(arguments)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
