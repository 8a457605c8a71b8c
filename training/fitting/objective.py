"""What a good fit is: the cost of some joint angles, given the targets of a batch of signs.

Lengths are in centimetres here. The picture's x and y are trusted; depth comes from the arm's geometry, from
MediaPipe's weak guess, from contact, and from not being inside the body.
"""

from dataclasses import fields

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from glos_core.export.pose import HAND_PARENTS
from glos_core.motion.skeleton import SIDES, signer_skeleton

from ..kinematics import HAND_POINTS, Kinematics
from ..landmarks.take import LEFT, RIGHT
from .anatomy import FREEDOM, FREEDOMS, Anatomy, per_freedom
from .hints import Contact, Hint
from .surface import solid
from .targets import FACE_MARKERS, Targets

ARM_POINTS = tuple(f"{side}_{joint}" for joint in ("elbow", "shoulder") for side in SIDES)
# How much flesh lies around each of a hand's points, then the palm's middle, the forearm's middle and the elbow.
FLESH = torch.tensor([2.2, 1.6, 1.2, 0.9, 0.3, *[1.2, 0.9, 0.8, 0.3] * 4, 1.6, 2.6, 2.5])[:, None]
HAND_SPHERES = 22  # how many of those belong to the hand
_SPHERES = torch.eye(len(FLESH))
# A denser set of spheres, each as weights on those above.
_FILLING = torch.cat(
    [
        _SPHERES[:-1],  # all but the elbow
        (_SPHERES[1:21] + _SPHERES[HAND_PARENTS]) / 2,  # the middle of every bone
        *(_SPHERES[5:21:4].lerp(_SPHERES[0], share) for share in (0.25, 0.75)),  # two more along each bone of the palm
    ]
)
IS_FINGER = torch.tensor([[freedom.name.split(".")[0][-1].isdigit()] for freedom in FREEDOMS])
_STIFFNESS = torch.tensor([[freedom.stiffness] for freedom in FREEDOMS])
_SMOOTHNESS = torch.where(IS_FINGER, 4.0, 30 + 8 * _STIFFNESS)
_MIDDLE_KNUCKLES = [index for name, index in FREEDOM.items() if name.endswith("2.curl") and "thumb" not in name]


def _robust(squared: Tensor, scale: float) -> Tensor:
    """Return the Charbonnier loss, which grows as the squared error up to `scale` and linearly beyond it."""
    return 2 * scale * (squared + scale**2).sqrt()


def finger_reach(hands: Tensor) -> Tensor:
    """Return the distances (2, 4, frames) from wrist to fingertips of both hands (2, 21, 3, frames).

    They are in palm lengths: about 2 for a straight finger, and 1 in a fist.
    """
    lengths = ((hands[:, 5:] - hands[:, :1]).square().sum(2) + 1e-6).sqrt()
    return lengths[:, 3::4] / lengths[:, ::4].mean(1, keepdim=True)


