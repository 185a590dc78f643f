"""Evening out the channels of a large encoder's activations before they are quantised, as SmoothQuant does.

A few channels of each layer norm's output are far larger than the rest, and would take all of int8's range. So they are
divided by a factor, and the weights that read them are multiplied by it.
"""

from collections.abc import Callable
from functools import partial

import torch

# For a linear layer's weight, by its name: the channels of its input that are divided, each with its factor.
Factors = dict[str, list[tuple[int, float]]]

_AFTER_LAYER_NORM = ("query", "intermediate.dense")
_LEAST_FACTOR = 1.25


def smoothing_factors(model: torch.nn.Module, run_samples: Callable[[], object]) -> Factors:
    """Watch the model's activations while `run_samples` runs it. A factor is the root of a channel's relative peak."""
    peaks: dict[str, torch.Tensor] = {}

    def watch(name: str, layer: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
        own = inputs[0].abs().flatten(0, -2).amax(0)
        peaks[name] = torch.maximum(peaks.get(name, own), own)

    layers = [(name, layer) for name, layer in model.named_modules() if name.endswith(_AFTER_LAYER_NORM)]
    hooks = [layer.register_forward_pre_hook(partial(watch, name)) for name, layer in layers]
    try:
        run_samples()
    finally:
        for hook in hooks:
            hook.remove()
    factors: Factors = {}
    for name, peak in peaks.items():
        by_channel = (peak / peak.median().clamp(min=1e-6)).sqrt().tolist()
        factors[f"{name}.weight"] = [
            (index, round(own, 2)) for index, own in enumerate(by_channel) if own > _LEAST_FACTOR
        ]
    return factors
