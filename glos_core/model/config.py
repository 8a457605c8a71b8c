"""The sizes of a model's networks."""

from dataclasses import dataclass

PARTS = ("body", "left_hand", "right_hand", "face")


@dataclass(frozen=True)
class ModelConfig:
    """A token holds one part for one step of `frames_per_step` frames, as that part's `digits` of `levels` each."""

    frames_per_step: int = 2
    digits: tuple[int, ...] = (22, 22, 24, 4)
    levels: int = 21
    codec_width: int = 128
    codec_blocks: int = 2
    text_width: int = 384
    learned_width: int = 72
    width: int = 128
    layers: int = 3
    heads: int = 4
    tac_kernel: int = 3
    window: int = 64  # steps that the denoiser sees at once
    diffusion_steps: int = 32
    replace_rate: float = 1e-5
    sampling_steps: int = 4
    temperature: float = 0.2
