from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from glos_core.model.config import ModelConfig
from glos_core.model.track import Phase, Segment, build_track
from glos_core.model.vocabulary import Variant, Vocabulary
from glos_core.networks.denoiser import IPA, TAC, Block, Denoiser, TimestepAdaLN
from glos_core.networks.pvqvae import PVQVAE, part_columns

CONFIG = ModelConfig(digits=(3, 4, 5, 2), levels=7, codec_width=16, width=16, layers=2, heads=2)
DIGITS = sum(CONFIG.digits)
VALID = torch.arange(12)[None] < 7
NOISE = 1e-3  # far above float32's rounding, and far below any effect tested here


def randomised(network):
    torch.manual_seed(0)
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.2)
    return network.eval()


@pytest.mark.parametrize(
    "changes", [{}, {"codes": (4, 7, 7, 5), "whole_sentences": True, "fusion": "cross-attention"}, {"ipa": ()}]
)
def test_padding_changes_nothing_in_the_denoiser(changes):
    config = replace(CONFIG, **changes)
    denoiser = randomised(Denoiser(config))
    tokens, condition, t = torch.randint(8, (1, 12, sum(config.part_digits))), torch.randn(1, 12, 16), torch.tensor([9])
    alone = denoiser(tokens[:, :7], t, condition[:, :7])
    torch.testing.assert_close(denoiser(tokens, t, condition, VALID)[:, :7], alone, atol=1e-3, rtol=1e-4)
    assert (denoiser(tokens, t, condition)[:, :7] - alone).abs().max() > 0.1  # steps that are not padding do count


def test_padding_changes_nothing_in_the_codec():
    codec, features = randomised(PVQVAE(CONFIG, 2)), torch.randn(1, 24, 167)
    assert torch.equal(codec.encode(features, VALID)[:, :7], codec.encode(features[:, :14]))
    torch.testing.assert_close(codec(features, VALID)[:, :14], codec(features[:, :14]))


@pytest.mark.parametrize("part", range(4))
def test_each_part_has_its_own_codec(part):
    codec, features = randomised(PVQVAE(CONFIG, 2)), torch.randn(1, 24, 167)
    changed = features.clone()
    changed[..., part_columns(2)[part]] += 1
    differs = (codec(changed) - codec(features)).abs().amax(1)[0] > NOISE
    assert differs.nonzero().flatten().tolist() == sorted(part_columns(2)[part])


@pytest.mark.parametrize(
    ("flows", "reached"),
    [
        (CONFIG.ipa, [[0, 1, 2], [0, 1], [0, 2], []]),
        (("body-to-hands",), [[1, 2], [1], [2], []]),
        (("hands-to-body",), [[0], [0], [0], []]),
        (("body-to-face",), [[3], [], [], [3]]),
    ],
)
def test_ipa_joins_only_the_parts_of_its_flows(flows, reached):
    ipa, x, bias = randomised(IPA(replace(CONFIG, ipa=flows))), torch.randn(4, 1, 5, 16), torch.zeros(1, 2, 5, 5)

    def reached_from(part):
        changed = x.clone()
        changed[part] = torch.randn(1, 5, 16)
        return ((ipa(changed, bias) - ipa(x, bias)).abs().flatten(1).amax(1) > NOISE).nonzero().flatten().tolist()

    assert [reached_from(part) for part in range(4)] == reached


@pytest.mark.parametrize(("fusion", "reached"), [("tac", [3, 4, 5]), ("linear", [4]), ("cross-attention", [*range(9)])])
def test_the_steps_to_which_each_fusion_delivers_a_condition(fusion, reached):
    tac = randomised(Block(replace(CONFIG, fusion=fusion, whole_sentences=True)).tac)
    x, condition, bias = torch.randn(4, 1, 9, 16), torch.randn(1, 9, 16), torch.zeros(1, 2, 9, 9)
    changed = condition.clone()
    changed[:, 4] += 1
    differs = (tac(x, changed, bias, None) - tac(x, condition, bias, None)).abs().amax((0, 1, 3)) > NOISE
    assert differs.nonzero().flatten().tolist() == reached


