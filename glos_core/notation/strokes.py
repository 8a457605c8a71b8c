"""A form as strokes in time: each hand goes from one pose to the next."""

from dataclasses import dataclass, replace

import numpy as np

from .arm import HAND, SWIVEL, Arm, signer_arm
from .form import Form, Key, Movement, Phrase
from .manner import manner
from .poses import MOVEMENTS
from .posing import Pose, idle_pose, make_pose
from .riding import riding

FIRST_HOLD, STILL_HOLD = 0.04, 0.3  # seconds; the second is for a sign that does not move
SHORTEST_STROKE = 0.15  # seconds, to which distance adds by its square root, as in Fitts's reaching
SECONDS_A_ROOT_METRE = 0.48
TURNING_RADIUS, RESHAPING = 0.07, 0.06  # metres of travel that a radian of turning and a change of shape count as
RETURN_PACE = 1.15
PASSING_SPEED, PASSING_HASTE = 1.25, 0.2  # times the mean speed; the share of time that not stopping saves


@dataclass(frozen=True)
class Way:
    """One hand's share of a stroke. phase: the share of a cycle by which its movements lag."""

    start: Pose
    end: Pose
    movements: tuple[Movement, ...] = ()
    keeps_contact: bool = False
    phase: float = 0

    @property
    def pivots(self) -> bool:
        """Whether the hand turns about its placed part, which is held, and not about its wrist."""
        first, last = self.start.key, self.end.key
        stays_in_hand = last.is_held and not last.in_contact and (first.place, first.part) == (last.place, last.part)
        return (self.keeps_contact or (stays_in_hand and first.is_held)) and self.start.spot.link == self.end.spot.link

    @property
    def ends_freely(self) -> bool:
        """Whether it stops in the air, where nothing but the arm's own muscles stops it."""
        return not (self.end.key.is_anchored or self.end.key.passed)

    def shares(self, progress: np.ndarray) -> np.ndarray:
        """How much of the way is covered at each share of its time. It starts and ends at rest, but at a passed key."""
        t = progress
        leaving, arriving = t * (1 - t) ** 3 * (1 + 3 * t), -(t**3) * (1 - t) * (4 - 3 * t)  # quintic Hermite bases
        speeds = PASSING_SPEED * np.array([self.start.key.passed, self.end.key.passed])
        return np.asarray(manner().eased(t) + speeds[0] * leaving + speeds[1] * arriving)

    @property
    def seconds(self) -> float:
        travel = np.linalg.norm(self.end.links.origins[HAND] - self.start.links.origins[HAND])
        turning = TURNING_RADIUS * np.linalg.norm((self.end.posture - self.start.posture)[SWIVEL:])
        reshaping = RESHAPING if self.end.key.handshape != self.start.key.handshape else 0
        reaching = SHORTEST_STROKE + SECONDS_A_ROOT_METRE * float(max(travel, turning, reshaping)) ** 0.5
        reaching *= 1 - PASSING_HASTE * (self.start.key.passed + self.end.key.passed)
        return max([reaching, *(MOVEMENTS[movement.kind].seconds * movement.count for movement in self.movements)])


@dataclass(frozen=True)
class Stroke:
    """mirrored: the hands meet on the midline, so neither may cross it. hold: seconds of stillness after it."""

    strong: Way
    weak: Way
    seconds: float
    hold: float = 0
    mirrored: bool = False


def form_strokes(form: Form, strong_side: str) -> list[Stroke]:
    strong_arm, weak_arm = signer_arm(strong_side), signer_arm("left" if strong_side == "right" else "right")
    weak_poses = [_poses(weak_arm, phrase.weak, [None] * len(phrase.weak)) for phrase in form.phrases]
    strokes: list[Stroke] = []
    for number, phrase in enumerate(form.phrases):
        weak = weak_poses[number] or [_waiting(weak_arm, weak_poses, number)] * len(phrase.strong)
        if phrase.symmetry == "alternating":
            weak = weak[::-1]
        strong = _poses(strong_arm, phrase.strong, list(weak))
        if strokes:
            last = strokes[-1]
            strokes.append(_stroke(Way(last.strong.end, strong[0]), _unforced(last.weak.end, weak[0])))
        strokes += _phrase_strokes(phrase, strong, weak, STILL_HOLD if len(form.phrases) == 1 else FIRST_HOLD)
    return strokes


