"""Named places on the signer's body and in front of it, and the surface that the hands must stay out of."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..motion.rotations import dot, frame, unit
from ..motion.skeleton import JOINTS
from .directions import parse_direction
from .form import Vector
from .geometry import distances, over_quads, thinned, vertex_normals
from .mesh import quads_of, skinned_vertices, standing_rotations
from .tables import TABLES, number_within, read_table

ARM_WORDS = ("shoulder", "elbow", "wrist", "index", "middle", "ring", "pinky", "thumb")
BODY_JOINTS = tuple(name for name in JOINTS if not any(word in name for word in (*ARM_WORDS, "knee", "ankle", "foot")))
VIEWS = ("out", "side", "across", "up", "out-down", "out-side-down", "out-across-down")
SPACING = 0.007  # metres between the surface's points
NEIGHBOURS = 70  # the points that are searched round the nearest of a coarser set
BACK = -0.03  # hands stay in front of this
# The grid that remembers which point of the surface is nearest to each cell.
CELL, GRID_CORNER, GRID_SHAPE = 0.008, np.array([-0.36, 0.7, -0.2]), np.array([90, 146, 66])
GRID_STRIDES = np.array([GRID_SHAPE[1] * GRID_SHAPE[2], GRID_SHAPE[2], 1.0])


@dataclass(frozen=True)
class Place:
    """position: (side, up, out) from the floor under the signer. facing: the way the body faces there, if on it."""

    position: Vector
    facing: Vector | None


@cache
def places() -> dict[str, Place]:
    def parse_row(row: dict[str, str]) -> Place:
        side, up, out = (number_within(row[column], -250, 250) / 100 for column in ("side", "up", "out"))
        return Place((side, up, out), parse_direction(row["facing"]) if row["facing"] else None)

    return read_table(TABLES / "places.csv", parse_row)


class BodySurface:
    """The outside of the head, the trunk and the thighs, as points (n, 3) with normals (n, 3)."""

    def __init__(self) -> None:
        vertices, quads = skinned_vertices(standing_rotations()), quads_of(BODY_JOINTS)
        values = np.c_[vertices, vertex_normals(vertices, quads)]
        sizes = np.linalg.norm(vertices[quads] - vertices[np.roll(quads, 1, 1)], axis=-1).max(1)
        splits = np.ceil(sizes / (0.6 * SPACING)).astype(int)
        samples = np.vstack([over_quads(values, quads[splits == count], count) for count in np.unique(splits)])
        samples = samples[(samples[:, 1] > GRID_CORNER[1]) & (samples[:, 2] > BACK)]
        samples = samples[_visible(samples[:, :3], unit(samples[:, 3:]))]
        samples = samples[thinned(samples[:, :3], SPACING)]
        self.points, self.normals = samples[:, :3], unit(samples[:, 3:])
        self._coarse = thinned(self.points, 3 * SPACING)
        self._neighbours = np.full((len(self._coarse), NEIGHBOURS), -1)
        self._nearest_to_cell = np.full(GRID_SHAPE.prod(), -1, np.int32)

    def nearest(self, points: np.ndarray) -> np.ndarray:
        """(..., 3) -> (...), the number of a point of the surface that is about the nearest."""
        cells = np.minimum(np.maximum(np.rint((points - GRID_CORNER) / CELL), 0), GRID_SHAPE - 1) @ GRID_STRIDES
        cells = cells.astype(int)
        if len(new_cells := cells[self._nearest_to_cell[cells] < 0]):
            new_cells = np.unique(new_cells)
            centres = np.stack(np.unravel_index(new_cells, tuple(GRID_SHAPE)), 1) * CELL + GRID_CORNER
            coarse = self.points[self._coarse]
            patches = ((coarse**2).sum(1) - 2 * centres @ coarse.T).argmin(1)
            new_patches = np.unique(patches[self._neighbours[patches, 0] < 0])
            nearby = distances(coarse[new_patches], self.points)
            self._neighbours[new_patches] = np.argpartition(nearby, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
            candidates = self._neighbours[patches]
            offsets = self.points[candidates] - centres[:, None]
            self._nearest_to_cell[new_cells] = candidates[
                np.arange(len(centres)), dot(offsets, offsets)[..., 0].argmin(1)
            ]
        return np.asarray(self._nearest_to_cell[cells])

    def clearance(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(..., 3) -> how far outside the body each is (...), below 0 if inside, and the way out (..., 3)."""
        nearest = self.nearest(points)
        offsets, normals = points - self.points[nearest], self.normals[nearest]
        heights = dot(offsets, normals)
        aside = offsets - heights * normals
        # Each point of the surface stands for a small disc. What lies beyond its rim is outside, unless it is deep.
        away = heights * normals + aside * (1 - CELL / np.maximum(np.sqrt(dot(aside, aside)), CELL))
        lengths = np.sqrt(dot(away, away))
        inside = heights <= -0.7 * lengths
        return np.where(inside, heights, lengths)[..., 0], np.where(inside, normals, away / np.maximum(lengths, 1e-12))

    def seen_along(self, position: np.ndarray, facing: np.ndarray) -> np.ndarray:
        """Where the line through `position` along `facing` leaves the body, nearest to that position."""
        offsets = self.points - position
        along = offsets @ facing
        aside = np.linalg.norm(offsets - along[:, None] * facing, axis=1)
        nearest = np.where(self.normals @ facing > 0, aside + 0.1 * np.abs(along), np.inf).argmin()
        return np.asarray(position + along[nearest] * facing if aside[nearest] < SPACING else self.points[nearest])


@cache
def body_surface() -> BodySurface:
    return BodySurface()


def _visible(points: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """Which of the points can be seen from outside: not the teeth, nor the scalp under the hair."""
    visible = np.zeros(len(points), bool)
    for view in map(np.array, map(parse_direction, VIEWS)):
        depths, *across = (points @ frame(view, np.array([0.1, 0.7, 0.7]))).T
        columns, rows = (((values - values.min()) / SPACING).astype(int) for values in across)
        pixels = rows * (columns.max() + 1) + columns
        outermost = np.full(pixels.max() + 1, -np.inf)
        np.maximum.at(outermost, pixels, depths)
        visible |= (depths > outermost[pixels] - 0.8 * SPACING) & (normals @ view > 0.2)
    return visible
