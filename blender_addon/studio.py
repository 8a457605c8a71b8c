"""Placing a camera and lights around a signer, in the terms of glos_core/export/video/framing.py.

It imports only Blender's own modules, as export/render_frames.py runs it in a Blender that has no GLOS.
"""

from collections.abc import Sequence

import bpy
from mathutils import Matrix, Vector

SENSOR_HEIGHT = 24  # millimetres


def place(thing: bpy.types.Object, signer_to_world: Matrix, direction: Sequence[float], distance: float) -> None:
    """Put a camera or a light at a distance from the signer's shoulders, and point it at them."""
    facing = Vector(direction).to_track_quat("Z", "Y") if any(direction[:2]) else Matrix().to_quaternion()
    location = signer_to_world @ (Vector(direction).normalized() * distance)
    thing.matrix_world = Matrix.LocRotScale(location, signer_to_world.to_quaternion() @ facing, None)


def set_lens(camera: bpy.types.Camera, window: Sequence[float], distance: float) -> None:
    """Make a camera at `distance` see a window's height. Its width follows from the picture's."""
    _, bottom, top = window
    camera.type, camera.sensor_fit, camera.sensor_height = "PERSP", "VERTICAL", SENSOR_HEIGHT
    camera.lens = SENSOR_HEIGHT * distance / (top - bottom)
    camera.shift_x, camera.shift_y = 0, (top + bottom) / 2 / (top - bottom)