def _poses(arm: Arm, keys: tuple[Key, ...], weak: list[Pose | None]) -> list[Pose]:
    poses: list[Pose] = []
    for key, weak_pose in zip(keys, weak, strict=True):
        poses.append(make_pose(arm, key, poses[-1] if poses else None, weak_pose))
    return riding(poses)


def _waiting(arm: Arm, poses_by_phrase: list[list[Pose]], number: int) -> Pose:
    """The weak hand in a phrase that does not use it: ready for a later one, or where an earlier one left it."""
    later = [poses[0] for poses in poses_by_phrase[number:] if poses]
    earlier = [poses[-1] for poses in poses_by_phrase[:number] if poses]
    pose = (later or earlier[::-1] or [idle_pose(arm)])[0]
    return replace(pose, key=replace(pose.key, relation="at", movements=(), keeps_contact=False, hold=0))


def _phrase_strokes(phrase: Phrase, strong: list[Pose], weak: list[Pose], still_seconds: float) -> list[Stroke]:
    mirrored = phrase.symmetry == "both" and any(key.relation == "meets" for key in phrase.strong)
    strokes = []
    if len(strong) == 1 or phrase.strong[0].hold:
        seconds = phrase.strong[0].hold + (still_seconds if len(strong) == 1 else 0)
        strokes.append(Stroke(_unforced(strong[0], strong[0]), _unforced(weak[0], weak[0]), seconds, 0, mirrored))
    forward = []
    for step in range(1, len(strong)):
        key, weak_way = phrase.strong[step], _written(weak[step - 1], weak[step])
        if phrase.symmetry == "alternating":
            cycles = tuple(movement for movement in phrase.weak[step].movements if movement.kind != "arc")
            weak_way = Way(weak[step - 1], weak[step], cycles, key.keeps_contact, phase=0.5)
        stroke = _stroke(_written(strong[step - 1], strong[step]), weak_way, key.pace * _weak_pace(phrase, step))
        forward.append(replace(stroke, hold=max(key.hold, weak[step].key.hold), mirrored=mirrored))
    strokes += forward
    for _ in range(phrase.repeats - 1):
        alternating = phrase.symmetry == "alternating"
        weak_return = _written(weak[-1], weak[0]) if alternating else _unforced(weak[-1], weak[0])
        back = _stroke(
            _unforced(strong[-1], strong[0]), weak_return, phrase.strong[-1].pace * (1 if alternating else RETURN_PACE)
        )
        strokes += [replace(back, mirrored=mirrored), *forward]
    return strokes


def _weak_pace(phrase: Phrase, step: int) -> float:
    """A pace that is written for the weak hand alone holds for both."""
    return phrase.weak[step].pace if phrase.weak and phrase.strong[step].pace == 1 else 1


def _written(start: Pose, end: Pose) -> Way:
    return Way(start, end, end.key.movements, end.key.keeps_contact)


def _unforced(start: Pose, end: Pose) -> Way:
    """The plain way, which keeps a contact only if both poses have the very same one."""
    contacts = [(key.part, key.relation, key.place, key.on_weak_hand, key.shift) for key in (start.key, end.key)]
    return Way(start, end, keeps_contact=end.key.in_contact and contacts[0] == contacts[1])


def _stroke(strong: Way, weak: Way, pace: float = 1) -> Stroke:
    return Stroke(strong, weak, max(strong.seconds, weak.seconds) / pace)
