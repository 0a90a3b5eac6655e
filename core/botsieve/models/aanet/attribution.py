"""What each view, and each request, added to a network's log-odds."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import torch

from botsieve.models.aanet.batches import DEVICE, Batch
from botsieve.models.aanet.network import Actions, Network
from botsieve.models.aanet.vocabulary import MASK, UNKNOWN
from botsieve.models.quality.metrics import Floats

_PATH_POINTS = 16


@torch.no_grad()
def shapley_values(network: Network, embedded: torch.Tensor) -> Floats:
    """Each view's exact Shapley value, by user. A view left out is the typical user's.

    With `base_log_odds`, a row sums to the user's log-odds.
    """
    views = len(network.widths)
    widths = torch.tensor(network.widths, device=DEVICE)
    values = np.zeros((len(embedded), views))
    for coalition in product((False, True), repeat=views):
        own = torch.tensor(coalition, device=DEVICE).repeat_interleave(widths)
        worth = network.tower(torch.where(own, embedded, network.typical)).cpu().numpy()
        size = sum(coalition)
        for view, member in enumerate(coalition):
            # A coalition counts for each view in it, and against each that could have joined it.
            share = 1 / (views * math.comb(views - 1, size - member))
            values[:, view] += (share if member else -share) * worth[:, 0]
    return values


@torch.no_grad()
def base_log_odds(network: Network) -> float:
    return float(network.tower(network.typical))


def position_weights(network: Network, user: Batch) -> Floats:
    """Integrated gradients for each position of one user's sequence.

    The path starts from the same week with every action masked and no gap or movement. The
    context is of the whole week, so it stays as it is and falls to no single request.
    """
    actions = network.views["actions"]
    assert isinstance(actions, Actions)
    masked = torch.where(user.tokens >= UNKNOWN, MASK, user.tokens)
    with torch.no_grad():
        start, end = actions.tokens(masked), actions.tokens(user.tokens)
        context = network.views["context"](user)
    weights = torch.zeros(user.tokens.shape, device=DEVICE)
    # The norms bend the path most near its start, so the points crowd there: t = u³.
    nodes, shares = np.polynomial.legendre.leggauss(_PATH_POINTS)
    for u, share in zip((nodes + 1) / 2, shares / 2, strict=True):
        tokens = torch.lerp(start, end, u**3).requires_grad_()
        motion = (user.motion * u**3).requires_grad_()
        embedded = [
            actions.encode(tokens, user.real)[:, 0],
            network.views["movement"](replace(user, motion=motion)),
            context,
        ]
        score = network.tower(torch.cat(embedded, dim=1))
        by_token, by_motion = torch.autograd.grad(score, [tokens, motion])
        added = (by_token * (end - start)).sum(dim=2) + (by_motion * user.motion).sum(dim=2)
        weights += 3 * u**2 * share * added
    return np.array(weights[0].cpu().tolist())
