"""A video's options, as the Video panel keeps them in the scene and as `bpy.ops.glos.export` takes them."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntVectorProperty, StringProperty

from glos_core.export.video.options import (
    BACKDROP,
    CORNERS,
    DEFAULT_INSET,
    ENGLISH,
    INSETS,
    SIDES,
    TRANSPARENT,
    VIDEO_TITLES,
)

FRAMINGS = [
    ("medium", "Medium", "The head, the hands and the space in which they sign"),
    ("close", "Close", "As near as the head and the hands allow"),
    ("full", "Full", "The whole body"),
]
RENDERERS = [
    ("quick", "Quick", "Studio lights, and each material's colour or colour texture"),
    ("workbench", "Workbench", "Blender's solid view. Slower"),
    ("eevee", "EEVEE", "The materials in full. Much slower without a GPU"),
]
PLACES = [(corner, corner.replace("-", " ").title(), "") for corner in CORNERS]
ONCE = {"SKIP_SAVE"}


class VideoOptions:
    """The export operator's properties for a video. Each is the Delivery's option of that name."""

    size: StringProperty(name="Size", description="In pixels, such as 1920x1080", options=ONCE)
    background: StringProperty(name="Background", description="transparent, or a name or code", options=ONCE)
    framing: EnumProperty(name="Framing", items=FRAMINGS, options=ONCE)
    captions: BoolProperty(name="Captions", description="Show each sign's gloss", options=ONCE)
    english_captions: BoolProperty(name="English Captions", description="Show the text", options=ONCE)
    over: StringProperty(name="Over", description="The path of a video to lay the signer over", options=ONCE)
    corner: EnumProperty(name="Corner", items=PLACES, options=ONCE)
    inset: FloatProperty(name="Inset", default=DEFAULT_INSET, min=INSETS[0], max=INSETS[1], options=ONCE)
    renderer: EnumProperty(name="Renderer", items=RENDERERS, options=ONCE)

    def video_options(self) -> dict[str, Any]:
        """Return the options whose values a Delivery takes in another form."""
        return {
            "captions": ENGLISH if self.english_captions else self.captions,
            "over": bpy.path.abspath(self.over) if self.over else None,
            "inset": round(self.inset, 4),  # Blender's floats are single
        }


class VideoSettings(bpy.types.PropertyGroup):
    format: EnumProperty(
        name="Format", items=[(suffix, title, f"A {suffix} file") for suffix, title in VIDEO_TITLES.items()]
    )
    size: IntVectorProperty(name="Size", size=2, default=(1080, 1080), min=SIDES[0], max=SIDES[1], subtype="XYZ")
    transparent: BoolProperty(name="Transparent", description="Leave out the background")
    colour: FloatVectorProperty(
        name="Background",
        subtype="COLOR_GAMMA",
        min=0,
        max=1,
        default=[channel / 255 for channel in bytes.fromhex(BACKDROP[1:])],
    )
    framing: EnumProperty(name="Framing", items=FRAMINGS)
    captions: EnumProperty(
        name="Captions",
        items=[("none", "None", ""), ("glosses", "Glosses", "Each sign's gloss"), (ENGLISH, "English", "The text")],
    )
    over: StringProperty(name="Over", description="Put the signer in a corner of this video", subtype="FILE_PATH")
    corner: EnumProperty(name="Corner", items=PLACES)
    inset: FloatProperty(
        name="Inset",
        description="The signer's share of the video's shorter side",
        default=DEFAULT_INSET,
        min=INSETS[0],
        max=INSETS[1],
    )
    renderer: EnumProperty(name="Renderer", items=RENDERERS)

    def can_be_transparent(self) -> bool:
        return bool(self.over or self.format != ".mp4")

    def export_properties(self) -> dict[str, Any]:
        """Return the settings as the export operator's properties."""
        colour = "#" + bytes(round(255 * channel) for channel in self.colour).hex()
        chosen = {
            "format": self.format,
            "background": TRANSPARENT if self.transparent and self.can_be_transparent() else colour,
            "framing": self.framing,
            "captions": self.captions == "glosses",
            "english_captions": self.captions == ENGLISH,
            "renderer": self.renderer,
        }
        if self.over:
            return chosen | {"over": self.over, "corner": self.corner, "inset": self.inset}
        return chosen | {"size": "x".join(map(str, self.size))}
