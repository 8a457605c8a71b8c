"""Contact and penetration, on the signer's mesh as Blender deforms it.

python -m benchmarks.space ASL_LEX_SIGNDATA.csv
"""

import argparse
from pathlib import Path

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree
from scipy.spatial import KDTree

from glos_blender.keyframes import key_motion
from glos_blender.rigs.humanoid import Humanoid
from glos_blender.signer import add_signer, skinned_body
from glos_core import Generator
from glos_core.model.bundled import model_folder
from glos_core.motion.signer import signer_mesh
from glos_core.motion.skeleton import JOINT, SIDES, finger_joints
from glos_training.evaluation.systems import random_sentences
from glos_training.fitting.hints import Contact, read_asl_lex
from glos_training.fitting.surface import SOLIDS

CONTACT, TOO_DEEP = 0.03, 0.01  # metres
TOO_DEEP_IN_HAND = 0.005  # less, as nothing can be 1 cm inside a finger
WAYS = [*np.eye(3).tolist(), *(-np.eye(3)).tolist()]
SITES = {Contact.HEAD: "head", Contact.TRUNK: "spine3"}


class Body:
    def __init__(self) -> None:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        self.rig = add_signer(bpy.context)
        mesh = signer_mesh()
        self.rig.children[0].data = skinned_body(mesh).data  # contact is measured on the reference surface

        def skin(*joints: str) -> np.ndarray:
            return np.asarray(mesh.weights[:, [JOINT[name] for name in joints]].sum(1) > 0.5)

        outside = ~np.isin(mesh.material_names[mesh.quad_materials], ["mouth", "teeth"])
        self.surfaces = {
            site: mesh.quads[skin(*SOLIDS[joint])[mesh.quads].all(1) & outside] for site, joint in SITES.items()
        }
        self.hands = [np.flatnonzero(skin(f"{side}_wrist", *finger_joints(side)))[::4] for side in SIDES]
        self.left_arm = np.flatnonzero(skin("left_shoulder", "left_elbow", "left_wrist", *finger_joints("left")))
        self.hand_surfaces = [
            np.unique(mesh.quads[skin(f"{side}_wrist", *finger_joints(side))[mesh.quads].any(1)], return_inverse=True)
            for side in SIDES
        ]
        self.vertices = np.empty(mesh.vertices.shape, np.float32)

    def measure(self, frame: int) -> tuple[dict[Contact, float], float]:
        """Return the least gap at each site, and how deep a hand is inside the head or the trunk, in metres."""
        bpy.context.scene.frame_set(frame)
        deformed = self.rig.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        deformed.vertices.foreach_get("co", self.vertices.ravel())
        gaps = {Contact.HAND: KDTree(self.vertices[self.left_arm]).query(self.vertices[self.hands[1]])[0].min()}
        hands = self.vertices[np.concatenate(self.hands)]
        depth = 0.0
        for site, quads in self.surfaces.items():
            used, corners = np.unique(quads, return_inverse=True)
            rough = KDTree(self.vertices[used]).query(hands, distance_upper_bound=0.12)[0]
            gaps[site] = rough.min()
            if gaps[site] < 0.06:
                surface = BVHTree.FromPolygons(self.vertices[used].tolist(), corners.reshape(-1, 4).tolist())
                for point in hands[np.isfinite(rough)].tolist():
                    distance = surface.find_nearest(point)[3]
                    gaps[site] = min(gaps[site], distance)
                    # Inside is where the surface lies ahead of the point and to both its sides.
                    if distance > depth and all(
                        surface.ray_cast(point, way)[0] for way in ((0, -1, 0), (1, 0, 0), (-1, 0, 0))
                    ):
                        depth = distance
        return gaps, depth

    def hands_overlap(self) -> float:
        """Return how deep either hand is inside the other in the frame that was last measured, in metres."""
        depth = 0.0
        for hand, (used, corners) in zip(self.hands, self.hand_surfaces[::-1], strict=True):
            points, other_points = self.vertices[hand], self.vertices[used]
            near = points[np.isfinite(KDTree(other_points).query(points, distance_upper_bound=0.025)[0])]
            if not len(near):
                continue
            surface = BVHTree.FromPolygons(other_points.tolist(), corners.reshape(-1, 4).tolist())
            for point in near.tolist():
                distance = surface.find_nearest(point)[3]
                if distance > depth and _is_inside(surface, point):
                    depth = distance
        return depth


def _is_inside(surface: BVHTree, point: list[float]) -> bool:
    """From inside, a ray first meets the back of the skin. One may leave by the wrist, which is open."""
    normals = (surface.ray_cast(point, way)[1] for way in WAYS)
    return sum(normal is not None and normal.dot(way) > 0 for normal, way in zip(normals, WAYS, strict=True)) >= 5


def main(lexicon: Path, model: Path | None) -> None:
    hints, generator, body = read_asl_lex(lexicon), Generator(model), Body()
    touching = [gloss for gloss in generator.info.vocabulary.by_gloss if gloss in hints]
    touching = [gloss for gloss in touching if hints[gloss].contact not in (Contact.NOTHING, Contact.UNKNOWN)]
    reached: dict[Contact, list[bool]] = {site: [] for site in (*SITES, Contact.HAND)}
    depths, overlaps = [], []
    for sentence in random_sentences(touching, 8, 0):
        motion = generator.generate(" ".join(sentence), glosses=True)
        action = key_motion(bpy.context.scene, Humanoid(body.rig), motion, "Space")
        measured = []
        for frame in range(0, len(motion), 2):
            measured.append(body.measure(1 + frame))
            overlaps.append(body.hands_overlap())
        bpy.data.actions.remove(action)
        depths += [depth for _, depth in measured]
        for sign in motion.signs:
            site = hints[sign.gloss].contact
            reached[site].append(min(gaps[site] for gaps, _ in measured[sign.start // 2 : sign.end // 2]) < CONTACT)
    groups = {site.value: hits for site, hits in reached.items()}
    groups["all"] = [hit for hits in reached.values() for hit in hits]
    for name, hits in groups.items():
        print(f"{name}: {np.mean(hits):.1%} of {len(hits)} signs come within {100 * CONTACT:g} cm")
    print(f"{np.mean(np.array(depths) > TOO_DEEP):.2%} of {len(depths)} frames have a hand over 1 cm inside the body")
    for limit in (TOO_DEEP_IN_HAND, TOO_DEEP):
        print(f"{np.mean(np.array(overlaps) > limit):.2%} have a hand over {1000 * limit:g} mm inside the other")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lexicon", type=Path)
    parser.add_argument("--model", type=model_folder, help="recorded, free, or a folder")
    main(**vars(parser.parse_args()))
