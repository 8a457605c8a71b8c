"""A preset, changed by a TOML file and then by `--set` options."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args, get_origin

from glos_core.errors import GlosError
from glos_core.files import read_text
from glos_core.limits import LARGEST_SEED

from .presets import PRESETS, Preset

KINDS = {int: "a whole number from 0", float: "a number from 0", bool: "true or false", str: "text"}


def read_settings(preset: str | None, file: Path | None, overrides: Sequence[str]) -> Preset:
    try:
        changes = tomllib.loads(read_text(file)) if file else {}
    except tomllib.TOMLDecodeError as error:
        raise GlosError(f"{file} is not TOML ({error}): mend that line.") from error
    named = changes.pop("preset", "cpu")
    if (name := str(preset or named).lower()) not in PRESETS:
        raise GlosError(f"There is no preset '{name}': use {', '.join(PRESETS)}.")
    for override in overrides:
        path, equals, typed = (part.strip() for part in override.partition("="))
        *sections, key = path.split(".")
        if not equals:
            raise GlosError(f"--set {override} has no value: write it as in --set denoiser.updates=5000.")
        table = changes
        for section in sections:
            if not isinstance(table := table.setdefault(section, {}), dict):
                raise GlosError(f"There is no setting '{path}'.")
        table[key] = _value_of(typed)
    settings: Preset = _changed(PRESETS[name], changes, "")
    return settings


def _value_of(typed: str) -> Any:
    """A `--set` option's value, read as TOML. Text needs no quotes, as a shell would remove them."""
    if typed.startswith("[") and typed.endswith("]"):
        return [_value_of(item.strip()) for item in typed[1:-1].split(",") if item.strip()]
    try:
        return tomllib.loads(f"value = {typed}")["value"]
    except tomllib.TOMLDecodeError:
        return typed


def _changed(settings: Any, changes: Mapping[str, Any], prefix: str) -> Any:
    """A copy of the dataclass `settings` with `changes`. `prefix` is its section's name in messages."""
    kinds: dict[str, Any] = {field.name: field.type for field in fields(settings)}
    values = {}
    for key, value in changes.items():
        if key not in kinds:
            guess = "".join(f" Did you mean '{prefix}{near}'?" for near in get_close_matches(key, kinds, 1))
            raise GlosError(f"There is no setting '{prefix}{key}'.{guess}")
        if not is_dataclass(kinds[key]):
            values[key] = _checked(value, kinds[key], prefix + key)
        elif isinstance(value, dict):
            values[key] = _changed(getattr(settings, key), value, f"{prefix}{key}.")
        else:
            raise GlosError(
                f"'{key}' is a section: name one of its settings, as in {key}.{fields(kinds[key])[0].name}."
            )
    try:
        return replace(settings, **values)
    except ValueError as error:
        raise GlosError(f"In the settings of '{prefix.rstrip('.')}', {error}.") from error


def _checked(value: Any, kind: Any, name: str) -> Any:
    if get_origin(kind) is tuple:
        if not isinstance(value, list):
            raise GlosError(f"The setting '{name}' must be a list, as in [a, b].")
        return tuple(_checked(item, get_args(kind)[0], name) for item in value)
    if kind is float and type(value) is int:
        value = float(value)
    if type(value) is not kind or (kind in (int, float) and not 0 <= value <= LARGEST_SEED):
        raise GlosError(f"The setting '{name}' must be {KINDS[kind]}, and not {value!r}.")
    return value
