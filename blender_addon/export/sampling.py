"""What a rig really does, frame by frame: its action, NLA strips, constraints and drivers together."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from glos_core.errors import GlosError
from glos_core.limits import MOST_FRAMES
from glos_core.motion.motion import Sign

from ..actions import follow_rig, playing_strips
from ..rigs.face import face_keys
from ..rigs.finding import meshes_of


@dataclass(frozen=True)
class Samples:
    """world: (frames, 4, 4), the rig's. poses: (frames, bones, 4, 4), in its space. shapes: (frames, shape keys)."""

    frames: range
    bones: Sequence[str]
    world: np.ndarray
    poses: np.ndarray
    shapes: dict[bpy.types.Key, np.ndarray]


@contextmanager
def meanwhile(owner: Any, name: str, value: Any) -> Iterator[None]:
    """Set a property, if it can be set, and put it back afterwards."""
    before = getattr(owner, name)
    changes = before != value and not owner.is_property_readonly(name)
    if changes:
        setattr(owner, name, value)
    try:
        yield
    finally:
        if changes:
            setattr(owner, name, before)


@contextmanager
def keeping_the_pose(context: bpy.types.Context, rig: bpy.types.Object) -> Iterator[None]:
    """Changing frames wipes what the user has posed but not yet keyed."""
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


def sample(scene: bpy.types.Scene, rig: bpy.types.Object, bones: Sequence[str]) -> Samples:
    follow_rig(rig)
    frames, chosen = _animated_frames(scene, rig), [rig.pose.bones.find(name) for name in bones]
    keys = {mesh.data.shape_keys for mesh in meshes_of(rig)} - {None}
    samples = Samples(
        frames,
        bones,
        np.zeros((len(frames), 4, 4), np.float32),
        np.zeros((len(frames), len(chosen), 4, 4), np.float32),
        {own: np.zeros((len(frames), len(own.key_blocks)), np.float32) for own in keys},
    )
    matrices = np.zeros((len(rig.pose.bones), 4, 4), np.float32)
    with ExitStack() as stack:
        stack.callback(scene.frame_set, scene.frame_current, subframe=scene.frame_subframe)
        stack.enter_context(meanwhile(rig.data, "pose_position", "POSE"))
        stack.enter_context(meanwhile(rig, "hide_viewport", False))
        for mesh in meshes_of(rig):  # shaping and skinning are most of a frame's time
            stack.enter_context(meanwhile(mesh, "hide_viewport", False))
            stack.enter_context(meanwhile(mesh, "show_only_shape_key", True))
            for modifier in mesh.modifiers:
                stack.enter_context(meanwhile(modifier, "show_viewport", False))
        for row, frame in enumerate(frames):
            scene.frame_set(frame)
            rig.pose.bones.foreach_get("matrix", matrices.ravel())
            samples.world[row], samples.poses[row] = rig.matrix_world, matrices[chosen].swapaxes(1, 2)
            for own, values in samples.shapes.items():
                own.key_blocks.foreach_get("value", values[row])
    for own, values in samples.shapes.items():
        values[:, [shape.mute for shape in own.key_blocks]] = 0
    return samples


def played_signs(scene: bpy.types.Scene, rig: bpy.types.Object) -> list[Sign]:
    """Of the action and the NLA strips that play, counting frames from the first of the animation."""
    signs, first = [], _animated_frames(scene, rig)[0]
    animation = rig.animation_data
    played = (
        [
            (own.action, own.frame_start, own.action_frame_start, own.action_frame_end, own.scale)
            for _, own in playing_strips(animation)
            if own.action
        ]
        if animation
        else []
    )
    if animation and animation.action:
        played.append((animation.action, 0, 0, np.inf, 1))
    for action, at, start, end, scale in played:
        for sign in action.glos.as_keyed():
            if sign.end > start and sign.start < end:
                frames = (
                    round(at + (own - start) * scale) - first for own in (max(sign.start, start), min(sign.end, end))
                )
                signs.append(Sign(sign.gloss, next(frames), next(frames)))
    return sorted(signs, key=lambda sign: sign.start)


def _animated_frames(scene: bpy.types.Scene, rig: bpy.types.Object) -> range:
    """Those of the active action and of each NLA strip that plays; or else the current one."""
    ends = []
    if animation := rig.animation_data:
        ends = [frame for _, strip in playing_strips(animation) for frame in (strip.frame_start, strip.frame_end)]
        ends += animation.action.frame_range[:] if animation.action else ()
    frames = range(round(min(ends, default=scene.frame_current)), round(max(ends, default=scene.frame_current)) + 1)
    if len(frames) > 2 * MOST_FRAMES:
        raise GlosError(f"The animation has {len(frames):,} frames: export at most {2 * MOST_FRAMES:,} at once.")
    return frames
