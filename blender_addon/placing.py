"""Where a new signer stands, and showing it in the 3D view."""

from math import pi

import bpy
import numpy as np
from mathutils import Euler, Vector

SOLIDS = {"MESH", "CURVE", "SURFACE", "META", "FONT", "CURVES", "POINTCLOUD", "VOLUME"}
# Boxes about a signer's feet, in metres, as their lowest and highest corners. It faces -Y.
BODY = np.array([(-0.5, -0.6, 0.15), (0.5, 0.25, 1.9)])
IN_VIEW = np.array([(-1.5, -2.5, 0.15), (1.5, 0.5, 1.9)])  # with room at its sides, and nothing before it
STEPS = np.array([side * step / 4 for step in range(1, 81) for side in (1, -1)])  # metres along X, nearest first
SCENERY = 4  # metres. What is this wide and deep, and lies all round the signer, is a room or the ground
VIEW_DISTANCE = 1.5  # metres
SPOT, CURSOR = "glos_spot", "glos_cursor"  # a signer's custom properties: where it was put, and where it was asked for


def clear_spot(context: bpy.types.Context) -> Vector:
    """Return the 3D cursor's place or, if an object stands there, the nearest free place to its side."""
    cursor, units = context.scene.cursor.location, context.scene.unit_settings
    metres = 1 if units.system == "NONE" else units.scale_length
    boxes = (_bounding_boxes(context) - cursor) * metres
    surrounds = (boxes[:, 0, :2] < BODY[0, :2]) & (boxes[:, 1, :2] > BODY[1, :2])
    boxes = boxes[~(surrounds & (np.ptp(boxes, axis=1)[:, :2] >= SCENERY)).all(1)]

    def is_free(space: np.ndarray) -> bool:
        return not ((boxes[:, 0] < space[1]) & (boxes[:, 1] > space[0])).all(1).any()

    if is_free(BODY):
        return cursor.copy()
    free = (step for space in (IN_VIEW, BODY) for step in STEPS if is_free(space + np.array([step, 0, 0])))
    return cursor + Vector((next(free, 0) / metres, 0, 0))


def put_at(context: bpy.types.Context, rig: bpy.types.Object, spot: Vector) -> None:
    """Stand a new signer on this spot, and remember that the user did not choose it."""
    rig.location, rig[SPOT], rig[CURSOR] = spot, spot[:], context.scene.cursor.location[:]


def show_in_view(context: bpy.types.Context, rig: bpy.types.Object) -> None:
    """Face the signer in the view whose button was clicked, or else in the largest. A camera's view stays."""
    views = [area for area in (context.screen.areas if context.screen else ()) if area.type == "VIEW_3D"]
    area = max(views, key=lambda area: (area == context.area, area.width * area.height), default=None)
    if area and (view := area.spaces.active.region_3d) and view.view_perspective != "CAMERA":
        view.view_location = rig.location + rig.scale.z * rig.data.bones["spine3"].head_local
        view.view_rotation, view.view_distance = Euler((pi / 2, 0, 0)).to_quaternion(), VIEW_DISTANCE * rig.scale.z


def _bounding_boxes(context: bpy.types.Context) -> np.ndarray:
    """Return the lowest and highest corners, (objects, 2, 3), of all that can be seen, with its instances."""
    boxes = []
    for instance in context.evaluated_depsgraph_get().object_instances:
        if instance.object.type in SOLIDS:
            placed = np.array(instance.matrix_world)
            corners = np.array(instance.object.bound_box) @ placed[:3, :3].T + placed[:3, 3]
            boxes.append((corners.min(0), corners.max(0)))
    return np.reshape(boxes, (-1, 2, 3))