def test_the_denoiser_is_told_the_time():
    denoiser = randomised(Denoiser(CONFIG))
    tokens, condition = torch.randint(8, (1, 6, DIGITS)), torch.randn(1, 6, 16)
    early, next_to_it, late = (denoiser(tokens, torch.tensor([t]), condition) for t in (1, 2, 30))
    assert (late - early).abs().mean() > 0.1
    assert (late - early).abs().mean() > 5 * (next_to_it - early).abs().mean()


def layer_norm(x):
    return (x - x.mean(-1, keepdim=True)) / (x.var(-1, correction=0, keepdim=True) + 1e-5).sqrt()


@pytest.mark.parametrize("kernel", [1, 3, 5])
def test_tac_is_the_papers_equation(kernel):
    """Section 4.3: Conv1D(LN(X) * (1 + u) + v) for each part, where u and v come from each step's own condition."""
    tac, width = randomised(TAC(replace(CONFIG, tac_kernel=kernel))), CONFIG.width
    x, condition = 3 * torch.randn(4, 2, 9, width) + 1, torch.randn(2, 9, width)
    fused = tac(x, condition, torch.zeros(2, 2, 9, 9), None)
    for part in range(4):
        projected = condition @ tac.scale_and_shift.weight[part] + tac.scale_and_shift.bias[part]
        u, v = 0.2 * projected[..., :width], projected[..., width:]  # docs/model.md explains the 0.2
        modulated = layer_norm(x[part]) * (1 + u) + v
        filters = tac.convolution.weight[part].view(kernel, width, width).permute(2, 1, 0)
        expected = F.conv1d(modulated.mT, filters, tac.convolution.bias[part, 0], padding="same").mT
        torch.testing.assert_close(fused[part], expected, atol=1e-5, rtol=1e-5)


def test_adaln_scales_and_shifts_by_a_quadratic_in_the_time():
    adaln, x, time = randomised(TimestepAdaLN(CONFIG)), torch.randn(4, 2, 5, 16), torch.tensor([0.25, 0.9])
    linear, square = adaln.modulation.weight.T
    for example, t in enumerate(time):
        scale, shift = (adaln.modulation.bias + linear * t + square * t**2).view(2, 4, 1, 16)
        torch.testing.assert_close(adaln(x, time)[:, example], layer_norm(x[:, example]) * (1 + scale) + shift)


def test_a_track_walks_through_each_sign_and_eases_between_them():
    ends = ([0] * 6, [0] * 6)
    vocabulary = Vocabulary([Variant("", 1, *ends), Variant("A", 2, *ends), Variant("B", 4, *ends)])
    # A at its usual length, B at half of its own, and B again. Their vectors are rows 1 to 2 and 3 to 6.
    track = build_track(vocabulary, [Segment(1, 2, 0), Segment(2, 2, 2), Segment(2, 4, 1)])
    phase = Phase(*track.phase.T)
    assert track.vector_rows[:, 0].tolist() == [1, 2, 2, 2, 3, 5, 6, 3, 4, 5, 6]
    assert track.vector_rows[:, 1].tolist() == [2, 2, 3, 3, 4, 6, 3, 4, 5, 6, 6]
    assert track.text_rows[:5].tolist() == [[1, 1], [1, 1], [1, 2], [1, 2], [2, 2]]
    np.testing.assert_allclose(track.blend[:, 0], [0, 0, 5 / 32, 27 / 32, 0.5, 0.5, 0.5, 0, 0, 0, 0])
    assert np.flatnonzero(phase.in_transition).tolist() == [2, 3, 6]
    assert phase.transition_progress[[2, 3, 6]].tolist() == [-0.5, 0.5, 0]
    assert phase.transition_arch[[2, 3, 6]].tolist() == [0.75, 0.75, 1]
    assert phase.transition_length[[2, 3, 6]].tolist() == [-0.5, -0.5, -0.75]
    assert np.flatnonzero(phase.release).tolist() == [6]
    assert phase.speed_up.tolist() == [0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0]
