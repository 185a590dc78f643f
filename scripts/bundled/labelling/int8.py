"""A labeller's products in int8, which a CPU works out about twice as fast as in fp32."""

import torch
from torch import Tensor, nn

_LARGEST_INPUT = 127
# With 8 bits, the sums overflow on processors without VNNI.
_LARGEST_WEIGHT = 63
# oneDNN takes unsigned inputs.
_ZERO_POINT = 128


def _scales(rows: Tensor, largest: int) -> Tensor:
    least, most = rows.amin(-1, keepdim=True), rows.amax(-1, keepdim=True)
    return torch.maximum(-least, most).clamp(min=1e-6) / largest


class _Int8Linear(nn.Module):
    """RoBERTa has a few very large values, which would swamp the rest.

    So what all pieces have in common is multiplied exactly, and what remains of each has a scale of its own.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach()
        scales = _scales(weight, _LARGEST_WEIGHT)
        packed = torch.ops.onednn.qlinear_prepack((weight / scales).round().to(torch.int8), None)
        self._weight = packed, scales[:, 0], torch.zeros(len(weight), dtype=torch.long)
        self._exact = layer

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        common = rows.mean(0)
        rows = rows - common
        scales = _scales(rows, _LARGEST_INPUT)
        rounded = rows.div_(scales).add_(_ZERO_POINT + 0.5).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, _ZERO_POINT, *self._weight, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return products.mul_(scales).add_(self._exact(common)).unflatten(0, inputs.shape[:-1])


def quantise(layers: nn.Module) -> None:
    """Replace each linear layer within `layers`, which must run in fp32 on a CPU."""
    for parent in list(layers.modules()):
        for name, child in parent.named_children():
            if isinstance(child, nn.Linear):
                setattr(parent, name, _Int8Linear(child))
