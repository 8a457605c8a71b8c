"""The models that come with GLOS, and the one place where a model's name becomes a folder."""

import logging
from pathlib import Path

from ..errors import GlosError

_DATA = Path(__file__).resolve().parents[1] / "data"
RECORDED, FREE = "recorded", "free"
BUNDLED_MODELS = {RECORDED: _DATA / "asl", FREE: _DATA / "asl-free"}
DESCRIPTION = "model.json"


def model_folder(model: Path | str | None) -> Path:
    """The folder that `model` stands for. None is the recorded model, and a Path is always a folder.

    The text "recorded" or "free" names a bundled model, unless the working folder has a model of that name. That one is
    then used, and the user is told.
    """
    if not model:
        return BUNDLED_MODELS[RECORDED]
    if isinstance(model, str) and model in BUNDLED_MODELS:
        if not Path(model, DESCRIPTION).is_file():
            return BUNDLED_MODELS[model]
        logging.getLogger("glos").warning(
            f"Using your model in {Path(model).resolve()}, and not GLOS's {model} model. "
            f"Write ./{model} for yours, or rename its folder to use GLOS's."
        )
    return Path(model)


def bundled_name(folder: Path) -> str:
    """The name of the bundled model that is in `folder`, or "" for any other folder."""
    return next((name for name, own in BUNDLED_MODELS.items() if own.resolve() == folder.resolve()), "")


def check_changeable(folder: Path) -> None:
    """A bundled model is never changed in place: its name and terms would no longer say what signs."""
    if name := bundled_name(folder):
        raise GlosError(f"That would change GLOS's own {name} model: copy {folder}, and give the copy.")
