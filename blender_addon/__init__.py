# SPDX-License-Identifier: GPL-3.0-or-later
"""The GLOS add-on: type a sentence, and get it signed on an SMPL-X rig."""

import bpy

from . import backend, operators, panel, preferences, properties

CLASSES = (*properties.CLASSES, preferences.Preferences, *operators.CLASSES, *panel.CLASSES)


def register() -> None:
    for own in CLASSES:
        bpy.utils.register_class(own)
    bpy.types.Scene.glos = bpy.props.PointerProperty(type=properties.Settings)
    bpy.types.Action.glos = bpy.props.PointerProperty(type=properties.Signing)


def unregister() -> None:
    backend.shut_down()
    del bpy.types.Action.glos, bpy.types.Scene.glos
    for own in reversed(CLASSES):
        bpy.utils.unregister_class(own)
