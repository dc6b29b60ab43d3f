"""The gallery, in a real browser."""

import re
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import requests
from PIL import Image
from scipy.stats import percentileofscore

from face_impressions import Predictor
from face_impressions.tools.batch.rows import Row
from face_impressions.tools.predict.gallery import gallery_output, thumbnail, write_gallery
from face_impressions.tools.predict.score_table import ScoreTable
from face_impressions.tools.prepare.stimuli import prepare_stimuli
from toy import wait_until

pytestmark = pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs chromedriver")

TAB, ENTER, END, RIGHT, DOWN = "\ue004", "\ue007", "\ue010", "\ue014", "\ue015"
TRAITS = ["gay", "trustworthy", "dominant", "</script>"]
SCORES = np.random.default_rng(0).uniform(0, 100, (5000, len(TRAITS))).round(4)
NAMES = ['=<img src=x onerror="document.title=1">,.jpg', *(f"{n}.jpg" for n in range(1, 5000))]


class Browser:
    """The few WebDriver commands that these tests need."""

    def __init__(self, port, downloads):
        self.url, self.downloads = f"http://127.0.0.1:{port}/session", downloads
        self.session = requests.Session()
        self.session.trust_env = False
        flags = ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--window-size=1400,1100"]
        options = {"args": flags, "prefs": {"download.default_directory": str(downloads)}}
        started = self.post("", capabilities={"alwaysMatch": {"goog:chromeOptions": options}})
        self.url += "/" + started["sessionId"]

    def post(self, command, **body):
        response = self.session.post(self.url + command, json=body, timeout=300)
        assert response.ok, response.text
        return response.json()["value"]

    def value(self, expression):
        return self.post("/execute/sync", script=f"return {expression}", args=[])

    def texts(self, selector):
        return self.value(f"[...document.querySelectorAll('{selector}')].map(e => e.innerText)")

    def press(self, keys):
        steps = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.post("/actions", actions=[{"type": "key", "id": "keys", "actions": steps}])

    def tab_to(self, selector):
        for _ in range(60):
            if self.value(f"document.activeElement.matches('{selector}')"):
                return
            self.press(TAB)
        pytest.fail(f"the Tab key never reaches {selector}")

    def drag(self, selector, start, end):
        origin = self.post("/element", using="css selector", value=selector)
        moves = [{"type": "pointerMove", "origin": origin, "x": x, "y": y} for x, y in (start, end)]
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        steps = [moves[0], down, moves[1], up]
        self.post("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def saved(self):
        file = self.downloads / "selection.csv"
        wait_until(file.exists)
        return file.rename(file.with_name("saved.csv"))


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with subprocess.Popen(
        ["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True
    ) as driver:
        try:
            ports = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout)
            browser = Browser(next(filter(None, ports))[1], tmp_path_factory.mktemp("downloads"))
            yield browser
            browser.session.delete(browser.url, timeout=60)
        finally:
            driver.terminate()


@pytest.fixture(scope="module")
def large_page(tmp_path_factory):
    path, picture = tmp_path_factory.mktemp("page") / "g.html", thumbnail(Image.new("RGB", (9, 9)))
    rows = [
        Row(n, "ok", "", 1, (0, 0, 9, 9), s, picture) for n, s in zip(NAMES, SCORES, strict=True)
    ]
    ends = [(f"not {trait}", f"very {trait}") for trait in TRAITS]
    model = SimpleNamespace(scale=np.tile([[0], [100]], len(TRAITS)), scale_ends=ends)
    layout = ScoreTable.of(TRAITS, "v7", (), (), intervals=False)
    write_gallery(lambda: rows, model, layout, gallery_output(path))
    return path


@pytest.fixture
def page(browser, large_page):
    browser.post("/url", url=large_page.as_uri())
    return browser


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
    assert page.texts("#counts") == [f"{len(expected):,} of 5,000 faces match. 3 selected: 3 high."]
    page.tab_to("#save")
    page.press(ENTER)
    saved, chosen = pd.read_csv(page.saved()), [*expected[:2], expected[-1]]
    assert saved.file.tolist() == [NAMES[n] for n in chosen]
    assert set(zip(saved.condition, saved.model, strict=True)) == {("high", "v7")}
    np.testing.assert_allclose(saved.perceived_dominant, SCORES[chosen, 2])


def test_a_box_on_the_scatter_plot_filters_and_a_saved_name_stays_text(page):
    page.drag("#grid button", (0, 0), (0, 0))
    page.drag("#plot", (0, -60), (90, 20))
    left, right, low, high = page.value(
        "[...document.querySelectorAll('#filters input')].map(e => e.valueAsNumber)"
    )
    inside = ((SCORES[:, 1:3] >= [left, low]) & (SCORES[:, 1:3] <= [right, high])).all(axis=1)
    assert 100 < inside.sum() < 1000
    assert page.texts("#counts")[0].startswith(f"{inside.sum()} of 5,000")
    assert f"r = {np.corrcoef(SCORES[inside, 1:3].T)[0, 1]:.2f}" in page.texts("#plot-caption")[0]
    page.drag("#save", (0, 0), (0, 0))
    assert pd.read_csv(page.saved()).file.tolist() == ["'" + NAMES[0]]


def test_a_selection_goes_on_to_prepare(browser, portrait, tmp_path):
    portrait.save(tmp_path / "é, a.png")
    predictor = Predictor.load(Path(__file__).parents[1] / "bundle-v2")
    predictor.predict(
        [tmp_path / "é, a.png", "lost.png"], intervals=True, gallery=tmp_path / "g.html"
    )
    browser.post("/url", url=(tmp_path / "g.html").as_uri())
    assert "1 file or face without scores" in browser.texts("summary")
    browser.drag("#select-all", (0, 0), (0, 0))
    browser.drag("#save", (0, 0), (0, 0))
    stimuli = prepare_stimuli(browser.saved(), tmp_path / "out", size=(64, 80)).table
    assert stimuli[["file", "model"]].to_numpy().tolist() == [["é_a.png", predictor.version]]
