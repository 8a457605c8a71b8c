"""Writing a Motion onto a rig, as a new action."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np

from glos_core.motion.motion import Motion
from glos_core.motion.spec import Sign

from .actions import OURS, curves_for, follow_rig, new_action, play, remember_switches
from .keys import needed_keys, new_keys, replace_keys
from .layers.blending import is_layered
from .layers.parts import upper_body
from .layers.takes import blend_take, can_layer, lay_under
from .layers.tracks import clear_beneath, confine_take, earlier_takes, make_room
from .rigs.bones import Values, bone_values, switches
from .rigs.face import face_keys, face_values
from .rigs.face_bones import face_bone_values
from .rigs.finding import LAST_KEYED
from .rigs.humanoid import Humanoid

FACTORY_LAST_FRAME = 250
OUR_MARKERS, OUR_LAST_FRAME = "glos_markers", "glos_last_frame"  # scene properties


def scene_fps(scene: bpy.types.Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def motion_values(humanoid: Humanoid, motion: Motion, correctives: bool) -> tuple[Values, Values]:
    """Return the values to key on the rig, and those to key on its face."""
    world_rotations = humanoid.world_rotations_for(motion)
    switch_values = {path: np.full((len(motion), 1), value) for path, value in switches(humanoid).items()}
    for_correctives = world_rotations if correctives and humanoid.is_smplx else None
    face = face_values(humanoid.rig, humanoid.mapping, motion, for_correctives)
    body = bone_values(humanoid, world_rotations)
    body |= {path: body.get(path, 0) + location for path, location in face_bone_values(humanoid, motion).items()}
    return body | switch_values, face


def key_motion(
    scene: bpy.types.Scene,
    humanoid: Humanoid,
    motion: Motion,
    title: str,
    correctives: bool = False,
    *,
    layer: bool = False,
    first_frame: int | None = None,
) -> bpy.types.Action:
    """Key `motion` as a new action, a frame on each of the scene's. Earlier actions stay in the file.

    layer: if the rig plays animation of the user's, put the signing over it, on the upper body.
    first_frame: where it starts, in place of the scene's first frame. Takes that it does not overlap then play on.
    """
    rig, (body, face) = humanoid.rig, motion_values(humanoid, motion, correctives)
    start, layer = scene.frame_start if first_frame is None else first_frame, layer and can_layer(rig)
    body = upper_body(humanoid, body) if layer else body
    action = new_action(title)
    add_curves(curves_for(action, "OBJECT", rig.name), body, start)
    if face:
        add_curves(curves_for(action, "KEY", face_keys(rig)[0].name), face, start)
    remember_switches(action, rig, switches(humanoid))
    poses = lay_under(humanoid, action, body, face) if layer else None
    if not layer:
        clear_beneath(rig)
    make_room(rig, (start, start + len(motion) - 1), keep_active=first_frame is not None, is_layered=layer)
    play(action, rig)
    confine_take(rig, layer)
    signs = [sign.moved(start) for sign in motion.signs]
    if layer:
        blend_take(scene, humanoid, signs, (start, start + len(motion)), poses)
    follow_rig(rig)
    mark_signs(scene, action, signs)
    scene[LAST_KEYED] = rig.name
    scene.frame_set(start)
    return action


def add_curves(curves: Any, values: Values, first_frame: int) -> None:
    """Add a linear curve for each component of `values`, to what `curves_for` returned."""
    for path, columns in values.items():
        name = bpy.utils.unescape_identifier(path.partition('["')[2].partition('"]')[0])
        group = path.startswith("pose") and (curves.groups.get(name) or curves.groups.new(name))
        for index, column in enumerate(columns.T):
            curve = curves.fcurves.new(path, index=index)
            replace_keys(curve, 0, 0, new_keys(needed_keys(first_frame, column)))
            if group:
                curve.group = group


def mark_signs(scene: bpy.types.Scene, action: bpy.types.Action, signs: Sequence[Sign]) -> None:
    """Give each sign a marker, on the action and on the timeline."""
    for sign in signs:
        action.pose_markers.new(sign.gloss).frame = sign.start
    mark_timeline(scene, action, signs)


def mark_timeline(scene: bpy.types.Scene, action: bpy.types.Action, signs: Sequence[Sign]) -> None:
    """Replace the timeline's markers that we put there before.

    A frame range that the user chose, or has animated, only ever grows.
    """
    ours = set(scene.get(OUR_MARKERS, "").splitlines())
    for marker in [marker for marker in scene.timeline_markers if f"{marker.frame} {marker.name}" in ours]:
        scene.timeline_markers.remove(marker)
    added = []
    for sign in signs:
        added.append(scene.timeline_markers.new(sign.gloss, frame=sign.start))
        added[-1].select = False
    scene[OUR_MARKERS] = "\n".join(f"{marker.frame} {marker.name}" for marker in added)
    playing = [owner.animation_data.action for owner in scene.objects if owner.animation_data]
    playing += [take for owner in scene.objects for take in earlier_takes(owner)]
    generated = [candidate for candidate in (action, *playing) if candidate and OURS in candidate]
    last_frame = round(max(signing.frame_range[1] for signing in generated))
    if scene.frame_end in (FACTORY_LAST_FRAME, scene.get(OUR_LAST_FRAME)) and not is_layered(action):
        scene.frame_end = scene[OUR_LAST_FRAME] = last_frame
    scene.frame_end = max(scene.frame_end, last_frame)
