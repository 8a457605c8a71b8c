"""What the add-on keeps in a .blend file."""

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty, StringProperty

from glos_core.limits import SPEEDS
from glos_core.motion.motion import Motion

SIGNING_VERSION = 1


class Settings(bpy.types.PropertyGroup):
    """A scene's sentence, and how to sign it."""

    text: StringProperty(
        name="Sentence", description="The English to sign. It may be several sentences", options={"TEXTEDIT_UPDATE"}
    )
    glosses: BoolProperty(
        name="Text Is Glosses", description="Sign the text as typed, as in MY NAME fs-ANA", options=set()
    )
    speed: FloatProperty(
        name="Speed", description="2 is twice as fast", default=1, min=SPEEDS[0], max=SPEEDS[1], step=5, options=set()
    )
    seed: IntProperty(name="Seed", description="The same seed gives the same motion", min=0, options=set())
    face: BoolProperty(
        name="Face Marks",
        description="Move the brows for questions, shake the head for negation, blink, and look at the viewer",
        default=True,
        options=set(),
    )
    play: BoolProperty(
        name="Play When Done", description="Start playback after generating", default=True, options=set()
    )
    glossary: StringProperty(
        name="Glossary", description="A CSV file of words or phrases, each with your glosses", subtype="FILE_PATH"
    )


class SignEntry(bpy.types.PropertyGroup):
    """`name` is the gloss. Frames are the scene's, and `end` is exclusive."""

    start: IntProperty()
    end: IntProperty()
    words: StringProperty()
    substituted: BoolProperty()


def _jump_to_sign(signing: "Signing", context: bpy.types.Context) -> None:
    if 0 <= signing.chosen < len(signing.signs):
        context.scene.frame_current = signing.signs[signing.chosen].start


class Signing(bpy.types.PropertyGroup):
    """What an action signs."""

    version: IntProperty()
    text: StringProperty()
    signs: CollectionProperty(type=SignEntry)
    chosen: IntProperty(name="Sign", description="Click a sign to jump to it", default=-1, update=_jump_to_sign)

    def record(self, text: str, motion: Motion, first_frame: int) -> None:
        self.version, self.text = SIGNING_VERSION, text
        for sign in motion.signs:
            entry = self.signs.add()
            entry.name, entry.words, entry.substituted = sign.gloss, sign.words, sign.substituted
            entry.start, entry.end = first_frame + sign.start, first_frame + sign.end


CLASSES = (Settings, SignEntry, Signing)
