"""The value of an option that names a model."""

from argparse import ArgumentTypeError
from pathlib import Path

from ..model.bundled import model_folder


def typed_model(text: str) -> Path:
    """An empty name, as a script's unset variable gives, must not pass for the non-commercial default."""
    if not text:
        raise ArgumentTypeError("it is empty: give 'recorded', 'free', or a model's folder")
    return model_folder(text)
