"""Taking a part of a trained model: some of an encoder's heads, or a tagger's encoder."""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass
from typing import Any

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from hf_truecase.errors import InputError
from hf_truecase.runtime.identity import Kind
from hf_truecase.runtime.torch_models import load_model
from hf_truecase.scripting import option
from hf_truecase.training.initialising import label_maps

from .heads import CLASSES, output_labels


@dataclass
class ExtractingArguments:
    model: str = option(MISSING, "As run_encoder.py saved it.")
    head: str = option(MISSING, "The head to keep.", choices=list(CLASSES))
    output_dir: str = option(MISSING, "For the token classifier.")


@dataclass
class TaggerEncoderArguments:
    models: list[str] = option(MISSING, "Taggers of ours. Several must have been trained on from the same one.")
    output_dir: str = option(MISSING, "For the encoder.")
    base: str = option("sentence-transformers/all-MiniLM-L6-v2", "The first start, for its stock tokenizer.")


def with_heads(folder: str, heads: Sequence[str]) -> Any:
    """Its labels are the classes of each of those heads in turn."""
    model = AutoModelForTokenClassification.from_pretrained(folder)
    known, wanted = model.config.label2id, output_labels(heads)
    if not {*wanted} <= {*known}:
        raise InputError(f"{folder}: was not trained with the heads {', '.join(heads)}")
    for weight in model.classifier.parameters():
        weight.data = weight.data[[known[label] for label in wanted]]
    model.config.update(label_maps([name for head in heads for name in CLASSES[head]]))
    return model


def extract_head(arguments: ExtractingArguments) -> None:
    """Save a trained encoder with one of its heads, for a tagger to start from."""
    with_heads(arguments.model, [arguments.head]).save_pretrained(arguments.output_dir)
    AutoTokenizer.from_pretrained(arguments.model).save_pretrained(arguments.output_dir)


def extract_encoder(arguments: TaggerEncoderArguments) -> None:
    """Save the mean of taggers' encoders as a stock model, for an encoder's run to start from."""
    encoders = [load_model(name, Kind.TAGGER)[0].encoder for name in arguments.models]
    for weights in zip(*(encoder.parameters() for encoder in encoders), strict=True):
        weights[0].data = torch.stack(weights).mean(0)
    encoders[0].save_pretrained(arguments.output_dir)
    AutoTokenizer.from_pretrained(arguments.base).save_pretrained(arguments.output_dir)
