"""The shown signers' sweater, with a ribbed collar, cuffs and hem. Its body is the reference's top, made smooth."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from glos_core.motion.rotations import frame, unit
from glos_core.motion.skeleton import JOINT, SIDES

from .makehuman import MakeHuman
from .pieces import Piece, grid_quads, join
from .surfaces import blended, ray_hits, smoothed, smoothstep, spanned, subdivided

RIB = np.array([0.0005, 0.0005, -0.0005])  # the heights of the three columns that make one rib
COLLAR_RIBS, CUFF_RIBS, HEM_COLUMNS = 44, 18, 64
# A band's section: how far each ring is from the opening, as a share of the band's width, and how high, in metres.
COLLAR_SECTION = np.array([(0.1, -0.005), (-0.03, 0.003), (0.1, 0.0065), (0.5, 0.007), (0.92, 0.007), (1.1, 0)])
CUFF_SECTION = np.array([(0.03, -0.002), (0, 0.0025), (0.05, 0.0045), (0.5, 0.004), (0.95, 0.0045), (1.2, 0.002)])
HEM_SECTION = np.array([(0.05, -0.012), (0, 0.001), (0.1, 0.005), (0.9, 0.005), (1, -0.001)])
COLLAR_WIDTH, CUFF_WIDTH, HEM_WIDTH = 0.022, 0.048, 0.045
CUFF_START = 0.006  # from the wrist, so that a bent hand clears it
HEM_GATHER = 0.009  # by which the plain top's flare is drawn in
BAND_STIFFNESS = 0.025  # of a band's way round: the width of the bumps that it ignores
SEAM = 0.002  # the cloth's height above the skin where it runs under a band


class Neckline:
    """The neck's opening, as seen from a point in the chest. `back` and `front` are in degrees from the vertical."""

    def __init__(self, human: MakeHuman, back: float, front: float) -> None:
        self.origin, self.back, self.drop = human.joint("neck") + np.array([0, -0.1, 0.005]), back, front - back
        self.degrees_per_metre = 330

    def polar(self, around: np.ndarray) -> np.ndarray:
        """Return its angle from the vertical, in degrees, at angles in radians from the front."""
        return np.asarray(self.back + 2.5 * np.sin(around) ** 2 + self.drop * ((1 + np.cos(around)) / 2) ** 2.4)

    def below(self, points: np.ndarray) -> np.ndarray:
        """Return about how far each point, (n, 3), is below it, in metres."""
        x, y, z = unit(points - self.origin).T
        return np.asarray((np.degrees(np.arccos(y)) - self.polar(np.arctan2(x, z))) / self.degrees_per_metre)

    def directions(self, around: np.ndarray, below: np.ndarray) -> np.ndarray:
        polar = np.radians(self.polar(around) + below * self.degrees_per_metre)
        return np.stack([np.sin(polar) * np.sin(around), np.cos(polar), np.sin(polar) * np.cos(around)], -1)


def up_the_arm(human: MakeHuman, points: np.ndarray) -> np.ndarray:
    """Return how far each point, (n, 3), is from its side's wrist towards the elbow. One on the trunk is far."""
    wrist, elbow = human.joint("l-hand"), human.joint("l-elbow")
    offsets = np.c_[np.abs(points[:, 0]), points[:, 1:]] - wrist
    return np.where(np.abs(points[:, 0]) > elbow[0] - 0.05, offsets @ unit(elbow - wrist), 1.0)


