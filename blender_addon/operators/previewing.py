"""Watching a sign on the character before it is applied."""

from dataclasses import replace

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from glos_core.errors import GlosError
from glos_core.motion.motion import Motion
from glos_core.pipeline.request import Request

from ..editing.plan import signing_of
from ..keyframes import scene_fps
from ..models import model_of_take
from ..reviewing import preview
from ..rigs.humanoid import Humanoid
from .asking import Asking

ONCE = {"SKIP_SAVE"}


class PreviewSign(Asking, bpy.types.Operator):
    """Play it once on the character. The plan and the keys stay as they are"""

    bl_idname, bl_label = "glos.preview_sign", "Preview Sign"
    bl_options: set[str] = set()
    glosses: StringProperty(description="Typed glosses. If it is empty, the chosen sign as it is edited", options=ONCE)
    variant: IntProperty(description="Another variant of the chosen sign, or 0 for its own", min=0, options=ONCE)
    as_new_take: BoolProperty(
        description="Use the model that is chosen for new takes, and not the take's", options=ONCE
    )

    def model_choice(self, context: bpy.types.Context) -> str:
        return str(context.scene.glos.model) if self.as_new_take else model_of_take(context)

    def requests(self, context: bpy.types.Context, rig: bpy.types.Object | None) -> list[Request]:
        if not rig:
            raise GlosError("There is no character to show it on: select one, or add a signer.")
        settings, signing = context.scene.glos, signing_of(rig)
        options = {"left_handed": settings.left_handed, "face": settings.face}
        if signing and signing.signed:
            options = signing.stored()[0]["options"]
        options = options | {"fps": scene_fps(context.scene)}
        if self.glosses:
            return [Request(self.glosses, glosses=True, format="text", **options)]
        if not (signing and 0 <= signing.chosen < len(signing.signs)):
            raise GlosError("Click a sign in the list first.")
        spec = signing.signs[signing.chosen].spec()
        return [Request(signs=[replace(spec, variant=self.variant or spec.variant, cue=None, tokens="")], **options)]

    def use(self, context: bpy.types.Context, rig: bpy.types.Object | None, motions: list[Motion]) -> list[str]:
        preview.start(Humanoid(rig), motions[0], " ".join(sign.typed() for sign in motions[0].signs))
        return []
