"""Makes the encoder faster by removing the feed-forward units that the others can best stand in for."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from inference.training import fit
from inference.training.network import Network
from inference.training.passages import Passage

_DAMPING, _AT_ONCE = 1e-3, 8


@torch.no_grad()
def narrow(network: Network, sample: Sequence[Passage], width: int) -> None:
    """Leaves each layer `width` units, refitted by least squares to give what all of them gave on `sample`."""
    for layer, moments in zip(network.encoder.encoder.layer, _moments(network, sample), strict=True):
        _narrow_layer(layer, moments, width)
    network.encoder.config.intermediate_size = width


def _moments(network: Network, sample: Sequence[Passage]) -> Tensor:
    """For each layer, the sums of the products of its units, with a last unit that is always 1."""
    layers, size = network.encoder.encoder.layer, network.encoder.config.intermediate_size + 1
    moments = torch.zeros(len(layers), size, size)

    def add(number: int, _module: nn.Module, _inputs: object, units: Tensor) -> None:
        padded = nn.functional.pad(units, (0, 1), value=1)
        moments[number].addmm_(padded.T, padded)

    hooks = [layer.intermediate.register_forward_hook(partial(add, number)) for number, layer in enumerate(layers)]
    network.eval()
    for first in range(0, len(sample), 8):
        fit.encode(network, list(sample[first : first + 8]))
    for hook in hooks:
        hook.remove()
    return moments


def _narrow_layer(layer: Any, moments: Tensor, width: int) -> None:
    """Optimal Brain Surgeon (Hassibi and Stork 1993), on whole units."""
    into, out = layer.intermediate.dense, layer.output.dense
    weights = torch.cat([out.weight, out.bias[:, None]], 1).double()
    inverse = torch.linalg.inv(moments.double() + _DAMPING * moments.diag().mean() * torch.eye(len(moments)))
    kept = torch.ones(len(moments) - 1, dtype=torch.bool)
    scale = layer.output.LayerNorm.weight[:, None].double()
    while (excess := int(kept.sum()) - width) > 0:
        cost = ((weights * scale).square().sum(0) / inverse.diag())[:-1].masked_fill(~kept, torch.inf)
        gone = cost.topk(min(excess, _AT_ONCE), largest=False).indices
        shares = torch.linalg.solve(inverse[gone][:, gone], inverse[gone])
        weights.addmm_(weights[:, gone], shares, alpha=-1)
        inverse.addmm_(inverse[:, gone], shares, alpha=-1)
        kept[gone] = False
    into.weight, into.bias = nn.Parameter(into.weight[kept]), nn.Parameter(into.bias[kept])
    out.weight, out.bias = nn.Parameter(weights[:, :-1][:, kept].float()), nn.Parameter(weights[:, -1].float())
