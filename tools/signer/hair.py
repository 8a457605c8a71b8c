"""Hair as a cap on the scalp, with tapering locks over it. It needs no texture or transparency."""

from collections.abc import Callable

import numpy as np
from scipy.interpolate import PchipInterpolator, RBFInterpolator

from glos_core.motion.rotations import dot, frame, unit

from .makehuman import MakeHuman
from .pieces import Piece, grid_quads, join
from .surfaces import rigid, smoothstep, sphere

# A hairline's height above the eyes, by degrees around the head from the nose.
SHORT_HAIRLINE = {0: 0.066, 22: 0.068, 38: 0.068, 47: 0.056, 53: 0.036, 61: 0.018, 67: -0.004, 70: -0.014, 76: -0.014}
SHORT_HAIRLINE |= {80: 0.01, 90: 0.021, 102: 0.017, 113: -0.008, 128: -0.042, 150: -0.058, 180: -0.06}
LONG_HAIRLINE = {0: 0.067, 17: 0.066, 38: 0.05, 52: 0.035, 64: 0.012, 73: -0.006, 79: 0.006, 90: 0.017, 102: 0.013}
LONG_HAIRLINE |= {113: -0.008, 128: -0.038, 150: -0.055, 180: -0.058}
LOCK_SECTION = np.array([(-1, -1), (-0.55, 0), (0.55, 0), (1, -1)])  # across a lock and out of it, from its top
SHADES = ("hair", "hair", "highlights")

Field = Callable[[np.ndarray], np.ndarray]  # of directions from the head's centre, (..., 3)


def direction(azimuth: np.ndarray | float, elevation: np.ndarray | float) -> np.ndarray:
    """Return unit vectors, (..., 3), for degrees round from the nose towards the left, and degrees up."""
    around, up = np.broadcast_arrays(np.radians(azimuth), np.radians(elevation))
    return np.stack([np.sin(around) * np.cos(up), np.sin(up), np.cos(around) * np.cos(up)], -1)


class Scalp:
    """The skull as a smooth surface, on which a place is a direction from the head's centre."""

    def __init__(self, human: MakeHuman, hairline: dict[int, float]) -> None:
        self.centre = np.array([0, human.joint("l-eye")[1], human.joint("head")[2]])
        self.body = Piece.of(human, "hair").only(human.in_group("body") & ~human.painted("ears"))
        offsets = self.body.vertices - self.centre
        distances = np.linalg.norm(offsets, axis=1)
        line_height = PchipInterpolator(list(hairline), list(hairline.values()))
        skull = (offsets[:, 1] > line_height(_azimuth(offsets)) - 0.025) & (distances > 0.06)
        skull &= dot(self.body.normals(), unit(offsets))[:, 0] > 0.6
        self._radius = RBFInterpolator(unit(offsets[skull]), distances[skull], smoothing=1e-3)
        azimuths, elevations = np.arange(181), np.arange(-45, 60, 3)
        heights = self.points(direction(azimuths[:, None], elevations))[..., 1] - self.centre[1]
        self._line = [np.interp(line_height(a), row, elevations) for a, row in zip(azimuths, heights, strict=True)]

    def points(self, directions: np.ndarray, height: np.ndarray | float = 0.0) -> np.ndarray:
        """Return the points, (..., 3), that lie `height` above the scalp in these directions."""
        radii = self._radius(directions.reshape(-1, 3)).reshape(directions.shape[:-1]) + height
        return np.asarray(self.centre + directions * radii[..., None])

    def hairline(self, azimuths: np.ndarray) -> np.ndarray:
        """Return its elevation, in degrees, at azimuths from -180 to 180."""
        return np.asarray(np.interp(np.abs(azimuths), np.arange(181), self._line))

    def inside(self, directions: np.ndarray) -> np.ndarray:
        """Return by how many degrees each direction is above the hairline."""
        return np.asarray(np.degrees(np.arcsin(directions[..., 1].clip(-1, 1))) - self.hairline(_azimuth(directions)))

    def cap(self, thickness: Field) -> Piece:
        """Return the cover of the scalp, whose edge sinks into the skin."""
        half = np.r_[np.arange(0, 44, 5.5), np.arange(44, 84, 2.5), np.arange(84, 130, 4.6), np.arange(130, 180, 10)]
        azimuths = np.r_[half, 180, -half[:0:-1]]
        shares = np.array([0.999, 0.84, 0.68, 0.53, 0.39, 0.26, 0.15, 0.07, 0.015, 0])[:, None]
        directions = direction(azimuths, self.hairline(azimuths) * (1 - shares) + 90 * shares)
        heights = thickness(directions)
        heights[-1] = -0.007
        quads = grid_quads(len(shares), len(azimuths), closed=True)
        return rigid(self.points(directions, heights), quads, "hair", "head", self.body)

    def locks(self, paths: np.ndarray, outwards: np.ndarray, widths: np.ndarray, depths: np.ndarray) -> Piece:
        """Return locks whose tops follow `paths`, (locks, points, 3), and face `outwards`.

        widths, depths: (locks, points). A lock is open underneath, so it must be deep enough to reach what it lies on.
        """
        across = unit(np.cross(np.gradient(paths, axis=1), outwards))
        vertices = paths[:, :, None] + (across * widths[..., None] / 2)[:, :, None] * LOCK_SECTION[:, :1]
        vertices += (outwards * depths[..., None])[:, :, None] * LOCK_SECTION[:, 1:]
        quads = grid_quads(paths.shape[1], len(LOCK_SECTION))[:, ::-1]
        shades = np.random.default_rng(1).choice(SHADES, len(paths))
        return join(
            [rigid(lock, quads, str(shade), "head", self.body) for lock, shade in zip(vertices, shades, strict=True)]
        )


