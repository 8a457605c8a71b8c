"""Matching places on the head and the trunk of any body: its chin, its cheeks, its chest and so on.

Each is where a level ray from the body's axis last meets its mesh. The levels are set by the body's own landmarks.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from ..motion.signer import signer_arrays
from ..motion.skeleton import JOINT
from .body import Body, signer_body

HEAD_JOINTS = ("head", "jaw", "left_eye_smplhf", "right_eye_smplhf")
TRUNK_JOINTS = ("pelvis", "spine1", "spine2", "spine3", "neck", "left_collar", "right_collar", "left_hip", "right_hip")
ANGLES = np.radians(np.linspace(-105, 105, 15))  # from straight ahead
# Heights, on a scale on which the chin is 0, the nose 1, the eyes 2 and the crown 3.
HEAD_LEVELS = np.array([0.1, 0.35, 0.6, 0.85, 1.15, 1.7, 2.1, 2.3, 2.5, 2.75])
# Likewise, where the hips are 0, the shoulders 1 and the chin 2.
TRUNK_LEVELS = np.r_[np.linspace(-0.2, 1, 13), 1.35, 1.7]
PELVIS_LEVELS = 5  # the lowest, which do not follow the chest
SAMPLES = 30_000
FEWEST_TRIANGLES = 20


def with_skin(body: Body, head: np.ndarray, trunk: np.ndarray) -> Body:
    """Return the body with the places on its skin.

    head, trunk: the mesh's triangles there, (n, 3, 3). Where there are too few, the built-in signer's stand in.
    """
    signer, scale = signer_body(), body.reach / signer_body().reach
    usual_head, usual_trunk = _signers_surfaces()
    anchor = "head" if "left_eye_smplhf" in body.rigid else "left_eye_smplhf"
    head = _sampled(head) if len(head) >= FEWEST_TRIANGLES else (usual_head - signer[anchor]) * scale + body[anchor]
    if len(trunk) >= FEWEST_TRIANGLES:
        trunk = _sampled(trunk)
    else:
        (hips, shoulders), (usual_hips, usual_shoulders) = _spine(body), _spine(signer)
        wide = body.length("left_shoulder", "right_shoulder") / signer.length("left_shoulder", "right_shoulder")
        tall = (shoulders - hips)[1] / (usual_shoulders - usual_hips)[1]
        trunk = (usual_trunk - usual_shoulders) * [wide, tall, wide] + shoulders
    return _measured(body, head, trunk)


@cache
def signer_with_skin() -> Body:
    return _measured(signer_body(), *_signers_surfaces())


@cache
def _signers_surfaces() -> tuple[np.ndarray, np.ndarray]:
    """Return points, each (SAMPLES, 3), on the built-in signer's head and on its trunk."""
    vertices, quads, weights = signer_arrays("vertices", "quads", "weights")
    triangles, owners = quads[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3), weights.argmax(1)
    head, trunk = (np.isin(owners, [JOINT[name] for name in joints]) for joints in (HEAD_JOINTS, TRUNK_JOINTS))
    return _sampled(vertices[triangles[head[triangles].all(1)]]), _sampled(vertices[triangles[trunk[triangles].all(1)]])


def _sampled(triangles: np.ndarray) -> np.ndarray:
    """Return points, (SAMPLES, 3), spread evenly over triangles, (n, 3, 3), so that a coarse mesh leaves no gaps."""
    areas = np.linalg.norm(np.cross(*(triangles[:, 1:] - triangles[:, :1]).swapaxes(0, 1)), axis=1).cumsum()
    chosen = triangles[np.searchsorted(areas, np.linspace(0, areas[-1], SAMPLES)).clip(max=len(areas) - 1)]
    return np.asarray(np.einsum("nc,ncx->nx", np.random.default_rng(0).dirichlet(np.ones(3), SAMPLES), chosen))


def _spine(body: Body) -> list[np.ndarray]:
    """Return the point between the hips, and the point between the shoulders."""
    return [(body[f"left_{name}"] + body[f"right_{name}"]) / 2 for name in ("hip", "shoulder")]


