"""Setting up a model to train: its config from the options, and its weights from a trained one."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForTokenClassification

from ..errors import InputError
from ..models.tag_labels import label_sources
from ..runtime.adapters import is_adapter
from ..runtime.checkpoints import local_folder
from ..runtime.identity import Kind, has_token_head, kind_of, labels_of, read_config
from ..runtime.torch_models import load_adapter, load_model, load_part, load_tokenizer, piece_limit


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


def load_start(name: str, kind: Kind) -> tuple[Any, Any]:
    """Load a model to fine-tune, and its tokenizer. An adapter is not merged in, as it goes on training itself."""
    folder = local_folder(name)
    if is_adapter(folder):
        return load_adapter(folder, kind, "float32", merge=False), load_tokenizer(folder)
    return load_model(name, kind)


@torch.no_grad()
def _relabel(model: Any, labels: Sequence[str]) -> None:
    """Give a stock token classifier other labels. Those that it had keep their weights, and new ones start small."""
    old, old_labels = model.classifier, labels_of(model.config.to_dict())
    model.classifier = torch.nn.Linear(old.in_features, len(labels))
    model.classifier.weight.normal_(0, 0.02)
    model.classifier.bias.zero_()
    shares = torch.from_numpy(label_sources(old_labels, labels))
    inherits = torch.tensor([label in old_labels or label[:2] in ("B-", "I-") for label in labels]) & shares.any(1)
    for weight, trained in zip(model.classifier.parameters(), old.parameters(), strict=True):
        weight[inherits] = (shares @ trained)[inherits]
    model.num_labels = len(labels)
    model.config.update(label_maps(labels))


def load_stock_start(name: str, labels: Sequence[str], dropout: float | None) -> tuple[Any, Any]:
    """Load an encoder, a stock token classifier or an adapter as a classifier for `labels`, with its tokenizer."""
    folder = local_folder(name)
    stored = read_config(folder)
    if is_adapter(folder) or (has_token_head(stored) and stored.get("id2label")):
        model, tokenizer = load_start(name, kind_of(folder))
        _relabel(model, labels)
    else:
        config = load_part(AutoConfig, folder, **label_maps(labels))
        options = {"config": config, "dtype": torch.float32, "ignore_mismatched_sizes": True}
        model, tokenizer = load_part(AutoModelForTokenClassification, folder, **options), load_tokenizer(folder)
    if dropout is not None:
        set_dropout(model.config, dropout)
        for layer in model.modules():
            if isinstance(layer, torch.nn.Dropout):
                layer.p = dropout
    tokenizer.model_max_length = piece_limit(model, tokenizer)
    return model, tokenizer


def encoder_of(model: Any) -> Any:
    """Return the encoder of a stock model, or that of our tagger, where it may be None."""
    return getattr(model, "encoder", None) if model.base_model is model else model.base_model


def freeze_lowest_layers(encoder: Any, count: int) -> None:
    """With the embeddings frozen too, no gradient is computed below the first layer that trains."""
    depth = encoder.config.num_hidden_layers if encoder else 0
    stacks = [part for part in encoder.modules() if isinstance(part, torch.nn.ModuleList)] if encoder else []
    layers = next((stack for stack in stacks if len(stack) == depth), None)
    if layers is None or not 0 <= count <= depth:
        raise InputError(f"frozen_layers needs an encoder, and must be between 0 and its {depth} layers")
    for part in (getattr(encoder, "embeddings", encoder.get_input_embeddings()), layers[:count]):
        part.requires_grad_(False)
