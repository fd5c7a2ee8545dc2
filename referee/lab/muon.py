"""The Muon optimiser for convolutions. Torch's own takes only matrices, and works in a precision that CPUs emulate."""

from __future__ import annotations

from typing import Any

import torch

MOMENTUM = 0.95


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    """Steps along the momentum with its singular values evened out, scaled to suit AdamW's learning rates."""

    def __init__(self, filters: list[Any], weight_decay: float) -> None:
        super().__init__(filters, {"lr": 0.0, "weight_decay": weight_decay})

    def step(self) -> None:
        """Filters with as many outputs are handled as one batch, since a GPU's time goes on starting each operation."""
        (group,) = self.param_groups
        for outputs in {len(weight) for weight in group["params"]}:
            weights = [weight for weight in group["params"] if len(weight) == outputs]
            columns = [weight.grad.permute(1, 2, 3, 0).flatten(0, 2) for weight in weights]
            gradients = torch.nn.utils.rnn.pad_sequence(columns, batch_first=True)
            momentum = self.state[weights[0]].setdefault("momentum", torch.zeros_like(gradients))
            momentum.lerp_(gradients, 1 - MOMENTUM)
            directions = _orthogonal(gradients.lerp(momentum, MOMENTUM).mT).mT
            torch._foreach_mul_([weight.data for weight in weights], 1 - group["lr"] * group["weight_decay"])
            for weight, direction, column in zip(weights, directions, columns, strict=True):
                change = direction[: len(column)].unflatten(0, weight.shape[1:]).permute(3, 0, 1, 2)
                weight.data.sub_(change, alpha=group["lr"] * 0.2 * max(column.shape) ** 0.5)


def _orthogonal(matrices: Any) -> Any:
    """Five Newton-Schulz steps, with the coefficients of Keller Jordan's Muon. Padding with zeros changes nothing."""
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = matrices @ matrices.mT
        mixing = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, mixing, matrices, beta=3.4445)
    return matrices
