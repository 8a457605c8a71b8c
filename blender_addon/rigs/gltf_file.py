"""Importing a character from a glTF, GLB or VRM file."""

import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import bpy

from glos_core.errors import GlosError
from glos_core.export.gltf_document import GltfDocument

from ..addons import enabled_addon
from .names import Mapping
from .source import Source
from .vrm import drop_vrm_requirements, listed_bones, store_listed_shapes

# Compressions that some versions of Blender cannot read, each with the command of glTF Transform that undoes it.
COMPRESSIONS = {
    "EXT_meshopt_compression": ("meshopt", "copy"),
    "KHR_meshopt_compression": ("meshopt", "copy"),
    "KHR_draco_mesh_compression": ("Draco", "copy"),
    "KHR_texture_basisu": ("Basis Universal (KTX2)", "ktxdecompress"),
}


def open_gltf(path: Path, with_animation: bool) -> tuple[Source, Mapping]:
    """Import the file. Return its conventions, and the bones that it lists as a VRM."""
    document = GltfDocument.read(path)
    content = document.content
    # The first animation would hide the pose that the file stands in.
    had_animations = not with_animation and bool(content.pop("animations", None))
    with enabled_addon("io_scene_gltf2"), tempfile.TemporaryDirectory() as folder:
        imported = path
        if any((_name_morphs_on_meshes(content), drop_vrm_requirements(content), had_animations)):
            imported = Path(folder, path.name)
            _make_links_absolute(content, path.parent)
            document.write_glb(imported)
        try:
            bpy.ops.import_scene.gltf(filepath=str(imported))
        except RuntimeError as error:
            _refuse_compression(path, content, error)
            raise
    store_listed_shapes(content)
    names = [node.get("name", "") for node in content.get("nodes", ())]
    parents = document.parents()
    parent_names = {name: names[parents[node]] if node in parents else None for node, name in enumerate(names)}
    return Source("gltf", parent_names, had_animations), listed_bones(content)


def _name_morphs_on_meshes(content: dict[str, Any]) -> bool:
    """Copy the morphs' names from where old VRM files have them to where Blender looks. Tell whether any were."""
    copied = False
    for mesh in content.get("meshes", ()):
        on_primitives = next(filter(None, map(_morph_names, mesh["primitives"])), None)
        if on_primitives and not _morph_names(mesh):
            mesh["extras"], copied = {"targetNames": on_primitives}, True
    return copied


def _morph_names(holder: dict[str, Any]) -> list[str] | None:
    extras = holder.get("extras")
    return extras.get("targetNames") if isinstance(extras, dict) else None


def _make_links_absolute(content: dict[str, Any], folder: Path) -> None:
    """Let a copy of the file in another folder find the buffers and images that lie beside the original."""
    for linked in (*content.get("buffers", ()), *content.get("images", ())):
        if "uri" in linked and not linked["uri"].startswith("data:"):
            linked["uri"] = quote((folder / unquote(linked["uri"])).as_posix())


def _refuse_compression(path: Path, content: dict[str, Any], error: RuntimeError) -> None:
    """Raise a GlosError if the import failed on one of the file's compressions."""
    for extension, (name, command) in COMPRESSIONS.items():
        is_blamed = extension in str(error) or name in str(error)
        if extension in content.get("extensionsRequired", ()) and is_blamed:
            raise GlosError(
                f"{path.name} is compressed with {name} ({extension}), which this Blender cannot read: export it "
                f"uncompressed, or decompress it with `npx @gltf-transform/cli {command} IN.glb OUT.glb`."
            ) from error
