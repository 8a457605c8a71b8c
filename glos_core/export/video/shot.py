"""A shot: the folder that holds all that the worker needs of a character and its signing."""

import json
from collections.abc import Container, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ...motion.spec import Sign
from .captions import Caption

CHARACTER, BLENDER_SCENE, DESCRIPTION = "character.glb", "scene.blend", "description.shot"
FRAMING_JOINTS = ("head", "left_shoulder", "right_shoulder", "left_elbow", "left_wrist", "right_wrist")
TRUNK_BASES = ("pelvis", "spine1", "spine2", "spine3")  # the first that a character has tells which way is up


@dataclass(frozen=True)
class Shot:
    """What the character's GLB does not say.

    signing_seconds: when the last sign is over, or None if all of the animation counts.
    bones: the name of the bone of each joint that `framing_joints` gives.
    colours: each material's linear RGBA in Blender's viewport, for those whose colour a GLB cannot hold.
    fonts: Blender's folder of fonts, if it is known.
    blender: the command that draws BLENDER_SCENE's frames, if one of Blender's renderers is chosen.
    is_closed: whether only its hair ever shows the backs of triangles. Leaving the others out saves much time.
    """

    fps: float
    captions: Sequence[Caption]
    signing_seconds: float | None
    bones: dict[str, str] = field(default_factory=lambda: {joint: joint for joint in framing_joints(TRUNK_BASES)})
    colours: dict[str, list[float]] = field(default_factory=dict)
    fonts: str = ""
    blender: list[str] = field(default_factory=list)
    is_closed: bool = False

    def write(self, folder: Path) -> None:
        (folder / DESCRIPTION).write_text(json.dumps(asdict(self)), encoding="ascii")

    @classmethod
    def read(cls, folder: Path) -> "Shot":
        content = json.loads((folder / DESCRIPTION).read_bytes())
        return cls(**content | {"captions": [Caption(*caption) for caption in content["captions"]]})


def framing_joints(joints: Container[str]) -> list[str]:
    """Return FRAMING_JOINTS, and the base of the trunk if a character with these joints has one."""
    return [*FRAMING_JOINTS, *[joint for joint in TRUNK_BASES if joint in joints][:1]]


def signing_seconds(signs: Sequence[Sign], fps: float) -> float | None:
    """Return when the hands are back at rest after the last sign, or None if there are no signs."""
    return max(((sign.end + sign.fall) / fps for sign in signs), default=None)
