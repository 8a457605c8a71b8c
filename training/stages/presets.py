"""Named settings for `glos train`."""

from dataclasses import dataclass

from glos_core.model.config import ModelConfig

TEXT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class Schedule:
    updates: int
    batch: int
    learning_rate: float


@dataclass(frozen=True)
class Preset:
    model: ModelConfig
    codec: Schedule
    denoiser: Schedule


PRESETS = {
    # Through every stage in seconds, to check a corpus or a machine.
    "tiny": Preset(
        ModelConfig(codec_width=32, codec_blocks=1, width=48, layers=1, heads=2, window=32),
        codec=Schedule(200, 4, 8e-3),
        denoiser=Schedule(200, 4, 8e-3),
    ),
    # The bundled model's.
    "cpu": Preset(ModelConfig(), codec=Schedule(12000, 8, 2e-3), denoiser=Schedule(10000, 8, 1.5e-3)),
}
