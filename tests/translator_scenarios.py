"""The add-on's translator preferences. It is run inside Blender, with the extension's zip as its argument."""

import sys
from pathlib import Path

import bpy
from chat_mock import ChatMock
from scenario_runner import run_scenarios

ADDON = "bl_ext.user_default.glos"


def check_a_translator_signs_and_its_key_is_in_no_blend_or_process_list():
    preferences, key = bpy.context.preferences.addons[ADDON].preferences, "sk-of-the-scenario"
    assert "--translator" not in preferences.serve_command()
    try:
        with ChatMock() as server:
            server.answers["Hello mother."] = "MOTHER , HELLO"
            preferences.translator = server.url.replace("//", f"//me:{key}@") + f"/v1?key={key}"
            assert preferences.translator == f"{server.url}/v1"
            preferences.translator_model, preferences.translator_key = "small", key
            assert bpy.ops.glos.generate(text="Hello mother.") == {"FINISHED"}
        assert [sign.name for sign in bpy.context.object.animation_data.action.glos.signs] == ["MOTHER", "HELLO"]
        (request,) = server.requests
        assert (request.body["model"], request.headers["Authorization"]) == ("small", f"Bearer {key}")

        bpy.ops.wm.save_userpref()
        bpy.ops.wm.save_as_mainfile(filepath=str(Path("translated.blend").absolute()), compress=False, copy=True)
        process = Path(f"/proc/{sys.modules[f'{ADDON}.backend'].LOCAL._process.pid}")
        saved = [*Path("profile").rglob("userpref.blend"), Path("translated.blend")]
        assert server.url.encode() in saved[0].read_bytes()
        assert all(key.encode() not in path.read_bytes() for path in (*saved, process / "cmdline", process / "environ"))

        preferences.translator = "https://translator.invalid"
        bpy.context.preferences.system.use_online_access = False
        try:
            preferences.serve_command()
        except Exception as error:
            assert "Allow Online Access" in str(error)
        else:
            raise AssertionError("not refused")
    finally:
        preferences.translator = preferences.translator_model = preferences.translator_key = ""


if __name__ == "__main__":
    run_scenarios(globals(), lambda: None)