def _head_landmarks(body: Body, head: np.ndarray) -> tuple[list[float], float, float]:
    """Measure a head from points on it, (n, 3).

    Return the heights of the chin, the nose, the eyes and the crown; how far forward the nose is; and the face's width.
    Only the face is looked at, and its width bounds the rest, as hair and hats reach far beyond it.
    """
    joint, usual_width = body["head"], 0.25 * body.reach
    across, up, forward = (head - [_spine(body)[1][0], *joint[1:]]).T
    face = (forward > 0) & (up > _spine(body)[1][1] - joint[1])
    cheeks = np.abs(across[face & (up > -0.1 * usual_width) & (up < 0.3 * usual_width)])
    width = 2 * np.percentile(cheeks, 95) if len(cheeks) else usual_width
    profile = face & (np.abs(across) < 0.1 * width) & (up > -0.75 * width)
    lower = profile & (up < 0.3 * width)
    if not lower.any():  # no face is there, so the usual one stands in
        return [joint[1] + share * width for share in (-0.45, 0, 0.25, 1.05)], joint[2] + 0.85 * width, width
    chin = up[lower & (forward >= 0.55 * np.percentile(forward[lower], 90))].min()
    nose = np.where(profile & (np.abs(up - chin - 0.44 * width) < 0.26 * width), forward, -np.inf).argmax()
    crown = float(np.clip(up.max(), up[nose] + 0.3 * width, max(chin + 1.6 * width, up[nose] + 0.3 * width)))
    eyes = body["left_eye_smplhf"][1] - joint[1]
    if "left_eye_smplhf" in body.rigid or not up[nose] < eyes < crown:
        eyes = up[nose] + 0.25 * (crown - up[nose])
    heights = chin, max(up[nose], chin + 0.1 * width), eyes, crown
    return [joint[1] + height for height in heights], head[nose, 2], width


def _measured(body: Body, head: np.ndarray, trunk: np.ndarray) -> Body:
    """Return the body with the places on its skin, from points (n, 3) on its head and on its trunk."""
    (hips, shoulders), (landmarks, nose, width) = _spine(body), _head_landmarks(body, head)
    heights, chin = np.interp(HEAD_LEVELS, range(4), np.sort(landmarks)), landmarks[0]
    origins = np.array([(shoulders[0], height, nose - 0.6 * width) for height in heights])
    on_head = _outermost(head, origins, furthest=0.75 * width)

    throat = np.array([shoulders[0], max(chin, shoulders[1] + 0.1 * width), body["head"][2]])
    trunk_landmarks = np.c_[2 * hips - shoulders, hips, shoulders, throat]
    axis = np.stack([np.interp(TRUNK_LEVELS, range(-1, 3), coordinates) for coordinates in trunk_landmarks], 1)
    on_trunk = _outermost(trunk, axis)
    skin = {"head": on_head, "pelvis": on_trunk[:PELVIS_LEVELS], "spine3": on_trunk[PELVIS_LEVELS:]}
    return replace(body, skin={joint: places.reshape(-1, 3) for joint, places in skin.items()})


def _outermost(surface: np.ndarray, origins: np.ndarray, furthest: float = np.inf) -> np.ndarray:
    """Return where each level ray leaves the surface, (levels, len(ANGLES), 3).

    surface: points, (n, 3). origins: (levels, 3), from the lowest up.
    """
    level = np.searchsorted((origins[1:, 1] + origins[:-1, 1]) / 2, surface[:, 1])
    across, height, forward = (surface - origins[level]).T
    sector = (np.arctan2(across, forward) - ANGLES[0]) / (ANGLES[1] - ANGLES[0])
    near = (np.abs(height) <= 0.3 * np.gradient(origins[:, 1])[level]) & (np.abs(sector - sector.round()) <= 0.3)
    near &= (sector > -0.5) & (sector < len(ANGLES) - 0.5)
    radii = np.zeros((len(origins), len(ANGLES)))
    np.maximum.at(radii, (level[near], sector[near].round().astype(int)), np.hypot(across, forward)[near])
    for rows in (radii, radii.T):  # a ray that met nothing takes after its neighbours
        for row in rows:
            if row.any():
                row[:] = np.interp(range(len(row)), np.flatnonzero(row), row[row > 0])
    return np.asarray(
        origins[:, None] + radii[..., None].clip(max=furthest) * np.c_[np.sin(ANGLES), 0 * ANGLES, np.cos(ANGLES)]
    )
