"""Predict how raters perceive a face. Outputs are impressions, never facts about a person."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from face_impressions.errors import InputError

if TYPE_CHECKING:
    from face_impressions.describing.describer import Describer
    from face_impressions.editing.editor import Editor
    from face_impressions.predictor import Predictor
    from face_impressions.subspace import Subspace

__all__ = ["Describer", "Editor", "InputError", "Predictor", "Subspace"]
_HOMES = {
    "Describer": "describing.describer",
    "Editor": "editing.editor",
    "Predictor": "predictor",
    "Subspace": "subspace",
}


def __getattr__(name: str) -> Any:
    # Imported on demand, so that the Snakefile and `--help` do not pay for PyTorch.
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
