"""What a format's writer is given, and the steps that the writers of FBX and GLB share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from glos_core.errors import GlosError
from glos_core.export.delivery import Delivery

from ..actions import all_curves, playing_strips
from ..faults import cause_of
from ..keyframes import scene_fps
from ..placing import CURSOR, SPOT


@dataclass(frozen=True)
class Job:
    """The arguments of `export`. `path` is a draft, in a folder that is removed afterwards.

    in_place: whether even a signer that the user has not moved stands in the file where it does in the scene.
    """

    context: bpy.types.Context
    rig: bpy.types.Object
    path: Path
    delivery: Delivery
    keep_rate: bool
    in_place: bool = False

    @property
    def fps(self) -> float:
        return scene_fps(self.context.scene)

    @property
    def metres_per_unit(self) -> float:
        """The length of one of the scene's units."""
        units = self.context.scene.unit_settings
        return 1.0 if units.system == "NONE" else float(units.scale_length)

    @property
    def rig_to_metres(self) -> Matrix:
        """The matrix from the armature's space to the file's world, in metres.

        A signer that the user has not moved stands at the origin for an engine, and else where it was asked for.
        """
        to_world = self.rig.matrix_world.copy()
        if not self.in_place and (cursor := _cursor_if_unmoved(self.rig)) is not None:
            to_world.translation = cursor if self.delivery.engine == "blender" else (0, 0, 0)
        return Matrix.Scale(self.metres_per_unit, 4) @ to_world

    def run_exporter(self, operator: Any, **options: Any) -> None:
        """Have one of Blender's exporters write the draft."""
        written = self.path.with_suffix(self.path.suffix.lower())  # the glTF exporter would add '.glb' to '.GLB'
        try:
            operator(filepath=str(written), **options)
        except RuntimeError as error:
            cause = cause_of(error)
            raise GlosError(
                f"Blender could not write {self.path.name} ({cause}): mend that, and export again."
            ) from error
        written.replace(self.path)


def _cursor_if_unmoved(rig: bpy.types.Object) -> Vector | None:
    """Return where the 3D cursor was when this signer was added, unless the user has since moved or keyed its place."""
    if SPOT not in rig or not np.allclose(rig.matrix_world.translation, rig[SPOT][:], atol=1e-5):
        return None
    if animation := rig.animation_data:
        actions = {animation.action, *(strip.action for _, strip in playing_strips(animation))} - {None}
        if any(curve.data_path == "location" for action in actions for curve in all_curves(action)):
            return None
    return Vector(rig[CURSOR])
