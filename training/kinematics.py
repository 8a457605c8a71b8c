"""Differentiable forward kinematics. Frames are the last axis of every tensor, which makes it fast on a CPU."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from glos_core.motion.skeleton import JOINT, JOINTS, PARENTS, Skeleton
from glos_core.retargeting.body import HANDS, POINTS

# Both hands' 21 points, in MediaPipe's order.
HAND_POINTS = tuple(POINTS[point] for hand in HANDS for point in hand)


def rotvec_to_matrix(rotvecs: Tensor) -> Tensor:
    """Convert axis-angle vectors (joints, 3, frames) to matrices (joints, 3, 3, frames), by way of quaternions."""
    angle = (rotvecs.square().sum(1, keepdim=True) + 1e-12).sqrt()
    x, y, z = (rotvecs * (2**0.5 * (angle / 2).sin() / angle)).unbind(1)
    w = 2**0.5 * (angle[:, 0] / 2).cos()
    xx, yy, zz, xy, xz, yz, wx, wy, wz = x * x, y * y, z * z, x * y, x * z, y * z, w * x, w * y, w * z
    entries = [1 - yy - zz, xy - wz, xz + wy, xy + wz, 1 - xx - zz, yz - wx, xz - wy, yz + wx, 1 - xx - yy]
    return torch.stack(entries, 1).unflatten(1, (3, 3))


def multiply(left: Tensor, right: Tensor) -> Tensor:
    """Multiply matrices (joints, 3, 3, frames) by matrices (joints, 3, columns, frames)."""
    return (left[:, :, :, None] * right[:, None]).sum(2)


class Kinematics(nn.Module):
    """Places the named joints and markers of a skeleton whose pelvis stays still.

    The tree is worked out one level at a time, from the pelvis outward, and only as far as those points need.
    joints: the joints whose rotations move the points, in the order that `forward` takes them.
    """

    parent_indices: Tensor  # for each point below the pelvis, its parent's index in the level above
    point_indices: Tensor  # for each point that was asked for, its index among all levels' points
    joint_indices: Tensor  # for each of `joints`, its index in JOINTS
    offsets: Tensor  # the pelvis's position, then each point's offset from its parent

    def __init__(self, skeleton: Skeleton, points: Sequence[str]) -> None:
        super().__init__()
        parent = {name: JOINTS[PARENTS[JOINT[name]]] for name in JOINTS[1:]}
        parent |= {name: joint for name, (joint, _) in skeleton.markers.items()}

        def chain_from_pelvis(name: str) -> list[str]:
            return [*chain_from_pelvis(parent[name]), name] if name in parent else [name]

        chains = [chain_from_pelvis(name) for name in points]
        carriers = {name for chain in chains for name in chain[:-1]}
        # Each level holds the points at one depth of the tree; those that carry others come first.
        levels = []
        for depth in range(max(map(len, chains))):
            names = {chain[depth] for chain in chains if depth < len(chain)}
            levels.append(sorted(names & carriers) + sorted(names - carriers))
        below_pelvis = [name for level in levels[1:] for name in level]
        self.joints = [name for name in below_pelvis if name in carriers]
        self.points_per_level = [len(level) for level in levels[1:]]
        self.joints_per_level = [len(carriers.intersection(level)) for level in levels[1:]]

        parent_indices = [above.index(parent[name]) for above, level in pairwise(levels) for name in level]
        offsets = [skeleton.position(name) - skeleton.position(parent[name]) for name in below_pelvis]
        self.register_buffer("parent_indices", torch.tensor(parent_indices))
        self.register_buffer("point_indices", torch.tensor([["pelvis", *below_pelvis].index(name) for name in points]))
        self.register_buffer("joint_indices", torch.tensor([JOINT[name] for name in self.joints]))
        self.register_buffer("offsets", torch.tensor(np.array([skeleton.position("pelvis"), *offsets])).float())

    def forward(self, local_rotations: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """Pose the skeleton by local rotations (len(self.joints), 3, 3, frames).

        Return the points' positions (points, 3, frames), and each joint's world rotation (3, 3, frames) by its name.
        """
        frames = local_rotations.shape[-1]
        pelvis, *level_offsets = self.offsets.split([1, *self.points_per_level])
        positions = [pelvis[..., None].expand(1, 3, frames)]
        level_rotations = torch.eye(3, device=local_rotations.device)[None, :, :, None].expand(1, 3, 3, frames)
        world_rotations: list[Tensor] = []
        for parents, offsets, rotations in zip(
            self.parent_indices.split(self.points_per_level),
            level_offsets,
            local_rotations.split(self.joints_per_level),
            strict=True,
        ):
            parent_rotations = level_rotations.index_select(0, parents)
            bones = (parent_rotations * offsets[:, None, :, None]).sum(2)
            positions.append(positions[-1].index_select(0, parents) + bones)
            level_rotations = multiply(parent_rotations[: len(rotations)], rotations)
            world_rotations += level_rotations.unbind()
        points = torch.cat(positions).index_select(0, self.point_indices)
        return points, dict(zip(self.joints, world_rotations, strict=True))

    def from_rotvecs(self, rotations: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """Pose the skeleton by a Motion's axis-angle rotations (frames, 55, 3), and return what `forward` does."""
        rotvecs = rotations.index_select(1, self.joint_indices)
        return self.forward(rotvec_to_matrix(rotvecs.permute(1, 2, 0).contiguous()))
