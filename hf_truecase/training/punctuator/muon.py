"""Muon for an encoder's weight matrices and AdamW for the rest, as the one optimiser that a `Trainer` takes."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn

_MIN_MATRIX_SIDE = 16


class MuonWithAdamW(torch.optim.Optimizer):
    def __init__(self, model: nn.Module, learning_rate: float, weight_decay: float) -> None:
        matrices = [
            layer.weight
            for layer in model.modules()
            if isinstance(layer, nn.Linear) and min(layer.weight.shape) >= _MIN_MATRIX_SIDE
        ]
        taken = set(map(id, matrices))
        rest = [weight for weight in model.parameters() if id(weight) not in taken]
        self.parts = (
            torch.optim.Muon(matrices, learning_rate, weight_decay, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, learning_rate, weight_decay=0.0, fused=True),
        )
        super().__init__([part.param_groups[0] for part in self.parts], {})

    def step(self, closure: Callable[[], float] | None = None) -> Any:
        # The schedule and a resumed checkpoint change this object's groups and state, so the parts are lent them.
        for part, group in zip(self.parts, self.param_groups, strict=True):
            part.param_groups, part.state = [group], self.state
            part.step()
