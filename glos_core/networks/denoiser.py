"""The denoiser (paper, section 4.3 and figure 4). Features are (parts, batch, steps, width), parts in PARTS' order."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..model.config import PARTS, ModelConfig
from .layers import PartLinear, neighbourhoods, normalise
from .pvqvae import centred

RESIDUAL_GAIN = 0.1


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
    """Each (parts, batch, steps, width); bias (batch, heads, query steps, key steps)."""
    query, key, value = (x.unflatten(-1, (bias.shape[1], -1)).transpose(2, 3) for x in (query, key, value))
    # Written out, as windows this short train several times faster so than through PyTorch's fused CPU kernel.
    scores = (query * query.shape[-1] ** -0.5) @ key.mT + bias.to(query.dtype)
    return (scores.softmax(-1) @ value).transpose(2, 3).flatten(3)


class TimestepAdaLN(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.modulation = nn.Linear(2, 2 * len(PARTS) * config.width)
        nn.init.zeros_(self.modulation.weight)
        nn.init.zeros_(self.modulation.bias)

    def forward(self, x: Tensor, time: Tensor) -> Tensor:
        """time: (batch,), from 0 to 1."""
        modulation = self.modulation(torch.stack([time, time.square()], -1)).view(len(time), 2, len(PARTS), 1, -1)
        scale, shift = modulation.permute(1, 2, 0, 3, 4)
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
    """Inter-part attention: the body attends to both hands, each hand to the body, and the face to nothing."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.project = PartLinear(3, config.width, 3 * config.width)
        self.out = PartLinear(3, config.width, config.width, RESIDUAL_GAIN)

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        query, key, value = (own.split([1, 2]) for own in self.project(normalise(x[:3])).chunk(3, -1))
        hands_key, hands_value = (torch.cat(own[1].split(1), dim=2) for own in (key, value))
        body = attend(query[0], hands_key, hands_value, bias.repeat(1, 1, 1, 2))
        hands = attend(query[1], key[0], value[0], bias)
        return F.pad(self.out(torch.cat([body, hands])), (0, 0, 0, 0, 0, 0, 0, 1))


class TAC(nn.Module):
    """Temporal alignment conditioning: Conv1D(LN(x) * (1 + u) + v), with u and v from the same step's condition."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.kernel = config.tac_kernel
        self.scale_and_shift = PartLinear(len(PARTS), config.width, 2 * config.width, 0.7)
        self.convolution = PartLinear(len(PARTS), self.kernel * config.width, config.width, 0.5)

    def forward(self, x: Tensor, condition: Tensor, valid: Tensor | None) -> Tensor:
        u, v = self.scale_and_shift(condition.expand(len(PARTS), -1, -1, -1)).chunk(2, -1)
        return self.convolution(neighbourhoods(torch.addcmul(v, normalise(x), 1 + 0.2 * u), self.kernel, valid))


class Block(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.adaln, self.attention, self.ipa, self.tac = (
            TimestepAdaLN(config),
            SelfAttention(config),
            IPA(config),
            TAC(config),
        )
        self.feed_forward = nn.Sequential(
            PartLinear(len(PARTS), config.width, 2 * config.width),
            nn.GELU(),
            PartLinear(len(PARTS), 2 * config.width, config.width, RESIDUAL_GAIN),
        )

    def forward(self, x: Tensor, time: Tensor, condition: Tensor, bias: Tensor, valid: Tensor | None) -> Tensor:
        x = x + self.attention(self.adaln(x, time), bias)
        x = x + self.ipa(x, bias)
        x = x + self.tac(x, condition, valid)
        return x + self.feed_forward(normalise(x))


class Denoiser(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.embeddings = nn.ModuleList(nn.Linear(digits + 1, config.width) for digits in config.digits)
        self.blocks = nn.ModuleList(Block(config) for _ in range(config.layers))
        self.heads = nn.ModuleList(nn.Linear(config.width, 2 * digits) for digits in config.digits)
        for weights in self.heads.parameters():
            nn.init.zeros_(weights)

    def forward(self, tokens: Tensor, t: Tensor, condition: Tensor, valid: Tensor | None = None) -> Tensor:
        """tokens (batch, steps, digits), t (batch,), condition (batch, steps, width) -> logits (..., digits, levels).

        Levels are ordered, so digits are embedded by value, and predicted as a centre and a sharpness.
        """
        levels, parts = self.config.levels, list(self.config.digits)
        masked = tokens == levels
        values = centred(tokens, levels).masked_fill(masked, 0).split(parts, -1)
        inputs = [
            torch.cat([own, mask[..., :1]], -1) for own, mask in zip(values, masked.split(parts, -1), strict=True)
        ]
        x = torch.stack([embed(own) for embed, own in zip(self.embeddings, inputs, strict=True)])
        bias = self._attention_bias(tokens, valid)
        for block in self.blocks:
            x = block(x, t / self.config.diffusion_steps, condition, bias, valid)
        with torch.autocast(x.device.type, enabled=False):
            outputs = [head(own.float()).unflatten(-1, (-1, 2)) for head, own in zip(self.heads, x, strict=True)]
        centre, sharpness = torch.cat(outputs, -2).split(1, -1)
        squared = (centred(torch.arange(levels, device=x.device), levels) - centre).square()
        # Without the last term, a centre that strays past the levels has no gradient to bring it back.
        return -(squared + 0.01).sqrt() * (3 * (sharpness / 2).tanh() + 1.5).exp() - squared / 2

    def _attention_bias(self, tokens: Tensor, valid: Tensor | None) -> Tensor:
        """(batch, heads, steps, steps). Each head discounts distance at its own rate; no step has a fixed place."""
        steps = torch.arange(tokens.shape[1], device=tokens.device)
        rates = torch.logspace(0, -3, self.config.heads, base=2, device=tokens.device)
        bias = (-(steps - steps[:, None]).abs() * rates[:, None, None]).clamp(min=-16).expand(len(tokens), -1, -1, -1)
        return bias if valid is None else bias.masked_fill(~valid[:, None, None], -torch.inf)