class Objective:
    """The cost of a batch of signs, whose frames lie end to end.

    lengths: each sign's count of frames. sign_of_frame: (frames,), each frame's sign.
    continues: (frames - 1,), 1 where the next frame belongs to the same sign.
    active: (2, frames), 1 where a hand takes part. trust: (2, frames), the weight of its handshape.
    target: the Targets by name, with frames last. known: 1 where a target point was seen.
    """

    def __init__(self, signs: list[Targets], hints: list[Hint]) -> None:
        self.anatomy = Anatomy(signer_skeleton())
        self.kinematics = Kinematics(self.anatomy.t_pose, [*HAND_POINTS, *ARM_POINTS, *FACE_MARKERS, "head", "spine3"])
        self.lengths = [len(sign.trust) for sign in signs]
        self.sign_of_frame = torch.repeat_interleave(torch.tensor(self.lengths))
        self.continues = (self.sign_of_frame.diff() == 0).float()

        stacked = {
            field.name: torch.from_numpy(np.concatenate([getattr(sign, field.name) for sign in signs]))
            .float()
            .movedim(0, -1)
            .contiguous()
            for field in fields(Targets)
        }
        self.active = stacked["hands"][:, 0, 0].isfinite().float()
        self.known = {name: stacked[name][:, 0].isfinite().float() for name in ("elbows", "shoulders", "face")}
        self.known["elbows"] *= self.active
        self.target = {name: stacked[name].nan_to_num() * 100 for name in ("hands", "depth", *self.known)}
        self.anchors = stacked["anchors"].nan_to_num()[:, :, None]
        self.trust = (0.15 + 0.85 * stacked["trust"]) * self.active
        self.two_handed = self.active.all(0).nonzero()[:, 0]
        reach = finger_reach(self.target["hands"])
        self.reach = reach - 0.15 * ((1.2 - reach) / 0.2).clamp(0, 1)  # MediaPipe leaves a fist loose
        self.pull = self._contact_pulls([hint.contact for hint in hints])

    def __call__(self, angles: Tensor, depth_shift: Tensor, progress: float) -> Tensor:
        """Return the cost of angles (freedoms, frames), when the fit's `progress` is from 0 to 1.

        depth_shift: (2, signs), the metres by which MediaPipe's guess at each wrist's depth is moved.
        """
        points, world_rotations = self.kinematics(self.anatomy.matrices(angles, self.kinematics.joints))
        hands, elbows, shoulders, face, pivots = (points * 100).split([42, 2, 2, len(FACE_MARKERS), 2])
        hands = hands.unflatten(0, (2, 21))
        cost = self._handshape_cost(hands) + self._place_cost(hands, depth_shift) + self._posture_cost(angles, progress)
        for name, fitted, weight in (("elbows", elbows, 0.04), ("shoulders", shoulders, 0.5), ("face", face, 0.6)):
            cost += weight * (_robust((fitted[:, :2] - self.target[name]).square().sum(1), 3) * self.known[name]).sum()
        if progress > 0.2:  # by now the hands are in front of the body, on the side from which they will touch it
            palm = (hands[:, 0] + hands[:, 9] + hands[:, 13]) / 3
            spheres = torch.cat([hands, torch.stack([palm, (hands[:, 0] + elbows) / 2, elbows], 1)], 1)
            cost += self._contact_cost(spheres, pivots, world_rotations) * min(1, (progress - 0.2) * 5)
        return cost

    def _handshape_cost(self, hands: Tensor) -> Tensor:
        """Compare the hands (2, 21, 3, frames) with their targets, wherever each is."""
        fitted, seen = (points - points.mean(1, keepdim=True) for points in (hands, self.target["hands"]))
        with torch.no_grad():
            size = (fitted * seen)[:, :, :2].sum((1, 2)) / seen[:, :, :2].square().sum((1, 2)).clamp(min=1e-6)
        error = (fitted - seen * size.clamp(0.92, 1.08)[:, None, None]) * torch.tensor([[1], [1], [0.3]])
        bones = error[:, 1:] - error.index_select(1, torch.tensor(HAND_PARENTS))
        pinches = error[:, 8::4] - error[:, 4:5]
        cost = sum(
            weight * _robust(errors.square().sum(2), 1.5).sum(1)
            for weight, errors in ((0.6, error), (1.0, bones), (0.25, pinches))
        )
        # A curled finger and one that points at the camera look alike; how far the tip is from the wrist tells.
        reach = _robust((finger_reach(hands) - self.reach).square(), 0.15).sum(1)
        return ((cost + 60 * reach) * self.trust).sum()

    def _place_cost(self, hands: Tensor, depth_shift: Tensor) -> Tensor:
        """Keep the hands (2, 21, 3, frames) at their places in the picture, and at a likely, steady depth."""
        miss = ((hands - self.target["hands"])[:, :, :2] * self.anchors).sum(1).square().sum(1)
        shift = depth_shift[:, self.sign_of_frame] * 100
        depth = hands[:, 0, 2]
        depth_miss = 0.06 * (depth - self.target["depth"] - shift).square()
        cost = 2.5 * _robust(miss, 2) + depth_miss + 0.006 * shift.square()
        depth_gap = hands[LEFT, :, 2].mean(0) - hands[RIGHT, :, 2].mean(0)
        unevenness = 0.004 * depth_gap.square() * self.active.prod(0)
        jolt = depth.diff(n=2).square() * self.continues[1:] * self.continues[:-1]
        return (cost * self.active).sum() + unevenness.sum() + 0.5 * jolt.sum()

    def _posture_cost(self, angles: Tensor, progress: float) -> Tensor:
        """Prefer usual angles, fingertips that curl with their middle knuckles, and smooth movement."""
        usual = (_STIFFNESS * (angles - per_freedom("usual")).square()).sum()
        middle = torch.tensor(_MIDDLE_KNUCKLES)
        tendons = 0.8 * (angles[middle + 1] - 0.6 * angles[middle]).square().sum()
        # Held together at first, all of a sign's frames settle into the same reading of an ambiguous hand.
        step = angles.diff()
        together = (0.08 + 8 * max(0, 1 - progress / 0.4)) * (_SMOOTHNESS * step.square() * self.continues).sum()
        smooth = (_SMOOTHNESS * step.diff().square() * self.continues[1:] * self.continues[:-1]).sum()
        return usual + tendons + together + smooth

    def _contact_cost(self, spheres: Tensor, pivots: Tensor, world_rotations: dict[str, Tensor]) -> Tensor:
        """Keep the arms' spheres (2, len(FLESH), 3, frames) outside the body, and touching it where a sign does."""
        cost = torch.zeros(())
        for joint, pivot in zip(("head", "spine3"), pivots, strict=True):
            gaps = (
                solid(joint)
                .distance(spheres.flatten(0, 1) / 100, pivot / 100, world_rotations[joint])
                .unflatten(0, (2, -1))
            )
            gaps = gaps * 100 - FLESH
            cost += 5 * (F.relu(-gaps).square().sum(1) * self.active).sum()
            for side, gap in enumerate(gaps[:, :HAND_SPHERES].amin(1)):
                cost += self._touch_cost(gap, self.pull[joint][side])

        return cost + self._hand_contact_cost(spheres.index_select(-1, self.two_handed))

    def _hand_contact_cost(self, spheres: Tensor) -> Tensor:
        """Keep each arm's spheres (2, len(FLESH), 3, frames) outside the other's, and touching where a sign does.

        More spheres fill each bone here, or one hand's fingers would slip between the other's.
        """
        left, right = (_FILLING @ spheres.flatten(2)).unflatten(2, (3, -1))
        flesh = (_FILLING @ FLESH).clamp(0.8, 2)[:, 0]
        with torch.no_grad():  # only each sphere's nearest on the other arm can matter
            distances = torch.cdist(right.permute(2, 0, 1), left.permute(2, 0, 1)) - flesh - flesh[:, None]
        gaps = []
        for arm, other_arm, nearest in ((right, left, distances.min(2)[1].T), (left, right, distances.min(1)[1].T)):
            apart = arm - other_arm.gather(0, nearest[:, None].expand_as(arm))
            gaps.append((apart.square().sum(1) + 1e-6).sqrt() - flesh[:, None] - flesh[nearest])
        gap = torch.zeros(len(self.sign_of_frame)).index_copy(0, self.two_handed, gaps[0].amin(0))
        return 12 * F.relu(-torch.cat(gaps)).square().sum() + self._touch_cost(gap, self.pull["hand"])

    def _touch_cost(self, gap: Tensor, pull: Tensor) -> Tensor:
        """Close the gap (frames,) in the frames of each sign where it is least, among those with a `pull` (frames,)."""
        with torch.no_grad():
            nearness = (-gap.clamp(0, 60) / 4).exp() * pull
            best = torch.zeros(len(self.lengths)).scatter_reduce(0, self.sign_of_frame, nearness, "amax")
            weight = pull * nearness / best[self.sign_of_frame].clamp(min=1e-20)
        return (weight * _robust(F.relu(gap - 0.2).square(), 1.5)).sum()

    def _contact_pulls(self, contacts: list[Contact]) -> dict[str, Tensor]:
        """Return how hard each hand (2, frames) is drawn to each solid, and the hands (frames,) to each other.

        Only things that overlap in the picture can touch.
        """
        hands = self.target["hands"]

        def strength(site: Contact, unknown: float, otherwise: float) -> Tensor:
            strengths = {site: 4, Contact.UNKNOWN: unknown}
            return torch.tensor([strengths.get(contact, otherwise) for contact in contacts])[self.sign_of_frame]

        def overlap(joint: str) -> Tensor:
            outside = solid(joint).distance_from_front(hands.flatten(0, 1) / 100).unflatten(0, (2, 21)).amin(1) * 100
            return (1.5 - outside / 3).clamp(0, 1) * self.active

        elbow = self.target["elbows"][LEFT].where(self.known["elbows"][LEFT] > 0, hands[LEFT, 0, :2])
        left = torch.cat([hands[LEFT, :, :2], ((hands[LEFT, 0, :2] + elbow) / 2)[None]])
        apart = torch.cdist(left.permute(2, 0, 1), hands[RIGHT, :, :2].permute(2, 0, 1)).amin((1, 2))
        hand_strength = strength(Contact.HAND, unknown=0.5, otherwise=0.15)
        return {
            "head": overlap("head") * strength(Contact.HEAD, unknown=0.25, otherwise=0.04),
            "spine3": overlap("spine3") * strength(Contact.TRUNK, unknown=0, otherwise=0),
            "hand": (2 - apart / 2.5).clamp(0, 1) * self.active.prod(0) * hand_strength,
        }