def sweater(human: MakeHuman, top: Piece, neckline: Neckline, slimming: float) -> Piece:
    """Return the sweater, from the plain `top` without its rim. Each shoulder is taken in by `slimming` metres."""
    body = Piece.of(human, "skin").only(human.in_group("body"))
    top = _with_soft_weights(_with_round_shoulders(human, _gathered_at_hem(top), slimming))
    cloth = smoothed(subdivided(top), 6)
    cloth = cloth.only(
        (neckline.below(cloth.vertices) > 0.4 * COLLAR_WIDTH)[cloth.quads].any(1)
        & (up_the_arm(human, cloth.vertices) > CUFF_START + 0.7 * CUFF_WIDTH)[cloth.quads].any(1)
    )
    neck = subdivided(body.only(np.linalg.norm(body.centres() - neckline.origin, axis=1) < 0.2))
    cloth, bands = _tucked_at_neck(cloth, neck, neckline), [_collar(neck, neckline), _hem(cloth)]
    for side in SIDES:
        wrist, elbow = (human.joint(f"{side[0]}-{name}") for name in ("hand", "elbow"))
        forearm = subdivided(body.only(np.linalg.norm(body.centres() - wrist, axis=1) < 0.2))
        cloth = _tucked_at_wrist(cloth, forearm, wrist, unit(elbow - wrist))
        bands.append(_cuff(forearm, wrist, unit(elbow - wrist)))
    whole = join([cloth, *bands])
    return replace(whole, shapes=np.zeros_like(whole.shapes))


def _gathered_at_hem(top: Piece) -> Piece:
    """Draw in the plain top's flare, and let its back hang straight."""
    x, y, z = top.vertices.T[..., None]
    shares = smoothstep(y - y.min(), 0.12, 0.02) * (np.abs(x) < 0.3)
    top = top.moved(top.vertices - HEM_GATHER * shares * unit(top.vertices * [1, 0, 1]))
    further_out = (np.abs(y - y.T) < 0.012) & (np.abs(x.T) >= np.abs(x))
    rearmost = np.where(further_out, top.vertices[:, 2], np.inf).min(1, keepdims=True)
    on_back = (z < -0.02) * (np.abs(x) < 0.08) * smoothstep(y - y.min(), 0.2, 0.1)
    return spanned(top.moved(top.vertices + on_back * (rearmost - top.vertices[:, 2:]) * [0, 0, 1]), 20, on_back)


def _with_round_shoulders(human: MakeHuman, top: Piece, slimming: float) -> Piece:
    """Take in the outside of each shoulder, which skinning squares off when the arm comes down."""
    shoulder, arm = human.joint("l-shoulder"), unit(human.joint("l-elbow") - human.joint("l-shoulder"))
    outwards = unit(np.cross([0, 0, 1], arm))
    offsets = np.c_[np.abs(top.vertices[:, 0]), top.vertices[:, 1:]] - shoulder
    along = offsets @ arm
    shares = (
        smoothstep(along, -0.09, 0.01) * smoothstep(along, 0.26, 0.04) * smoothstep(offsets @ outwards, -0.04, 0.05)
    )
    inwards = -np.c_[np.sign(top.vertices[:, 0]) * outwards[0], np.tile(outwards[1:], (len(along), 1))]
    return top.moved(top.vertices + slimming * shares[:, None] * inwards)


def _with_soft_weights(top: Piece) -> Piece:
    """Spread the weights, so that the cloth bends at the armpits and the elbows in curves and not in creases."""
    averaging, weights = top.averaging(), top.weights
    for _ in range(3):
        weights = (weights + averaging @ weights) / 2
    return replace(top, weights=weights)


def _tucked(cloth: Piece, skin: Piece, origins: np.ndarray, shares: np.ndarray) -> Piece:
    """Draw each vertex, by its share (V,), onto the skin as that is seen from its origin (V, 3), and bind it there."""
    near = shares > 0
    hits = ray_hits(skin, origins[near], cloth.vertices[near] - origins[near])
    vertices, weights = cloth.vertices.copy(), cloth.weights.copy()
    vertices[near] += shares[near, None] * (hits @ (skin.vertices + SEAM * skin.normals()) - vertices[near])
    weights[near] += shares[near, None] * (hits @ skin.weights - weights[near])
    return replace(cloth, vertices=vertices, weights=weights)


def _tucked_at_neck(cloth: Piece, neck: Piece, neckline: Neckline) -> Piece:
    origins, vertices = np.broadcast_to(neckline.origin, cloth.vertices.shape), cloth.vertices.copy()
    high = neckline.below(vertices) < 0.4 * COLLAR_WIDTH
    x, _, z = (vertices[high] - neckline.origin).T
    vertices[high] = neckline.origin + 0.1 * neckline.directions(np.arctan2(x, z), np.array(0.4 * COLLAR_WIDTH))
    shares = smoothstep(neckline.below(vertices), COLLAR_WIDTH + 0.04, COLLAR_WIDTH)
    return _tucked(cloth.moved(vertices), neck, origins, shares)


