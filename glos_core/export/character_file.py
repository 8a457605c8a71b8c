"""Writing takes into a character's FBX or GLB file."""

from collections.abc import Sequence
from pathlib import Path

from .fbx_animation import write_fbx
from .fbx_document import FbxDocument
from .glb_animation import add_takes
from .gltf_document import GltfDocument
from .take import Take


def write_takes(character: Path, takes: Sequence[Take], path: Path) -> None:
    """Write to `path` a copy of a file that Blender exported without animation, with these takes."""
    if character.suffix.lower() == ".fbx":
        write_fbx(FbxDocument(character), takes, path)
    else:
        document = GltfDocument.read(character)
        add_takes(document, takes)
        document.write_glb(path)
