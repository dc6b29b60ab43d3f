"""What the two ends of each of OMI's scales mean."""

from collections.abc import Sequence

OMI_ENDS = {
    "age": ("young (0 years)", "old (100 years)"),
    "gender": ("feminine", "masculine"),
    "weight": ("thin", "heavy"),
    "skin-color": ("light skin", "dark skin"),
    "hair-color": ("light hair", "dark hair"),
    "long-haired": ("short hair", "long hair"),
    "godly": ("does not believe in God", "believes in God"),
    "looks-like-you": ("unlike the rater", "like the rater"),
    "outdoors": ("indoors", "outdoors"),
    "native": ("not Native American", "Native American"),
    "islander": ("not Pacific Islander", "Pacific Islander"),
    "middle-eastern": ("not Middle Eastern", "Middle Eastern"),
    **{name.lower(): (f"not {name}", name) for name in ("Asian", "Black", "Hispanic", "White")},
}


def scale_ends(trait: str, scale: Sequence[float], is_omi: bool) -> tuple[str, str]:
    if not is_omi:
        return f"rated {scale[0]:g}", f"rated {scale[1]:g}"
    return OMI_ENDS.get(trait, (f"not {trait}", trait))