def _tucked_at_wrist(cloth: Piece, forearm: Piece, wrist: np.ndarray, axis: np.ndarray) -> Piece:
    along, end = (cloth.vertices - wrist) @ axis, CUFF_START + CUFF_WIDTH
    origins = wrist + along[:, None] * axis
    on_sleeve = np.linalg.norm(cloth.vertices - origins, axis=1) < 0.08
    bloused = on_sleeve * smoothstep(along, end + 0.12, end + 0.02) * 0.002
    cloth = cloth.moved(cloth.vertices + cloth.normals() * bloused[:, None])
    return _tucked(cloth, forearm, origins, on_sleeve * smoothstep(along, end + 0.022, end - 0.002))


def _band(surface: Piece, origins: np.ndarray, directions: np.ndarray, heights: np.ndarray) -> Piece:
    """Return rings, (rings, columns), that are laid on the surface and face away from their rays' origins."""
    hits = ray_hits(surface, origins, directions)
    band = blended(surface, hits, grid_quads(len(heights), heights.shape[1], closed=True), "trim")

    def evened(values: np.ndarray) -> np.ndarray:
        """Smooth (V, n) around the rings, as a band is too stiff to follow every tendon."""
        rings = values.reshape(*heights.shape, -1)
        return np.asarray(gaussian_filter1d(rings, BAND_STIFFNESS * heights.shape[1], axis=1, mode="wrap")).reshape(
            values.shape
        )

    vertices = evened(band.vertices) + unit(evened(hits @ surface.normals())) * heights.reshape(-1, 1)
    band = replace(band, vertices=vertices, weights=evened(band.weights))
    outwards = np.broadcast_to(directions, (*heights.shape, 3)).reshape(-1, 3)
    return band if (band.normals() * outwards).sum() > 0 else replace(band, quads=band.quads[:, ::-1])


def _ribbed(section: np.ndarray, ribs: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a ribbed band's angles, (columns,), and its heights, (rings, columns)."""
    heights = section[:, 1:] + np.tile(RIB, ribs) * (section[:, 1:] > SEAM)
    return np.linspace(0, 2 * np.pi, heights.shape[1], endpoint=False), heights


def _collar(neck: Piece, neckline: Neckline) -> Piece:
    around, heights = _ribbed(COLLAR_SECTION, COLLAR_RIBS)
    return _band(neck, neckline.origin, neckline.directions(around, COLLAR_SECTION[:, :1] * COLLAR_WIDTH), heights)


def _cuff(forearm: Piece, wrist: np.ndarray, axis: np.ndarray) -> Piece:
    around, heights = _ribbed(CUFF_SECTION, CUFF_RIBS)
    directions = np.c_[np.cos(around), np.sin(around)] @ frame(axis, np.array([0, 1.0, 0])).T[1:]
    origins = wrist + (CUFF_START + CUFF_SECTION[:, :1] * CUFF_WIDTH) * axis
    return _band(forearm, origins[:, None], directions, heights)


def _hem(cloth: Piece) -> Piece:
    trunk = cloth.only((cloth.weights[:, JOINT["left_shoulder"] :].sum(1) < 0.5)[cloth.quads].all(1))
    edge = trunk.vertices[trunk.border()[:, 0]]
    edge = edge[edge[:, 1] < edge[:, 1].min() + 0.04]
    around = np.linspace(0, 2 * np.pi, HEM_COLUMNS, endpoint=False)
    origins = np.array([0, edge[:, 1].max() + 0.001, edge[:, 2].mean()]) + HEM_SECTION[:, :1] * [0, HEM_WIDTH, 0]
    heights = np.repeat(HEM_SECTION[:, 1:], HEM_COLUMNS, 1)
    hem = _band(trunk, origins[:, None], np.c_[np.sin(around), 0 * around, np.cos(around)], heights)
    hem.vertices[: 3 * HEM_COLUMNS, 1] -= np.ptp(edge[:, 1]) + 0.006  # down over the cloth's raw edge
    return hem
