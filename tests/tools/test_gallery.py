"""The gallery, in a real browser."""

import csv
import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.spatial.distance import pdist
from scipy.stats import percentileofscore

from browser import (
    CONTROL,
    DOWN,
    END,
    ENTER,
    ESCAPE,
    RIGHT,
    SMALL_WINDOWS,
    UP,
    needs_browser,
    started_browser,
)
from face_impressions import Predictor
from face_impressions.tools.batch.rows import Row
from face_impressions.tools.predict.gallery import gallery_output, thumbnail, write_gallery
from face_impressions.tools.predict.score_table import ScoreTable
from face_impressions.tools.prepare.stimuli import prepare_stimuli
from toy import wait_until

pytestmark = needs_browser

TRAITS = ["gay", "trustworthy", "dominant", "</script>"]
SCORES = np.random.default_rng(0).uniform(0, 100, (5000, len(TRAITS))).round(4)
NAMES = ['=<img src=x onerror="document.title=1">,.jpg', *(f"{n}.jpg" for n in range(1, 5000))]
# No two of these may be taken for each other.
AWKWARD_FACES = [
    ("men/007.jpg", 1), ("women/007.jpg", 1), ("women/007.jpg", 2), ("a_+2.jpg", 1),
    ("a_-2.jpg", 1), ("=a.jpg", 1), ("'=a.jpg", 1), ('é; "b",\n.jpg', 1), ("A_+2.jpg", 1),
]  # fmt: skip
AWKWARD_CONDITIONS = ["+1 SD", "None", "007", "=1+1", "'-1", 'ü; "x", y', "<b>", "NA", ""]
# Normal vision, then protanopia, deuteranopia and tritanopia (Machado, Oliveira & Fernandes, 2009).
VISION = [
    np.eye(3),
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
]


def write_faces(path, faces, traits=TRAITS):
    picture = thumbnail(Image.new("RGB", (9, 9)))
    rows = [
        Row(file, "ok", "", face, (10 * face, 0, 10 * face + 9, 9), scores, picture)
        for (file, face), scores in zip(faces, SCORES[:, : len(traits)], strict=False)
    ]
    ends = [(f"not {trait}", f"very {trait}") for trait in traits]
    model = SimpleNamespace(scale=np.tile([[0], [100]], len(traits)), scale_ends=ends)
    layout = ScoreTable.of(traits, "v7", (), (), intervals=False)
    write_gallery(lambda: rows, model, layout, gallery_output(path))
    return path


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with started_browser(tmp_path_factory.mktemp("downloads")) as browser:
        yield browser


@pytest.fixture(scope="module")
def large_page(tmp_path_factory):
    return write_faces(tmp_path_factory.mktemp("page") / "g.html", [(name, 1) for name in NAMES])


@pytest.fixture
def page(browser, large_page):
    browser.open(large_page)
    return browser


@pytest.fixture
def small_page(browser, tmp_path):
    browser.open(write_faces(tmp_path / "g.html", AWKWARD_FACES))
    return browser


def choose(page, conditions):
    """Give the first cards these conditions."""
    for place, condition in enumerate(conditions, start=1):
        page.fill("#condition", condition)
        page.click(f"#grid button:nth-child({place})")


def conditions_on_cards(page):
    tags = page.each("#grid mark", "e.textContent")
    return [tag[2:].replace("no condition", "") if tag else None for tag in tags]


def load(page, path):
    page.value("document.getElementById('message').textContent = ''")
    page.act_on("#file", "value", text=str(path))
    return wait_until(lambda: page.texts("#message")[0])


