"""Keeping a sign's place on a body of other proportions.

Each point of a hand is tied to the skin and to the other arm, the more strongly the nearer it is on the source. The
hand is then moved so that those offsets hold on the target. So a contact is kept exactly, and open space roughly.
"""

import numpy as np

from ..motion.rotations import dot, swing, turned, unit
from ..motion.skeleton import JOINT, SIDES
from .body import HANDS, POINT, Body
from .hands import keep_handshapes
from .ties import tie_strengths, weighted

SMOOTHING_SECONDS = 0.035
PASSES = 3
LONGEST_REACH = 0.995
FRAMES_A_BLOCK = 64  # whose ties to the skin stay in the processor's cache
_FOREARM = np.linspace(0.25, 1, 4)[:, None]  # from the wrist to the elbow


def frames_heeded(fps: float) -> int:
    """How far to either side of a frame its result depends on."""
    return PASSES * _kernel_reach(SMOOTHING_SECONDS * fps)


def keep_places(source: Body, source_turns: np.ndarray, target: Body, turns: np.ndarray, fps: float) -> None:
    """Bend the target's hands and arms in `turns`, (55, frames, 3, 3). Hands keep their directions."""
    seen, scale = source.posed(source_turns), target.reach / source.reach
    keep_handshapes(source, seen, target, turns)
    places = target.posed(turns)
    ties = [_to_skin(source, source_turns, seen, target, turns, places, hand) for hand in HANDS]

    arms = [_arm_points(seen, side) for side in range(2)]
    between = tie_strengths(arms[0], arms[1], source.reach)
    between[:, 21:, 21:] = 0  # two forearms do not hold each other
    together = between.sum((1, 2))[:, None]
    shares = between.sum(2) / together, between.sum(1) / together

    def apart(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.asarray(weighted(left, shares[0]) - weighted(right, shares[1]))

    wanted_apart = apart(*arms) * scale
    hanging = [_hanging(source, seen, side) for side in SIDES]
    (left_tie, left_move), (right_tie, right_move) = ties
    goals = [
        places[hand[0]] + move * (1 - own * [0, 1, 0])
        for hand, move, own in zip(HANDS, (left_move, right_move), hanging, strict=True)
    ]
    for number in range(PASSES):
        # After the first pass a hand stays where it got to, and only the contact between the two is mended.
        moves = [(goal - places[hand[0]]) * (number == 0) for goal, hand in zip(goals, HANDS, strict=True)]
        miss = wanted_apart - apart(*(_arm_points(places, side) for side in range(2))) - (moves[0] - moves[1])
        pull = together / (left_tie * right_tie + together * (left_tie + right_tie))
        moves = [moves[0] + miss * pull * right_tie, moves[1] - miss * pull * left_tie]
        for side, move in zip(SIDES, moves, strict=True):
            _reach(turns, places, side, _smoothed(move, SMOOTHING_SECONDS * fps))
        places = target.posed(turns)


def _arm_points(places: np.ndarray, side: int) -> np.ndarray:
    """(frames, 25, 3): a hand's, then its forearm's."""
    hand, elbow = places[HANDS[side]].swapaxes(0, 1), places[JOINT[f"{SIDES[side]}_elbow"]][:, None]
    return np.concatenate([hand, hand[:, :1] + (elbow - hand[:, :1]) * _FOREARM], 1)


def _to_skin(
    source: Body,
    source_turns: np.ndarray,
    seen: np.ndarray,
    target: Body,
    turns: np.ndarray,
    places: np.ndarray,
    hand: list[int],
) -> tuple[np.ndarray, np.ndarray]:
    """How strongly a hand is tied to the skin, (frames, 1), and the move that those ties ask for, (frames, 3)."""

    def skin(body: Body, own_turns: np.ndarray, own_places: np.ndarray, block: slice) -> np.ndarray:
        assert body.skin
        pieces = [
            own_places[JOINT[joint], block, None] + (own - body[joint]) @ own_turns[JOINT[joint], block].swapaxes(1, 2)
            for joint, own in body.skin.items()
        ]
        return np.concatenate(pieces, 1)

    totals, moves = [], []
    for start in range(0, turns.shape[1], FRAMES_A_BLOCK):
        block = slice(start, start + FRAMES_A_BLOCK)
        seen_hand, seen_skin = seen[hand, block].swapaxes(0, 1), skin(source, source_turns, seen, block)
        strengths = tie_strengths(seen_hand, seen_skin, source.reach)
        of_hand, of_skin = strengths.sum(2), strengths.sum(1)
        offset = (weighted(seen_hand, of_hand) - weighted(seen_skin, of_skin)) * (target.reach / source.reach)
        has = weighted(places[hand, block].swapaxes(0, 1), of_hand) - weighted(
            skin(target, turns, places, block), of_skin
        )
        totals.append(of_hand.sum(1, keepdims=True).astype(float))
        moves.append((offset - has) / totals[-1])
    return np.concatenate(totals), np.concatenate(moves)


def _hanging(body: Body, places: np.ndarray, side: str) -> np.ndarray:
    """(frames, 1): 1 for an arm at rest, which should hang at its own length."""
    drop = (places[JOINT[f"{side}_shoulder"]] - places[JOINT[f"{side}_wrist"]])[:, 1:2] / body.reach
    return np.asarray(((drop - 0.55) / 0.2).clip(0, 1))


def _reach(turns: np.ndarray, places: np.ndarray, side: str, move: np.ndarray) -> None:
    """Move a wrist as far as its arm allows. The elbow stays on its own side of the line from shoulder to wrist."""
    joints = [POINT[f"{side}_{name}"] for name in ("shoulder", "elbow", "wrist")]
    shoulder, elbow, wrist = places[joints]
    carried = swing(wrist - shoulder, wrist + move - shoulder)
    upper, lower, line = turned(carried, elbow - shoulder), turned(carried, wrist - elbow), wrist + move - shoulder
    a, b, distance, before = (np.linalg.norm(own, axis=1, keepdims=True) for own in (upper, lower, line, upper + lower))
    distance = distance.clip(np.abs(a - b) + 0.15 * b, np.maximum(LONGEST_REACH * (a + b), before))
    along, line = (a * a - b * b + distance * distance) / (2 * distance), unit(line)
    bent = along * line + np.sqrt((a * a - along * along).clip(0)) * unit(upper - dot(upper, line) * line)
    turns[joints[0]] = swing(upper, bent) @ carried @ turns[joints[0]]
    turns[joints[1]] = swing(lower, distance * line - bent) @ carried @ turns[joints[1]]


def _kernel_reach(frames: float) -> int:
    return int(3 * frames) + 1


def _smoothed(values: np.ndarray, frames: float) -> np.ndarray:
    reach = _kernel_reach(frames)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / frames) ** 2)
    held = np.pad(values, ((reach, reach), (0, 0)), "edge")
    return np.stack([np.convolve(own, kernel / kernel.sum(), "valid") for own in held.T], 1)
