"""Predict how raters perceive a face. Outputs are impressions, never facts about a person."""

from typing import TYPE_CHECKING, Any

from face_impressions.errors import InputError

if TYPE_CHECKING:
    from face_impressions.predictor import Predictor

__all__ = ["InputError", "Predictor"]


def __getattr__(name: str) -> Any:
    # Imported on demand, so that the Snakefile and `--help` do not pay for PyTorch.
    if name == "Predictor":
        from face_impressions.predictor import Predictor

        return Predictor
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
