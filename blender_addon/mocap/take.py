"""A file of motion capture as the built-in signer's Motion."""

from pathlib import Path

import bpy
import numpy as np

from glos_core.errors import GlosError
from glos_core.motion.motion import Motion
from glos_core.motion.skeleton import JOINT, OPEN_JAW
from glos_core.retargeting.body import world_to_rotvecs
from glos_core.retargeting.retarget import retarget
from glos_core.retargeting.skin import signer_with_skin

from ..export.sampled_face import sampled_face
from ..export.sampling import Samples, sample
from ..keyframes import scene_fps
from ..rigs.finding import humanoids, meshes_of
from ..rigs.humanoid import Humanoid
from ..rigs.mapping import apply_mapping, checked_mapping, fault_of, mapping_of
from ..rigs.names import Mapping
from .animation import STILL, play_take
from .files import import_animated
from .performer import performer_body, with_level_collars
from .skeleton import hang_thumbs_from_hands, settle_arms


def read_take(path: Path, given_bones: Mapping) -> Motion:
    """Return the file's animation at its own frame rate, retargeted so that its contacts hold on the signer.

    given_bones: the user's mapping, which is used if the skeleton has its bones.
    A file that cannot be used raises a GlosError, whose message is the reason.
    """
    import_animated(path)
    scene, rig = bpy.context.scene, _performer(given_bones)
    play_take(rig, rig.data.bones.keys())
    samples = sample(scene, rig, rig.data.bones.keys())
    if not np.isfinite(samples.poses).all():
        raise GlosError("its animation holds values that are not numbers: export it again")
    humanoid = _humanoid(rig, given_bones, samples)
    poses = samples.poses[:, [samples.bones.index(name) for name in humanoid.mapping.values()]]
    body, world_rotations = with_level_collars(performer_body(humanoid), humanoid.world_rotations_of_poses(poses))
    rotations = world_to_rotvecs(retarget(world_rotations, body, signer_with_skin(), scene_fps(scene)))
    face = sampled_face(samples)
    if "jawOpen" in face and np.ptp(rotations[:, JOINT["jaw"]], axis=0).max() < STILL:  # the signer's jaw is a joint
        rotations[:, JOINT["jaw"], 0] = OPEN_JAW * face.pop("jawOpen")
    return Motion(scene_fps(scene), rotations, face)


def _performer(given_bones: Mapping) -> bpy.types.Object:
    """Return the scene's humanoid, or else the armature that comes nearest to being one."""
    armatures = [candidate for candidate in bpy.context.view_layer.objects if candidate.type == "ARMATURE"]
    if not armatures:
        raise GlosError("it has no armature: export it with its skeleton")
    if len(performers := humanoids(armatures)) > 1:
        raise GlosError(f"it has several performers ({', '.join(rig.name for rig in performers)}): export one")
    if performers:
        return performers[0]
    return max(armatures, key=lambda rig: (not _lacking_bones(rig, given_bones), len(mapping_of(rig))))


def _humanoid(rig: bpy.types.Object, given_bones: Mapping, samples: Samples) -> Humanoid:
    """A mapping whose bones the rig lacks may be for other files of the corpus, and is passed over."""
    lacking = _lacking_bones(rig, given_bones)
    if given_bones and not lacking:
        apply_mapping(rig, given_bones)
    if fault := fault_of(rig, mapping_of(rig)):
        advice = "If it has those bones, name them with --mapping"
        if lacking:
            advice = f"The mapping does not fit it, as it has no bone '{lacking[0]}'"
        raise GlosError(f"its skeleton cannot sign, as {fault}. {advice}")
    if not {"left_ring1", "right_ring1"} <= checked_mapping(rig).keys():
        raise GlosError("its skeleton has four fingers on a hand, and a recording needs all five")
    hang_thumbs_from_hands(rig, mapping_of(rig))
    if not meshes_of(rig):
        settle_arms(rig, mapping_of(rig), samples)
    return Humanoid(rig)


def _lacking_bones(rig: bpy.types.Object, mapping: Mapping) -> list[str]:
    return [name for name in mapping.values() if name and name not in rig.data.bones]
