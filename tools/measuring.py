"""A character's hands and skin, as Blender poses and deforms them."""

import bpy
import numpy as np
from scipy.spatial import KDTree

from glos_blender.rigs.finding import meshes_of
from glos_blender.rigs.humanoid import Humanoid
from glos_blender.rigs.rigify import is_rigify
from glos_blender.rigs.surface import surface_of
from glos_core.motion.skeleton import SIDES, finger_joints
from glos_core.retargeting.body import HANDS, POINTS, signer_body
from glos_core.retargeting.skin import HEAD_JOINTS, TRUNK_JOINTS

SITES = ("head", "trunk", "hand")


class Measured:
    """Measurements of a rig with one mesh. Lengths are in metres, as the scene has them."""

    def __init__(self, humanoid: Humanoid) -> None:
        self.humanoid, self.rig = humanoid, humanoid.rig
        (self.mesh,) = meshes_of(self.rig)
        surface = surface_of(self.rig, humanoid.mapping)
        left, right = ([f"{side}_wrist", *finger_joints(side)] for side in SIDES)
        self.right_hand = surface.moved_by(*right)
        skins = (HEAD_JOINTS, TRUNK_JOINTS, ["left_shoulder", "left_elbow", *left])
        self.sites = {site: surface.moved_by(*joints) for site, joints in zip(SITES, skins, strict=True)}
        self.vertices = np.zeros(surface.vertices.shape, np.float32)

    def gaps(self) -> dict[str, float]:
        """Return the distance from the right hand's skin to that of each of SITES, at the current frame."""
        self.mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices.foreach_get(
            "co", self.vertices.ravel()
        )
        vertices = self.vertices * self.mesh.matrix_world.median_scale
        hand = vertices[self.right_hand][::3]
        return {
            site: KDTree(vertices[mask], leafsize=32, compact_nodes=False, balanced_tree=False)
            .query(hand, distance_upper_bound=0.1)[0]
            .min()
            for site, mask in self.sites.items()
        }

    def hands(self) -> np.ndarray:
        """Return both hands' points, (42, 3), in the body's axes and at the built-in signer's size."""
        humanoid, body, points = self.humanoid, self.humanoid.body, []
        for name in (POINTS[point] for hand in HANDS for point in hand):
            bone = humanoid.mapping[name.replace("_tip", "3")]
            bone = self.rig.pose.bones[f"DEF-{bone.replace('_fk', '')}" if is_rigify(self.rig) else bone]
            points.append(
                (np.array(bone.matrix @ bone.bone.matrix_local.inverted()) @ [*humanoid.axes @ body[name], 1])[:3]
            )
        places = (np.array(points) @ humanoid.axes - body["left_shoulder"]) * signer_body().reach / body.reach
        return np.asarray(places + signer_body()["left_shoulder"])
