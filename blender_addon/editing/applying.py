"""Applying an edited plan to its action: the curves, the markers and the stored plan."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import bpy
import numpy as np

from glos_core.errors import GlosError
from glos_core.model.folder import ModelInfo
from glos_core.motion.motion import Motion
from glos_core.pipeline.pace import Pace

from ..actions import all_curves
from ..keyframes import mark_signs, motion_values
from ..layers.blending import is_layered, unblend
from ..layers.parts import upper_body
from ..layers.takes import blend_take, layer_notes
from ..preferences import preferences
from ..rigs.humanoid import Humanoid
from ..rigs.mapping import label
from ..splicing import CurveName, frame_shifts, splice_curve
from .filling import fills_of
from .plan import Signing
from .revision import Revision, Splice

LONGEST_MARKER_NAME = 63  # Blender's limit
LEGS = ("hip", "knee", "ankle", "foot")  # which do not sign


def revision_of(signing: Signing, redo: int = -1) -> Revision:
    """`redo` is the index of a sign to make again, changed or not. The keys may have been moved as a whole."""
    state, signed = signing.stored()
    ranges = [curve.range()[:] for curve in all_curves(signing.id_data) if curve.keyframe_points]
    first, last = np.median(ranges or [(0, -1)], axis=0)
    shift = round(first) - state["frames"][0]
    if np.abs(np.subtract(state["frames"], (first - shift, last + 1 - shift))).max() > 0.01:
        raise GlosError(
            "This action's keys have been stretched or cut, so its signs cannot be found: use Sign Plan Anew."
        )
    state["frames"] = [frame + shift for frame in state["frames"]]
    if not state.get("paced"):
        speed_up = _speed_up_of_model()
        signed, state["paced"] = [replace(sign, speed=round(sign.speed / speed_up, 3)) for sign in signed], True
    numbers = [0 if index == redo else number for index, number in enumerate(signing.column("number"))]
    return Revision(state, [sign.moved(shift) for sign in signed] if shift else signed, signing.planned(), numbers)


def revise(
    scene: bpy.types.Scene, humanoid: Humanoid, signing: Signing, revision: Revision, motions: list[Motion]
) -> list[str]:
    """Put the backend's `motions` into the action. Returns what the user should be told."""
    action, state = signing.id_data, revision.state
    splices, signs, late = revision.outcome(motions)
    curves = [((curve.data_path, curve.array_index), curve) for curve in all_curves(action) if curve.keyframe_points]
    by_name, (first, end), new_values = dict(curves), state["frames"], []
    for splice in splices:
        body, face = motion_values(humanoid, splice.motion, state["correctives"]) if splice.motion else ({}, {})
        body = upper_body(humanoid, body) if is_layered(action) else body
        if body:
            _check_bones(humanoid, state.get("joints", ()), body, by_name)
        new_values.append(body | face)
    if is_layered(action):
        unblend(action, first)
    fills = [
        fills_of(humanoid.rig, splice, values, by_name) if values else {}
        for splice, values in zip(splices, new_values, strict=True)
    ]
    for name, curve in curves:
        changes = [(splice, fill.get(name)) for splice, fill in zip(splices, fills, strict=True)]
        if changes := [(splice, fill) for splice, fill in changes if fill is not None or splice.growth]:
            splice_curve(curve, changes)
    _move_markers(signing, revision, splices)
    frames = first, end + sum(splice.growth for splice in splices)
    signing.store(state | {"due": revision.new_due()}, signs, frames)
    if is_layered(action):
        blend_take(scene, humanoid, signs, frames)
    mark_signs(scene, action, signs)
    scene.frame_set(scene.frame_current)
    delay = [f"A later cue now starts {late / state['options']['fps']:.1f} s late."] if late else []
    return signing.add_credits(motions) + delay + layer_notes(humanoid.rig)


def _speed_up_of_model() -> float:
    """How much quicker than its takes the chosen model signs. The bundled model stands in for a remote one."""
    settings = preferences(bpy.context)
    command = () if settings.address.strip() else settings.serve_command()
    return Pace(ModelInfo.load(command[command.index("--model") + 1] if "--model" in command else None)).speed_up


def _check_bones(
    humanoid: Humanoid, joints: Collection[str], paths: Collection[str], curves: Mapping[CurveName, bpy.types.FCurve]
) -> None:
    """Refuse an edit that would leave a bone in the old sign, or in none.

    `joints` are those that had a bone when the action was made, and `paths` those that the new signs key.
    """
    if lost := next((joint for joint in joints if joint not in humanoid.mapping and not joint.endswith(LEGS)), None):
        raise GlosError(
            f"The bone of the {label(lost)} is no longer found: name it as before, or set it under Character."
        )
    keyed = {path for path, _ in curves if path.startswith("pose.bones") and ".rotation_" in path}
    unkeyed = {path for path in paths if (path, 0) not in curves}
    bones = {bone.path_from_id(): bone.name for bone in humanoid.rig.pose.bones}
    keyed_bones = {path.rpartition(".")[0] for path in keyed}
    # A bone that has no curves at all is one whose keys the user deleted, unless other curves have lost their bone.
    has_stray_curves = not keyed_bones <= bones.keys()
    for bone in sorted(path.rpartition(".")[0] for path in unkeyed if ".rotation_" in path):
        if has_stray_curves or bone in keyed_bones or 2 * len(unkeyed) > len(paths):
            raise GlosError(
                f"This action was made for other bones or rotation modes, and cannot key '{bones[bone]}': "
                "change that bone back, or use Sign Plan Anew."
            )


def _move_markers(signing: Signing, revision: Revision, splices: Sequence[Splice]) -> None:
    """The action's markers of its signs go, to be made anew. The user's move with their frames."""
    first_frame, markers = revision.state["frames"][0], signing.id_data.pose_markers
    ours = {(sign.gloss[:LONGEST_MARKER_NAME], sign.start - first_frame) for sign in revision.signed}
    for marker in list(markers):
        # Moving the keys as a whole may or may not have moved the markers.
        if any((marker.name, marker.frame - origin) in ours for origin in (signing.first_frame, first_frame)):
            markers.remove(marker)
        else:
            marker.frame += int(frame_shifts(splices, np.array(marker.frame)))
