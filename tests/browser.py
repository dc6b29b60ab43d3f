"""A real Chromium, for the tests of pages."""

import re
import shutil
import subprocess
from contextlib import contextmanager
from uuid import uuid4

import pytest
import requests

from toy import wait_until

needs_browser = pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs chromedriver")

TAB, ENTER, CONTROL, ESCAPE = "\ue004", "\ue007", "\ue009", "\ue00c"
RELEASE, BACKSPACE = "\ue000", "\ue003"
END, RIGHT, UP, DOWN = "\ue010", "\ue014", "\ue013", "\ue015"
# A small laptop, and half of its screen.
SMALL_WINDOWS = [(1366, 650), (700, 650)]


class Browser:
    """The few WebDriver commands that these tests need."""

    def __init__(self, port, downloads):
        self.url, self.downloads = f"http://127.0.0.1:{port}/session", downloads
        self.session = requests.Session()
        self.session.trust_env = False
        flags = ["--headless", "--no-sandbox", "--disable-dev-shm-usage"]
        options = {"args": flags, "prefs": {"download.default_directory": str(downloads)}}
        started = self.post("", capabilities={"alwaysMatch": {"goog:chromeOptions": options}})
        self.url += "/" + started["sessionId"]

    def post(self, command, **body):
        response = self.session.post(self.url + command, json=body, timeout=300)
        assert response.ok, response.text
        return response.json()["value"]

    def open(self, path, size=(1400, 1000)):
        """Open a page at a new address, under which the browser remembers nothing."""
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.post("/goog/cdp/execute", cmd="Emulation.setDeviceMetricsOverride", params=metrics)
        self.post("/url", url=f"{path.as_uri()}?{uuid4()}")

    def value(self, expression):
        return self.post("/execute/sync", script=f"return {expression}", args=[])

    def each(self, selector, expression):
        """The value of an expression in `e` for each element."""
        return self.value(f"[...document.querySelectorAll('{selector}')].map(e => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.innerText")

    def find(self, selector):
        return self.post("/element", using="css selector", value=selector)

    def act_on(self, selector, command, **body):
        (element,) = self.find(selector).values()
        self.post(f"/element/{element}/{command}", **body)

    def click(self, *selectors):
        for selector in selectors:
            self.act_on(selector, "click")

    def fill(self, selector, text):
        self.act_on(selector, "value", text=f"{CONTROL}a{RELEASE}{BACKSPACE}{text}")

    def press(self, keys, holding=""):
        steps = [("keyDown", key) for key in holding]
        steps += [(kind, key) for key in keys for kind in ("keyDown", "keyUp")]
        steps += [("keyUp", key) for key in holding]
        actions = [{"type": kind, "value": key} for kind, key in steps]
        self.post("/actions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def tab_to(self, selector):
        for _ in range(60):
            if self.value(f"document.activeElement.matches('{selector}')"):
                return
            self.press(TAB)
        pytest.fail(f"the Tab key never reaches {selector}")

    def drag(self, selector, start, end):
        move = {"type": "pointerMove", "origin": self.find(selector), "duration": 0}
        moves = [move | {"x": x, "y": y} for x, y in (start, end)]
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        steps = [moves[0], down, moves[1], up]
        self.post("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def saved(self):
        file = self.downloads / "selection.csv"
        wait_until(file.exists)
        return file.rename(file.with_name("saved.csv"))


@contextmanager
def started_browser(downloads):
    with subprocess.Popen(
        ["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True
    ) as driver:
        try:
            ports = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout)
            browser = Browser(next(filter(None, ports))[1], downloads)
            try:
                yield browser
            finally:
                browser.session.delete(browser.url, timeout=60)
        finally:
            driver.terminate()
