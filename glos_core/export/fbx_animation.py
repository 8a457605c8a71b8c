"""Writing takes into an FBX file that holds a character at rest, as Blender exports one without animation."""

import json
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import GlosError
from ..motion.rotations import euler_near, matrix_to_euler, quaternion_to_matrix, rotvec_to_matrix
from .fbx_binary import Array, Element
from .fbx_document import (
    NAME_END,
    ROTATION,
    SCALING,
    TRANSLATION,
    FbxDocument,
    change_property,
    name_of,
    new_property,
    number_of,
    property_of,
    set_vector,
)
from .take import GLOSSES_KEY, Channels, Take, glosses

TICKS_A_SECOND = 46_186_158_000
PERCENT = 100  # a morph's full weight
# FBX's TimeMode for each frame rate that has one.
TIME_MODES = {120: 1, 100: 2, 60: 3, 50: 4, 48: 5, 30: 6, 30 / 1.001: 9, 25: 10, 24: 11, 24 / 1.001: 13}
TIME_MODES |= {96: 15, 72: 16, 60 / 1.001: 17, 120 / 1.001: 18}
CUSTOM_TIME_MODE = 14
ROTATIONS_AT_ONCE = 20_000
NODE_NAMES = {TRANSLATION: "T", ROTATION: "R", SCALING: "S"}  # readers know a curve node by these
_AXES = ("d|X", "d|Y", "d|Z")
_LINEAR_KEYS = [
    Element(b"KeyAttrFlags", "i", [Array.of([0x6104], "i")]),  # linear, with automatic tangents that go unused
    Element(b"KeyAttrDataFloat", "f", [Array.of(np.array([0, 0, 0x0F3F0F3F, 0], "<i4").view("<f4"), "f")]),
]
_KEY_VERSION = Element(b"KeyVer", "I", [4008])


class _Animated(NamedTuple):
    """One property of one object through a take. `values` is (frames, 3) for a bone, and (frames, 1) for a morph."""

    target: Element
    name: str
    values: np.ndarray


def write_fbx(document: FbxDocument, takes: Sequence[Take], path: Path) -> None:
    """Write the character with these takes. It stands in the first one's first frame when none plays."""
    character = _Character(document, takes)
    first_take = character.animated(takes[0])
    for target, name, values in first_take:
        if name in NODE_NAMES:
            set_vector(target, name, values[0], is_animated=True)
    _set_clock(document, takes[0])
    if len(takes) == 1 and len(takes[0]) == 1:  # a pose, and no animation
        document.write(path)
        return
    curves = sum(animated.values.shape[1] for animated in first_take)
    counts = {b"AnimationStack": 1, b"AnimationLayer": 1, b"AnimationCurveNode": len(first_take)}
    _declare(document, {kind: number * len(takes) for kind, number in (counts | {b"AnimationCurve": curves}).items()})
    builder = _Builder(document.unused_number())
    objects = (
        fbx_object
        for take in takes
        for fbx_object in builder.objects(take, first_take if take is takes[0] else character.animated(take))
    )
    document.write(path, {b"Objects": objects, b"Connections": builder.connections(), b"Takes": map(_listed, takes)})


