"""The report folder: one self-contained page, its figures and tables, and the methods text."""

import base64
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from face_impressions.evaluation.published import SOURCE
from face_impressions.perceived import NOTICE
from face_impressions.report.dag import dag_figure
from face_impressions.report.faces import faces_figure
from face_impressions.report.figures import (
    grid_figure,
    models_figure,
    scatter_figure,
    traits_figure,
)
from face_impressions.report.results import Results
from face_impressions.report.style import STYLE
from face_impressions.spreadsheet import write_csv

FIGURES = {
    "models": models_figure,
    "traits": traits_figure,
    "scatter": scatter_figure,
    "faces": faces_figure,
    "grid": grid_figure,
    "dag": dag_figure,
}


def write_report(results: Results, outputs: Mapping[str, Path]) -> None:
    with matplotlib.rc_context(STYLE):
        for name, draw in FIGURES.items():
            draw(results).savefig(outputs[name])
    tables = {
        "summary": results.summary,
        "traits": results.traits,
        "grid": results.grid,
        "shares": results.shares(),
        "cost": results.cost(),
    }
    outputs["tables"].mkdir()
    for name, table in tables.items():
        write_csv(table, outputs["tables"] / f"{name}.csv")
    context = {
        "results": results,
        "config": results.config,
        "tables": tables,
        "figures": {name: _data_url(outputs[name], "image/png") for name in FIGURES},
        "downloads": {
            name: _data_url(outputs["tables"] / f"{name}.csv", "text/csv") for name in tables
        },
        "notice": NOTICE,
        "published_source": SOURCE,
    }
    for name, template in (("page", "page.html.j2"), ("methods", "methods.md.j2")):
        outputs[name].write_text(_render(template, context), encoding="utf-8")


def _render(template: str, context: Mapping[str, Any]) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=".html" in template,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"number": _number, "p": _p, "text": _markdown_text}
    return environment.get_template(template).render(context)


def _data_url(path: Path, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(path.read_bytes()).decode()}"


def _number(value: float, digits: int = 3) -> str:
    return "–" if math.isnan(value) else f"{value:z,.{digits}f}".replace("-", "−")


def _p(value: float) -> str:
    if math.isnan(value):
        return "–"
    return "< 1e-300" if value < 1e-300 else f"{value:.2g}"


def _markdown_text(text: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|$~])", r"\\\1", " ".join(str(text).split()))
