"""A small Levenberg-Marquardt solver for many independent problems at once."""

from collections.abc import Callable

import numpy as np

Residuals = Callable[[np.ndarray], np.ndarray]  # (trials, problems, unknowns) -> (trials, problems, residuals)
NUDGE = 1e-5
DAMPINGS = np.array([0.01, 0.3, 5.0, 100.0])
SETTLED = 2e-3  # a share of the cost: a step that gains less ends the search


def least_squares(
    residuals_near: Callable[[np.ndarray], Residuals],
    start: np.ndarray,
    limits: np.ndarray,
    longest_steps: np.ndarray,
    iterations: int,
) -> np.ndarray:
    """The values (problems, unknowns), near `start`, that make the sum of the squared residuals least.

    residuals_near: gives the residuals that hold near some values, so that it can look up collisions once a step.
    limits: (2, unknowns), lowest and highest. longest_steps: (unknowns,), short enough to jump over no obstacle.
    """
    values = start.clip(*limits)
    problems, identity = np.arange(len(values)), np.eye(values.shape[1])
    nudges = NUDGE * np.vstack([0 * longest_steps, identity * longest_steps])[:, None]
    for _ in range(iterations):
        residuals = residuals_near(values)
        nudged = residuals(values + nudges)
        jacobian = ((nudged[1:] - nudged[0]) / NUDGE).swapaxes(0, 1)
        gradient = jacobian @ nudged[0][..., None]
        blocked = np.where(gradient[..., 0] > 0, values <= limits[0], values >= limits[1])[..., None]
        jacobian, gradient = np.where(blocked, 0, jacobian), np.where(blocked, 0, gradient)
        curvature = jacobian @ jacobian.swapaxes(1, 2) + 0.02 * DAMPINGS[:, None, None, None] * identity
        steps = -np.linalg.solve(curvature, np.broadcast_to(gradient, (len(DAMPINGS), *gradient.shape)))[..., 0]
        steps /= np.abs(steps).max(-1, keepdims=True).clip(1)
        steps = np.concatenate([0 * steps[:1], steps, 0.3 * steps[1:3], 0.08 * steps[1:2]])
        trials = (values + steps * longest_steps).clip(*limits)
        costs = (residuals(trials) ** 2).sum(-1)
        values = trials[costs.argmin(0), problems]
        if (costs[0] - costs.min(0) < SETTLED * costs[0] + 1e-5).all():
            break
    return np.asarray(values)
