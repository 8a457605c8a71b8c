"""The path of a click, inside a Blender that has no window.

Blender's module sends no events and draws nothing. So a real operator's `invoke` and `modal` are called as the window
manager calls them, and a panel draws on a layout that checks each call against Blender's own description of it.
"""

import time
from types import MethodType, SimpleNamespace

import bpy

TIMER, ESCAPE = SimpleNamespace(type="TIMER", value="NOTHING"), SimpleNamespace(type="ESC", value="PRESS")
ICONS = bpy.types.UILayout.bl_rna.functions["label"].parameters["icon"].enum_items.keys()


class Proxy:
    """An object with some attributes replaced. `methods` is the class whose own methods run on the proxy."""

    def __init__(self, target, methods=None, **replaced):
        vars(self).update(replaced, _target=target, _methods=methods)

    def __getattr__(self, name):
        method = getattr(self._methods, name, None)
        return MethodType(method, self) if hasattr(method, "__code__") else getattr(self._target, name)


class Layout:
    """Records what is drawn, as 'label TEXT', 'prop NAME' or 'operator IDNAME'."""

    def __init__(self, drawn):
        vars(self)["drawn"] = drawn

    def __setattr__(self, name, value):
        assert name in bpy.types.UILayout.bl_rna.properties, name

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **options):
            assert set(options) <= set(parameters.keys()), (name, options)
            assert options.get("icon", "NONE") in ICONS, options
            if name == "operator":
                module, operator = arguments[0].split(".")
                properties = getattr(getattr(bpy.ops, module), operator).get_rna_type().properties
                self.drawn.append(f"operator {arguments[0]}")
                return _OperatorProperties(properties)
            if name in ("prop", "prop_search"):
                assert arguments[1] in getattr(arguments[0], "properties", arguments[0]).bl_rna.properties, arguments
                self.drawn.append(f"prop {arguments[1]}")
            elif name == "template_list":
                kind, _, owner, items, active_owner, active = arguments
                list_class = bpy.types.UIList.bl_rna_get_subclass_py(kind)
                for item in getattr(owner, items):
                    list_class.draw_item(None, bpy.context, self, owner, item, 0, active_owner, active)
            elif name == "panel":
                return Layout(self.drawn), Layout(self.drawn)
            elif name in ("label", "progress"):
                self.drawn.append(f"{name} {options.get('text', '')}")
            return Layout(self.drawn)

        return call


class _OperatorProperties:
    def __init__(self, properties):
        vars(self)["properties"] = properties

    def __setattr__(self, name, value):
        assert name in self.properties, name


class WindowManager:
    """Keeps what an operator asks of it."""

    def __init__(self):
        self.timers, self.handlers, self.dialogs = [], [], []
        self.windows = bpy.context.window_manager.windows

    def event_timer_add(self, seconds, window):
        self.timers.append(object())
        return self.timers[-1]

    def event_timer_remove(self, timer):
        self.timers.remove(timer)

    def modal_handler_add(self, operator):
        self.handlers.append(operator)

    def invoke_props_dialog(self, operator):
        self.dialogs.append(operator)
        return {"RUNNING_MODAL"}

    fileselect_add = invoke_props_dialog


def window_context(window_manager=None):
    return Proxy(
        bpy.context,
        window_manager=window_manager,
        region=SimpleNamespace(width=280),
        screen=Proxy(bpy.context.screen, is_animation_playing=True),  # so that no operator starts it
        preferences=Proxy(bpy.context.preferences, system=SimpleNamespace(ui_scale=1)),
    )


def is_shown(panel):
    kind = bpy.types.Panel.bl_rna_get_subclass_py(panel)
    return not hasattr(kind, "poll") or kind.poll(bpy.context)


def draw(owner, kind=None):
    """What a panel, given by its idname, or an operator's dialog draws."""
    kind, drawn = kind or bpy.types.Panel.bl_rna_get_subclass_py(owner), []
    kind.draw(Proxy(owner, kind, layout=Layout(drawn)), window_context())
    return drawn


def click(operator, meanwhile=lambda running: None, **properties):
    """Click an operator's button, and return its result with the window manager.

    `meanwhile` gets the running operator while it waits or while its dialog is open. It may return an event to send.
    """
    kind, manager = bpy.types.Operator.bl_rna_get_subclass_py(operator.idname()), WindowManager()
    execute, context = kind.execute, window_context(manager)

    def as_from_a_window(running, _):
        result = running.invoke(context, TIMER)
        if manager.dialogs:
            meanwhile(running)
            return execute(running, context)
        event, deadline = meanwhile(running) if manager.handlers else None, time.monotonic() + 120
        while result & {"RUNNING_MODAL", "PASS_THROUGH"} and time.monotonic() < deadline:
            result, event = running.modal(context, event or TIMER), None
            time.sleep(0.005)
        return result

    kind.execute = as_from_a_window
    try:
        return operator(**properties), manager
    finally:
        kind.execute = execute
