import pytest
import torch

from glos_core.model.config import ModelConfig
from glos_core.networks.denoiser import IPA, TAC, Denoiser
from glos_core.networks.pvqvae import PVQVAE, part_columns

CONFIG = ModelConfig(digits=(3, 4, 5, 2), levels=7, codec_width=16, width=16, layers=2, heads=2)
DIGITS = sum(CONFIG.digits)
VALID = torch.arange(12)[None] < 7


def randomised(network):
    torch.manual_seed(0)
    for weights in network.parameters():
        torch.nn.init.normal_(weights, std=0.2)
    return network.eval()


def test_padding_changes_nothing_in_the_denoiser():
    denoiser = randomised(Denoiser(CONFIG))
    tokens, condition, t = torch.randint(8, (1, 12, DIGITS)), torch.randn(1, 12, 16), torch.tensor([9])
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


def test_ipa_joins_each_hand_to_the_body_only():
    ipa, x, bias = randomised(IPA(CONFIG)), torch.randn(4, 1, 5, 16), torch.zeros(1, 2, 5, 5)

    def reached_from(part):
        changed = x.clone()
        changed[part] = torch.randn(1, 5, 16)
        return (ipa(changed, bias) != ipa(x, bias)).flatten(1).any(1).nonzero().flatten().tolist()

    assert [reached_from(part) for part in range(4)] == [[0, 1, 2], [0, 1], [0, 2], []]


def test_tac_delivers_a_condition_to_its_own_step_and_its_neighbours():
    tac, x, condition = randomised(TAC(CONFIG)), torch.randn(4, 1, 9, 16), torch.randn(1, 9, 16)
    changed = condition.clone()
    changed[:, 4] += 1
    differs = (tac(x, changed, None) != tac(x, condition, None)).any(-1).any(0)[0]
    assert differs.nonzero().flatten().tolist() == [3, 4, 5]


def test_the_denoiser_is_told_the_time():
    denoiser = randomised(Denoiser(CONFIG))
    tokens, condition = torch.randint(8, (1, 6, DIGITS)), torch.randn(1, 6, 16)
    assert not torch.allclose(*(denoiser(tokens, torch.tensor([t]), condition) for t in (1, 30)))
