"""The sub-panel of the user's own signs."""

import bpy

from ..own_signs.libraries import missing_signs, shown_library
from ..playback import shown_signing
from .main import Folded, paragraph

MOST_NAMED = 8  # of the missing signs


class OwnSignsPanel(Folded, bpy.types.Panel):
    bl_idname, bl_label = "GLOS_PT_own_signs", "Own Signs"

    def draw_header(self, context: bpy.types.Context) -> None:
        if _warnings(context):
            self.layout.label(text="", icon="ERROR")

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.prop(context.scene.glos, "library", text="", placeholder="This project's library")
        layout.operator("glos.save_sign", text="Save Sign...", icon="ADD")
        if count := len(shown_library(context)[0].signs):
            layout.label(text=f"Your signs: {count:,}")
        for warning in _warnings(context):
            column = layout.column()
            column.alert = True
            paragraph(column, context, warning)


def _warnings(context: bpy.types.Context) -> list[str]:
    library, fault = shown_library(context)
    warnings = [fault] if fault else []
    if (signing := shown_signing(context)) and (missing := missing_signs(signing, library)):
        more = f" and {len(missing) - MOST_NAMED} more" if missing[MOST_NAMED:] else ""
        warnings.append(f"No library in use has {', '.join(missing[:MOST_NAMED])}{more}. The keys still play.")
    return warnings
