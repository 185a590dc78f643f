"""Going on from a trained model, in one that may read more inputs."""

import torch


@torch.no_grad()
def inherit_weights(model: torch.nn.Module, trained: torch.nn.Module) -> None:
    """New inputs are a layer's last columns, and get weights of zero. So `model` starts out as good as `trained`."""
    targets = model.state_dict()
    for name, weight in trained.state_dict().items():
        targets[name].zero_()[tuple(map(slice, weight.shape))] = weight
