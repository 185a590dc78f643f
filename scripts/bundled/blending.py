"""Averaging a tagger's encoder with a kindred one, so that it keeps what both know (Wortsman et al. 2022)."""

from dataclasses import MISSING, dataclass

import torch

from hf_truecase.runtime.identity import Kind
from hf_truecase.runtime.torch_models import load_model
from hf_truecase.scripting import option
from hf_truecase.training.tagger.building import encoder_of


@dataclass
class BlendingArguments:
    model: str = option(MISSING, "A tagger of ours. The result has its settings.")
    other: str = option(MISSING, "Another tagger, or an encoder as run_encoder.py saved it.")
    share: float = option(MISSING, "The other's share.")
    output_dir: str = option(MISSING, "For the tagger.")


@torch.no_grad()
def blend(arguments: BlendingArguments) -> None:
    """Average a tagger's encoder with another model's."""
    tagger, tokenizer = load_model(arguments.model, Kind.TAGGER)
    other = encoder_of(load_model(arguments.other, Kind.TAGGER)[0])
    for name, weight in encoder_of(tagger).named_parameters():
        weight.lerp_(other.get_parameter(name), arguments.share)
    tagger.save_pretrained(arguments.output_dir)
    tokenizer.save_pretrained(arguments.output_dir)
