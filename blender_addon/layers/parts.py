"""Which of a take's values are the legs', the trunk's and the arms'."""

from collections.abc import Iterable

from ..rigs.bones import Values
from ..rigs.humanoid import Humanoid

LOWER_BODY = ("pelvis", "hip", "knee", "ankle", "foot")
SPINE = ("spine1", "spine2", "spine3")


def trunk_bones(humanoid: Humanoid) -> tuple[str, ...]:
    """Return the data paths of the spine's bones and of their ancestors, each with a dot at its end."""
    spine = [humanoid.rig.pose.bones[humanoid.mapping[joint]] for joint in SPINE if joint in humanoid.mapping]
    return _paths(humanoid, (member.name for bone in spine for member in (bone, *bone.parent_recursive)))


def arm_bones(humanoid: Humanoid) -> tuple[str, ...]:
    """Return the data paths of the upper arms' bones and of their descendants, each with a dot at its end."""
    arms = [humanoid.rig.data.bones[humanoid.mapping[f"{side}_shoulder"]] for side in ("left", "right")]
    return _paths(humanoid, (member.name for bone in arms for member in (bone, *bone.children_recursive)))


def upper_body(humanoid: Humanoid, values: Values) -> Values:
    """Leave out the hips and the legs, and whatever would switch the trunk's own constraints off."""
    lower = _paths(humanoid, (name for joint, name in humanoid.mapping.items() if joint.endswith(LOWER_BODY)))
    left_out = (*lower, *(f"{bone}constraints" for bone in trunk_bones(humanoid)))
    return {path: columns for path, columns in values.items() if not path.startswith(left_out)}


def _paths(humanoid: Humanoid, bones: Iterable[str]) -> tuple[str, ...]:
    return tuple({f"{humanoid.rig.pose.bones[name].path_from_id()}." for name in bones})
