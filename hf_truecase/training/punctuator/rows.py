"""A punctuator's training rows, each packed with passages that cannot attend to each other, and their batches."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor
from transformers import TrainerCallback, TrainerState, TrainingArguments

from ...models.layers import IGNORED
from .corpus import Source
from .labels import Labeller
from .passages import TrainingPassage, draw_passage
from .tokens import WordEncoder

# These models take positions and a mask with four axes, which packing needs. Any other gets one passage in a row.
PACKABLE_MODELS = ("bert", "roberta", "xlm-roberta", "modernbert")
WORDS_PER_TOKEN = 0.75
_CHARACTERS_PER_TOKEN = 4.8
_LEAST_ROOM = 12
# In use, a word this near a window's cut is answered by the next window, so it is masked from the loss.
_MASKED_AFTER_CUT, _MASKED_BEFORE_CUT = 1, 3
# Some passages skip ahead after their first position, so that the positions beyond a row's length are trained too.
_SKIPPING = 0.1
_HIDDEN = -1e4

Row = dict[str, Tensor]


@dataclass(eq=False)
class Rows(torch.utils.data.Dataset[Row], TrainerCallback):
    """Rows that follow from their index and the epoch alone, so any worker can make one, and a run can resume.

    Attributes:
        weights: How often each source is drawn from.
        positions: How many positions the model has.
    """

    sources: Sequence[Source]
    weights: Sequence[float]
    labeller: Labeller
    encoder: WordEncoder
    row_length: int
    positions: int
    count: int
    seed: int
    packs: bool = True
    epoch: int = 0

    def __post_init__(self) -> None:
        self._summed_weights = list(accumulate(self.weights))
        self.words_per_row = self.row_length * WORDS_PER_TOKEN

    def __len__(self) -> int:
        return self.count

    def on_epoch_begin(self, args: TrainingArguments, state: TrainerState, *_: object, **__: object) -> None:
        self.epoch = int(state.epoch or 0)

    def _encode(self, passage: TrainingPassage, room: int, rng: random.Random) -> tuple[list[int], list[list[int]]]:
        """Return the token ids and labels of as many of a passage's words as fit in `room` tokens."""
        words, is_cut = [], passage.cut_end
        room -= 2
        for index, labelled in enumerate(self.labeller.label(passage, rng)):
            word = self.encoder.encode(labelled, follows_space=index > 0)
            if word is None:
                continue
            room -= len(word.ids)
            if room < 0:
                is_cut = True
                break
            words.append(word)
        scored = range(_MASKED_AFTER_CUT * passage.cut_start, len(words) - _MASKED_BEFORE_CUT * is_cut)
        masked = [IGNORED] * len(self.encoder.heads)
        ids, labels = [self.encoder.opening_id], [masked]
        for index, word in enumerate(words):
            ids += word.ids
            labels += word.labels if index in scored else [masked] * len(word.ids)
        return [*ids, self.encoder.closing_id], [*labels, masked]

    def __getitem__(self, index: int) -> Row:
        if index >= self.count:
            raise IndexError(index)
        rng = random.Random(f"{self.seed} {self.epoch} {index}")
        row = {name: torch.zeros(self.row_length, dtype=torch.long) for name in ("position_ids", "passage_ids")}
        row["input_ids"] = torch.full((self.row_length,), self.encoder.pad_id)
        row["labels"] = torch.full((self.row_length, len(self.encoder.heads)), IGNORED)
        start, noise = 0, self.labeller.noise
        while not start or (self.packs and self.row_length - start >= _LEAST_ROOM):
            room = self.row_length - start
            (source,) = rng.choices(self.sources, cum_weights=self._summed_weights)
            passage = draw_passage(source, int(room * _CHARACTERS_PER_TOKEN), noise.short, noise.questions, rng)
            ids, labels = self._encode(passage, room, rng)
            end = start + len(ids)
            skip = rng.randint(0, self.positions - self.row_length) if rng.random() < _SKIPPING else 0
            row["input_ids"][start:end] = torch.tensor(ids)
            row["labels"][start:end] = torch.tensor(labels)
            row["position_ids"][start + 1 : end] = torch.arange(1, len(ids)) + skip
            row["passage_ids"][start:end] = start + 1
            start = end
        return row


@dataclass
class PackedCollator:
    """Stacks rows into the inputs of a stock token classifier whose config is `config`."""

    config: Any

    def __call__(self, rows: list[Row]) -> dict[str, Any]:
        batch: dict[str, Any] = torch.utils.data.default_collate(rows)
        passages = batch.pop("passage_ids")
        if self.config.model_type not in PACKABLE_MODELS:
            del batch["position_ids"]
            return batch | {"attention_mask": (passages > 0).long()}
        if "roberta" in self.config.model_type:  # Its first positions are kept for padding.
            batch["position_ids"] += self.config.pad_token_id + 1
        apart = passages[:, None, :, None] != passages[:, None, None, :]
        batch["attention_mask"] = apart * _HIDDEN
        if self.config.model_type == "modernbert":  # It takes a mask for each kind of layer.
            places = torch.arange(passages.shape[1])
            far = (places[:, None] - places).abs() > self.config.sliding_window
            batch["attention_mask"] = {"full_attention": apart * _HIDDEN, "sliding_attention": (apart | far) * _HIDDEN}
        return batch
