"""The shown signers' eyes, brows, teeth and earrings."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import PchipInterpolator

from glos_core.motion.rotations import frame, unit

from . import features
from .makehuman import MakeHuman
from .pieces import Piece, grid_quads, join
from .surfaces import blended, ray_hits, rigid, sphere

# Where an eye's rings lie, in degrees from its pupil, and the material that ends at each.
EYE_RINGS = {0.2: "pupil", 11: "pupil", 19: "iris", 26: "iris", 28.5: "lashes"} | dict.fromkeys(
    (40, 56, 78, 110), "eye"
)
EYE_COLUMNS = 24
GLINT = unit(np.array([-0.17, 0.13, 1]))  # the highlight's place on each eye
BROW_STATIONS = (0, 0.05, 0.25, 0.62, 0.85, 1)  # from the inner end to the outer


@dataclass(frozen=True)
class Brow:
    """A brow's middle above the eye's centre, and its thickness, in millimetres at each of BROW_STATIONS."""

    heights: tuple[float, ...]
    thicknesses: tuple[float, ...]


def eye(human: MakeHuman, side: str) -> Piece:
    """Return an eyeball with a ringed iris and a highlight, which keeps it alive under flat light."""
    helper = human.vertices[human.group(f"helper-{side[0]}-eye")]
    centre, like, joint = helper.mean(0), Piece.of(human, "eye"), f"{side}_eye_smplhf"
    radius = np.linalg.norm(helper - centre, axis=1).mean() * 0.97
    materials = np.repeat(np.array(list(EYE_RINGS.values())[1:], object), EYE_COLUMNS)
    ball = centre + radius * sphere(np.array(list(EYE_RINGS)), EYE_COLUMNS)
    glint = centre + 1.01 * radius * sphere(np.array([0.1, 4]), 8) @ frame(GLINT, np.array([1.0, 0, 0])).T[[1, 2, 0]]
    return join(
        [
            rigid(ball, grid_quads(len(EYE_RINGS), EYE_COLUMNS, closed=True), materials, joint, like),
            rigid(glint, grid_quads(2, 8, closed=True), "eye", joint, like),
        ]
    )


def brow(human: MakeHuman, side: str, outline: Brow) -> Piece:
    """Return a rounded strip that lies on the forehead and follows its face shapes."""
    centre = human.joint(f"{side[0]}-eye")
    along = np.r_[0, 0.015, np.linspace(0.05, 1, 18)]
    middle, thickness = (PchipInterpolator(BROW_STATIONS, row)(along) / 1000 for row in vars(outline).values())
    rows = np.array([1, 0.6, -0.6, -1])[:, None]
    x = np.sign(centre[0]) * (0.0095 + 0.047 * along + 0.0012 * rows * (1 - along))
    y = centre[1] + middle + rows * thickness / 2
    heights = 0.0006 + 0.13 * (rows + 1) * thickness  # it leans over, and so catches no highlight from above
    quads = grid_quads(len(rows), len(along))[:, :: int(np.sign(centre[0]))]
    face = Piece.of(human, "skin").only(human.painted("face"))
    hits = ray_hits(face, np.stack([x, y, np.ones_like(x)], -1), np.array([0, 0, -1.0]))
    strip = blended(face, hits, quads, "brows")
    # The skin bunches under a raised brow. Each column rises as one, so that the brow keeps its thickness.
    shapes = strip.shapes.reshape(len(strip.shapes), *x.shape, 3)
    shapes[..., :2] = shapes[..., :2].mean(1, keepdims=True)
    shapes[..., 2] = shapes[..., 2].max(1, keepdims=True) + 0.06 * np.abs(shapes[..., 1])
    return strip.moved(strip.vertices + unit(hits @ face.normals()) * heights.reshape(-1, 1))


def teeth_and_tongue(human: MakeHuman) -> list[Piece]:
    """Return the teeth, and a tongue that shows against the inside of the mouth."""
    teeth, tongue = features.mouth(human)
    return [teeth.moved(teeth.vertices - np.array([0, 0, 0.001])), tongue.made_of("tongue")]


def earrings(human: MakeHuman) -> Piece:
    """Return a small pearl on each earlobe."""
    ears, like = human.vertices[human.quads[human.painted("ears")].ravel()], Piece.of(human, "eye")
    left = ears[ears[:, 0] > 0]
    lobe = left[left[:, 1] < left[:, 1].min() + 0.009].mean(0) + np.array([0.003, 0.001, 0.002])
    ball, quads = 0.004 * sphere(np.linspace(1, 179, 7), 10), grid_quads(7, 10, closed=True)
    return join([rigid(ball + lobe * [side, 1, 1], quads, "teeth", "head", like) for side in (1, -1)])
