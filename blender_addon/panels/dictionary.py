"""The sub-panel in which signs are looked up and previewed."""

from collections.abc import Mapping
from functools import lru_cache

import bpy

from glos_core.library.contents import Library
from glos_core.model.language import signed_language
from glos_core.motion.spec import SignSpec
from glos_core.pages.choices import MOST_VARIANTS
from glos_core.pages.lookup import Dictionary

from ..backend import VOCABULARY
from ..models import chosen_model_text
from ..own_signs.libraries import shown_library
from ..playback import shown_rig, shown_signing
from ..preferences import chosen_backend
from ..reviewing.preview import Preview
from .main import Folded, faint_paragraph, paragraph

MOST_MATCHES = 6
PREVIEW = "glos.preview_sign"
_dictionaries: list[tuple[Dictionary, str, Library]] = []  # the last that was made, with its language and library


def _dictionary(variants: Mapping[str, int], language: str, library: Library) -> Dictionary:
    """Reading the tables takes a moment, and a panel is drawn on every frame."""
    for dictionary, its_language, its_library in _dictionaries:
        if (dictionary.variants, its_language, its_library) == (variants, language, library):
            return dictionary
    _dictionaries[:] = [(Dictionary(variants, signed_language(language), library), language, library)]
    return _dictionaries[0][0]


@lru_cache(maxsize=1)
def _found(dictionary: Dictionary, text: str) -> list[str]:
    return [match.glosses for match in dictionary.search(text)]


def _set_preview(button: bpy.types.OperatorProperties, glosses: str) -> None:
    button.glosses, button.as_new_take = glosses, True


def draw_previewing(layout: bpy.types.UILayout) -> None:
    if Preview.current:
        layout.label(text=f"Previewing {Preview.current.label}", icon="HIDE_OFF", translate=False)


class DictionaryPanel(Folded, bpy.types.Panel):
    bl_idname, bl_label = "GLOS_PT_dictionary", "Dictionary"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.glos
        layout.prop(settings, "look_up", text="", icon="VIEWZOOM", placeholder="Search by meaning")
        if not settings.look_up.strip():
            return
        if not (variants := VOCABULARY.of(chosen_backend(context, settings.model, quietly=True))):
            layout.label(text="Waiting for the model...")
            return
        signing = shown_signing(context)
        dictionary = _dictionary(variants, signing.language if signing else "", shown_library(context)[0])
        if not (found := _found(dictionary, settings.look_up)):
            layout.label(text="No sign means that.")
        elif not shown_rig(context):
            layout.operator("glos.add_signer", text="Add a Signer to Watch", icon="ARMATURE_DATA")
        for glosses in found[:MOST_MATCHES]:
            self._draw_match(context, glosses, dictionary)
        if found[MOST_MATCHES:]:
            layout.label(text=f"And {len(found) - MOST_MATCHES} more")
        draw_previewing(layout)
        faint_paragraph(layout, context, f"The signs are those of {chosen_model_text(context)}")

    def _draw_match(self, context: bpy.types.Context, glosses: str, dictionary: Dictionary) -> None:
        column = self.layout.box().column(align=True)
        row = column.row(align=True)
        _set_preview(row.operator(PREVIEW, text=glosses, icon="PLAY", translate=False), glosses)
        others = row.row(align=True)
        others.alignment = "RIGHT"
        for variant in range(2, min(dictionary.variants.get(glosses, 0), MOST_VARIANTS) + 1):
            _set_preview(others.operator(PREVIEW, text=f"#{variant}"), SignSpec(glosses, variant=variant).typed())
        paragraph(column, context, dictionary.meanings.get(glosses, ""), indent=10)
