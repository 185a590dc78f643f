"""Taking some of a trained encoder's heads, as a stock token classifier."""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass
from typing import Any

from transformers import AutoModelForTokenClassification, AutoTokenizer

from hf_truecase.errors import InputError
from hf_truecase.scripting import option
from hf_truecase.training.initialising import label_maps

from .heads import CLASSES, output_labels


@dataclass
class ExtractingArguments:
    model: str = option(MISSING, "As run_encoder.py saved it.")
    head: str = option(MISSING, "The head to keep.", choices=list(CLASSES))
    output_dir: str = option(MISSING, "For the token classifier.")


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
