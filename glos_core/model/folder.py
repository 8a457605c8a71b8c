"""A model on disk: its files, and the description in model.json. Loading a model runs no code."""

import json
import zlib
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import GlosError
from ..files import read_versioned_json, write_json
from ..motion.skeleton import Skeleton
from .bundled import BUNDLED_MODELS, bundled_name, model_folder
from .bundled import DESCRIPTION as DESCRIPTION
from .config import ModelConfig
from .language import SignedLanguage, read_language, signed_language
from .vocabulary import Variant, Vocabulary

VERSION = 3  # version 2 has no encoded condition, and no `origin` on its variants
WEIGHTS, CARD = "weights.safetensors", "MODEL_CARD.md"
# The ONNX graphs, and the names of their inputs. Those of "condition" are a Track's fields, and the novel embeddings.
GRAPH_INPUTS = {
    "condition": ("knots", "glosses", "blend", "phase", "novel"),
    "step": ("tokens", "condition", "valid", "times", "noise"),
    "decode": ("tokens",),
}
GRAPH_FILES = {name: f"{name}.onnx" for name in GRAPH_INPUTS}
SAMPLING_SETTINGS = ("sampling_steps", "temperature")  # which may be changed after training
GLOSSER = "glosser"  # a folder, in a model that has one
LONGEST_TITLE = 200


@dataclass(frozen=True)
class ModelInfo:
    """All of a model but its weights. rest: (55, 3), the pose in which sentences start and end."""

    config: ModelConfig
    vocabulary: Vocabulary
    fps: float
    face_channels: tuple[str, ...]
    skeleton: Skeleton
    rest: np.ndarray
    spoken_language: str = ""
    signed_language: str = ""
    text_encoder: str = ""
    terms: str = ""
    has_glosser: bool = False
    described_language: SignedLanguage | None = None  # from a language.toml in its folder

    @property
    def language(self) -> SignedLanguage:
        return self.described_language or signed_language(self.signed_language, self.spoken_language)

    def save(self, folder: Path) -> None:
        content = vars(self) | {
            "config": asdict(self.config),
            "skeleton": self.skeleton.to_json(),
            "rest": self.rest.astype(float).round(5).tolist(),
            "vocabulary": [asdict(variant) for variant in self.vocabulary.variants],
            "choices": self.vocabulary.choices,
            "travel": self.vocabulary.travel,
        }
        del content["described_language"]
        content["checksum"] = _checksum(content)
        write_json(folder / DESCRIPTION, {"format": "glos-model", "version": VERSION} | content, indent=None)

    @classmethod
    def load(cls, model: Path | str | None = None) -> "ModelInfo":
        """The description of a model, which is given as to `model_folder`. The weights are not read."""
        folder = model_folder(model)
        if not (folder / DESCRIPTION).is_file():
            raise GlosError(
                f"There is no model in {folder}: choose 'recorded', 'free', or a folder made by 'glos train'."
            )
        content = read_versioned_json(folder / DESCRIPTION, "model", VERSION)
        del content["format"], content["version"]
        try:
            if content.pop("checksum") != _checksum(content):
                raise damaged(folder)
            settings: dict[str, Any] = {
                name: tuple(value) if isinstance(value, list) else value for name, value in content["config"].items()
            }
            content["config"] = ModelConfig(**settings)
            variants = [Variant(**variant) for variant in content["vocabulary"]]
            content["vocabulary"] = Vocabulary(variants, content.pop("choices"), content.pop("travel"))
            content["face_channels"] = tuple(content["face_channels"])
            content["skeleton"] = Skeleton.from_json(content["skeleton"])
            content["rest"] = np.array(content["rest"], np.float32)
            info = cls(**content, described_language=read_language(folder, content.get("signed_language", "")))
            texts = (info.spoken_language, info.signed_language, info.text_encoder, info.terms)
            if not (info.fps > 0 and all(isinstance(text, str) for text in texts)):
                raise damaged(folder)
            return info
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise damaged(folder) from error


def _checksum(content: dict[str, Any]) -> int:
    """A CRC-32 of all in model.json that shapes the signing, so that an accidental change is noticed."""
    sizes = {name: value for name, value in content["config"].items() if name not in SAMPLING_SETTINGS}
    variants = [(variant["gloss"], variant["steps"]) for variant in content["vocabulary"]]
    others = [content[key] for key in ("fps", "face_channels", "choices", "travel", "skeleton", "rest")]
    # These many numbers would be slow to write as JSON.
    wrists = np.array([[*variant["enter"], *variant["leave"]] for variant in content["vocabulary"]], "<f8")
    return zlib.crc32(json.dumps([sizes, variants, others], sort_keys=True).encode() + wrists.tobytes())


def model_name(folder: Path) -> str:
    """The title of a model's card, with the name of its folder unless GLOS comes with it. A copy keeps its title."""
    name = folder.resolve().name
    with suppress(OSError), (folder / CARD).open(encoding="utf-8", errors="replace") as card:
        if (title := card.readline(LONGEST_TITLE)).startswith("# "):
            title = title.removeprefix("# ").strip()
            return title if bundled_name(folder) else f"{title} ({name})"
    return name


def bundled_by_title(title: str) -> str:
    """Which bundled model has this `model_name`: 'recorded', 'free', or '' if neither has."""
    return _bundled_titles().get(title, "")


@cache
def _bundled_titles() -> dict[str, str]:
    return {model_name(folder): name for name, folder in BUNDLED_MODELS.items()}


def damaged(folder: Path) -> GlosError:
    return GlosError(f"The model in {folder} is damaged: restore it, or train it again.")