def load_rows(page, path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return load(page, path)


def limits(page):
    return page.each("#filters input", "e.valueAsNumber")


def test_it_opens_offline_on_core_traits_with_their_ends_and_percentiles(page):
    (text,) = page.texts("main")
    assert "perceived gay" not in page.texts("#grid")[0] + page.texts("#detail")[0]
    assert "not trustworthy\nvery trustworthy" in text
    assert f"percentile {percentileofscore(SCORES[:, 1], SCORES[0, 1], 'mean'):.0f}" in text
    assert page.texts("#grid b") == NAMES[:120]
    assert page.value("document.title").startswith("Choose faces")
    assert page.value("performance.getEntriesByType('resource').length") == 0


def test_the_keyboard_alone_sorts_filters_selects_and_saves(page):
    page.tab_to("#sort")
    page.press(DOWN * 3)
    page.tab_to("#add-filter")
    page.press(ENTER + "50")
    expected = [n for n in np.argsort(-SCORES[:, 2], kind="stable") if SCORES[n, 1] >= 50]
    assert len(set(SCORES[expected[:120], 2])) < 120  # there is a tie, which keeps the files' order
    assert page.texts("#grid b") == [NAMES[n] for n in expected[:120]]
    page.tab_to("#condition")
    page.press("high")
    page.tab_to("#grid button")
    page.press(f" {RIGHT} {RIGHT}  {END}{ENTER}")
    assert page.texts("#counts") == [f"{len(expected):,} of 5,000 faces match. 3 selected."]
    assert page.texts("#conditions .tag") == ["● high: 3"]
    page.tab_to("#save")
    page.press(ENTER)
    saved, chosen = pd.read_csv(page.saved()), [*expected[:2], expected[-1]]
    assert saved.file.tolist() == [NAMES[n] for n in chosen]
    assert set(zip(saved.condition, saved.model, strict=True)) == {("high", "v7")}
    np.testing.assert_allclose(saved.perceived_dominant, SCORES[chosen, 2])


def test_a_box_on_the_scatter_plot_filters_and_a_saved_name_stays_text(page):
    choose(page, ["high"])
    page.drag("#plot", (0, -60), (90, 20))
    left, right, low, high = limits(page)
    inside = ((SCORES[:, 1:3] >= [left, low]) & (SCORES[:, 1:3] <= [right, high])).all(axis=1)
    assert 100 < inside.sum() < 1000
    assert page.texts("#counts")[0].startswith(f"{inside.sum()} of 5,000")
    assert f"r = {np.corrcoef(SCORES[inside, 1:3].T)[0, 1]:.2f}" in page.texts("#plot-caption")[0]
    page.click("#save")
    assert pd.read_csv(page.saved()).file.tolist() == ["'" + NAMES[0]]


def test_a_box_narrows_a_typed_filter_and_replaces_only_an_earlier_box(page):
    page.click("#add-filter")
    page.press("50")
    for corner in ((100, 20), (60, 80)):
        page.drag("#plot", (-80, -60), corner)
        typed, _, left, right, low, high = limits(page)
        assert left < typed == 50 < right
        inside = ((SCORES[:, 1:3] >= [50, low]) & (SCORES[:, 1:3] <= [right, high])).all(axis=1)
        assert page.texts("#counts")[0].startswith(f"{inside.sum():,} of 5,000")
    page.fill("#filters div:last-child input", "40")
    page.drag("#plot", (-80, -60), (100, 20))
    assert limits(page)[:4] == [50, None, 40, high]


def test_select_all_changes_conditions_and_every_change_can_be_undone(small_page, tmp_path):
    page, states = small_page, []

    def expect(*conditions):
        states.append([*conditions, *[None] * (len(AWKWARD_FACES) - len(conditions))])
        assert conditions_on_cards(page) == states[-1]

    expect()
    choose(page, ["hihg"])
    expect("hihg")
    page.fill("#condition", "")
    page.click("#select-all")
    expect("hihg", *[""] * 8)
    page.fill("#condition", "high")
    page.click("#show [value$=hihg]", "#select-all", "#show [value=all]")
    assert page.texts("#message") == ["Added 0 faces to high, and moved 1 there from hihg."]
    expect("high", *[""] * 8)
    load_rows(page, tmp_path / "a.csv", [["file", "face", "condition"], ["men/007.jpg", 1, "low"]])
    expect("low")
    page.click("#clear")
    expect()
    for state in states[-2::-1]:
        page.click("#undo")
        assert conditions_on_cards(page) == state
    for state in states[1:]:
        page.press("y", holding=CONTROL)
        assert conditions_on_cards(page) == state
    page.press("z", holding=CONTROL)
    assert conditions_on_cards(page) == states[-2]


def test_blank_conditions_are_saved_only_when_the_user_says_so(small_page):
    choose(small_page, ["high", " "])
    small_page.click("#save")
    assert small_page.texts("#blanks p") == ["There is no condition for 1 of the 2 selected faces."]
    small_page.press(f"{ENTER} {ENTER}{ESCAPE}")
    small_page.click("#save", "#cancel-save")
    assert small_page.texts("#message") == [""]
    small_page.click("#save", "#keep-blanks")
    assert pd.read_csv(small_page.saved(), na_filter=False).condition.tolist() == ["high", ""]
    small_page.click("#save")
    small_page.press("low" + ENTER)
    assert pd.read_csv(small_page.saved()).condition.tolist() == ["high", "low"]


def test_a_selection_loads_as_it_was_typed_even_after_other_programs_saved_it(small_page, tmp_path):
    page = small_page
    choose(page, AWKWARD_CONDITIONS)
    page.click("#save", "#keep-blanks")
    saved = page.saved()
    with saved.open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    assert [row[2] for row in rows[1:5]] == ["'+1 SD", "None", "007", "'=1+1"]
    page.click("#clear")
    assert load(page, saved) == "Loaded 9 faces from saved.csv."
    assert conditions_on_cards(page) == AWKWARD_CONDITIONS
    # Excel's formats. The rows and the columns have moved, and there is a new column.
    rows = [[*row[2::-1], *row[3:], "note"] for row in (rows[0], *rows[:0:-1])] + [["", ""]]
    for encoding, delimiter in (("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")):
        page.click("#clear")
        load_rows(page, tmp_path / "excel.csv", rows, encoding, delimiter=delimiter)
        assert conditions_on_cards(page) == AWKWARD_CONDITIONS
        assert page.texts("#unfit") == [""]


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_a_selection_loads_after_r_saved_it(small_page, tmp_path):
    choose(small_page, ["+1 SD", "007", ""])
    small_page.click("#save", "#keep-blanks")
    script = f"write.csv2(read.csv('{small_page.saved()}', na.strings = ''), 'r.csv')"
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    small_page.click("#clear")
    load(small_page, tmp_path / "r.csv")
    assert conditions_on_cards(small_page) == ["+1 SD", "007", "", *[None] * 6]


def test_a_row_never_lands_on_another_face_and_is_named_if_it_fits_none(small_page, tmp_path):
    header, fitting = ["file", "face", "box_left", "condition"], ["women/007.jpg", 2, 21, "high"]
    unfit = [
        ["007.jpg", 1], ["men/007", 1], ["men/7.jpg", 1], ["Men/007.jpg", 1], ["a_2.jpg", 1],
        ["x/men/007.jpg", 1], ["men/007.jpg", 2], ["men/007.jpg", ""], ["women/007.jpg", 1, 20],
        ["women/007.jpg", 2, 20, "low"],
    ]  # fmt: skip
    path = tmp_path / "a.csv"
    assert load_rows(small_page, path, [header, fitting, *unfit]) == "Loaded 1 face from a.csv."
    assert small_page.texts("#unfit summary") == ["10 rows left out"]
    named = [line.split(":")[0] for line in small_page.texts("#unfit li")]
    assert named == [f"Row {n}, {row[0]}, face {row[1]}" for n, row in enumerate(unfit, start=3)]
    for rows in ([header, unfit[0]], [["file"], ["men/007.jpg"]], []):
        assert load_rows(small_page, path, rows).startswith("Nothing was loaded")
        assert conditions_on_cards(small_page) == [None, None, "high", *[None] * 6]


def test_controls_view_and_selection_come_back_after_back_and_after_a_reload(page):
    def state():
        controls = page.each("input, select", "[e.value, e.checked]")
        return controls, page.texts("main"), page.each("#grid button", "e.style.borderColor")

    page.click("#sort [value='2']", "#order [value='1']", "#y [value='0']", "#add-filter")
    page.press("20")
    page.fill("#search", "1")
    page.drag("#plot", (-120, -120), (120, 80))
    choose(page, ["gone", "+1 SD", "007"])
    page.click("#grid button", "#choose-traits summary", "#shown input", "#next")
    page.drag("h1", (0, 0), (0, 0))
    before = state()
    page.post("/url", url="about:blank")
    page.post("/back")
    assert state() == before
    page.post("/refresh")
    assert state() == before


def test_a_page_that_was_written_anew_keeps_each_condition_on_its_face(small_page, tmp_path):
    choose(small_page, ["a", "b", "c"])
    small_page.click("#sort [value='3']")
    write_faces(tmp_path / "g.html", AWKWARD_FACES[2:0:-1], TRAITS[:2])
    small_page.post("/refresh")
    assert conditions_on_cards(small_page) == ["c", "b"]
    assert small_page.texts("#unfit li") == ["Row 2, men/007.jpg, face 1: not on this page"]


def as_seen(colours, deficiency):
    """CIELAB coordinates of sRGB colours, after a matrix that acts on linear light."""
    rgb = np.array(colours) / 255
    linear = np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    to_xyz = np.array([[0.412, 0.358, 0.180], [0.213, 0.715, 0.072], [0.019, 0.119, 0.950]])
    xyz = (linear @ np.transpose(deficiency)).clip(0, 1) @ to_xyz.T / to_xyz.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def test_each_condition_keeps_one_colour_that_colour_blind_readers_can_tell_apart(page, tmp_path):
    rows = [["file", "face", "condition"], *([NAMES[n], 1, f"c{n}"] for n in range(12))]
    load_rows(page, tmp_path / "a.csv", rows)
    styles = page.each("#conditions .swatch", "e.style.color")
    assert page.each("#grid [aria-pressed=true]", "e.style.borderColor") == styles
    colours = [[*map(int, re.findall(r"\d+", style))] for style in styles]
    pixels = "e.getContext('2d').getImageData(0, 0, e.width, e.height).data.buffer"
    (plotted,) = page.each("#plot", f"[...new Set(new Uint32Array({pixels}))]")
    assert {int.from_bytes([*colour, 255], "little") for colour in colours} <= set(plotted)
    for deficiency in VISION:
        assert pdist(as_seen(colours, deficiency)).min() > 15
    page.click("#grid button")
    assert page.each("#conditions .swatch", "e.style.color") == styles[1:]


@pytest.mark.parametrize("size", SMALL_WINDOWS)
def test_the_side_panel_and_the_face_in_focus_stay_in_sight(browser, large_page, size):
    def is_in_sight(selector):
        corners = "[[b.left + 2, b.top + 2], [b.right - 2, b.bottom - 2]]"
        on_top = f"{corners}.every(corner => e.contains(document.elementFromPoint(...corner)))"
        return all(browser.each(selector, f"(b => {on_top})(e.getBoundingClientRect())"))

    browser.open(large_page, size)
    assert is_in_sight("#x, #y, #plot, #detail .track")
    browser.click("#grid button")
    for keys in (DOWN * 6, UP * 3, END):
        browser.press(keys)
        assert is_in_sight("#x, #y, #plot, #detail .track, #save, #grid :focus")
    assert browser.value("document.documentElement.scrollWidth") <= size[0]


def test_a_selection_goes_on_to_prepare(browser, portrait, tmp_path):
    portrait.save(tmp_path / "é, a.png")
    predictor = Predictor.load(Path(__file__).parents[1] / "bundle-v2")
    predictor.predict(
        [tmp_path / "é, a.png", "lost.png"], intervals=True, gallery=tmp_path / "g.html"
    )
    browser.open(tmp_path / "g.html")
    assert "1 file or face without scores" in browser.texts("summary")
    browser.click("#select-all", "#save", "#keep-blanks")
    stimuli = prepare_stimuli(browser.saved(), tmp_path / "out", size=(64, 80)).table
    assert stimuli.file.tolist() == ["é_a.png"]
    assert f"(model {predictor.version})" in (tmp_path / "out/methods.txt").read_text()
    assert str(tmp_path) not in (tmp_path / "g.html").read_text()
