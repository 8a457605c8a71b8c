"""The add-on's preferences, which say where the backend and the translator are."""

import os
import shutil
import sys
from pathlib import Path

import bpy
from bpy.props import StringProperty

import glos_core
from glos_core.backend.client import Client
from glos_core.backend.protocol import TOKEN_VARIABLE
from glos_core.errors import GlosError
from glos_core.files import read_text, write_private
from glos_core.language.translator.settings import Endpoint, is_this_machine, key_file, stored_key, without_secrets
from glos_core.model.bundled import FREE, RECORDED

from .backend import FREE_OPTIONS, Backend

RUN_FROM_FOLDER = "import sys; sys.path.insert(0, sys.argv.pop(1)); from glos_core.cli.main import run; run()"


def _token_file() -> Path:
    return Path(bpy.utils.extension_path_user(__package__)) / "token"


def _get_token(_: "Preferences") -> str:
    return read_text(_token_file()) if _token_file().exists() else ""


def _set_token(_: "Preferences", token: str) -> None:
    write_private(_token_file(), token.strip())  # not among the preferences, which are saved as a .blend file


def _get_translator_key(_: "Preferences") -> str:
    return stored_key()


def _set_translator_key(_: "Preferences", key: str) -> None:
    if key.strip():
        write_private(key_file(), key.strip())
    else:
        key_file().unlink(missing_ok=True)


def _remove_secrets(preferences: "Preferences", _: bpy.types.Context) -> None:
    """A key that is pasted as part of the URL would be saved with the preferences."""
    if preferences.translator != (url := without_secrets(preferences.translator)):
        preferences.translator = url


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    program: StringProperty(
        name="GLOS Program",
        description="An installed 'glos', for CUDA or a trained glosser. If empty, the add-on's own backend",
        subtype="FILE_PATH",
    )
    model: StringProperty(
        name="Model", description="A folder made by 'glos train', in place of the recorded model", subtype="DIR_PATH"
    )
    library: StringProperty(
        name="Own Signs", description="A library of your own signs, for every project", subtype="DIR_PATH"
    )
    translator: StringProperty(
        name="Translator URL",
        description="An OpenAI-compatible server, to which your text is then sent. If empty, the built-in translator",
        update=_remove_secrets,
    )
    translator_model: StringProperty(
        name="Translator Model", description="The name of that server's model, which Ollama and hosted servers need"
    )
    translator_key: StringProperty(
        name="Translator Key",
        description="That server's key, if it needs one. It is kept in a private file, and in no .blend",
        subtype="PASSWORD",
        get=_get_translator_key,
        set=_set_translator_key,
    )
    address: StringProperty(
        name="Remote Address", description="Where 'glos serve' runs. If empty, Blender starts a backend of its own"
    )
    token: StringProperty(
        name="Token", description="The remote backend's token", subtype="PASSWORD", get=_get_token, set=_set_token
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.layout.prop(self, "library")
        local, remote = self.layout.column(), self.layout.column()
        local.active = not self.address.strip()
        local.prop(self, "program")
        local.prop(self, "model")
        local.prop(self, "translator")
        if self.translator:
            local.prop(self, "translator_model")
            local.prop(self, "translator_key")
            local.label(text="Your text is sent to this server.", icon="INFO")
        remote.prop(self, "address")
        remote.prop(self, "token")

    def remote_backend(self) -> Client | None:
        """Return a client for the Remote Address, or None if that is empty."""
        if not self.address.strip():
            return None
        client = Client(self.address.strip(), self.token or os.environ.get(TOKEN_VARIABLE, ""))
        if not (client.is_on_this_machine or bpy.app.online_access):
            raise GlosError("A remote backend needs 'Allow Online Access': turn it on in Preferences > System.")
        return client

    def serve_command(self, choice: str = RECORDED) -> tuple[str, ...]:
        """Return the command that starts a local backend for one of the panel's choices of model.

        Unless a program is chosen, it runs the add-on's wheels on Blender's Python. A model of the user's may need
        PyTorch, so an installed `glos` is preferred for it.
        """
        model = ("--model", absolute_path(self.model)) if self.model.strip() and choice != FREE else ()
        serve = ("serve", *model, *self._translator_options(), *(FREE_OPTIONS if choice == FREE else ()))
        if self.program.strip():
            return (absolute_path(self.program), *serve)
        # A Blender started from the desktop often lacks the folders that a shell adds to PATH.
        folders = os.pathsep.join([*os.get_exec_path(), str(Path.home() / ".local" / "bin")])
        if model and (program := shutil.which("glos", path=folders)):
            return (program, *serve)
        wheels = Path(glos_core.__file__).parents[1]
        return (sys.executable, "-I", "-X", "utf8", "-c", RUN_FROM_FOLDER, str(wheels), *serve)

    def _translator_options(self) -> tuple[str, ...]:
        if not self.translator:
            return ()
        if not (is_this_machine(Endpoint.of(self.translator).host) or bpy.app.online_access):
            raise GlosError("A translator elsewhere needs 'Allow Online Access': turn it on in Preferences > System.")
        return ("--translator", self.translator, f"--translator-model={self.translator_model.strip()}")


def absolute_path(path: str) -> str:
    return str(Path(bpy.path.abspath(path.strip().strip('"'))).expanduser().absolute())


def preferences(context: bpy.types.Context) -> Preferences:
    return context.preferences.addons[__package__].preferences


def chosen_backend(context: bpy.types.Context, choice: str, quietly: bool = False) -> Backend | None:
    """Return the backend for a choice of model. If the preferences are at fault, `quietly` gives None and no error."""
    try:
        return preferences(context).remote_backend() or preferences(context).serve_command(choice)
    except GlosError:
        if quietly:
            return None
        raise
