"""What a rig really does, frame by frame: its action, NLA strips, constraints and drivers together."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

import bpy
import numpy as np

from glos_core.errors import GlosError
from glos_core.limits import MOST_FRAMES
from glos_core.motion.provenance import Provenance
from glos_core.motion.spec import Sign

from ..actions import follow_rig, playing_strips
from ..rigs.face import face_keys
from ..rigs.finding import meshes_of
from .curves import follows_curves_alone, read_poses, read_weights
from .temporary import meanwhile

FRAMES_COMPARED = 3  # that are played, to make sure that what was read from the curves is what the rig does
TOLERANCE = 1e-3


@dataclass(frozen=True)
class Samples:
    """A rig's values at each of `frames`.

    world: (frames, 4, 4), the rig's world matrix.
    poses: (frames, bones, 4, 4), the matrices of `bones` in the armature's space.
    shapes: (frames, shape keys), for each of its meshes' sets of shape keys.
    """

    frames: range
    bones: Sequence[str]
    world: np.ndarray
    poses: np.ndarray
    shapes: dict[bpy.types.Key, np.ndarray]


@contextmanager
def keeping_the_pose(context: bpy.types.Context, rig: bpy.types.Object) -> Iterator[None]:
    """Put back what the user has posed but not yet keyed, which a change of frame wipes."""
    channels = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")
    held = [(bone, name, getattr(bone, name)[:]) for bone in rig.pose.bones for name in channels]
    shapes = [(shape, shape.value) for keys in face_keys(rig) for shape in keys.key_blocks]
    try:
        yield
    finally:
        context.view_layer.update()
        for bone, name, values in held:
            if getattr(bone, name)[:] != values:
                setattr(bone, name, values)
        for shape, value in shapes:
            if shape.value != value:
                shape.value = value


def sample(scene: bpy.types.Scene, rig: bpy.types.Object, bones: Sequence[str], frames: range | None = None) -> Samples:
    """Record these bones and all the rig's shape keys, over `frames` or else over its whole animation."""
    follow_rig(rig)
    frames = frames or animated_frames(scene, rig)
    shape_keys = list(dict.fromkeys(filter(None, (mesh.data.shape_keys for mesh in meshes_of(rig)))))
    samples = Samples(
        frames,
        bones,
        np.zeros((len(frames), 4, 4), np.float32),
        np.zeros((len(frames), len(bones), 4, 4), np.float32),
        {keys: np.zeros((len(frames), len(keys.key_blocks)), np.float32) for keys in shape_keys},
    )
    with ExitStack() as stack:
        stack.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        stack.enter_context(meanwhile(rig.data, "pose_position", "POSE"))
        stack.enter_context(meanwhile(rig, "hide_viewport", False))
        for mesh in meshes_of(rig):  # shaping and skinning are most of a frame's time
            stack.enter_context(meanwhile(mesh, "hide_viewport", False))
            stack.enter_context(meanwhile(mesh, "show_only_shape_key", True))
            for modifier in mesh.modifiers:
                stack.enter_context(meanwhile(modifier, "show_viewport", False))
        if not (follows_curves_alone(rig, shape_keys) and _read_curves(scene, rig, samples)):
            _play(scene, rig, samples, range(len(frames)))
    for keys, values in samples.shapes.items():
        values[:, [shape.mute for shape in keys.key_blocks]] = 0
    return samples


def _play(scene: bpy.types.Scene, rig: bpy.types.Object, samples: Samples, rows: Iterable[int]) -> None:
    """Fill these rows of the samples by going to their frames."""
    chosen = [rig.pose.bones.find(name) for name in samples.bones]
    matrices = np.zeros((len(rig.pose.bones), 4, 4), np.float32)
    for row in rows:
        scene.frame_set(samples.frames[row])
        rig.pose.bones.foreach_get("matrix", matrices.ravel())
        samples.world[row], samples.poses[row] = rig.matrix_world, matrices[chosen].swapaxes(1, 2)
        for keys, values in samples.shapes.items():
            keys.key_blocks.foreach_get("value", values[row])


