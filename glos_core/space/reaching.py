"""Moving the hands of signs, with arms that stay natural and out of the body."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..motion.rotations import inverse, rotated
from ..notation.geometry import Y, Z, axis_rotations, distances, eased
from . import arms as arm_model
from .arms import ELBOW, MIDDLE_ROOT, STRONG, WEAK, Arms
from .clearance import CLEAR, body_clearance, gap
from .spans import Spans

# The least and the most of `wrist_angles`. A take that goes further may do so when it is moved, too.
EASY_WRIST = np.radians([[-70, -45, -22], [75, 50, 14]])
WRIST_LIMITS = np.radians([[-100, -68, -38], [100, 75, 24]])
SWIVELS = np.radians(np.linspace(-36, 54, 6))  # that are tried, from the take's own
# Each of these costs as much as the others.
SWIVEL_COST, STRAIN_COST, PRESSING_COST = np.radians(16), np.radians(20), 0.012
ELBOW_RADIUS = 0.035
CONTACT_LEFT, SKIN_DEEP = 0.2, 0.012  # metres from where a hand was, and from its joints to a body that it touches
AT_HAND = 0.06  # metres between two hands' joints, within which one touches the other or is about to
ABREAST = 0.04  # metres between two hands' centres as seen from the side, within which they are side by side
AT_HAND_ABREAST = 0.035  # AT_HAND for hands that are side by side, which may pass near each other and never touch
LET_GO = 0.005  # metres beyond their least gap, at which two hands have parted
LATEST_PARTING = 0.5  # the share of a stroke after which the hands count as parted, even if they still touch
ON_BODY, ON_ARM = 0.045, 0.06  # metres from a hand's joints to the skin, and to the bones by the other elbow


@dataclass(frozen=True)
class Strokes:
    """Stretches of signing as the networks made them. two_handed: (spans,)."""

    spans: Spans
    arms: Arms
    two_handed: np.ndarray

    @cached_property
    def active(self) -> np.ndarray:
        """(rows, 2), whether each hand takes part."""
        return np.stack([self.two_handed, np.ones_like(self.two_handed)], 1)[self.spans.span]

    @cached_property
    def middle(self) -> np.ndarray:
        """(rows, 3), the strong hand's centre, or the point between both hands'."""
        return np.asarray((self.arms.centres * self.active[..., None]).sum(1) / self.active.sum(1, keepdims=True))

    @cached_property
    def clearances(self) -> np.ndarray:
        """(rows, 2), from each hand to the body. It is 1 m for a hand that takes no part."""
        return np.where(self.active, body_clearance(self.arms.points), 1)

    @cached_property
    def anchored(self) -> np.ndarray:
        """(spans,), whether a hand touches the body, or the other arm near its elbow."""
        upper_forearms = np.array([[0, 0.4, 0.6, 0], [0, 0, 1, 0], [0, 0, 0.7, 0.3]]) @ self.arms.joints
        to_arm = gap(self.arms.points, upper_forearms[:, [STRONG, WEAK]]).min(1)
        return np.asarray(self.spans.most((self.clearances.min(1) < ON_BODY) | (to_arm < ON_ARM)))

    @cached_property
    def between_hands(self) -> np.ndarray:
        """(rows,), the gap from one hand to the other."""
        return gap(self.arms.points[:, WEAK], self.arms.points[:, STRONG])

    @cached_property
    def paired(self) -> np.ndarray:
        """(spans,), whether the hands meet at some time in the stroke."""
        offsets = self.arms.centres[:, STRONG, 1:] - self.arms.centres[:, WEAK, 1:]
        abreast = self.spans.mean(np.linalg.norm(offsets, axis=1)) < ABREAST
        meet = self.spans.least(self.between_hands) < np.where(abreast, AT_HAND_ABREAST, AT_HAND)
        return np.asarray(self.two_handed & meet)

    def since_contact(self, progress: np.ndarray) -> np.ndarray:
        """(rows,), 0 until the hands part, and then eased up to 1. progress: (rows,), from 0 to 1 in each stroke."""
        spans = self.spans
        touching = self.between_hands < spans.least(self.between_hands)[spans.span] + LET_GO
        parting = spans.most(progress * touching).clip(max=LATEST_PARTING)[spans.span]
        return eased((progress - parting) / (1 - parting))

    def carried(self, middle: np.ndarray, yaws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The centres and the hands, moved as one to `middle` (rows, 3) and turned left by `yaws` (rows,)."""
        turn = axis_rotations(Y, yaws)[:, None]
        return middle[:, None] + rotated(turn, self.arms.centres - self.middle[:, None]), turn @ self.arms.hands

    def swung(self, centres: np.ndarray, hands: np.ndarray, yaws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The centres and the hands, each turned left by its own of `yaws` (rows, 2).

        A free hand turns where it is. One that meets the other turns about their contact, and so keeps it.
        """
        spans, arms = self.spans, self.arms
        nearest = spans.row_of_least(self.between_hands)
        strong_points = arms.points[nearest, STRONG]
        touching = distances(strong_points, arms.points[nearest, WEAK]).min(-1).argmin(-1)
        from_weak = strong_points[np.arange(len(nearest)), touching] - arms.centres[nearest, WEAK]
        on_weak = rotated(inverse(arms.hands[nearest, WEAK]), from_weak)
        contacts = centres[:, WEAK] + rotated(hands[:, WEAK], on_weak[spans.span])
        pivots = np.where(self.paired[spans.span, None, None], contacts[:, None], centres)
        turn = axis_rotations(Y, yaws)
        return pivots + rotated(turn, centres - pivots), turn @ hands

    def write_moved(self, rotations: np.ndarray, centres: np.ndarray, hands: np.ndarray) -> None:
        """Pose the arms in a Motion's rotations, as near as they come to centres (rows, 2, 3) and hands.

        Two hands give way together, and so keep their contact. A hand without one turns only as far as its wrist can.
        """
        arms, to_centres = self.arms, self.arms.shapes[:, :, MIDDLE_ROOT]
        wrists = centres - rotated(hands, to_centres)
        shoulders = arms.with_shoulders_for(wrists)[1]
        swivels = self._easiest_swivels(shoulders, wrists, hands)
        straight = arm_model.straight_hands(shoulders, *arm_model.bent(shoulders, wrists, swivels))
        possible = arm_model.wrist_angles(straight, hands).clip(*self._widened(WRIST_LIMITS))
        paired = self.paired[self.spans.span, None, None, None]
        hands = np.where(paired, hands, arm_model.turned_hands(straight, possible))
        wrists = centres - rotated(hands, to_centres)

        excess = arm_model.beyond_reach(shoulders, wrists) - arm_model.beyond_reach(shoulders, arms.wrists)
        excess *= (self.active & arm_model.beyond_reach(shoulders, wrists).any(-1))[..., None]
        wrists -= self.spans.smoothed(excess.sum(1))[:, None]
        # A hand may stay as near to the body as its take was, but not once it has left the place that it touched.
        leaving = eased(np.linalg.norm(centres - arms.centres, axis=-1) / CONTACT_LEFT)
        offsets, allowed = arms.shapes @ inverse(hands), self.clearances.clip(max=CLEAR)
        allowed += leaving * (SKIN_DEEP - allowed).clip(0)
        for _ in range(3):
            depths = ((allowed - body_clearance(wrists[:, :, None] + offsets)) * self.active).max(1).clip(0)
            if depths.max() < 0.003:
                break
            wrists += self.spans.smoothed(np.max([depths, *self.spans.neighbours(depths)], 0))[:, None, None] * Z
        arms.reaching(wrists, hands, swivels).write(rotations, self.spans.frames, self.active)

    def _easiest_swivels(self, shoulders: np.ndarray, wrists: np.ndarray, hands: np.ndarray) -> np.ndarray:
        """(rows, 2): near the take's, easy on the wrist, and with the elbow out of the trunk."""
        changes = SWIVELS[:, None, None]
        elbows, reached = arm_model.bent(shoulders, wrists, self.arms.swivels + changes)
        angles = arm_model.wrist_angles(arm_model.straight_hands(shoulders, elbows, reached), hands)
        strain = (((angles - angles.clip(*self._widened(EASY_WRIST))) / STRAIN_COST) ** 2).sum(-1)
        room = body_clearance(self.arms.joints[:, :, ELBOW, None]).clip(max=ELBOW_RADIUS)
        pressing = (room - body_clearance(elbows[..., None, :])).clip(0)
        costs = (changes / SWIVEL_COST) ** 2 + strain + (pressing / PRESSING_COST) ** 2
        weights = np.exp((costs.min(0) - costs) / 2)
        return np.asarray(self.arms.swivels + self.spans.smoothed((weights * changes).sum(0) / weights.sum(0)))

    def _widened(self, limits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.minimum(limits[0], self.arms.wrist_angles), np.maximum(limits[1], self.arms.wrist_angles)
