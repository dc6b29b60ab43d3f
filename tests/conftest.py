import http.server
import shutil
import threading

import pytest
import yaml
from filelock import FileLock
from matplotlib.cbook import get_sample_data
from PIL import Image

from face_impressions import Predictor
from toy import ROOT, ToyStudy

SLOW_FILES = {"unpinned", "real_data", "tutorial", "faults", "face_analyses", "grid_engine"}


def pytest_collection_modifyitems(items):
    """Start the slow files first, so that no core waits for one of them at the end."""
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") not in SLOW_FILES)


@pytest.fixture
def fresh(tmp_path):
    return ToyStudy.create(tmp_path / "study")


@pytest.fixture(scope="session")
def finished(tmp_path_factory, worker_id):
    """The toy study, run to the end. Tests that change anything use `rerun`."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "finished"
    with FileLock(folder.with_suffix(".lock")):  # the first of pytest's workers makes it for all
        if not (folder / "results/report/index.html").exists():
            shutil.rmtree(folder, ignore_errors=True)
            ToyStudy.create(folder).run()
    return ToyStudy(folder)


@pytest.fixture
def rerun(finished, tmp_path):
    return finished.copy(tmp_path / "study")


@pytest.fixture(scope="session")
def built_in():
    return Predictor.load()


@pytest.fixture(scope="session")
def portrait():
    """A real photo in the public domain, which Matplotlib ships."""
    return Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)).convert("RGB")


@pytest.fixture
def default_config():
    return yaml.safe_load((ROOT / "config.yaml").read_text())


@pytest.fixture
def server():
    """A loopback server. `files` maps a path to its content, `headers` to extra headers."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if self.path in httpd.files else 404)
            headers = {"Content-Length": len(httpd.files.get(self.path, b""))}
            for name, value in (headers | httpd.headers.get(self.path, {})).items():
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(httpd.files.get(self.path, b""))

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.files, httpd.headers = {}, {}
        httpd.url = f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        yield httpd
        httpd.shutdown()