def _read_curves(scene: bpy.types.Scene, rig: bpy.types.Object, samples: Samples) -> bool:
    """Fill the samples from the curves. Tell whether a few played frames agree, which a handler may prevent."""
    rows = np.linspace(0, len(samples.frames) - 1, FRAMES_COMPARED + 2)[1:-1].astype(int)
    _play(scene, rig, samples, rows.tolist())
    arrays = [samples.world, samples.poses, *samples.shapes.values()]
    played = [array[rows] for array in arrays]
    samples.world[:] = rig.matrix_world
    read_poses(rig, samples.bones, samples.frames, samples.poses)
    for keys, weights in samples.shapes.items():
        read_weights(keys, samples.frames, weights)
    return all(
        np.allclose(array[rows], wanted, TOLERANCE, TOLERANCE) for array, wanted in zip(arrays, played, strict=True)
    )


def played_signs(scene: bpy.types.Scene, rig: bpy.types.Object) -> list[Sign]:
    """Return the signs of the action and the NLA strips that play, counting frames from the animation's first."""
    signs, first_frame = [], animated_frames(scene, rig)[0]
    for clip in played_clips(rig):
        for sign in clip.action.glos.as_keyed():
            if sign.end > clip.start and sign.start < clip.end:
                start, end = (clip.scene_frame(frame) - first_frame for frame in (sign.start, sign.end))
                signs.append(replace(sign, start=start, end=end))
    return sorted(signs, key=lambda sign: sign.start)


@dataclass(frozen=True)
class _Clip:
    """The frames from `start` to `end` of an action, played from the scene's frame `at` and stretched by `scale`."""

    action: bpy.types.Action
    at: float = 0
    start: float = 0
    end: float = np.inf
    scale: float = 1

    def scene_frame(self, action_frame: float) -> int:
        return round(self.at + (min(max(action_frame, self.start), self.end) - self.start) * self.scale)


def played_clips(rig: bpy.types.Object) -> list[_Clip]:
    if not (animation := rig.animation_data):
        return []
    clips = [
        _Clip(strip.action, strip.frame_start, strip.action_frame_start, strip.action_frame_end, strip.scale)
        for _, strip in playing_strips(animation)
        if strip.action
    ]
    return [*clips, _Clip(animation.action)] if animation.action else clips


def played_takes(rig: bpy.types.Object, frames: range | None = None) -> list[bpy.types.Action]:
    """Return the actions of signing that the rig plays: all of them, or those that play in some of `frames`."""
    takes = []
    for clip in played_clips(rig):
        first, last = map(clip.scene_frame, clip.action.frame_range)
        if clip.action.glos.signed and (frames is None or (first < frames.stop and frames.start <= last)):
            takes.append(clip.action)
    return takes


def provenance_of(takes: Sequence[bpy.types.Action]) -> Provenance:
    """That of the last of the takes, with every model whose motion is in the others."""
    provenances = [take.glos.provenance() for take in takes] or [Provenance()]
    return provenances[-1].with_credits(credit for provenance in provenances for credit in provenance.credits)


def animated_frames(scene: bpy.types.Scene, rig: bpy.types.Object) -> range:
    """Return the frames of the active action and of each NLA strip that plays, or else the current frame."""
    ends = []
    if animation := rig.animation_data:
        ends = [frame for _, strip in playing_strips(animation) for frame in (strip.frame_start, strip.frame_end)]
        ends += animation.action.frame_range[:] if animation.action else ()
    frames = range(round(min(ends, default=scene.frame_current)), round(max(ends, default=scene.frame_current)) + 1)
    if len(frames) > 2 * MOST_FRAMES:
        raise GlosError(f"The animation has {len(frames):,} frames: export at most {2 * MOST_FRAMES:,} at once.")
    return frames
