"""What a user should be told about a motion on their character."""

from glos_core.motion.motion import Motion
from glos_core.motion.skeleton import JOINTS
from glos_core.retargeting.fewer_fingers import signs_with_hooks, signs_without_ring_finger

from .face import face_notes
from .face_bones import has_brow_bones
from .humanoid import Humanoid

MOST_NAMED = 20  # signs in a note


def rig_notes(humanoid: Humanoid, motion: Motion) -> list[str]:
    """Return a note for each part of the motion that the character's face or hands cannot show."""
    name, lacking = humanoid.rig.name, set(JOINTS).difference(humanoid.mapping)
    notes = face_notes(humanoid.rig, motion, has_brow_bones(humanoid))
    if glosses := signs_without_ring_finger(motion, lacking):
        notes.append(f"'{name}' has four fingers on a hand, so these signs may be misread: {_listed(glosses)}.")
    if glosses := signs_with_hooks(motion, lacking):
        notes.append(f"'{name}' has fingers of two bones, so these signs lose their hooks: {_listed(glosses)}.")
    return notes


def _listed(glosses: list[str]) -> str:
    named = ", ".join(glosses[:MOST_NAMED])
    return f"{named} and {len(glosses) - MOST_NAMED} more" if len(glosses) > MOST_NAMED else named