def _azimuth(directions: np.ndarray) -> np.ndarray:
    return np.asarray(np.degrees(np.arctan2(np.abs(directions[..., 0]), directions[..., 2])))


def short_hair(scalp: Scalp) -> Piece:
    """Return a short cut that is parted on the left, and swept up and across at the front."""
    random, parting = np.random.default_rng(4), 0.42

    def on_top(directions: np.ndarray) -> np.ndarray:
        return smoothstep(directions[..., 1], 0.25, 0.7)

    def thickness(directions: np.ndarray) -> np.ndarray:
        in_parting = np.exp(-(((directions[..., 0] - parting) / 0.1) ** 2)) * smoothstep(directions[..., 2], -0.5, 0)
        quiff = smoothstep(directions[..., 2], 0, 0.6) * smoothstep(directions[..., 0], parting + 0.1, parting - 0.3)
        fullness = 0.003 + on_top(directions) * (0.006 + 0.009 * quiff) * (1 - 0.7 * in_parting)
        return np.asarray(0.0012 + fullness * smoothstep(scalp.inside(directions), -1, 13))

    def flow(directions: np.ndarray, sides: np.ndarray) -> np.ndarray:
        top, front = on_top(directions), smoothstep(directions[:, 2], 0.2, 0.7)
        wanted = np.c_[sides * top * smoothstep(directions[:, 2], -0.8, 0), 1.0 * front - 0.6, -0.7 + 0 * top]
        return unit(wanted - directions * dot(wanted, directions))

    numbers = np.arange(330)  # spread evenly over a sphere, by the golden angle
    roots = direction(numbers * 137.508, np.degrees(np.arcsin(1 - (2 * numbers + 1) / len(numbers))))
    front = np.linspace(-46, 46, 23)
    roots = np.r_[roots[scalp.inside(roots) > 6], direction(front, scalp.hairline(front) + 1.5)]
    along = np.linspace(0, 1, 6)
    sides, scatter = np.sign(roots[:, 0] - parting), random.normal(0, 0.1, roots.shape)
    step = (0.36 + 0.22 * on_top(roots))[:, None] * random.uniform(0.85, 1.15, (len(roots), 1)) / (len(along) - 1)
    steps = [roots]
    for _ in along[1:]:
        steps.append(unit(steps[-1] + step * (flow(steps[-1], sides) + scatter)))
    directions = np.stack(steps, 1)
    directions = directions[scalp.inside(directions[:, 1:]).min(1) > 3]
    lifts = (0.002 + 0.004 * on_top(directions[:, :1])) * random.uniform(0.7, 1.3, (len(directions), 1))
    lifts = lifts * np.array([-0.3, 0.6, 1, 1.05, 0.8, 0.3])
    paths = scalp.points(directions, thickness(directions) + lifts)
    widths = (0.016 + 0.007 * on_top(directions[:, :1])) * np.array([0.45, 0.9, 1, 0.85, 0.5, 0.04])
    return join([scalp.cap(thickness), scalp.locks(paths, directions, widths, lifts + 0.001)])


