"""Finding the faces in a photo, and framing each as the training faces are framed."""

import math
from dataclasses import dataclass, replace

import numpy as np

from face_impressions.vision.face_networks import (
    LEFT_EYE,
    MOUTH_CORNERS,
    RIGHT_EYE,
    Mesh,
    mesh,
    propose,
)
from face_impressions.vision.frames import Frame, Pyramid, bounds

# The detector sees faces down to a twentieth of a window. Smaller windows than this add only
# faces with too few pixels to judge.
SMALLEST_WINDOW = 400
TILE_OVERLAP = 0.15
# Beside a face whose view takes this share of the photo, faces too small for the whole window are
# passers-by, and are not looked for.
PORTRAIT_VIEW = 0.35
# Logits of the mesh: below the first it is no face, and below the second it may lie on its side.
CONFIRMED, SURELY_UPRIGHT = 5.0, 15.0
# How far two views may differ, as a share of their side.
SETTLED, ALIKE = 0.03, 0.3
# The mesh's landmarks give a frame this much wider than that of OMI's images.
MESH_BIAS = 1.013


@dataclass(frozen=True)
class Face:
    """`box` is the left, top, right and bottom of the face, from forehead to chin."""

    frame: Frame
    box: tuple[float, float, float, float]
    yaw_degrees: float
    mesh: Mesh


def find_faces(photo: Pyramid) -> list[Face]:
    """From left to right."""
    width, height = photo.photo.size
    centre, longer = complex(width, height) / 2, max(width, height)
    # The second window shows a face that fills the photo from afar.
    whole = [Frame(centre, longer), Frame(centre, 2.5 * longer)]
    meshes = _confirmed(photo, whole, [])
    if all(each.view().side < PORTRAIT_VIEW * longer for each in meshes):
        meshes = _confirmed(photo, _tiles(width, height), meshes)
    if not meshes:  # a photo that has lost its EXIF orientation
        meshes = _confirmed(photo, [view for window in whole for view in _turned(window)], [])
    faces = [_face(each, width, height) for each in meshes]
    return sorted(faces, key=lambda face: (face.box[0] + face.box[2], face.box[1]))


def training_frame(face: Mesh) -> Frame:
    """FFHQ's framing (Karras, Laine & Aila, 2019), which OMI's faces inherit."""
    left, right, mouth = (face.points[part].mean() for part in (LEFT_EYE, RIGHT_EYE, MOUTH_CORNERS))
    eyes = (left + right) / 2
    across, down = right - left, mouth - eyes
    direction = across - 1j * down
    side = max(4 * abs(across), 3.6 * abs(down)) / MESH_BIAS
    return Frame(eyes + 0.1 * down, side * direction / abs(direction))


def _tiles(width: int, height: int) -> list[Frame]:
    side = min(0.55 * max(width, height), 1.5 * min(width, height))
    rows = _tile_centres(height, side) if side >= SMALLEST_WINDOW else []
    return [Frame(complex(x, y), side) for y in rows for x in _tile_centres(width, side)]


def _tile_centres(length: float, tile: float) -> list[float]:
    steps = math.ceil((length - tile) / (tile * (1 - TILE_OVERLAP)))
    return list(np.linspace(tile / 2, length - tile / 2, steps + 1)) if steps > 0 else [length / 2]


def _turned(view: Frame) -> list[Frame]:
    return [replace(view, edge=view.edge * turn) for turn in (1j, -1, -1j)]


def _confirmed(photo: Pyramid, windows: list[Frame], known: list[Mesh]) -> list[Mesh]:
    proposals = [proposal for window in windows for proposal in propose(photo, window)]
    found = list(known)
    refused: list[Frame] = []
    for _, view in sorted(proposals, key=lambda proposal: -proposal[0]):
        if _is_known(view, found) or any(_nearly_equal(view, other, ALIKE) for other in refused):
            continue
        face = _settled(photo, view)
        if face.confidence < SURELY_UPRIGHT:
            others = [_settled(photo, turned) for turned in _turned(view)]
            sure = [other for other in others if other.confidence >= SURELY_UPRIGHT]
            face = max([face, *sure], key=lambda each: each.confidence)
        if face.confidence >= CONFIRMED and not _is_known(face.view(), found):
            found.append(face)
        else:
            refused.append(view)
    return found


def _settled(photo: Pyramid, view: Frame) -> Mesh:
    """Look again through each answer's own view, until the first guess no longer matters."""
    face = mesh(photo, view)
    for _ in range(2):
        if face.confidence > 0 and not _nearly_equal(face.view(), view, SETTLED):
            face = mesh(photo, view := face.view())
    return face


def _is_known(view: Frame, found: list[Mesh]) -> bool:
    views = (face.view() for face in found)
    return any(abs(view.centre - other.centre) < 0.25 * other.side for other in views)


def _nearly_equal(view: Frame, other: Frame, share: float) -> bool:
    return abs(view.centre - other.centre) + abs(view.edge - other.edge) < share * other.side


def _face(face: Mesh, width: int, height: int) -> Face:
    x, y = face.points.real, face.points.imag
    left, right = LEFT_EYE[0], RIGHT_EYE[0]
    turn = face.depths[right] - face.depths[left], abs(face.points[right] - face.points[left])
    return Face(
        frame=training_frame(face),
        box=bounds(x.clip(0, width) + 1j * y.clip(0, height)),
        yaw_degrees=math.degrees(math.atan2(*turn)),
        mesh=face,
    )
