"""A model on disk: model.json, weights.safetensors, ONNX graphs and MODEL_CARD.md. Loading one runs no code."""

import json
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import GlosError
from ..files import read_versioned_json, write_json
from ..motion.skeleton import DATA, Skeleton
from .config import ModelConfig
from .language import SignedLanguage, read_language, signed_language
from .vocabulary import USUAL_TRAVEL, Variant, Vocabulary

VERSION = 2
BUNDLED_MODEL = DATA / "asl"
DESCRIPTION, WEIGHTS, CARD = "model.json", "weights.safetensors", "MODEL_CARD.md"
GRAPHS = ("condition", "step", "decode")  # each is NAME.onnx
SAMPLING_SETTINGS = ("sampling_steps", "temperature")  # which may be changed after training
GLOSSER = "glosser"  # a folder, in a model that has one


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
    def load(cls, folder: Path | str | None = None) -> "ModelInfo":
        """What version 2 added has defaults, which are right for version 1."""
        folder = Path(folder or BUNDLED_MODEL)
        if not (folder / DESCRIPTION).is_file():
            raise GlosError(
                f"There is no model in {folder}: choose a folder made by 'glos train', or the bundled model."
            )
        content = read_versioned_json(folder / DESCRIPTION, "model", VERSION)
        del content["format"], content["version"]
        try:
            if "checksum" in content and content.pop("checksum") != _checksum(content):
                raise damaged(folder)
            config: dict[str, Any] = {
                name: tuple(own) if isinstance(own, list) else own for name, own in content["config"].items()
            }
            content["config"] = ModelConfig(**config)
            variants, travel = (
                [Variant(**own) for own in content["vocabulary"]],
                content.pop("travel", [USUAL_TRAVEL] * 2),
            )
            content["vocabulary"] = Vocabulary(variants, {**content.pop("choices")}, travel)
            content["face_channels"] = tuple(content["face_channels"])
            content["skeleton"] = Skeleton.from_json(content["skeleton"])
            content["rest"] = np.array(content["rest"], np.float32)
            info = cls(**content, described_language=read_language(folder, content.get("signed_language", "")))
            if not (info.fps > 0 and isinstance(info.spoken_language, str) and len(travel) == 2):
                raise damaged(folder)
            return info
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise damaged(folder) from error


def _checksum(content: dict[str, Any]) -> int:
    """Of all that shapes the signing: with any of it changed by accident, the model would sign wrongly."""
    sizes = {name: own for name, own in content["config"].items() if name not in SAMPLING_SETTINGS}
    variants = [(own["gloss"], own["steps"]) for own in content["vocabulary"]]
    others = [content[key] for key in ("fps", "face_channels", "choices", "travel", "skeleton", "rest")]
    places = np.array([[*own["enter"], *own["leave"]] for own in content["vocabulary"]], "<f8")  # slow as JSON
    return zlib.crc32(json.dumps([sizes, variants, others], sort_keys=True).encode() + places.tobytes())


def damaged(folder: Path) -> GlosError:
    return GlosError(f"The model in {folder} is damaged: restore it, or train it again.")
