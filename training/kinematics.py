"""Differentiable forward kinematics. Frames are the last axis of every tensor, which makes it fast on a CPU."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from glos_core.motion.skeleton import JOINT, JOINTS, PARENTS, Skeleton
from glos_core.retargeting.body import HANDS, POINTS

# Both hands' 21 points, in MediaPipe's order.
HAND_POINTS = tuple(POINTS[point] for hand in HANDS for point in hand)


def rotvec_to_matrix(rotvecs: Tensor) -> Tensor:
    """(joints, 3, frames) -> (joints, 3, 3, frames)."""
    angle = (rotvecs.square().sum(1, keepdim=True) + 1e-12).sqrt()
    x, y, z = (rotvecs * (2**0.5 * (angle / 2).sin() / angle)).unbind(1)
    w = 2**0.5 * (angle[:, 0] / 2).cos()
    xx, yy, zz, xy, xz, yz, wx, wy, wz = x * x, y * y, z * z, x * y, x * z, y * z, w * x, w * y, w * z
    entries = [1 - yy - zz, xy - wz, xz + wy, xy + wz, 1 - xx - zz, yz - wx, xz - wy, yz + wx, 1 - xx - yy]
    return torch.stack(entries, 1).unflatten(1, (3, 3))


def multiply(a: Tensor, b: Tensor) -> Tensor:
    """(joints, 3, 3, frames) times (joints, 3, columns, frames)."""
    return (a[:, :, :, None] * b[:, None]).sum(2)


class Kinematics(nn.Module):
    """Places the named joints and markers of a skeleton whose pelvis stays still."""

    parents: Tensor
    order: Tensor
    turning: Tensor
    offsets: Tensor

    def __init__(self, skeleton: Skeleton, points: Sequence[str]) -> None:
        super().__init__()
        parent = {name: JOINTS[PARENTS[JOINT[name]]] for name in JOINTS[1:]}
        parent |= {name: joint for name, (joint, _) in skeleton.markers.items()}

        def ancestry(name: str) -> list[str]:
            return [*ancestry(parent[name]), name] if name in parent else [name]

        chains = [ancestry(name) for name in points]
        turning = {name for chain in chains for name in chain[:-1]}
        # Each level holds the points at one depth of the tree; those that carry others come first.
        self.levels = [
            sorted({chain[depth] for chain in chains if depth < len(chain)}, key=lambda n: (n not in turning, n))
            for depth in range(max(map(len, chains)))
        ]
        self.counts = [len(turning.intersection(level)) for level in self.levels[1:]]
        self.joints = [name for level in self.levels[1:] for name in level if name in turning]
        pairs = zip(self.levels, self.levels[1:], strict=False)
        self.register_buffer(
            "parents", torch.tensor([above.index(parent[own]) for above, level in pairs for own in level])
        )
        below = [name for level in self.levels[1:] for name in level]
        self.register_buffer("order", torch.tensor([["pelvis", *below].index(name) for name in points]))
        self.register_buffer("turning", torch.tensor([JOINT[name] for name in self.joints]))
        offsets = [skeleton.position(name) - skeleton.position(parent[name]) for name in below]
        self.register_buffer("offsets", torch.tensor(np.array([skeleton.position("pelvis"), *offsets])).float())

    def forward(self, local: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """Rotations (len(self.joints), 3, 3, frames) -> points (points, 3, frames), and each joint's world rotation."""
        frames = local.shape[-1]
        root, *offsets = self.offsets.split([len(level) for level in self.levels])
        places = [root[..., None].expand(1, 3, frames)]
        turn = torch.eye(3, device=local.device)[None, :, :, None].expand(1, 3, 3, frames)
        turns: list[Tensor] = []
        parents = self.parents.split([len(own) for own in offsets])
        for index, offset, own in zip(parents, offsets, local.split(self.counts), strict=True):
            inherited = turn.index_select(0, index)
            places.append(places[-1].index_select(0, index) + (inherited * offset[:, None, :, None]).sum(2))
            turn = multiply(inherited[: len(own)], own)
            turns += turn.unbind()
        return torch.cat(places).index_select(0, self.order), dict(zip(self.joints, turns, strict=True))

    def from_rotvecs(self, rotations: Tensor) -> tuple[Tensor, dict[str, Tensor]]:
        """The same, from a Motion's rotations (frames, 55, 3)."""
        chosen = rotations.index_select(1, self.turning)
        return self.forward(rotvec_to_matrix(chosen.permute(1, 2, 0).contiguous()))
