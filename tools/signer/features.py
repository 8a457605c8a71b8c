"""The reference surface's skin, eyes, brows and hair. The shown signers share its skin, mouth and lashes."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial import KDTree

from glos_core.motion.skeleton import JOINT, JOINTS, SIDES

from .makehuman import MakeHuman
from .pieces import Piece, grid_quads

# Where an eye's rings lie, in degrees from its pupil, and the material that ends at each.
EYE_RINGS = {0.5: "pupil", 10: "pupil", 18: "iris", 25: "iris", 27: "pupil"} | dict.fromkeys((40, 60, 90, 130), "eye")
# The hairline's height above the eyes, by angle around the head from the nose.
HAIRLINE = {0: 0.066, 30: 0.066, 48: 0.058, 60: 0.03, 72: -0.005, 80: 0.0, 88: 0.024, 108: 0.02, 130: -0.04, 180: -0.06}


def painted_body(human: MakeHuman) -> Piece:
    body = Piece.of(human, "skin")
    for mask, material in (("lips", "lips"), ("inside-mouth", "mouth"), ("fingernails", "nails")):
        body.materials[human.painted(mask)] = material
    return body


def skin(human: MakeHuman, top: Piece) -> Piece:
    """The head and the hands, each reaching a little way under the top."""
    body = painted_body(human)
    bare = human.weights[:, [JOINT["neck"], JOINT["head"], *range(JOINT["left_wrist"], len(JOINTS))]].sum(1) > 0.3
    openings = top.vertices[top.border()[:, 0]]
    openings = openings[(openings[:, 1] > human.joint("spine-1")[1]) | (np.abs(openings[:, 0]) > 0.3)]
    near_opening = KDTree(openings).query(human.vertices)[0] < 0.04
    return body.only(human.in_group("body") & (bare | near_opening)[human.quads].any(1))


def mouth(human: MakeHuman) -> list[Piece]:
    teeth = Piece.of(human, "teeth").only(human.in_group("helper-upper-teeth") | human.in_group("helper-lower-teeth"))
    return [
        teeth.moved(teeth.vertices + np.array([0, -0.0035, 0.001])),
        Piece.of(human, "mouth").only(human.in_group("helper-tongue")),
    ]


def eye(human: MakeHuman, side: str) -> Piece:
    """Return an eyeball, which rotates with the eye's bone, and which no face shape moves."""
    helper = human.vertices[human.group(f"helper-{side[0]}-eye")]
    centre = helper.mean(0)
    radius = np.linalg.norm(helper - centre, axis=1).mean() * 0.97
    polar, around = np.meshgrid(np.radians(list(EYE_RINGS)), np.linspace(0, 2 * np.pi, 25)[:-1], indexing="ij")
    sphere = np.stack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), np.cos(polar)], -1).reshape(
        -1, 3
    )
    weights = np.zeros((len(sphere), len(JOINTS)))
    weights[:, JOINT[f"{side}_eye_smplhf"]] = 1
    materials = np.repeat(np.array(list(EYE_RINGS.values())[1:], object), 24)
    quads = grid_quads(len(EYE_RINGS), 24, closed=True)
    return Piece(centre + radius * sphere, quads, materials, weights, np.zeros((len(human.shapes), len(sphere), 3)))


def lashes(human: MakeHuman, length: float = 0.4) -> Piece:
    """MakeHuman's upper lash cards, shortened to a dark line along each lid."""
    piece = Piece.of(human, "hair").only(
        human.in_group("helper-l-eyelashes-2") | human.in_group("helper-r-eyelashes-2")
    )
    lids = human.group("body")[KDTree(human.vertices[human.group("body")]).query(piece.vertices)[1]]
    roots = np.linalg.norm(piece.vertices - human.vertices[lids], axis=1) < 0.0015
    nearest = np.flatnonzero(roots)[KDTree(piece.vertices[roots]).query(piece.vertices)[1]]
    shortened = piece.vertices[nearest] + length * (piece.vertices - piece.vertices[nearest])
    return replace(piece, vertices=shortened, shapes=piece.shapes[:, nearest] * (1 - length) + piece.shapes * length)


def brow(human: MakeHuman, side: str) -> Piece:
    """A strip that lies on the forehead and follows its face shapes."""
    centre = human.joint(f"{side[0]}-eye")
    along = np.linspace(0, 1, 14)
    x = np.sign(centre[0]) * (0.011 + 0.044 * along)
    y = centre[1] + 0.0165 + 0.0055 * np.sin(np.pi * along**1.3) - 0.003 * along**2
    half_width = np.interp(along, [0, 0.1, 0.6, 1], [0.002, 0.0036, 0.003, 0.0006])
    flat = np.concatenate([np.c_[x, y + row * half_width * np.sign(centre[0])] for row in (1, 0, -1)])
    body = human.group("body")
    offset = human.vertices[body] - centre
    forehead = body[(offset[:, 1] > 0.008) & (offset[:, 1] < 0.06) & (offset[:, 2] > -0.012)]
    forehead = forehead[Piece.of(human, "").only(human.in_group("body")).normals()[forehead, 2] > 0.1]

    def on_forehead(values: np.ndarray) -> np.ndarray:
        return np.asarray(LinearNDInterpolator(human.vertices[forehead, :2], values[forehead])(flat))

    quads = grid_quads(3, len(along))
    shapes = np.stack([on_forehead(shape) for shape in human.shapes.values()])
    vertices = on_forehead(human.vertices) + np.array([0, 0, 0.0012])
    return Piece(vertices, quads, np.full(len(quads), "hair", object), on_forehead(human.weights), shapes)


def hair(human: MakeHuman) -> Piece:
    """A short cut: the scalp, lifted, with its edge drawn onto the hairline."""
    eye_height, axis = human.joint("l-eye")[1], human.joint("head")[2]

    def above_hairline(points: np.ndarray) -> np.ndarray:
        angle = np.degrees(np.arctan2(np.abs(points[:, 0]), points[:, 2] - axis))
        return points[:, 1] - eye_height - np.interp(angle, list(HAIRLINE), list(HAIRLINE.values()))

    body = Piece.of(human, "hair")
    scalp = body.only(human.in_group("body") & ~human.painted("ears") & (above_hairline(body.centres()) > 0))
    averaging = scalp.averaging()
    normals = scalp.normals()
    vertices = scalp.vertices
    for _ in range(8):
        step = averaging @ vertices - vertices
        vertices = vertices + 0.5 * (step - normals * (step * normals).sum(1, keepdims=True))
    from_edge = KDTree(vertices[scalp.border()[:, 0]]).query(vertices)[0]
    crown = ((vertices[:, 1] - eye_height - 0.02) / 0.07).clip(0, 1)
    thickness = 0.002 + (1 - np.exp(-from_edge / 0.012)) * (0.004 + 0.011 * crown)
    return scalp.moved(vertices + normals * thickness[:, None]).with_rim(0.004)


def face_markers(human: MakeHuman) -> dict[str, np.ndarray]:
    """Where MediaPipe's points of the face lie on this one."""
    lips = human.vertices[human.quads[human.painted("lips")].ravel()]
    ears = human.vertices[human.quads[human.painted("ears")].ravel()]
    left = {
        "eye": human.joint("l-eye") + np.array([0, 0, 0.014]),
        "mouth": lips[lips[:, 0].argmax()],
        "ear": ears[ears[:, 0] > 0].mean(0),
    }
    return {
        f"{side}_{name}": place * [sign, 1, 1]
        for side, sign in zip(SIDES, (1, -1), strict=True)
        for name, place in left.items()
    }
