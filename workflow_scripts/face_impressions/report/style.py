"""One look for every figure. The colours stay distinct under colour blindness."""

from typing import Any

OURS, PUBLISHED, CEILING, MUTED, FAINT = "#0072b2", "#d55e00", "#222222", "#8a8f98", "#e6e8eb"
WIDTH = 10

STYLE: dict[Any, Any] = {
    "figure.constrained_layout.use": True,
    "savefig.dpi": 150,
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": FAINT,
    "legend.frameon": False,
    "text.parse_math": False,  # a trait's name may hold dollar signs
}
