"""Named settings for `glos train`. docs/training.md explains each one."""

from dataclasses import dataclass, field

from glos_core.model.condition_kinds import REPEATED
from glos_core.model.config import ModelConfig

FROM_SCRATCH = "scratch"  # in place of a pretrained model's name
MBART = "facebook/mbart-large-cc25"


@dataclass(frozen=True)
class Schedule:
    """`batch` is over all processes. The weights of the best of the evenly spaced `validations` are kept."""

    updates: int
    batch: int
    learning_rate: float
    weight_decay: float = 0.0
    validations: int = 5

    def __post_init__(self) -> None:
        if min(self.batch, self.validations) < 1:
            raise ValueError("batch and validations must be at least 1")


@dataclass(frozen=True)
class DenoiserSchedule(Schedule):
    # The variational bound's weight is 1. The cross-entropy stresses the first reverse steps, which decide the sign.
    cross_entropy_weight: float = 2.0


@dataclass(frozen=True)
class GlosserSchedule(Schedule):
    model: str = "google-t5/t5-small"
    label_smoothing: float = 0.1
    beams: int = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.beams < 1 or self.label_smoothing >= 1:
            raise ValueError("beams must be at least 1, and label_smoothing below 1")


@dataclass(frozen=True)
class Preset:
    codec: Schedule
    denoiser: DenoiserSchedule
    glosser: GlosserSchedule
    model: ModelConfig = field(default_factory=ModelConfig)
    text_encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    most_frames: int = 0  # a longer sentence is trained on in pieces; 0 is no limit
    mixed_precision: bool = True
    seed: int = 0


PRESETS = {
    # Runs every stage in seconds, to check a corpus or a machine.
    "tiny": Preset(
        Schedule(200, 4, 8e-3, validations=2),
        DenoiserSchedule(200, 4, 8e-3, validations=2),
        GlosserSchedule(120, 8, 5e-3, validations=1, model=FROM_SCRATCH, beams=1),
        ModelConfig(codec_width=32, codec_blocks=1, width=48, layers=1, heads=2, window=32),
    ),
    # The bundled models were trained with this one.
    "cpu": Preset(
        Schedule(12000, 8, 2e-3),
        DenoiserSchedule(10000, 8, 1.5e-3),
        GlosserSchedule(1200, 32, 1e-3, 0.01, validations=4),
    ),
    "paper": Preset(
        Schedule(30000, 56, 1e-4, 0.045, validations=30),
        DenoiserSchedule(30000, 56, 1e-4, 0.045, validations=30, cross_entropy_weight=0.01),
        GlosserSchedule(18000, 32, 1e-5, validations=30, model=MBART, label_smoothing=0.2, beams=5),
        ModelConfig(
            frames_per_step=4,
            codes=(96, 192, 192, 96),
            codec_width=512,
            codec_blocks=3,
            condition=REPEATED.name,
            feed_forward=False,
            width=512,
            layers=14,
            heads=16,
            whole_sentences=True,
            diffusion_steps=50,
            sampling_steps=50,
            temperature=1.0,
        ),
        text_encoder=MBART,
        most_frames=180,
    ),
}
