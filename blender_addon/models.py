"""Which model signs: the scene's choice for a new take, and a take's own model ever after."""

from contextlib import suppress
from functools import cache

import bpy

from glos_core.errors import GlosError
from glos_core.model.bundled import BUNDLED_MODELS, FREE, RECORDED
from glos_core.model.folder import ModelInfo, model_name
from glos_core.motion.provenance import Credit

from .preferences import preferences
from .rigs.finding import find_rig


def model_of_take(context: bpy.types.Context) -> str:
    """The choice, 'recorded' or 'free', that edits the character's current take. Without a take, the scene's."""
    with suppress(GlosError):  # Generate says why no character is found
        rig = find_rig(context)
        if (action := rig and rig.animation_data and rig.animation_data.action) and action.glos.signs:
            return str(action.glos.model_choice())
    return str(context.scene.glos.model)


def usual_model_label(context: bpy.types.Context) -> str:
    """What the choice 'recorded' is called. The preferences can put another model in that one's place."""
    settings = preferences(context)
    if settings.address.strip():
        return "Remote Model"
    return "Your Model" if settings.model.strip() else "Recorded Model"


def chosen_credit(context: bpy.types.Context) -> Credit | None:
    """The name and terms of the model that signs new takes, or None if only its backend can tell."""
    settings, choice = preferences(context), context.scene.glos.model
    if settings.address.strip() or (choice == RECORDED and settings.model.strip()):
        return None
    return _bundled_credit(choice)


def chosen_model_text(context: bpy.types.Context) -> str:
    """The model that signs new takes, with its terms where they are known, to end a sentence."""
    if not preferences(context).address.strip():
        return str(chosen_credit(context) or "the model in the preferences.")
    must_be_free = ", which must be the free one" if context.scene.glos.model == FREE else ""
    return f"the remote backend's model{must_be_free}."


@cache
def _bundled_credit(name: str) -> Credit | None:
    with suppress(GlosError):  # Generate says what is wrong with it
        return Credit(model_name(BUNDLED_MODELS[name]), ModelInfo.load(BUNDLED_MODELS[name]).terms)
    return None
