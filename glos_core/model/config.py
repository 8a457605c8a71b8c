"""The sizes and design of a model's networks. docs/training.md explains each setting."""

from dataclasses import dataclass

from .condition_kinds import CONDITION_KINDS, LEARNED, ConditionKind

PARTS = ("body", "left_hand", "right_hand", "face")
TAC, LINEAR, CROSS_ATTENTION = FUSIONS = ("tac", "linear", "cross-attention")
BODY_TO_HANDS, HANDS_TO_BODY, BODY_TO_FACE = FLOWS = ("body-to-hands", "hands-to-body", "body-to-face")


@dataclass(frozen=True)
class ModelConfig:
    """A token holds one of the PARTS for one step, which lasts `frames_per_step` frames.

    A token is that part's number of `digits`, each with `levels` values. If `codes` is given, a token is instead one
    entry of a learned codebook, and `codes` holds the size of each part's codebook.
    """

    frames_per_step: int = 2
    digits: tuple[int, ...] = (22, 22, 24, 4)
    levels: int = 21
    codes: tuple[int, ...] = ()
    codec_width: int = 128
    codec_blocks: int = 2
    text_width: int = 384
    learned_width: int = 72
    condition: str = LEARNED.name
    fusion: str = TAC
    ipa: tuple[str, ...] = (BODY_TO_HANDS, HANDS_TO_BODY)
    feed_forward: bool = True
    width: int = 128
    layers: int = 3
    heads: int = 4
    tac_kernel: int = 3
    window: int = 64  # steps that the denoiser sees at once
    whole_sentences: bool = False  # a window starts with its sentence, and its steps know their places in it
    diffusion_steps: int = 32
    replace_rate: float = 1e-5
    sampling_steps: int = 4
    temperature: float = 0.2

    def __post_init__(self) -> None:
        for name, allowed in (("condition", tuple(CONDITION_KINDS)), ("fusion", FUSIONS)):
            if getattr(self, name) not in allowed:
                raise ValueError(f"{name} must be one of {', '.join(allowed)}")
        sizes = [value for value in vars(self).values() if type(value) is int]
        rules = {
            f"ipa may list only {', '.join(FLOWS)}": set(self.ipa) <= set(FLOWS),
            "digits and codes need one size for each of the 4 parts": len(self.digits) == len(self.part_digits) == 4,
            "every size must be at least 1": min(*sizes, *self.digits, *self.codes) >= 1 and self.temperature > 0,
            "levels must be at least 2, and window at least 8": self.levels >= 2 and self.window >= 8,
            "width must be a multiple of twice the heads": self.heads > 0 and self.width % (2 * self.heads) == 0,
            "tac_kernel must be odd": self.tac_kernel % 2 == 1,
            "replace_rate must be below 1": self.replace_rate < 1,
            "sampling_steps cannot exceed diffusion_steps": self.sampling_steps <= self.diffusion_steps,
            "a sentence-level condition or cross-attention needs whole_sentences": self.whole_sentences
            or not (self.condition_kind.embeds_sentences or self.fusion == CROSS_ATTENTION),
        }
        if broken := next((rule for rule, holds in rules.items() if not holds), None):
            raise ValueError(broken)

    @property
    def part_digits(self) -> list[int]:
        """How many digits each part's token has. A codebook's entry counts as one digit."""
        return [1] * len(self.codes) if self.codes else list(self.digits)

    @property
    def mask(self) -> int:
        """The value of a masked digit: one more than any digit's highest."""
        return max(self.codes, default=self.levels)

    @property
    def condition_kind(self) -> ConditionKind:
        return CONDITION_KINDS[self.condition]
