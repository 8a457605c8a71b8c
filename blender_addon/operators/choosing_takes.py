"""The part of the export's dialog that chooses which actions become the file's takes."""

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty

from glos_core.errors import GlosError

from ..export.recording import actions_for

ROWS_SHOWN = 10


class ActionChoice(bpy.types.PropertyGroup):
    """An action, by its `name`."""

    is_chosen: BoolProperty(name="Export", description="Export this action as a take", default=True)


class ActionList(bpy.types.UIList):
    bl_idname = "GLOS_UL_actions"

    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: object,
        item: ActionChoice,
        icon: int,
        active_data: object,
        active_property: str,
    ) -> None:
        layout.prop(item, "is_chosen", text=item.name, translate=False)


class ChoosingTakes:
    """An operator that exports what a rig plays, or some of its actions."""

    takes: EnumProperty(
        name="Takes",
        items=[
            ("PLAYED", "What It Plays", "One take: the current action and the NLA strips"),
            ("ALL", "All Actions", "A take for each of the character's actions, with its name and its face"),
            ("CHOSEN", "Chosen Actions", "A take for each action that is ticked"),
        ],
        options={"SKIP_SAVE"},
    )
    actions: CollectionProperty(type=ActionChoice, options={"SKIP_SAVE"})
    highlighted: IntProperty(default=-1, options={"HIDDEN", "SKIP_SAVE"})

    def list_actions(self, rig: bpy.types.Object) -> None:
        """Offer the rig's actions, with the one that plays ticked, unless a script has named some."""
        for action in () if self.actions else actions_for(rig):
            choice = self.actions.add()
            choice.name, choice.is_chosen = (
                action.name,
                bool(rig.animation_data and rig.animation_data.action == action),
            )

    def draw_takes(self, layout: bpy.types.UILayout) -> None:
        layout.prop(self, "takes")
        if self.takes == "CHOSEN":
            layout.template_list(ActionList.bl_idname, "", self, "actions", self, "highlighted", rows=ROWS_SHOWN)

    def chosen_actions(self, rig: bpy.types.Object) -> list[bpy.types.Action]:
        """Return the actions to export, where the takes are not what the rig plays."""
        if self.takes == "ALL":
            if not (actions := actions_for(rig)):
                raise GlosError(f"'{rig.name}' has no actions: generate a sentence first.")
            return actions
        names = list(dict.fromkeys(choice.name for choice in self.actions if choice.is_chosen))
        if missing := [name for name in names if name not in bpy.data.actions]:
            raise GlosError(f"There is no action '{missing[0]}': check its name.")
        if not names:
            raise GlosError("No action is chosen: tick at least one.")
        return [bpy.data.actions[name] for name in names]
