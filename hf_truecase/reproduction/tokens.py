"""The papers tag a corpus's own tokens. Our tagger's words can be smaller, so a run joins them again.

It matters on WNUT17. Its train split has `@name` as one token, tagged O, and its test split has `@` and then `name`,
often an entity. Split at punctuation, the two look alike.
"""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..models.featurisers import PAD_ID
from ..models.layers import IGNORED
from .fitting import Batch


def by_token(batch: Batch) -> Batch:
    """A batch in which each word is a whole token. A token starts at each word that has a label."""
    is_word = batch["word_lengths"] > 0
    is_first = is_word & (batch["labels"].gather(1, batch["word_pieces"]) != IGNORED)
    numbers = is_first.cumsum(1)
    fields: dict[str, list[Tensor]] = {"word_pieces": [], "word_starts": [], "word_lengths": []}
    for row, firsts in enumerate(is_first):
        starts = batch["word_starts"][row, firsts]
        end = (batch["word_starts"][row] + batch["word_lengths"][row]).max()
        fields["word_pieces"].append(batch["word_pieces"][row, firsts])
        fields["word_starts"].append(starts)
        fields["word_lengths"].append(torch.cat([starts[1:] - 1, end[None]]) - starts)
    joined = {name: pad_sequence(rows, batch_first=True) for name, rows in fields.items()}
    joined["word_index"] = nn.functional.pad(numbers, (1, 0)).gather(1, batch["word_index"])
    if "static_ids" in batch:
        rows, words = (is_word & (numbers > 0)).nonzero(as_tuple=True)
        places = words - (torch.arange(is_first.size(1)) * is_first).cummax(1).values[rows, words]
        joined["static_ids"] = torch.full((*joined["word_starts"].shape, int(places.max()) + 1), PAD_ID)
        joined["static_ids"][rows, numbers[rows, words] - 1, places] = batch["static_ids"][rows, words]
    return {**batch, **joined}


class TokenVectors(nn.Module):
    """The mean of the static vectors of a token's words, from ids [batch, tokens, words]."""

    def __init__(self, table: nn.Embedding) -> None:
        super().__init__()
        self.table = table

    def forward(self, ids: Tensor) -> Tensor:
        means = nn.functional.embedding_bag(ids.flatten(0, 1), self.table.weight, padding_idx=PAD_ID)
        return means.unflatten(0, ids.shape[:2])
