# SPDX-License-Identifier: GPL-3.0-or-later
"""The GLOS add-on: type a sentence, and get it signed on a character."""

import bpy

from .upgrading import forget_replaced_core

forget_replaced_core()  # before anything imports it

from . import actions, backend, playback, preferences, properties, stash, video_settings
from .editing import entry, plan
from .layers import tracks
from .operators import asking, choosing_takes, editing, files, generating
from .operators.corrections import Keep, KeepReview
from .operators.own_signs import SaveSign
from .operators.previewing import PreviewSign
from .operators.video import CancelVideo, Stage, stop_render
from .own_signs.libraries import library_variants
from .panels import character, main, signs
from .panels.dictionary import DictionaryPanel
from .panels.own_signs import OwnSignsPanel
from .panels.review import ReviewPanel
from .panels.sentences import SentencesPanel
from .panels.video import RenderPanel, VideoPanel
from .reviewing import preview

DATA = (properties.Settings, properties.BoneChoice, entry.SignEntry, plan.Signing)
PANELS = (  # from the top of the sidebar
    main.MainPanel,
    RenderPanel,
    SentencesPanel,
    ReviewPanel,
    signs.SignsPanel,
    main.ScriptPanel,
    VideoPanel,
    character.CharacterPanel,
    DictionaryPanel,
    OwnSignsPanel,
    main.OptionsPanel,
)
INTERFACE = (
    *(preferences.Preferences, asking.Cancel),
    *(generating.AddSigner, generating.Generate, generating.GenerateScript, generating.SignPlan),
    *(editing.Apply, editing.ChooseSense, editing.Insert, editing.Delete, editing.Move, editing.Revert),
    *(editing.ChooseTake, editing.GoToSign, signs.SignList, choosing_takes.ActionChoice, choosing_takes.ActionList),
    *(files.Export, files.CorrectMapping, files.ResetMapping, files.SaveMapping, files.LoadMapping),
    *(Keep, KeepReview, SaveSign, PreviewSign),
    *(video_settings.VideoSettings, Stage, CancelVideo),
    *PANELS,
)


@bpy.app.handlers.persistent
def _follow_action(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    for update in depsgraph.updates:
        if isinstance(update.id, bpy.types.Object) and update.id.type == "ARMATURE" and not stash.is_exporting_gltf():
            actions.follow_rig(update.id.original)
            tracks.follow_user(update.id.original)


def register_data() -> None:
    """Register what a .blend file holds. The command line needs this too, and none of the interface."""
    for kind in DATA:
        bpy.utils.register_class(kind)
    bpy.types.Scene.glos = bpy.props.PointerProperty(type=properties.Settings)
    bpy.types.Action.glos = bpy.props.PointerProperty(type=plan.Signing)
    overridable = {"LIBRARY_OVERRIDABLE", "USE_INSERTION"}
    bpy.types.Object.glos_bones = bpy.props.CollectionProperty(type=properties.BoneChoice, override=overridable)


def register() -> None:
    register_data()
    for kind in INTERFACE:
        bpy.utils.register_class(kind)
    bpy.types.Scene.glos_video = bpy.props.PointerProperty(type=video_settings.VideoSettings)
    bpy.app.handlers.depsgraph_update_post.append(_follow_action)
    playback.register()
    preview.register()
    backend.VOCABULARY.added = library_variants


def unregister() -> None:
    backend.shut_down()
    preview.unregister()
    stop_render()
    del bpy.types.Scene.glos_video
    playback.unregister()
    bpy.app.handlers.depsgraph_update_post.remove(_follow_action)
    del bpy.types.Action.glos, bpy.types.Scene.glos, bpy.types.Object.glos_bones
    for kind in reversed(DATA + INTERFACE):
        bpy.utils.unregister_class(kind)
