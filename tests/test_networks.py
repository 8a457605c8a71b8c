from dataclasses import replace

import pytest
import torch

from glos_core.model.config import ModelConfig
from glos_core.networks.denoiser import IPA, Block, Denoiser
from glos_core.networks.pvqvae import PVQVAE, part_columns

CONFIG = ModelConfig(digits=(3, 4, 5, 2), levels=7, codec_width=16, width=16, layers=2, heads=2)
DIGITS = sum(CONFIG.digits)
VALID = torch.arange(12)[None] < 7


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
    assert not torch.allclose(denoiser(tokens, t, condition)[:, :7], alone, atol=0.1)


def test_padding_changes_nothing_in_the_codec():
    codec, features = randomised(PVQVAE(CONFIG, 2)), torch.randn(1, 24, 167)
    assert torch.equal(codec.encode(features, VALID)[:, :7], codec.encode(features[:, :14]))
    torch.testing.assert_close(codec(features, VALID)[:, :14], codec(features[:, :14]))


@pytest.mark.parametrize("part", range(4))
def test_each_part_has_its_own_codec(part):
    codec, features = randomised(PVQVAE(CONFIG, 2)), torch.randn(1, 24, 167)
    changed = features.clone()
    changed[..., part_columns(2)[part]] += 1
    differs = (codec(changed) != codec(features)).any(1)[0]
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
        return (ipa(changed, bias) != ipa(x, bias)).flatten(1).any(1).nonzero().flatten().tolist()

    assert [reached_from(part) for part in range(4)] == reached


@pytest.mark.parametrize(("fusion", "reached"), [("tac", [3, 4, 5]), ("linear", [4]), ("cross-attention", [*range(9)])])
def test_the_steps_to_which_each_fusion_delivers_a_condition(fusion, reached):
    tac = randomised(Block(replace(CONFIG, fusion=fusion, whole_sentences=True)).tac)
    x, condition, bias = torch.randn(4, 1, 9, 16), torch.randn(1, 9, 16), torch.zeros(1, 2, 9, 9)
    changed = condition.clone()
    changed[:, 4] += 1
    differs = (tac(x, changed, bias, None) != tac(x, condition, bias, None)).any(-1).any(0)[0]
    assert differs.nonzero().flatten().tolist() == reached


def test_the_denoiser_is_told_the_time():
    denoiser = randomised(Denoiser(CONFIG))
    tokens, condition = torch.randint(8, (1, 6, DIGITS)), torch.randn(1, 6, 16)
    assert not torch.allclose(*(denoiser(tokens, torch.tensor([t]), condition) for t in (1, 30)))
