"""Going on from a trained model, in one that may read more inputs or fewer."""

import torch


@torch.no_grad()
def inherit_weights(model: torch.nn.Module, trained: torch.nn.Module) -> None:
    """Inputs come and go at a layer's last columns. New ones get weights of zero, so they change nothing at first."""
    sources = trained.state_dict()
    for name, weight in model.state_dict().items():
        if name in sources:
            shared = tuple(map(slice, map(min, weight.shape, sources[name].shape)))
            weight.zero_()[shared] = sources[name][shared]
