import itertools

import numpy as np
import pytest
import torch

from glos_core.networks.diffusion import MaskAndReplace

K, T, RATE = 4, 5, 0.3
PROCESS = MaskAndReplace(K, T, RATE)


def one_step(t):
    """Q_t as rows of (from, to), written out from the schedule's definition."""
    gamma = 1 / (T - t + 1)
    kept = (1 - RATE * t / T) / (1 - RATE * (t - 1) / T)
    matrix = np.zeros((K + 1, K + 1))
    matrix[:K, :K] = (1 - gamma) * (kept * np.eye(K) + (1 - kept) / K)
    matrix[:K, K], matrix[K, K] = gamma, 1
    return matrix


def between(s, t):
    return np.linalg.multi_dot([np.eye(K + 1), np.eye(K + 1), *map(one_step, range(s + 1, t + 1))])


def brute_posterior(clean, noisy, s, t):
    return sum(clean[k] * between(0, s)[k] * between(s, t)[:, noisy] / between(0, t)[k, noisy] for k in range(K))


def digit(value):
    return torch.tensor([[[value]]])


@pytest.mark.parametrize(("s", "t"), list(itertools.combinations(range(T + 1), 2)))
def test_posterior_equals_the_transition_matrices(s, t):
    clean = np.random.default_rng(s * T + t).dirichlet(np.ones(K))
    for noisy in range(K + 1) if t < T else [K]:
        ours = PROCESS.posterior(
            torch.tensor(clean).view(1, 1, 1, K), digit(noisy), torch.tensor([s]), torch.tensor([t])
        )
        np.testing.assert_allclose(ours.flatten(), brute_posterior(clean, noisy, s, t), atol=1e-6)


@pytest.mark.parametrize("t", range(1, T + 1))
def test_corruption_follows_the_matrices(t):
    torch.manual_seed(t)
    clean = torch.full((1, 40000, 1), 2)
    noisy = PROCESS.corrupt(clean, torch.tensor([t]), torch.rand(clean.shape))
    np.testing.assert_allclose(noisy.flatten().bincount(minlength=K + 1) / 40000, between(0, t)[2], atol=0.01)


def test_the_bound_is_a_bound_and_sums_the_divergences():
    logits, clean = torch.tensor([0.3, -1, 1.2, 0], dtype=torch.float64).view(1, 1, 1, K), 1
    bound, expected, reached = 0, 0, np.eye(K + 1)[K]
    for t in range(T, 0, -1):
        reverse = np.zeros((K + 1, K + 1))
        for noisy in np.flatnonzero(between(0, t)[clean]):
            belief = PROCESS.belief(logits, digit(noisy), torch.tensor([t]))
            chance = between(0, t)[clean, noisy]
            bound += (
                chance * PROCESS.variational_bound(belief, digit(clean), digit(noisy), torch.tensor([t])).item() / T
            )
            reverse[noisy] = brute_posterior(belief.flatten().numpy(), noisy, t - 1, t)
            true = brute_posterior(np.eye(K)[clean], noisy, t - 1, t)
            expected += chance * sum(p * np.log(p / q) for p, q in zip(true, reverse[noisy], strict=True) if p)
        reached = reached @ reverse
    assert bound == pytest.approx(expected, abs=1e-5)
    assert bound == pytest.approx(-np.log(reached[clean]), abs=1e-5)  # tight, as these beliefs obey Bayes's rule


def test_draws_follow_their_distribution():
    torch.manual_seed(0)
    wanted = torch.tensor([0.1, 0, 0.4, 0.2, 0.3])
    drawn = PROCESS.draw(wanted.expand(40000, -1), torch.rand(40000), torch.rand(40000))
    np.testing.assert_allclose(drawn.bincount() / 40000, wanted, atol=0.01)
    assert not (drawn == 1).any()
