"""The denoiser (paper, section 4.3 and figure 4). Features are (parts, batch, steps, width), parts in PARTS' order."""

import torch
from torch import Tensor, nn

from ..model.config import BODY_TO_FACE, BODY_TO_HANDS, CROSS_ATTENTION, HANDS_TO_BODY, LINEAR, PARTS, ModelConfig
from .layers import PartLinear, neighbourhoods, normalise, sinusoids, split_last
from .token_layers import CodeLayers, DigitLayers

RESIDUAL_GAIN = 0.1  # of a residual branch's first weights, so that each block starts near the identity
TAC_SCALE_GAIN = 0.2  # a constant factor in the layer that gives TAC its scale u. Trained weights depend on it
BODY, LEFT_HAND, RIGHT_HAND, ALL_BUT_BODY = slice(0, 1), slice(1, 2), slice(2, 3), slice(1, None)  # along the parts
FLOW_INTO = (HANDS_TO_BODY, BODY_TO_HANDS, BODY_TO_HANDS, BODY_TO_FACE)  # the flow of IPA that feeds each part


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
    """Multi-head attention, for each part apart.

    query, key, value: (parts, batch, steps, width). bias: (batch, heads, query steps, key steps).
    """
    query, key, value = (split_last(x, int(bias.shape[1]), -1).transpose(2, 3) for x in (query, key, value))
    # For windows this short, this trains several times faster than PyTorch's fused CPU kernel.
    scores = (query * int(query.shape[-1]) ** -0.5) @ key.transpose(-1, -2) + bias.to(query.dtype)
    return (scores.softmax(-1) @ value).transpose(2, 3).flatten(3)


class TimestepAdaLN(nn.Module):
    """Adaptive layer normalisation on the diffusion time t: LN(x) * (1 + scale(t)) + shift(t).

    The scale and the shift are quadratic in t. VQ-Diffusion learns them from an embedding of t, which is far larger.
    """

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.modulation = nn.Linear(2, 2 * len(PARTS) * config.width)
        nn.init.zeros_(self.modulation.weight)
        nn.init.zeros_(self.modulation.bias)

    def forward(self, x: Tensor, time: Tensor) -> Tensor:
        """time: (batch,), from 0 to 1."""
        modulation = split_last(self.modulation(torch.stack([time, time.square()], -1)), 2, len(PARTS), 1, -1)
        scale, shift = modulation.permute(1, 2, 0, 3, 4).unbind()
        return torch.addcmul(shift, normalise(x), 1 + scale)


