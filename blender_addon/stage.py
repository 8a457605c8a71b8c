"""A stage: a camera, three lights and a backdrop around a character, in a collection of their own."""

from math import pi

import bpy
import numpy as np
from mathutils import Color, Matrix

from glos_core.export.video.camera import signer_views
from glos_core.export.video.figure import between_frames
from glos_core.export.video.framing import CAMERA_DISTANCE, LIGHTS, Window, framed, window_around
from glos_core.export.video.options import BACKDROP
from glos_core.export.video.shot import framing_joints

from .export.sampling import keeping_the_pose, sample
from .keyframes import scene_fps
from .rigs.mapping import checked_mapping
from .rigs.surface import rest_vertices, shown_meshes
from .studio import place, set_lens

ROLE = "glos_stage"  # a custom property that marks the collection, and names the role of each of its objects
# Lengths are in the signer's space, whose unit is the arm's length.
SIGNING_SPACE = Window(1.15, -1.4, 0.85)  # which is shown for the signs that are still to come
FINGERTIP = 0.08  # beyond a finger's last joint
LIGHT_DISTANCE, LIGHT_SIZE = 4.0, 2.0
CLEAR_BEFORE, BACKDROP_BEHIND = 1.6, 0.9  # what stands further in front of the signer is clipped away


def set_stage(context: bpy.types.Context, rig: bpy.types.Object, framing: str) -> bpy.types.Object:
    """Add a stage, or move the scene's stage to this character. Return its camera. Nothing else is changed."""
    scene, render = context.scene, context.scene.render
    signer_to_world, needed = _measure(context, rig, framing)
    aspect = render.resolution_x * render.pixel_aspect_x / (render.resolution_y * render.pixel_aspect_y)
    window, reach = framed(needed, framing, aspect), signer_to_world.median_scale
    collection = next((found for found in scene.collection.children_recursive if ROLE in found), None)
    if not collection:
        collection = bpy.data.collections.new("GLOS Stage")
        collection[ROLE] = True
        scene.collection.children.link(collection)
    staged = {member[ROLE]: member for member in reversed(collection.objects[:]) if ROLE in member}

    def add(role: str, data: bpy.types.ID) -> None:
        staged[role] = bpy.data.objects.new(data.name, data)
        staged[role][ROLE] = role
        collection.objects.link(staged[role])

    if "Camera" not in staged:
        add("Camera", bpy.data.cameras.new("Stage Camera"))
    camera = staged["Camera"]
    place(camera, signer_to_world, (0, 0, 1), CAMERA_DISTANCE)
    set_lens(camera.data, window, CAMERA_DISTANCE)
    camera.data.clip_start, camera.data.clip_end = reach * (CAMERA_DISTANCE - CLEAR_BEFORE), reach * 3 * CAMERA_DISTANCE
    camera.data.display_size = reach / 2
    for light in LIGHTS:
        if light.name not in staged:
            lamp = bpy.data.lights.new(f"Stage {light.name}", "AREA")
            lamp.size, lamp.energy = reach * LIGHT_SIZE, light.strength * pi * (reach * LIGHT_DISTANCE) ** 2
            lamp.cutoff_distance = reach  # which is not in force, and only ends its line in the view before the face
            add(light.name, lamp)
        place(staged[light.name], signer_to_world, light.direction, LIGHT_DISTANCE)
    if "Backdrop" not in staged:
        add("Backdrop", _backdrop())
        staged["Backdrop"].visible_shadow = False  # the rim light stands behind it
    # It fills the picture, with room to spare for another shape of picture.
    height = window.top - window.bottom
    middle = Matrix.Translation((0, (window.top + window.bottom) / 2, -BACKDROP_BEHIND))
    extent = Matrix.Diagonal((1.4 * max(window.half_width, height), 0.8 * height, 1, 1))
    staged["Backdrop"].matrix_world = signer_to_world @ middle @ extent
    return camera


def _measure(context: bpy.types.Context, rig: bpy.types.Object, framing: str) -> tuple[Matrix, Window]:
    """Return the matrix from the signer's space to the world at the current frame, and what the picture must show."""
    mapping = checked_mapping(rig)
    with keeping_the_pose(context, rig):
        samples = sample(context.scene, rig, list(mapping.values()))
    matrices = dict(zip(mapping, (samples.world[:, None] @ samples.poses).swapaxes(0, 1), strict=True))
    framing_matrices = {joint: matrices[joint] for joint in framing_joints(mapping)}
    views = signer_views(framing_matrices, scene_fps(context.scene), world_up=(0, 0, 1))
    hands = [matrix[..., 3] for joint, matrix in matrices.items() if joint.endswith(("wrist", "3")) and "_" in joint]
    reached = window_around((views @ np.array(hands)[..., None])[..., :3, 0])
    needed = Window(reached.half_width + FINGERTIP, reached.bottom - FINGERTIP, reached.top + FINGERTIP)
    if framing != "close":
        needed = needed.including(SIGNING_SPACE)
    if meshes := shown_meshes(rig):  # the top of the head, and the feet, which the head's joint carries to their place
        head = np.array(rig.data.bones[mapping["head"]].matrix_local)
        to_signer = views[0] @ matrices["head"][0] @ np.linalg.inv(head)
        body = np.concatenate([rest_vertices(mesh, rig) for mesh in meshes]) @ to_signer[:3, :3].T + to_signer[:3, 3]
        lowest = float(body[:, 1].min()) - FINGERTIP if framing == "full" else 0
        needed = needed.including(Window(0, lowest, float(body[:, 1].max())))
    view = between_frames(views, np.array([context.scene.frame_current - samples.frames[0]], float))[0]
    return Matrix(view).inverted(), needed


def _backdrop() -> bpy.types.Mesh:
    """Return a square that glows evenly, so that no shadow of the hands distracts from them."""
    colour = (*Color([channel / 255 for channel in bytes.fromhex(BACKDROP[1:])]).from_srgb_to_scene_linear(), 1)
    material = bpy.data.materials.new("Stage Backdrop")
    material.diffuse_color = colour
    if material.node_tree is None:  # before Blender 5
        material.use_nodes = True
    inputs = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED").inputs
    inputs["Base Color"].default_value, inputs["Specular IOR Level"].default_value = (0, 0, 0, 1), 0
    inputs["Emission Color"].default_value, inputs["Emission Strength"].default_value = colour, 1
    mesh = bpy.data.meshes.new("Stage Backdrop")
    mesh.from_pydata([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [], [(0, 1, 2, 3)])
    mesh.materials.append(material)
    return mesh
