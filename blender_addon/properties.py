"""What the add-on keeps in a .blend file, apart from the plans."""

import bpy
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from glos_core.limits import SPEEDS
from glos_core.model.bundled import FREE, RECORDED
from glos_core.motion.looks import DEFAULT_SIGNER, DEFAULT_SKIN, SIGNERS, SKINS
from glos_core.motion.spec import MOODS

STATIC: set[str] = set()  # as a property's options: it cannot be animated
# As a path's options: it may begin with '//'. Before Blender 4.5 every path may.
RELATIVE_PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()
NO_MOOD = "NONE"
SCRIPT_FILES = "Plain text, Markdown, subtitles (.srt, .vtt, .ass, .ttml), a sheet, or a timeline"


def _switch(name: str, description: str, default: bool = False) -> object:
    return BoolProperty(name=name, description=description, default=default, options=STATIC)


def choice(name: str, description: str, values: tuple[str, ...], default: str, options: set[str] = STATIC) -> object:
    items = [(value, value.title(), "") for value in values]
    return EnumProperty(name=name, description=description, items=items, default=default, options=options)


class Settings(bpy.types.PropertyGroup):
    """A scene's sentence or script, and how to sign it."""

    text: StringProperty(
        name="Sentence", description="What to sign. It may be several sentences", options={"TEXTEDIT_UPDATE"}
    )
    whole_text: _switch("Show All", "Show the whole of a long text")
    model: EnumProperty(
        name="Model",
        description="The model that signs new takes. A take keeps the one that signed it",
        items=[
            (
                RECORDED,
                "Recorded",
                "Learnt from recordings, and non-commercial. A model in the preferences replaces it",
            ),
            (FREE, "Free", "Built from written signs, and for any use, including paid work"),
        ],
        options=STATIC,
    )
    glosses: _switch("Text Is Glosses", "Sign the text as typed, as in MY NAME fs-ANA")
    speed: FloatProperty(
        name="Speed", description="2 is twice as fast", default=1, min=SPEEDS[0], max=SPEEDS[1], step=5, options=STATIC
    )
    seed: IntProperty(name="Seed", description="The same seed gives the same motion", min=0, options=STATIC)
    left_handed: _switch("Left-Handed", "Sign with the left hand as the dominant one")
    face: _switch("Face Marks", "Show grammar and moods on the face and the head, look at the viewer, and sway", True)
    mood: EnumProperty(
        name="Mood",
        description="The feeling that the face shows, where a sign has none of its own",
        items=[(NO_MOOD, "Neutral", ""), *((mood, mood.title(), "") for mood in MOODS)],
        options=STATIC,
    )
    mood_strength: FloatProperty(
        name="Strength",
        description="How much the mood shows",
        default=1,
        min=0,
        max=1,
        subtype="FACTOR",
        options=STATIC,
    )
    viewer: PointerProperty(
        name="Viewer",
        description="A camera or a character to sign to. With none, straight ahead",
        type=bpy.types.Object,
    )
    signer: choice("Signer", "Which built-in signer is added", SIGNERS, DEFAULT_SIGNER)
    skin: choice("Skin", "The added signer's skin tone. Its top contrasts with it", SKINS, DEFAULT_SKIN)
    correctives: _switch(
        "Pose Correctives", "Key an SMPL-X body's pose shapes. Joints bend better, and playback is slower"
    )
    layer: _switch(
        "Over Its Animation",
        "If the character already walks, sits or idles, sign with its upper body only, and let the rest play on",
        True,
    )
    at_playhead: _switch(
        "Start at Playhead", "Start at the current frame. Earlier takes go on playing, unless the new one overlaps them"
    )
    play: _switch("Play When Done", "Start playback after generating", True)
    caption: _switch("Show Current Sign", "Name the sign that is playing, at the foot of the 3D view", True)
    glossary: StringProperty(
        name="Glossary",
        description="A CSV file of words or phrases, each with your glosses",
        subtype="FILE_PATH",
        options=RELATIVE_PATH,
    )
    look_up: StringProperty(name="Look Up", description="An English word or expression, or a gloss")
    library: StringProperty(
        name="Library",
        description="A folder of your own signs, for this project",
        subtype="DIR_PATH",
        options=RELATIVE_PATH,
    )
    script_source: EnumProperty(
        name="From",
        items=[
            ("FILE", "File", SCRIPT_FILES),
            ("TEXT", "Text Block", "A text in Blender's Text Editor"),
        ],
        options=STATIC,
    )
    script_file: StringProperty(name="Script", description=SCRIPT_FILES, subtype="FILE_PATH")
    script_text: PointerProperty(name="Script", description="Plain text or subtitles", type=bpy.types.Text)
    clips: _switch("A Clip for Each Line", "Make an action of each line or cue, and not one long take")
    bone_group: EnumProperty(
        name="Bones",
        items=[
            ("TRUNK", "Trunk", "The spine and the head"),
            ("LEFT", "Left", "The left arm"),
            ("RIGHT", "Right", "The right arm"),
        ],
        options=STATIC,
    )


class BoneChoice(bpy.types.PropertyGroup):
    """The bone that the user has chosen for the joint `name`."""

    name: StringProperty(override={"LIBRARY_OVERRIDABLE"})
    bone: StringProperty(
        name="Bone", description="Leave it empty if the rig has none", override={"LIBRARY_OVERRIDABLE"}
    )
