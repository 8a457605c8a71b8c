"""A character's hands and skin, as Blender poses and deforms them."""

import bpy
import numpy as np
from mathutils import Matrix
from mathutils.bvhtree import BVHTree
from scipy.spatial import KDTree

from glos_blender.rigs.humanoid import Humanoid
from glos_blender.rigs.mapping import lowest_bone, parent_joint
from glos_blender.rigs.rigify import is_rigify
from glos_blender.rigs.surface import shown_meshes, surface_of
from glos_core.motion.skeleton import SIDES, finger_joints
from glos_core.retargeting.body import HANDS, POINTS, signer_body
from glos_core.retargeting.skin import HEAD_JOINTS, TRUNK_JOINTS

SITES = ("head", "trunk", "hand")
HAND_SAMPLES = 400  # the most vertices of a hand from which gaps are measured
FURTHEST = 0.1  # metres; a wider gap is infinite


class Measured:
    """Measurements of a rig and its meshes. Lengths are in metres, once its arm is scaled to the built-in signer's."""

    def __init__(self, humanoid: Humanoid) -> None:
        self.humanoid, self.rig, self.meshes = humanoid, humanoid.rig, shown_meshes(humanoid.rig)
        self.scale = signer_body().reach / humanoid.body.reach
        # A file's default pose may move and scale the whole body, which is undone.
        root = self.rig.pose.bones[lowest_bone(humanoid.mapping)]
        self.to_rest = Matrix.Identity(4) if humanoid.is_smplx else root.bone.matrix_local @ root.matrix.inverted()
        surface = surface_of(self.rig, humanoid.mapping)
        left, right = ([f"{side}_wrist", *finger_joints(side)] for side in SIDES)
        right_hand = np.flatnonzero(surface.moved_by(*right))
        self.right_hand = right_hand[:: len(right_hand) // HAND_SAMPLES + 1]
        skins = (HEAD_JOINTS, TRUNK_JOINTS, ["left_shoulder", "left_elbow", *left])
        self.sites = {
            site: surface.triangles[surface.moved_by(*joints)[surface.triangles].sum(1) > 1]
            for site, joints in zip(SITES, skins, strict=True)
        }
        names = [POINTS[point] for hand in HANDS for point in hand]
        self.carriers = [self._carrier(name.replace("_tip", "3")) for name in names]
        rest_points = np.c_[[humanoid.axes @ humanoid.body[name] for name in names], np.ones(len(names))]
        unposing = np.array([bone.bone.matrix_local.inverted() for bone in self.carriers])
        self.on_carriers = unposing @ rest_points[..., None]

    def gap(self, site: str) -> float:
        """Return the distance from the right hand's vertices to the surface of one of SITES, at the current frame."""
        vertices = self._posed_vertices()
        hand, corners = vertices[self.right_hand], vertices[self.sites[site]]
        low, high = hand.min(0) - FURTHEST, hand.max(0) + FURTHEST
        near = corners[((corners.max(1) > low) & (corners.min(1) < high)).all(1)]
        if not len(near):
            return np.inf
        # A triangle is no nearer than its centre less its radius, which rules most of them out.
        centres = near.mean(1)
        distances = KDTree(hand).query(centres)[0]
        near = near[distances - np.linalg.norm(near - centres[:, None], axis=2).max(1) <= distances.min()]
        surface = BVHTree.FromPolygons(near.reshape(-1, 3).tolist(), np.arange(3 * len(near)).reshape(-1, 3).tolist())
        return float(min(surface.find_nearest(point)[3] for point in hand.tolist()))

    def hands(self) -> np.ndarray:
        """Return both hands' points, (42, 3), in the body's axes and at the built-in signer's size.

        A ring finger that the rig lacks lies between its neighbours, as a viewer would take it.
        """
        points = (np.array([self.to_rest @ bone.matrix for bone in self.carriers]) @ self.on_carriers)[:, :3, 0]
        for side, hand in zip(SIDES, points.reshape(2, -1, 3), strict=True):
            if f"{side}_ring1" not in self.humanoid.mapping:
                _, _, middle, ring, pinky = hand[1:].reshape(5, 4, 3)
                ring[:] = (middle + pinky) / 2
        places = (points @ self.humanoid.axes - self.humanoid.body["left_shoulder"]) * self.scale
        return np.asarray(places + signer_body()["left_shoulder"])

    def _carrier(self, joint: str) -> bpy.types.PoseBone:
        mapping = self.humanoid.mapping
        bone = mapping.get(joint) or mapping[parent_joint(joint, mapping) or ""]
        return self.rig.pose.bones[f"DEF-{bone.replace('_fk', '')}" if is_rigify(self.rig) else bone]

    def _posed_vertices(self) -> np.ndarray:
        depsgraph, pieces = bpy.context.evaluated_depsgraph_get(), []
        for mesh in self.meshes:
            vertices = np.zeros((len(mesh.data.vertices), 3), np.float32)
            mesh.evaluated_get(depsgraph).data.attributes["position"].data.foreach_get("vector", vertices.ravel())
            to_rig = np.array(self.to_rest @ self.rig.matrix_world.inverted() @ mesh.matrix_world, np.float32)
            pieces.append(vertices @ to_rig[:3, :3].T + to_rig[:3, 3])
        return np.concatenate(pieces) * np.float32(self.scale)
