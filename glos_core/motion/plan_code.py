"""A few signs, with all that typed glosses cannot show, as one word that no spreadsheet rewrites.

It is 'glos', a version, a colon, and JSON that is compressed by zlib and written in URL-safe base64.
"""

import base64
import json
import re
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import GlosError
from .spec import SPEC_FIELDS, SignSpec

VERSION = 1
PLAN_CODE = re.compile(r"glos(\d{1,4}):([\w=-]*)", re.ASCII)
MOST_EXPANSION = 200  # times the code's length
DAMAGED = "Its 'plan' cell is damaged: restore that cell, or empty it."


def signs_to_code(signs: Sequence[SignSpec], **other_values: Any) -> str:
    """Only the fields that differ from a plain sign's are kept. `other_values` are any JSON."""
    listed = [
        {"gloss": sign.gloss, "words": sign.words}
        | {name: value for name in SPEC_FIELDS if (value := getattr(sign, name)) != getattr(SignSpec, name)}
        for sign in signs
    ]
    for sign in listed:
        sign.pop("tokens", None)
    text = json.dumps({"signs": listed, **other_values}, separators=(",", ":"))
    return f"glos{VERSION}:{base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode()}"


def code_to_signs(code: str) -> tuple[list[SignSpec], dict[str, Any]]:
    """The inverse of `signs_to_code`: the signs, checked, and the other values."""
    if not (match := PLAN_CODE.fullmatch(code)):
        raise GlosError(DAMAGED)
    if int(match[1]) > VERSION:
        raise GlosError("This comes from a newer GLOS: upgrade GLOS to sign it.")
    try:
        unpacker = zlib.decompressobj()
        content = json.loads(unpacker.decompress(base64.urlsafe_b64decode(match[2]), MOST_EXPANSION * len(code)))
        signs = content.pop("signs")
        if not (unpacker.eof and all(isinstance(sign, Mapping) for sign in signs)):
            raise GlosError(DAMAGED)
    except (zlib.error, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise GlosError(DAMAGED) from error
    return list(map(SignSpec.from_json, signs)), content
