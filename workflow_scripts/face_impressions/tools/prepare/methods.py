"""A paragraph for the methods section, which says what was done to the stimuli."""

from importlib.metadata import version

import pandas as pd

from face_impressions.tools.prepare.heads import OVAL_HALF_HEIGHT, OVAL_HALF_WIDTH, Framing
from face_impressions.tools.prepare.style import Style

SHINE = (
    "Willenbockel, V., Sadr, J., Fiset, D., Horne, G. O., Gosselin, F., & Tanaka, J. W. (2010). "
    "Controlling low-level image properties: The SHINE toolbox. Behavior Research Methods, 42(3), "
    "671–684. https://doi.org/10.3758/BRM.42.3.671"
)


def methods_paragraph(stimuli: pd.DataFrame, framing: Framing, style: Style) -> str:
    """Describe the `stimuli`, which have a row for each file and the columns of `stimuli.csv`."""
    (width, height), backdrop = framing.size, style.backdrop() or ()
    colour = (
        f"grey level {backdrop[0]}"
        if len(backdrop) == 1
        else f"RGB {', '.join(map(str, backdrop))}"
    )
    sentences = [
        f"The stimuli (N = {len(stimuli):,}) were prepared with face-impressions "
        f"{version('face-impressions')}. The eyes were located automatically with MediaPipe Face "
        "Mesh. Each photograph was rotated, scaled and cropped to "
        f"{width} × {height} pixels, so that the centres of the eyes were level, "
        f"{framing.distance:g} pixels apart and {framing.row:g} pixels from the top. That distance "
        "was taken in three dimensions, so the eyes of a turned head lay closer in the image."
    ]
    if enlarged := int((stimuli["enlargement"] > 1).sum()):
        sentences.append(
            f"This enlarged {enlarged:,} of them, by a factor of up to "
            f"{stimuli['enlargement'].max():.2f}."
        )
    if padded := int((stimuli["padding"] > 0).sum()):
        sentences.append(
            f"In {padded:,} of them the frame reached beyond the photograph, whose edge was "
            f"continued as a blur (up to {stimuli['padding'].max():.1%} of the area)."
        )
    if style.grey:
        sentences.append("The images were converted to greyscale (ITU-R BT.601 weights).")
    if style.oval:
        across, down = (2 * framing.distance * half for half in (OVAL_HALF_WIDTH, OVAL_HALF_HEIGHT))
        sentences.append(
            f"Each face was shown through the same oval of {across:.0f} × {down:.0f} pixels, on a "
            f"uniform background ({colour}). Where a head did not fill the oval, it was moved "
            "sideways as far as necessary, with both eyes kept in view, and any of the "
            "photograph's background that still showed was given that colour."
        )
    elif backdrop:
        sentences.append(
            "The background was located automatically, by MediaPipe Selfie Segmentation and by its "
            "colour, or by the photograph's own transparency if it had any. It was replaced by a "
            f"uniform colour ({colour})."
        )
    if style.luminance:
        mean, sd = style.luminance
        miss = abs(stimuli[["luminance_mean", "luminance_sd"]].to_numpy() - [mean, sd]).max()
        sentences.append(
            f"Mean luminance and RMS contrast within {'the oval' if style.oval else 'the face'} "
            "were equated by a linear transformation of the pixel values, following Willenbockel "
            f"et al. (2010). On the scale of 0 to 255, the mean was {mean:g} and the standard "
            f"deviation {sd:g}, with no image off by more than {max(miss, 0.01):.2f}."
        )
    kind = "PNG" if style.format == "png" else "JPEG"
    sentences.append(f"The images were saved as {kind} files without metadata.")
    paragraph = " ".join(sentences)
    return f"{paragraph}\n\n{SHINE}\n" if style.luminance else f"{paragraph}\n"
