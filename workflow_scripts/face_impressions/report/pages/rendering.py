"""Templates to self-contained pages and to Markdown, in which users' text stays text."""

import base64
import math
import re
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from face_impressions.errors import in_a_series
from face_impressions.ratings.perceived import NOTICE

# Named here so that a change to one reruns whatever renders a page.
SHARED_TEMPLATES = ("base.html.j2", "parts.html.j2")


def write_page(template: Path, context: Mapping[str, object], destination: Path) -> None:
    """Render a template, which can extend `base.html.j2` and import `parts.html.j2`."""
    environment = Environment(
        loader=FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=".html" in template.name,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "number": _number,
        "percent": _percent,
        "p": _p,
        "counted": _counted,
        "listed": in_a_series,
        "text": _markdown_text,
    }
    pieces = environment.get_template(template.name).stream({"notice": NOTICE, **context})
    pieces.dump(str(destination), "utf-8")


def data_url(content: bytes, media_type: str) -> str:
    """Return a URL that holds `content`, so that a page needs no other file."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def _number(value: float, digits: int = 3) -> str:
    return "–" if math.isnan(value) else f"{value:z,.{digits}f}".replace("-", "−")


def _percent(share: float, digits: int = 0) -> str:
    return "–" if math.isnan(share) else f"{_number(100 * share, digits)}%"


def _counted(count: int, noun: str, plural: str = "") -> str:
    """Return "1 trait" or "34 traits"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def _p(value: float) -> str:
    if math.isnan(value):
        return "–"
    return "< 1e-300" if value < 1e-300 else f"{value:.2g}"


def _markdown_text(text: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|$~])", r"\\\1", " ".join(str(text).split()))
