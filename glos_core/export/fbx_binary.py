"""The binary encoding of FBX: a tree of elements, each with a name, a few values and children.

An array stays packed as it was read, so a file is cheap to open and to write again.
"""

import struct
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, BinaryIO, NamedTuple

import numpy as np

MAGIC = b"Kaydara FBX Binary  \x00\x1a\x00"
FIRST_WIDE_VERSION = 7500  # from which offsets have 64 bits
DEEPEST = 32  # real files nest about six deep
_VERSION, _LENGTH, _ARRAY = struct.Struct("<I"), struct.Struct("<I"), struct.Struct("<3I")
# By type code. An array's code is that of its items, in lower case.
_NUMBERS = {code: struct.Struct(f"<{layout}") for code, layout in zip("ZBCYILFD", "b?Bhiqfd", strict=True)}
_ARRAYS = {"b": "?", "c": "u1", "i": "<i4", "l": "<i8", "f": "<f4", "d": "<f8"}
_STRINGS = "SR"
# The layout of a value's code with what follows it: a number, or the header of a string or an array.
_CODED = {
    code: struct.Struct(f"<B{layout.format[1:]}")
    for code, layout in (_NUMBERS | dict.fromkeys(_STRINGS, _LENGTH) | dict.fromkeys(_ARRAYS, _ARRAY)).items()
}
# Autodesk's reader wants a closing record after these, even if they have no children.
_ALWAYS_CLOSED = (b"AnimationStack", b"AnimationLayer")
# The footer's first part must match the file's FileId and CreationTime. This one goes with those that Blender writes.
_FOOTER_START, _FOOTER_END = (
    bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e"),
    bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b"),
)
_SHORTEST_COMPRESSED, _PROBE_BYTES, _WORTHWHILE = 128, 8192, 0.8


class Array(NamedTuple):
    """An array as a file holds it."""

    items: int
    is_compressed: bool
    data: bytes

    @classmethod
    def of(cls, values: Any, code: str) -> "Array":
        """Pack values as the type with this code. They are compressed unless their start shows it to gain little."""
        values = np.asarray(values, _ARRAYS[code])
        data = values.tobytes()
        if len(data) >= _SHORTEST_COMPRESSED:
            probe = zlib.compress(data[:_PROBE_BYTES], 1)
            if len(probe) < _WORTHWHILE * min(len(data), _PROBE_BYTES):
                return cls(values.size, True, zlib.compress(data, 1) if len(data) > _PROBE_BYTES else probe)
        return cls(values.size, False, data)


@dataclass(slots=True, eq=False)
class Element:
    """`types` has the code of each of `values`, which is a number, bytes or an Array."""

    id: bytes
    types: str = ""
    values: list[Any] = field(default_factory=list)
    children: list["Element"] = field(default_factory=list)

    def child(self, child_id: bytes) -> "Element":
        for child in self.children:
            if child.id == child_id:
                return child
        raise ValueError(f"it has no {child_id.decode()}")


def _header(version: int) -> struct.Struct:
    """Return the layout of an element's end offset, its number of values, their length, and its name's length."""
    return struct.Struct("<3QB" if version >= FIRST_WIDE_VERSION else "<3IB")


def decode(data: bytes) -> tuple[Element, int]:
    """Return a nameless element that holds the file's sections, and its version. Damage raises a ValueError."""
    if not data.startswith(MAGIC):
        raise ValueError("it is not a binary FBX file")
    try:
        (version,) = _VERSION.unpack_from(data, len(MAGIC))
        return Element(b"", children=_decode_all(data, _header(version), len(MAGIC) + 4, len(data), 0)), version
    except (struct.error, IndexError) as error:
        raise ValueError("it is cut short") from error


def _decode_all(data: bytes, header: struct.Struct, start: int, limit: int, depth: int) -> list[Element]:
    """Return the elements from `start` to the closing record, which must all end by `limit`."""
    if depth > DEEPEST:
        raise ValueError("it is nested too deeply")
    elements = []
    while start < limit:
        end, count, _, name_length = header.unpack_from(data, start)
        if not end:
            break
        start += header.size + name_length
        element = Element(data[start - name_length : start])
        if not start + count <= end <= limit:
            raise ValueError("it is cut short or damaged")
        start = _decode_values(data, start, count, element)
        if start > end:
            raise ValueError("it is damaged")
        if start < end:
            element.children = _decode_all(data, header, start, end, depth + 1)
        elements.append(element)
        start = end
    return elements


def _decode_values(data: bytes, start: int, count: int, element: Element) -> int:
    """Give the element its values, and return where they end."""
    codes = []
    for _ in range(count):
        codes.append(code := chr(data[start]))
        start += 1
        if code in _STRINGS:
            (length,) = _LENGTH.unpack_from(data, start)
            start += _LENGTH.size + length
            element.values.append(data[start - length : start])
        elif code in _NUMBERS:
            element.values += _NUMBERS[code].unpack_from(data, start)
            start += _NUMBERS[code].size
        elif code in _ARRAYS:
            items, encoding, length = _ARRAY.unpack_from(data, start)
            start += _ARRAY.size + length
            element.values.append(Array(items, bool(encoding), data[start - length : start]))
        else:
            raise ValueError("it has a value of an unknown type")
    element.types = "".join(codes)
    return start


def encode(file: BinaryIO, root: Element, version: int, added: Mapping[bytes, Iterable[Element]]) -> None:
    """Write a file that Blender first wrote. `added` has more children for its sections, which are never all in memory.

    A file that outgrows its offsets raises a struct.error.
    """
    header = _header(version)
    file.write(MAGIC + _VERSION.pack(version))
    for section in root.children:
        start, is_last = file.tell(), section is root.children[-1]
        if section.id not in added:
            file.write(_encoded(section, start, header, is_last))
            continue
        offset = start + file.write(bytes(header.size) + section.id)
        for children in (section.children, added[section.id]):
            for child in children:
                offset += file.write(_encoded(child, offset, header))
        offset += file.write(bytes(header.size))
        file.seek(start)
        file.write(header.pack(offset, 0, 0, len(section.id)))
        file.seek(offset)
    file.write(bytes(header.size) + _FOOTER_START + bytes(4))
    file.write(bytes(16 - file.tell() % 16) + _VERSION.pack(version) + bytes(120) + _FOOTER_END)


def _encoded(element: Element, start: int, header: struct.Struct, is_last: bool = False) -> bytes:
    """Return the element's bytes, for the offset `start` in the file."""
    values = b""
    for code, value in zip(element.types, element.values, strict=True):
        layout = _CODED[code]
        if code in _STRINGS:
            values += layout.pack(ord(code), len(value)) + value
        elif code in _NUMBERS:
            values += layout.pack(ord(code), value)
        else:
            values += layout.pack(ord(code), value.items, value.is_compressed, len(value.data)) + value.data
    end, parts = start + header.size + len(element.id) + len(values), []
    for child in element.children:
        parts.append(encoded := _encoded(child, end, header, child is element.children[-1]))
        end += len(encoded)
    if parts or not (values or is_last) or element.id in _ALWAYS_CLOSED:
        parts.append(bytes(header.size))
        end += header.size
    return b"".join([header.pack(end, len(element.values), len(values), len(element.id)), element.id, values, *parts])
