"""Layers that both models use."""

import torch
from torch import Tensor, nn
from transformers import initialization

IGNORED = -100


def gather_rows(values: Tensor, index: Tensor) -> Tensor:
    """Pick from `values` [batch, n, size] by `index` [batch, m], giving [batch, m, size]."""
    offsets = torch.arange(values.size(0), device=values.device).unsqueeze(1) * values.size(1)
    return nn.functional.embedding(index + offsets, values.flatten(0, 1))


class Dropout(nn.Dropout):
    """On a CPU, random numbers are much of a small model's step. This takes four decisions from each."""

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and values.is_cpu and 0 < self.p < 1):
            return super().forward(values)
        bits = torch.empty((values.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: values.numel()].view(values.shape)
        return values * (draws >= int(self.p * 2**16) - 2**15).to(values.dtype).div_(1 - self.p)


class BiLSTM(nn.Module):
    """A stacked BiLSTM whose output does not depend on padding.

    Each row is reversed within its own length for the backward pass. Unlike a packed sequence, that keeps the fused
    CPU kernels and exports to ONNX.
    """

    def __init__(self, input_size: int, hidden_size: int, layers: int, dropout: float) -> None:
        super().__init__()
        sizes = [input_size] + [2 * hidden_size] * (layers - 1)
        self.forwards = nn.ModuleList(nn.LSTM(size, hidden_size) for size in sizes)
        self.backwards = nn.ModuleList(nn.LSTM(size, hidden_size) for size in sizes)
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        rows, steps = (torch.arange(states.size(axis), device=states.device) for axis in (0, 1))
        reversal = (mask.sum(1) - 1 - steps.unsqueeze(1)).clamp(min=0) * states.size(0) + rows

        def reverse(values: Tensor) -> Tensor:
            return nn.functional.embedding(reversal, values.flatten(0, 1))

        states = states.transpose(0, 1)  # The kernels take steps first, and would turn each layer's input and output.
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            behind = reverse(backwards(reverse(states))[0])
            states = self.dropout(torch.cat([forwards(states)[0], behind], dim=-1))
        return states.transpose(0, 1)


def initialise(module: nn.Module) -> None:
    """Scale weights to a layer's size. Transformers' fixed 0.02 is too small for shallow recurrent models."""
    if isinstance(module, nn.Embedding):
        initialization.normal_(module.weight, std=0.5)
    elif isinstance(module, (nn.Linear, nn.Conv1d, nn.LSTM)):
        for name, parameter in module.named_parameters():
            if name.startswith("bias"):
                initialization.zeros_(parameter)
            else:
                initialization.xavier_uniform_(parameter)