class SelfAttention(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.project = PartLinear(len(PARTS), config.width, 3 * config.width)
        self.out = PartLinear(len(PARTS), config.width, config.width, RESIDUAL_GAIN)

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self.project(x).chunk(3, -1)
        return self.out(attend(query, key, value, bias))


class IPA(nn.Module):
    """Inter-part attention. In the flow 'body-to-hands' each hand attends to the body, and so on."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.flows = config.ipa
        self.parts = len(PARTS) if BODY_TO_FACE in config.ipa else len(PARTS) - 1  # the face is the last part
        self.project = PartLinear(self.parts, config.width, 3 * config.width)
        self.out = PartLinear(self.parts, config.width, config.width, RESIDUAL_GAIN)

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self.project(normalise(x[: self.parts])).chunk(3, -1)
        hands_key = torch.cat([key[LEFT_HAND], key[RIGHT_HAND]], dim=2)
        hands_value = torch.cat([value[LEFT_HAND], value[RIGHT_HAND]], dim=2)
        body = attend(query[BODY], hands_key, hands_value, bias.repeat(1, 1, 1, 2))
        others = attend(query[ALL_BUT_BODY], key[BODY], value[BODY], bias)
        attended = self.out(torch.cat([body, others]))
        nothing = torch.zeros_like(attended[0])
        return torch.stack([attended[part] if flow in self.flows else nothing for part, flow in enumerate(FLOW_INTO)])


class TAC(nn.Module):
    """Temporal alignment conditioning: Conv1D(LN(x) * (1 + u) + v), with u and v from the same step's condition.

    With the fusion 'linear' the convolution sees one step, which is Table 1's AdaLN + FC.
    """

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.kernel = 1 if config.fusion == LINEAR else config.tac_kernel
        self.scale_and_shift = PartLinear(len(PARTS), config.width, 2 * config.width, 0.7)
        self.convolution = PartLinear(len(PARTS), self.kernel * config.width, config.width, 0.5)

    def modulation(self, condition: Tensor) -> tuple[Tensor, Tensor]:
        """The scale u and the shift v, each (parts, batch, steps, width), from a condition (batch, steps, width)."""
        scale, shift = self.scale_and_shift(condition.expand(len(PARTS), -1, -1, -1)).chunk(2, -1)
        return TAC_SCALE_GAIN * scale, shift

    def forward(self, x: Tensor, condition: Tensor, bias: Tensor, valid: Tensor | None) -> Tensor:
        u, v = self.modulation(condition)
        return self.convolution(neighbourhoods(torch.addcmul(v, normalise(x), 1 + u), self.kernel, valid))


class CrossAttention(nn.Module):
    """Table 1's rival to TAC (figure 5b): every step attends to the whole condition."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.query = PartLinear(len(PARTS), config.width, config.width)
        self.key_and_value = PartLinear(len(PARTS), config.width, 2 * config.width)
        self.out = PartLinear(len(PARTS), config.width, config.width, 0.5)

    def forward(self, x: Tensor, condition: Tensor, bias: Tensor, valid: Tensor | None) -> Tensor:
        placed = condition + sinusoids(condition)
        key, value = self.key_and_value(placed.expand(len(PARTS), -1, -1, -1)).chunk(2, -1)
        return self.out(attend(self.query(normalise(x)), key, value, bias))


class Block(nn.Module):
    """Figure 4a: AdaLN and self-attention, IPA, and TAC. A feed-forward layer may follow."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.adaln, self.attention = TimestepAdaLN(config), SelfAttention(config)
        self.ipa = IPA(config) if config.ipa else None
        self.tac = CrossAttention(config) if config.fusion == CROSS_ATTENTION else TAC(config)
        self.feed_forward = None
        if config.feed_forward:
            self.feed_forward = nn.Sequential(
                PartLinear(len(PARTS), config.width, 2 * config.width),
                nn.GELU(),
                PartLinear(len(PARTS), 2 * config.width, config.width, RESIDUAL_GAIN),
            )

    def forward(self, x: Tensor, time: Tensor, condition: Tensor, bias: Tensor, valid: Tensor | None) -> Tensor:
        x = x + self.attention(self.adaln(x, time), bias)
        if self.ipa:
            x = x + self.ipa(x, bias)
        x = x + self.tac(x, condition, bias, valid)
        if self.feed_forward:
            x = x + self.feed_forward(normalise(x))
        return x


class Denoiser(nn.Module):
    """Predicts the clean tokens from noisy ones, the diffusion time and the condition."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.token_layers = CodeLayers(config) if config.codes else DigitLayers(config)
        # Their weights are stored under these two names.
        self.embeddings, self.heads = self.token_layers.embeddings, self.token_layers.heads
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.layers))
        for weights in self.heads.parameters():
            nn.init.zeros_(weights)

    def forward(self, tokens: Tensor, t: Tensor, condition: Tensor, valid: Tensor | None = None) -> Tensor:
        """tokens (batch, steps, digits), t (batch,), condition (batch, steps, width) -> (..., digits, levels)."""
        x = self.token_layers.embed(tokens)
        if self.config.whole_sentences:
            x = x + sinusoids(x)
        bias = self._attention_bias(tokens, valid)
        for block in self.blocks:
            x = block(x, t / self.config.diffusion_steps, condition, bias, valid)
        with torch.autocast(x.device.type, enabled=False):
            return self.token_layers.predict(x.float())

    def _attention_bias(self, tokens: Tensor, valid: Tensor | None) -> Tensor:
        """What is added to attention's scores, (batch, heads, steps, steps). It hides padding.

        Unless steps are given their places in the sentence, each head also discounts distance at its own rate (ALiBi).
        """
        steps = torch.arange(tokens.shape[1], device=tokens.device)
        rates = 2 ** torch.linspace(0, -3, self.config.heads, device=tokens.device)
        if self.config.whole_sentences:
            rates = torch.zeros_like(rates)
        bias = (-(steps - steps[:, None]).abs() * rates[:, None, None]).clamp(min=-16)
        bias = bias.expand(tokens.shape[0], -1, -1, -1)
        return bias if valid is None else bias.masked_fill(~valid[:, None, None], -torch.inf)
