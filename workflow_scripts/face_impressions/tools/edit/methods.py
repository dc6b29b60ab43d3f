"""A paragraph for the methods section, which says how faces were edited."""

from collections.abc import Sequence

from face_impressions.errors import in_a_series
from face_impressions.tools.edit.limits import RESPONSE
from face_impressions.tools.edit.records import Edit
from face_impressions.tools.edit.variants import Variant, signed


def editing_paragraph(edits: Sequence[Edit]) -> str:
    """Describe the edits behind some pictures, which have one each."""
    sentences = [
        "The faces were edited with face-impressions, which warps a photograph so as to change "
        "twelve facial proportions in the direction that raises a perceived trait. An amount of 1 "
        "changes the main proportions by about one standard deviation of adult faces, and no "
        "proportion is taken beyond their range."
    ]
    for variant in dict.fromkeys(edit.variant for edit in edits):
        own = [edit for edit in edits if edit.variant == variant]
        amounts = in_a_series(signed(a) if a else 0 for a in sorted({edit.amount for edit in own}))
        sentences.append(
            f"Perceived {variant.trait} was changed by {amounts} in "
            f"{len({edit.source for edit in own}):,} of the photographs, which gave {len(own):,} "
            f"of the images{_options(variant)}."
        )
    return " ".join(sentences)


def _options(variant: Variant) -> str:
    clauses = []
    if variant.hold:
        clauses.append(
            f"the model's score of perceived {', '.join(variant.hold)} was held constant"
        )
    if variant.colour:
        clauses.append("the skin's colour was changed too")
    if variant.method != RESPONSE:
        clauses.append(f"the direction was learnt from ratings by the {variant.method} method")
    return "".join(f"; {clause}" for clause in clauses)
