"""What an arm must stay out of: the body, the other arm, and the midline when mirrored hands meet there."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..motion.rotations import dot
from .arm import HAND, Arm, Links
from .geometry import X, distances
from .places import body_surface

COLLISION_WEIGHT = 300.0  # for a metre
WATCHED = 0.025  # metres: a sphere that is further from everything cannot collide within one step
ESCAPES = np.arange(0, 0.2, 0.008)  # the distances that are tried to get a hand out of something
SLEEVE_SLACK = 0.004  # metres by which a sleeve gives way to the other arm
GRAZE = 0.003  # metres: a shallower overlap is left for the solver


@dataclass(frozen=True)
class Obstacles:
    """For `arm`, in each of some frames. other_centres: (frames, m, 3), with other_radii (m,), of the other arm."""

    arm: Arm
    other_centres: np.ndarray | None = None
    other_radii: np.ndarray | None = None
    midline: np.ndarray | None = None  # (frames,): whether the hand must keep to its own side

    def clearances(self, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The arm's first n spheres (frames, n, 3) -> gaps (frames, obstacles, n), and the ways out (..., 3)."""
        radii, sinking = (values[: centres.shape[1]] for values in (self.arm.sphere_radii, self.arm.sphere_sinking))
        heights, normals = body_surface().clearance(centres)
        gaps, ways_out = [heights - radii + sinking], [normals]
        if self.other_centres is not None and self.other_radii is not None:
            apart = distances(centres.astype(np.float32), self.other_centres.astype(np.float32))
            apart -= self.other_radii
            nearest = apart.argmin(-1)
            frames = np.arange(len(self.other_centres))[:, None]
            offsets = centres - self.other_centres[frames, nearest]
            lengths = np.sqrt(dot(offsets, offsets)).clip(1e-9)
            gaps.append(lengths[..., 0] - self.other_radii[nearest] - radii + sinking.clip(max=SLEEVE_SLACK))
            ways_out.append(offsets / lengths)
        if self.midline is not None:
            gaps.append(np.where(self.midline[:, None], self.arm.outward * centres[..., 0] - radii, 1))
            ways_out.append(np.broadcast_to(self.arm.outward * X, centres.shape))
        return np.stack(gaps, 1), np.stack(ways_out, 1)

    def overlaps_near(
        self, links: Links, offsets: np.ndarray, hand_is_solid: bool = True
    ) -> Callable[[Links], np.ndarray]:
        """Residuals for postures near these: each obstacle is taken as flat where it is nearest to each sphere."""
        solid = slice(None if hand_is_solid else np.searchsorted(self.arm.sphere_links, HAND))
        centres = links.points(self.arm.sphere_links[solid], offsets[..., solid, :])
        gaps, ways_out = self.clearances(centres)
        spheres, obstacles = np.nonzero((gaps < WATCHED).any(0).T)
        gaps, ways_out, centres = gaps[:, obstacles, spheres], ways_out[:, obstacles, spheres], centres[:, spheres]
        carriers, offsets = self.arm.sphere_links[spheres], offsets[..., spheres, :]

        def overlaps(moved: Links) -> np.ndarray:
            gained = dot(moved.points(carriers, offsets) - centres, ways_out)[..., 0]
            return np.asarray(COLLISION_WEIGHT * (gaps + gained).clip(max=0))

        return overlaps

    def in_frames(self, frames: np.ndarray) -> "Obstacles":
        other_centres = None if self.other_centres is None else self.other_centres[frames]
        return Obstacles(
            self.arm, other_centres, self.other_radii, None if self.midline is None else self.midline[frames]
        )

    def escapes(self, centres: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """How far (frames,) the hand must move along `direction` (3,) to be clear."""
        lengths, stuck = np.zeros(len(centres)), np.arange(len(centres))
        for length in ESCAPES:
            lengths[stuck] = length
            gaps = self.in_frames(stuck).clearances(centres[stuck] + length * direction)[0]
            stuck = stuck[gaps[..., self.arm.sphere_links == HAND].min((1, 2)) < -GRAZE]
            if not len(stuck):
                break
        return lengths