class _Character:
    """The nodes and the morphs of a document that the takes animate, as they are at rest."""

    def __init__(self, document: FbxDocument, takes: Sequence[Take]) -> None:
        self.channels = Channels.of(takes)
        models = {name_of(model): model for model in document.find("Model", "LimbNode")}
        if missing := takes[0].bones.keys() - models.keys():
            raise GlosError(f"The FBX lacks the bone '{min(missing)}': export a GLB, and report this.")
        nodes = [models[name] for name in takes[0].bones]
        about_x, about_y, about_z = rotvec_to_matrix(np.radians(_vectors(nodes, ROTATION)) * np.eye(3)[:, None])
        # Each bone's node, with its translation, (3,), and its rotation, (3, 3), in its parent's space.
        rests = zip(nodes, _vectors(nodes, TRANSLATION), (about_z @ about_y @ about_x).astype("f4"), strict=True)
        self.bones = dict(zip(takes[0].bones, rests, strict=True))
        self.morphs = [
            (name_of(mesh), name_of(shape), geometry, channel)
            for mesh, geometry, channel, shape in document.morphs()
            if name_of(shape) in self.channels.shapes.get(name_of(mesh), ())
        ]

    def animated(self, take: Take) -> list[_Animated]:
        """Return what the take keys. A bone's values are in its parent's space, with XYZ Euler angles in degrees."""
        found, rotations = [], self._euler_angles(take)
        for name, (model, rest_translation, rest_rotation) in self.bones.items():
            location, _, scale = self.channels.track(take, name)
            if location is not None:
                found.append(_Animated(model, TRANSLATION, location @ rest_rotation.T + rest_translation))
            found.append(_Animated(model, ROTATION, np.broadcast_to(rotations[name], (len(take), 3))))
            if scale is not None:
                found.append(_Animated(model, SCALING, scale))
        for mesh, shape, geometry, channel in self.morphs:
            weights = take.shapes.get(mesh, {}).get(shape)
            at_rest = channel.child(b"DeformPercent").values[0]
            percents = np.full((len(take), 1), at_rest) if weights is None else PERCENT * weights[:, None]
            # Older readers look for the curve on the geometry.
            found += _Animated(channel, "DeformPercent", percents), _Animated(geometry, shape, percents)
        return found

    def _euler_angles(self, take: Take) -> dict[str, np.ndarray]:
        """Return each bone's angles, (frames, 3), or (1, 3) if it is still. Short tracks are converted end to end."""
        names, angles, bones_at_once = list(self.bones), {}, max(ROTATIONS_AT_ONCE // len(take), 1)
        for start in range(0, len(names), bones_at_once):
            group = names[start : start + bones_at_once]
            tracks = [take.bones[name].rotation_quaternion for name in group]
            tracks = [track if (track != track[0]).any() else track[:1] for track in tracks]
            lengths = list(map(len, tracks))
            rests = np.repeat([self.bones[name][2] for name in group], lengths, axis=0)
            joined = matrix_to_euler(rests @ quaternion_to_matrix(np.concatenate(tracks)), "XYZ")
            for name, track in zip(group, np.split(joined, np.cumsum(lengths)[:-1]), strict=True):
                angles[name] = np.degrees(euler_near(track, np.zeros(3), "XYZ")).round(4).astype("f4")
        return angles


def _vectors(models: Sequence[Element], name: str) -> np.ndarray:
    """Return a property of each node, (nodes, 3)."""
    return np.array([property_of(model, name) or (0, 0, 0) for model in models], float)


def _ticks(take: Take) -> np.ndarray:
    """Return the time of each frame, (frames,)."""
    return np.rint((take.first_frame + np.arange(len(take))) / take.fps * TICKS_A_SECOND).astype(np.int64)


def _set_clock(document: FbxDocument, take: Take) -> None:
    rate = next((rate for rate in TIME_MODES if abs(rate - take.fps) < 1e-4 * rate), take.fps)
    start, stop = _ticks(take)[[0, -1]].tolist()
    change_property(document.settings, "TimeMode", TIME_MODES.get(rate, CUSTOM_TIME_MODE))
    change_property(document.settings, "CustomFrameRate", float(rate))
    change_property(document.settings, "TimeSpanStart", start)
    change_property(document.settings, "TimeSpanStop", stop)


def _declare(document: FbxDocument, counts: dict[bytes, int]) -> None:
    """List in the Definitions how many objects of each class are added."""
    definitions = document.root.child(b"Definitions")
    definitions.child(b"Count").values[0] += sum(counts.values())
    for fbx_class, number in counts.items():
        definitions.children.append(Element(b"ObjectType", "S", [fbx_class], [Element(b"Count", "I", [number])]))


def _listed(take: Take) -> Element:
    """Return the take's entry in the file's list of takes."""
    name, span = take.name.encode(), _ticks(take)[[0, -1]].tolist()
    times = [Element(title, "LL", span) for title in (b"LocalTime", b"ReferenceTime")]
    return Element(b"Take", "S", [name], [Element(b"FileName", "S", [name + b".tak"]), *times])


class _Builder:
    """Makes the objects of takes, and remembers how they are connected."""

    def __init__(self, first_number: int) -> None:
        self._numbers = count(first_number)
        self._links: list[tuple[int, int, str]] = []  # a child, its parent, and the property that it drives, if any

    def objects(self, take: Take, properties: Sequence[_Animated]) -> Iterator[Element]:
        """Yield a stack, its layer and their curves. A curve has a key on every frame, or at each end if still."""
        ticks = _ticks(take)
        every_frame, both_ends = Array.of(ticks, "l"), Array.of(ticks[[0, -1]], "l")
        yield (stack := self._new(b"AnimationStack", take.name, b"AnimStack", [_stack_properties(take)]))
        yield (layer := self._new(b"AnimationLayer", take.name, b"AnimLayer", []))
        self._link(layer, stack)
        for target, name, values in properties:
            axes, columns = _AXES if values.shape[1] == 3 else (f"d|{name}",), np.ascontiguousarray(values.T, "f4")
            firsts = dict(zip(axes, columns[:, 0].tolist(), strict=True))
            defaults = [new_property(axis, "Number", "", "A", "D", value) for axis, value in firsts.items()]
            table = Element(b"Properties70", children=defaults)
            yield (node := self._new(b"AnimationCurveNode", NODE_NAMES.get(name, name), b"AnimCurveNode", [table]))
            self._link(node, layer)
            self._link(node, target, name)
            for axis, column in zip(axes, columns, strict=True):
                times, keys = (every_frame, column) if (column != column[0]).any() else (both_ends, column[[0, -1]])
                yield (curve := self._new(b"AnimationCurve", "", b"AnimCurve", _curve_fields(times, keys)))
                self._link(curve, node, axis)

    def connections(self) -> Iterator[Element]:
        """Yield the connections of the objects that have been made by then."""
        for child, parent, name in self._links:
            if name:
                yield Element(b"C", "SLLS", [b"OP", child, parent, name.encode()])
            else:
                yield Element(b"C", "SLL", [b"OO", child, parent])

    def _new(self, fbx_class: bytes, name: str, short_class: bytes, fields: list[Element]) -> Element:
        return Element(fbx_class, "LSS", [next(self._numbers), name.encode() + NAME_END + short_class, b""], fields)

    def _link(self, child: Element, parent: Element, name: str = "") -> None:
        self._links.append((number_of(child), number_of(parent), name))


def _stack_properties(take: Take) -> Element:
    """Return a take's span, and its glosses as a user property."""
    ends = dict(zip(("Start", "Stop"), _ticks(take)[[0, -1]].tolist(), strict=True))
    entries = [
        new_property(f"{span}{end}", "KTime", "Time", "", "L", tick)
        for span in ("Local", "Reference")
        for end, tick in ends.items()
    ]
    signed = json.dumps(glosses(take.signs, take.fps)).encode()
    return Element(b"Properties70", children=[*entries, new_property(GLOSSES_KEY, "KString", "", "U", "S", signed)])


def _curve_fields(times: Array, keys: np.ndarray) -> list[Element]:
    return [
        Element(b"Default", "D", [float(keys[0])]),
        _KEY_VERSION,
        Element(b"KeyTime", "l", [times]),
        Element(b"KeyValueFloat", "f", [Array.of(keys, "f")]),
        *_LINEAR_KEYS,
        Element(b"KeyAttrRefCount", "i", [Array.of([len(keys)], "i")]),
    ]
