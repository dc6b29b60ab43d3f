"""Saving a picture so that its metadata say that it is edited."""

import io
from typing import Any
from xml.sax.saxutils import escape

from PIL import ExifTags, Image, PngImagePlugin

SOFTWARE = "face-impressions"
JPEG = {"quality": 97, "subsampling": 0}
OPTIONS: dict[str, dict[str, Any]] = {
    ".png": {"compress_level": 3},
    ".jpg": JPEG,
    ".jpeg": JPEG,
    ".tif": {},
    ".tiff": {},
    ".webp": {"lossless": True},
}
XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:description><rdf:Alt>'
    '<rdf:li xml:lang="x-default">{}</rdf:li>'
    "</rdf:Alt></dc:description></rdf:Description></rdf:RDF></x:xmpmeta>"
)


def marked(image: Image.Image, suffix: str, what: str) -> bytes:
    """Return a picture's file, whose metadata say `what` was edited and hold nothing else."""
    note, exif, text = f"Edited by {SOFTWARE}: {what}", Image.Exif(), PngImagePlugin.PngInfo()
    exif[ExifTags.Base.Software] = SOFTWARE
    exif[ExifTags.Base.ImageDescription] = note.encode("ascii", "backslashreplace").decode()
    text.add_itxt("Description", note)
    marks: dict[str, Any] = {
        "exif": exif,
        "xmp": XMP.format(escape(note)).encode(),
        "pnginfo": text,
    }
    file, suffix = io.BytesIO(), suffix.lower()
    image.save(file, Image.registered_extensions()[suffix], **marks, **OPTIONS[suffix])
    return file.getvalue()
