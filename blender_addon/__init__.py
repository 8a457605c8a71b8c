# SPDX-License-Identifier: GPL-3.0-or-later
"""The GLOS add-on: type a sentence, and get it signed on an SMPL-X rig."""

import bpy

from . import actions, backend, operators, panel, preferences, properties

CLASSES = (*properties.CLASSES, preferences.Preferences, *operators.CLASSES, *panel.CLASSES)


@bpy.app.handlers.persistent
def _follow_action(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    for update in depsgraph.updates:
        if isinstance(update.id, bpy.types.Object) and update.id.type == "ARMATURE":
            actions.follow_rig(update.id.original)


def register() -> None:
    for own in CLASSES:
        bpy.utils.register_class(own)
    bpy.types.Scene.glos = bpy.props.PointerProperty(type=properties.Settings)
    bpy.types.Action.glos = bpy.props.PointerProperty(type=properties.Signing)
    bpy.app.handlers.depsgraph_update_post.append(_follow_action)


def unregister() -> None:
    backend.shut_down()
    bpy.app.handlers.depsgraph_update_post.remove(_follow_action)
    del bpy.types.Action.glos, bpy.types.Scene.glos
    for own in reversed(CLASSES):
        bpy.utils.unregister_class(own)
