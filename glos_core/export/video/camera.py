"""A camera that keeps a figure's head and hands in the picture."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

import numpy as np

from ...errors import GlosError
from ...motion.rotations import unit
from .figure import Figure, between_frames
from .framing import Window, window_around
from .shot import TRUNK_BASES

FRAMES_A_BLOCK = 512  # that are posed at once
UPRIGHT, ALONG_AN_AXIS = np.cos(np.radians(45)), np.cos(np.radians(15))
STOOPING = np.cos(np.radians(70))  # a body that leans no further is still standing
GLTF_UP = (0, 1, 0)
# A character that strays further than this from its first pose is followed: in arms' lengths, and as a cosine.
MOST_TRAVEL, MOST_TURN = 0.6, np.cos(np.radians(60))
FOLLOWING_SECONDS = 1.2  # over which the camera's path is smoothed


class Camera:
    """It stands still in front of the figure, or follows one that walks or turns.

    needed: the window that holds the head and the hands in every frame, or for a `full` framing the whole body.
    """

    def __init__(self, figure: Figure, bones: Mapping[str, str], fps: float, framing: str) -> None:
        if not figure.parts:
            raise GlosError("The character has no mesh to show: give it one, or let its meshes show in renders.")
        nodes = {joint: figure.bone(name) for joint, name in bones.items()}
        blocks = [figure.world_matrices(frames)[:, list(nodes.values())] for frames in _blocks(figure)]
        matrices = dict(zip(nodes, np.concatenate(blocks).swapaxes(0, 1), strict=True))
        self._views = signer_views(matrices, fps, GLTF_UP)
        joints = list(range(len(figure.joint_nodes)))
        if framing != "full":
            tops = [nodes[joint] for joint in ("head", "left_wrist", "right_wrist")]
            shown = {node for top in tops for node in (top, *figure.document.descendants(top))}
            joints = [joint for joint in joints if figure.joint_nodes[joint] in shown]
        self.needed = self._window_of(figure, joints)

    def view(self, frame: float) -> np.ndarray:
        """Return the matrix, (4, 4), from the world to the signer's space."""
        return np.asarray(between_frames(self._views, np.array([frame]))[0])

    def _window_of(self, figure: Figure, shown_joints: Sequence[int]) -> Window:
        """A skinned vertex lies between the places to which its joints carry it, so their boxes hold it."""
        boxes, window = _boxes(figure, shown_joints), Window(0, 0, 0)
        for frames in _blocks(figure) if boxes else ():
            to_signer = between_frames(self._views, frames)[:, None] @ figure.skin_matrices(frames)[:, list(boxes)]
            corners = np.array(list(boxes.values()), np.float32) @ to_signer.swapaxes(-1, -2)
            window = window.including(window_around(corners[..., :3]))
        return window


def _blocks(figure: Figure) -> Iterator[np.ndarray]:
    for start in range(0, figure.frames, FRAMES_A_BLOCK):
        yield np.arange(start, min(start + FRAMES_A_BLOCK, figure.frames))


def _boxes(figure: Figure, shown_joints: Sequence[int]) -> dict[int, np.ndarray]:
    """Return, by joint, the corners, (8, 4), of the box around what it moves of the shown joints' skin."""
    moved: dict[int, list[np.ndarray]] = {}
    for part in figure.parts:
        is_shown = (np.isin(part.joints, shown_joints) * part.weights).sum(1) >= 0.5
        positions, joints, weights = part.morphed(0)[is_shown], part.joints[is_shown], part.weights[is_shown]
        for joint in np.unique(joints[weights > 0.1]).tolist():  # the margin covers slighter pulls
            moved.setdefault(joint, []).append(positions[((joints == joint) & (weights > 0.1)).any(1)])
    points = {joint: np.concatenate(pieces) for joint, pieces in moved.items()}
    return {
        joint: np.array(list(product(*zip(skin.min(0), skin.max(0), strict=True), [1])))
        for joint, skin in points.items()
    }


def signer_views(matrices: Mapping[str, np.ndarray], fps: float, world_up: Sequence[float]) -> np.ndarray:
    """Return the matrices from the world to the signer's space: (frames, 4, 4), or (1, 4, 4) if it stays in place.

    `matrices` has the world matrices, (frames, 4, 4), of the joints that `framing_joints` gives.
    """
    places = {joint: matrix[:, :3, 3].astype(float) for joint, matrix in matrices.items()}
    arm = np.array([places[f"left_{joint}"][0] for joint in ("shoulder", "elbow", "wrist")])
    reach = np.linalg.norm(np.diff(arm, axis=0), axis=1).sum()
    origins = (places["left_shoulder"] + places["right_shoulder"]) / 2
    base = next((places[joint] for joint in TRUNK_BASES if joint in places), origins)
    up = unit((places["head"] - base).mean(0))
    if up @ np.array(world_up) > STOOPING:  # the body leans, and the picture must not
        up = np.array(world_up, float)
    elif np.abs(up).max() > UPRIGHT:  # it lies down, or its file has other axes
        up = _nearest_axis(up)
    lefts = places["left_shoulder"] - places["right_shoulder"]
    lefts = unit(lefts - np.outer(lefts @ up, up))
    if (
        np.linalg.norm(origins - origins[0], axis=1).max() < MOST_TRAVEL * reach
        and (lefts @ lefts[0]).min() > MOST_TURN
    ):
        origins, lefts = origins[:1], lefts[:1]
        if np.abs(lefts).max() > ALONG_AN_AXIS:
            lefts = _nearest_axis(lefts[0])[None]
    else:
        origins, lefts = _smoothed(origins, fps), unit(_smoothed(lefts, fps))
    if np.linalg.det(matrices["head"][0]) < 0:  # a mirrored character has its left shoulder on its right
        lefts = -lefts
    views = np.tile(np.eye(4), (len(origins), 1, 1))
    views[:, :3, :3] = np.stack([lefts, np.broadcast_to(up, lefts.shape), np.cross(lefts, up)], 1) / reach
    views[:, :3, 3] = -(views[:, :3, :3] @ origins[..., None])[..., 0]
    return views.astype(np.float32)


def _nearest_axis(direction: np.ndarray) -> np.ndarray:
    return np.asarray(np.sign(direction) * (np.arange(3) == np.abs(direction).argmax()))


def _smoothed(path: np.ndarray, fps: float) -> np.ndarray:
    """Return a path, (frames, 3), without the bob and the sway of its steps."""
    radius = round(FOLLOWING_SECONDS * fps / 2)
    kernel = np.hanning(2 * radius + 3)[1:-1]
    padded = np.pad(path, ((radius, radius), (0, 0)), "reflect", reflect_type="odd")
    return np.stack([np.convolve(column, kernel / kernel.sum(), "valid") for column in padded.T], 1)