def hair_in_a_bun(scalp: Scalp) -> Piece:
    """Return long hair that sweeps from a side parting to a bun, and so leaves the brows and the ears clear."""
    random, knot = np.random.default_rng(2), direction(180, 54)
    parting = unit(np.linspace(direction(17, scalp.hairline(np.array(17))), direction(100, 82), 9))
    plane = unit(np.cross(parting[0], parting[-1]))

    def thickness(directions: np.ndarray) -> np.ndarray:
        behind = smoothstep(directions[..., 2], 0.2, -0.3)
        off_parting = np.maximum(smoothstep(np.abs(directions @ plane), 0, 0.3), behind)
        fullness = (0.006 + 0.006 * smoothstep(directions[..., 1], -0.2, 0.4)) * (0.35 + 0.65 * off_parting)
        return np.asarray(0.0012 + fullness * smoothstep(scalp.inside(directions), -3, 16))

    curves = []  # each is the four control points of a Bézier curve
    for side in (1, -1):
        azimuths = side * np.r_[np.linspace(56, 76, 4), np.linspace(104, 175, 9)]
        for root in direction(azimuths, scalp.hairline(azimuths) + 1):
            curves.append(np.linspace(root, knot, 4))
        for share in np.linspace(0, 0.95, 15):
            root = unit(parting[0] * (1 - share) + parting[-1] * share)
            past_temple = direction(side * (52 + 50 * share), 12 + 55 * share)
            curves.append(np.array([root, past_temple, direction(side * (108 + 20 * share), 16 + 52 * share), knot]))
    along = np.linspace(0, 1, 15)
    bernstein = np.stack([count * along**k * (1 - along) ** (3 - k) for k, count in enumerate((1, 3, 3, 1))], 1)
    directions = unit(bernstein @ np.array(curves))
    lifts = random.uniform(0.002, 0.0045, (len(curves), 1)) * np.interp(along, [0, 0.12, 1], [0, 1, 1])
    widths = random.uniform(0.014, 0.02, (len(curves), 1)) * np.interp(along, [0, 0.15, 0.6, 1], [0.45, 0.9, 1, 0.5])
    locks = scalp.locks(scalp.points(directions, thickness(directions) + lifts), directions, widths, lifts + 0.001)
    return join([scalp.cap(thickness), locks, _bun(scalp, knot)])


def _bun(scalp: Scalp, knot: np.ndarray) -> Piece:
    """Return a ball of locks that twist about the direction `knot`."""
    along, across, up = frame(knot, np.array([1.0, 0, 0])).T
    axes, radii, centre = np.array([across, up, along]), np.array([0.047, 0.047, 0.034]), scalp.points(knot, 0.025)
    core = centre + (sphere(np.linspace(1, 170, 7), 14) * (radii - 0.004)) @ axes
    polar = np.radians(np.linspace(150, 4, 12))
    around = np.linspace(0, 2 * np.pi, 14, endpoint=False)[:, None] + 0.9 * polar
    outwards = np.stack(
        [np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), np.cos(polar) + 0 * around], -1
    )
    widths = np.broadcast_to(0.003 + 0.016 * np.sin(polar), around.shape)
    locks = scalp.locks(centre + (outwards * radii) @ axes, outwards @ axes, widths, np.full(widths.shape, 0.006))
    return join([rigid(core, grid_quads(7, 14, closed=True), "hair", "head", scalp.body), locks])
