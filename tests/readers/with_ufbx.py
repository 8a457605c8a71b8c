"""Print as JSON what ufbx finds in an FBX file: python with_ufbx.py FILE SECONDS

It has a process of its own, and keeps every object, as ufbx's Python module crashes on freeing them.
"""

import json
import os
import sys

import ufbx

scene, kept = ufbx.load_file(sys.argv[1]), []
metres, takes = scene.settings.unit_meters, {}
for stack in scene.anim_stacks:
    kept += (stack, animation := stack.anim, posed := ufbx.evaluate_scene(scene, animation, float(sys.argv[2])))
    kept += (nodes := list(posed.nodes), channels := list(posed.blend_channels), properties := list(stack.props.props))
    takes[stack.name] = {
        "seconds": stack.time_end - stack.time_begin,
        "joints": {node.name: [metres * value for value in node.node_to_world.c3] for node in nodes if node.bone},
        "morphs": {channel.name: channel.weight for channel in channels},
        "extras": {entry.name: json.loads(entry.value_str) for entry in properties if entry.value_str},
    }
warnings = [warning.description for warning in scene.metadata.warnings]
print(json.dumps({"fps": scene.settings.frames_per_second, "warnings": warnings, "takes": takes}), flush=True)
os._exit(0)
