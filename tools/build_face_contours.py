"""Find MediaPipe's 128 contour points on the signer's face, for `.pose` files. Run it after build_signer.

python -m tools.build_face_contours

signer/face_contours.csv draws each contour on the left half of the face, seen from the front. A row has a point's
number in MediaPipe's face mesh, the number of its mirror image, and its place in millimetres from between the eyes.
"""

import csv
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np

from glos_core.export.face_contours import FILE, FaceContours, between_the_eyes
from glos_core.motion.signer import signer_mesh
from glos_core.motion.skeleton import JOINT, SIDES
from glos_core.retargeting.body import signer_body

DRAWING = Path(__file__).parent / "signer" / "face_contours.csv"


def read_drawing() -> tuple[dict[int, tuple[float, float]], dict[str, list[int]]]:
    """Return each point's x and y in metres, by its number, and the numbers along each contour, such as 'left eye'."""
    with DRAWING.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    places, contours = {}, defaultdict(list)
    for side, direction in (("left", 1), ("right", -1)):
        for row in rows:
            places[int(row[side])] = (direction * float(row["x"]) / 1000, float(row["y"]) / 1000)
            contours[f"{side} {row['contour']}"].append(int(row[side]))
    return places, contours


def front_hit(corners: np.ndarray, place: tuple[float, float]) -> tuple[int, np.ndarray]:
    """Find the frontmost of the triangles (n, 3, 3) that covers `place`. Return it with barycentric weights (3,)."""
    x, y = np.moveaxis(corners[..., :2] - place, -1, 0)
    areas = np.roll(x, -1, 1) * np.roll(y, -2, 1) - np.roll(y, -1, 1) * np.roll(x, -2, 1)  # opposite each corner
    covering = np.flatnonzero((areas >= -1e-12).all(1) & (areas.sum(1) > 0))
    weights = areas[covering] / areas[covering].sum(1, keepdims=True)
    frontmost = (weights * corners[covering, :, 2]).sum(1).argmax()
    return int(covering[frontmost]), weights[frontmost]


def build() -> FaceContours:
    mesh = signer_mesh()
    vertices = mesh.vertices - between_the_eyes(signer_body())
    quads = mesh.quads[np.isin(mesh.material_names[mesh.quad_materials], ("skin", "lips"))]
    triangles = np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])
    places, contours = read_drawing()
    numbers = sorted(places)
    blend = np.zeros((len(numbers), len(vertices)), np.float32)  # each point as a weighted sum of vertices
    for row, number in zip(blend, numbers, strict=True):
        triangle, weights = front_hit(vertices[triangles], places[number])
        row[triangles[triangle]] = weights
    rest, shapes = (blend @ vertices).astype(np.float32), blend @ mesh.shapes
    for side in SIDES:  # in a blink the signer's upper lid slides over the lower, where a tracker sees them meet
        blink = shapes[mesh.shape_names.tolist().index(f"eyeBlink{side.title()}")]
        eye = np.searchsorted(numbers, contours[f"{side} eye"])  # from the inner corner over the top and back to it
        upper_lid, lower_lid = eye[: len(eye) // 2], eye[: len(eye) // 2 : -1]
        blink[upper_lid] = rest[lower_lid] + blink[lower_lid] - rest[upper_lid]
    return FaceContours(
        numbers=np.array(numbers),
        lines=np.searchsorted(numbers, [line for contour in contours.values() for line in pairwise(contour)]),
        rest=rest,
        jaw_weights=blend @ mesh.weights[:, JOINT["jaw"]],
        shape_names=mesh.shape_names,
        shapes=shapes.round(5),
    )


if __name__ == "__main__":
    np.savez_compressed(FILE, **vars(build()))
