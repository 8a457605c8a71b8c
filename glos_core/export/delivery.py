"""How a file is to be delivered. The command line, the API and the add-on all say it in this form."""

from dataclasses import dataclass
from pathlib import Path

from ..errors import GlosError
from ..files import check_writable

FORMATS = (".fbx", ".glb", ".mp4", ".npz", ".pose", ".vtt")
RIG_FORMATS = (".fbx", ".glb", ".gltf", ".vrm", ".blend")
ENGINES = ("blender", "unity", "unreal")
RENDERERS = ("workbench", "eevee")


@dataclass(frozen=True)
class Delivery:
    """engine: whose scale and axes an FBX gets. animation_only: no meshes. face_curves: the face is animated.

    captions, renderer: of an MP4.
    """

    engine: str = ENGINES[0]
    animation_only: bool = False
    face_curves: bool = True
    captions: bool = False
    renderer: str = RENDERERS[0]

    def check(self, path: Path) -> None:
        """Refuse what cannot be written, before any work is spent on it."""
        suffix = path.suffix.lower()
        if suffix not in FORMATS:
            raise GlosError(f"Cannot tell the format of {path.name}: end its name with one of {', '.join(FORMATS)}.")
        for name, allowed in (("engine", ENGINES), ("renderer", RENDERERS)):
            if getattr(self, name) not in allowed:
                raise GlosError(f"The {name} must be one of {', '.join(allowed)}.")
        for name, suffixes in OPTION_FORMATS.items():
            if getattr(self, name) != getattr(Delivery, name) and suffix not in suffixes:
                raise GlosError(f"'{name.replace('_', ' ')}' is an option of {' and '.join(suffixes)} files only.")
        check_writable(path)


OPTION_FORMATS = {
    "engine": (".fbx",),
    "animation_only": (".fbx", ".glb"),
    "face_curves": (".fbx", ".glb"),
    "captions": (".mp4",),
    "renderer": (".mp4",),
}


@dataclass(frozen=True)
class Character:
    """A rig in a file, or else the built-in signer.

    armature: its name, where the file has several. mapping: its bones, as the panel saves them.
    correctives: whether SMPL-X's pose correctives are keyed.
    """

    rig: Path | str | None = None
    armature: str = ""
    mapping: Path | str | None = None
    correctives: bool = False

    def check(self) -> None:
        if not self.rig and (self.armature or self.mapping or self.correctives):
            raise GlosError("An armature, a mapping and correctives belong to a rig of your own: name its file.")
        if self.rig and Path(self.rig).suffix.lower() not in RIG_FORMATS:
            raise GlosError(f"Cannot open {Path(self.rig).name} as a rig: give one of {', '.join(RIG_FORMATS)}.")
        for path in (self.rig, self.mapping):
            if path and not Path(path).is_file():
                raise GlosError(f"There is no {path}: check the name.")
