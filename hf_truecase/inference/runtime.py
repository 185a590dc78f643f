"""A loaded model as the flows see it, whichever back end does the arithmetic."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..models.decoding import Decoder

if TYPE_CHECKING:
    from tokenizers import Tokenizer

# The computations that a back end offers. A model has those that suit it.
CHARACTERS = "characters"  # A character truecaser's logits.
WORDS = "words"  # A word truecaser's chance of each word class.
SPELLING = "spelling"  # A word truecaser's logit of a capital, for each character of a mixed word.
TAGS = "tags"  # A tagger's scores for each piece, before any CRF.


@dataclass
class Runtime:
    """
    Attributes:
        run: Takes the name of a computation and its zero-padded inputs.
        batch_room: How many words or pieces to put in a batch. With 0, each window runs alone.
        threads: How many batches to run at once; None for one on each core.
        featuriser: None for a tagger that is not ours.
        tokenizer: A tagger's. It cuts text to what the model can read, and never pads.
        decoder: A tagger's CRF, if it has one.
    """

    name: str
    config: Mapping[str, Any]
    backend: str
    run: Callable[[str, Mapping[str, np.ndarray]], np.ndarray]
    batch_room: int
    threads: int | None
    featuriser: Any
    tokenizer: "Tokenizer | None" = None
    decoder: Decoder | None = None
    lowercases: bool = False


def labels_of(config: Mapping[str, Any]) -> list[str]:
    by_id = {int(index): label for index, label in config["id2label"].items()}
    return [by_id[index] for index in sorted(by_id)]


def piece_tokenizer(stored: str, piece_limit: int) -> "Tokenizer":
    """A tokenizer of the flow's own. Transformers changes its one's settings on each call, which threads trip over."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(stored)
    tokenizer.no_padding()
    tokenizer.enable_truncation(piece_limit)
    tokenizer.encode_special_tokens = True  # A `[SEP]` in a user's text is text.
    return tokenizer
