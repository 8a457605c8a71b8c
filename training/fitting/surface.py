"""How far a point is from the signer's head and trunk."""

from functools import cache

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from glos_core.motion.signer import signer_mesh
from glos_core.motion.skeleton import JOINT, signer_skeleton

CELL = 0.005  # metres between the samples of a field
MARGIN = 0.2  # metres by which a field reaches past its solid
# The joint that carries each solid, and the joints whose skin it encloses.
SOLIDS = {
    "head": ("head", "jaw"),
    "spine3": ("pelvis", "spine1", "spine2", "spine3", "neck", "left_collar", "right_collar", "left_hip", "right_hip"),
}


class Solid:
    """A signed distance field, in metres, that moves rigidly with one joint."""

    def __init__(self, joint: str) -> None:
        mesh = signer_mesh()
        inside = mesh.weights[:, [JOINT[name] for name in SOLIDS[joint]]].sum(1) > 0.5
        corners = mesh.vertices[mesh.quads[inside[mesh.quads].all(1)]]
        u, v = (grid.ravel() for grid in np.meshgrid(*[np.linspace(0, 1, 16)] * 2))
        bilinear_weights = np.stack([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v], axis=1)
        self._origin = signer_skeleton().position(joint)
        points = (bilinear_weights @ corners).reshape(-1, 3) - self._origin
        low = points.min(0) - MARGIN
        shape = np.ceil((points.max(0) + MARGIN - low) / CELL).astype(int)
        # Everything between the hindmost and the foremost skin is solid, the mouth included.
        x, y, z = ((points - low) / CELL).round().astype(int).T
        back, front = np.full(shape[:2], shape[2]), np.full(shape[:2], -1)
        np.minimum.at(back, (x, y), z)
        np.maximum.at(front, (x, y), z)
        solid = (np.arange(shape[2]) >= back[..., None]) & (np.arange(shape[2]) <= front[..., None])
        distance = np.where(solid, 1 - ndimage.distance_transform_edt(solid), ndimage.distance_transform_edt(~solid))
        distance = ndimage.gaussian_filter(distance * CELL, 0.7)
        self._field = torch.tensor(distance.T.copy()).float()[None, None]
        self._outline = self._field.amin(2, keepdim=True)
        self._low, self._size = torch.tensor(low).float(), torch.tensor((shape - 1) * CELL).float()

    def distance(self, points: Tensor, position: Tensor, rotation: Tensor) -> Tensor:
        """Return the distances (n, frames) of points (n, 3, frames) from the solid, which are negative inside it.

        position (3, frames) and rotation (3, 3, frames) are its joint's, in the world.
        """
        return self._sample(self._field, ((points - position)[:, :, None] * rotation).sum(1))

    def distance_from_front(self, points: Tensor) -> Tensor:
        """Return the distances (n, frames) of points (n, 3, frames) from the outline at rest, ignoring depth."""
        return self._sample(self._outline, points - torch.tensor(self._origin).float()[:, None])

    def _sample(self, field: Tensor, local_points: Tensor) -> Tensor:
        grid = (local_points.transpose(1, 2) - self._low) / self._size * 2 - 1
        return F.grid_sample(field, grid[None, None], padding_mode="border", align_corners=True)[0, 0, 0]


@cache
def solid(joint: str) -> Solid:
    return Solid(joint)
