"""Setting up a model to train: its config from the options, and its weights from a trained one."""

from collections.abc import Sequence
from typing import Any

import torch


@torch.no_grad()
def inherit_weights(model: torch.nn.Module, trained: torch.nn.Module) -> None:
    """Inputs come and go at a layer's last columns. New ones get weights of zero, so they change nothing at first."""
    sources = trained.state_dict()
    for name, weight in model.state_dict().items():
        if name in sources:
            shared = tuple(map(slice, map(min, weight.shape, sources[name].shape)))
            weight.zero_()[shared] = sources[name][shared]


def shared_settings(arguments: object, config: type) -> dict[str, Any]:
    """The options that are settings of the model too."""
    return {name: value for name, value in vars(arguments).items() if name in config.__annotations__}


def label_maps(labels: Sequence[str]) -> dict[str, Any]:
    """As a config takes them."""
    return {"id2label": dict(enumerate(labels)), "label2id": {label: index for index, label in enumerate(labels)}}


def set_dropout(config: Any, rate: float | None) -> Any:
    """Of each layer of an encoder that has any."""
    if config is not None and rate is not None:
        config.update({name: rate for name, old in vars(config).items() if "dropout" in name and old})
    return config
