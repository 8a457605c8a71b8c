"""How a file is to be delivered. The command line, the API and the add-on all say it in this form."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import GlosError
from ..files import check_writable
from ..motion.looks import DEFAULT_SIGNER, DEFAULT_SKIN
from .video.options import (
    CORNERS,
    DEFAULT_INSET,
    FRAMINGS,
    RENDERERS,
    VIDEO_FORMATS,
    VIDEO_OPTIONS,
    VIDEO_TITLES,
    check_video,
)

if TYPE_CHECKING:
    from ..motion.signer import Signer

# The formats that can be written. Each has a writer in `glos_blender.export.export.WRITERS`. One that needs no rig is
# also written without Blender, by `save.py`.
FORMAT_TITLES = {
    ".fbx": "FBX",
    ".glb": "GLB (glTF)",
    **VIDEO_TITLES,
    ".npz": "SMPL-X Parameters",
    ".pose": "Landmarks (.pose)",
    ".vtt": "Glosses (WebVTT)",
    ".csv": "Sheet (CSV)",
    ".html": "Review Page",
}
FORMATS = tuple(FORMAT_TITLES)
TAKE_FORMATS = (".fbx", ".glb")  # which can hold several named takes
RIG_FORMATS = (".fbx", ".glb", ".gltf", ".vrm", ".blend")  # each has an entry in `glos_blender.rigs.opening.OPENERS`
ENGINES = ("blender", "unity", "unreal")  # each has an entry in `glos_blender.export.fbx.PRESETS`


@dataclass(frozen=True)
class Delivery:
    """The options of an export.

    engine: whose units and axes an FBX gets.
    animation_only: whether the meshes are left out.
    face_curves: whether the shape keys are animated.
    captions: what a video shows as text: nothing if False, each gloss if True or 'glosses', or 'english'.
    renderer: what draws a video.
    size: a video's, in pixels, as '1920x1080' or (1920, 1080).
    background: 'transparent', or a colour's name or code.
    framing: how much of the signer it shows.
    over: a video in a `corner` of which the signer is put. `inset` is the signer's share of its shorter side.
    """

    engine: str = ENGINES[0]
    animation_only: bool = False
    face_curves: bool = True
    captions: bool | str = False
    renderer: str = RENDERERS[0]
    size: str | tuple[int, int] = ""
    background: str = ""
    framing: str = FRAMINGS[0]
    over: Path | str | None = None
    corner: str = CORNERS[0]
    inset: float = DEFAULT_INSET

    def check(self, path: Path) -> None:
        """Refuse what cannot be written, or would replace an edited sheet, before any work is spent on it."""
        suffix = path.suffix.lower()
        if suffix not in FORMATS:
            raise GlosError(f"Cannot tell the format of {path.name}: end its name with one of {', '.join(FORMATS)}.")
        for name, allowed in (("engine", ENGINES), ("renderer", RENDERERS), ("framing", FRAMINGS), ("corner", CORNERS)):
            if getattr(self, name) not in allowed:
                raise GlosError(f"The {name} must be one of {', '.join(allowed)}.")
        for name, suffixes in OPTION_FORMATS.items():
            if getattr(self, name) != getattr(Delivery, name) and suffix not in suffixes:
                listed = " and ".join(filter(None, (", ".join(suffixes[:-1]), suffixes[-1])))
                raise GlosError(f"'{name.replace('_', ' ')}' is an option of {listed} files only.")
        check_writable(path)
        if suffix == ".csv":
            from .sheet import check_replaceable

            check_replaceable(path)
        if suffix in VIDEO_FORMATS:
            check_video(self, path)


# The formats to which each of Delivery's options applies.
OPTION_FORMATS = {
    "engine": (".fbx",),
    "animation_only": (".fbx", ".glb"),
    "face_curves": (".fbx", ".glb"),
    **dict.fromkeys(VIDEO_OPTIONS, VIDEO_FORMATS),
}


@dataclass(frozen=True)
class Character:
    """Who signs.

    rig: the character's file, or None for the built-in signer.
    armature: its armature's name, where the file has several.
    mapping: a file that says which bone is which, as the panel saves it.
    correctives: whether SMPL-X's pose correctives are keyed.
    layer: whether the signing goes over the file's own animation.
    layer_over: the name of that animation, where the file has several. It implies `layer`.
    signer, skin: which built-in signer, and its skin tone.
    """

    rig: Path | str | None = None
    armature: str = ""
    mapping: Path | str | None = None
    correctives: bool = False
    signer: str = DEFAULT_SIGNER
    skin: str = DEFAULT_SKIN
    layer: bool = False
    layer_over: str = ""

    def __post_init__(self) -> None:
        if self.layer_over:
            object.__setattr__(self, "layer", True)

    def built_in(self) -> "Signer":
        """Return the built-in signer that signs where there is no rig."""
        from ..motion.signer import Signer

        return Signer(self.signer, self.skin)

    def check(self) -> None:
        if self.built_in() != Character().built_in() and self.rig:
            raise GlosError("A signer and a skin choose a built-in signer: leave them out, or leave out the rig.")
        if not self.rig and (self.armature or self.mapping or self.correctives):
            raise GlosError("An armature, a mapping and correctives belong to a rig of your own: name its file.")
        if self.layer and not self.rig:
            raise GlosError("Layering puts the signing over a rig's own animation: name the rig's file.")
        if self.rig and Path(self.rig).suffix.lower() not in RIG_FORMATS:
            raise GlosError(f"Cannot open {Path(self.rig).name} as a rig: give one of {', '.join(RIG_FORMATS)}.")
        for path in (self.rig, self.mapping):
            if path and not Path(path).is_file():
                raise GlosError(f"There is no {path}: check the name.")
