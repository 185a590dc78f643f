"""Stand-ins for a tagger's parts: frozen ones that compute each input once, and words that are whole tokens."""

import random
import sqlite3
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModel
from transformers.modeling_outputs import BaseModelOutput

from hf_truecase.models.featurisers import PAD_ID, pad_rows
from hf_truecase.models.layers import IGNORED
from hf_truecase.runtime.backend import length_batches
from hf_truecase.runtime.torch_models import load_part, without_progress_bar

from .fitting import Batch

_CPU_BATCH_PIECES, _GPU_BATCH_PIECES = 700, 16_000
_SECONDS_TO_WAIT = 600


def _key(pieces: Sequence[int]) -> bytes:
    return np.array(pieces, np.int32).tobytes()


class EncoderStore:
    """The mean of some layers of an encoder, for each sentence, in fp16 in a file that all runs share."""

    def __init__(self, name: str, layers: Sequence[int], path: Path, device: str = "cpu") -> None:
        config = load_part(AutoConfig, name)
        self.name, self.size, self.device = name, config.hidden_size, device
        self.layers = [min(layer, config.num_hidden_layers) for layer in layers]
        self._file = sqlite3.connect(path, _SECONDS_TO_WAIT)
        self._file.execute("CREATE TABLE IF NOT EXISTS states (pieces BLOB PRIMARY KEY, vectors BLOB)")

    def close(self) -> None:
        self._file.close()

    @cached_property
    def _encoder(self) -> Any:
        with without_progress_bar():
            encoder = load_part(AutoModel, self.name, dtype=torch.float32, num_hidden_layers=max(self.layers))
        return encoder.to(self.device)

    def _lacks(self, pieces: Sequence[int]) -> bool:
        return not self._file.execute("SELECT 1 FROM states WHERE pieces = ?", [_key(pieces)]).fetchone()

    @torch.no_grad()
    def add(self, sentences: Iterable[Sequence[int]]) -> None:
        missing = sorted(filter(self._lacks, set(map(tuple, sentences))), key=len)
        batches = list(length_batches(missing, len, _CPU_BATCH_PIECES if self.device == "cpu" else _GPU_BATCH_PIECES))
        # Runs that need the same sentences at once each take another order, and so share the work.
        random.SystemRandom().shuffle(batches)
        for batch in batches:
            if rows := list(filter(self._lacks, batch)):
                pieces = torch.from_numpy(pad_rows(rows, -1)).to(self.device)
                states = self._encoder(pieces.clamp(min=0), pieces >= 0, output_hidden_states=True).hidden_states
                means = torch.stack([states[layer] for layer in self.layers]).mean(0).half().cpu().numpy()
                entries = [(_key(row), mean[: len(row)].tobytes()) for row, mean in zip(rows, means, strict=True)]
                with self._file:
                    self._file.executemany("INSERT OR IGNORE INTO states VALUES (?, ?)", entries)

    def get(self, pieces: Sequence[int]) -> np.ndarray:
        (vectors,) = self._file.execute("SELECT vectors FROM states WHERE pieces = ?", [_key(pieces)]).fetchone()
        return np.frombuffer(vectors, np.float16).reshape(len(pieces), self.size)


def unpadded(input_ids: Tensor, attention_mask: Tensor) -> list[list[int]]:
    return [row[:length] for row, length in zip(input_ids.tolist(), attention_mask.sum(1).tolist(), strict=True)]


class StoredEncoder(nn.Module):
    def __init__(self, store: EncoderStore) -> None:
        super().__init__()
        self.store = store

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **_: bool) -> BaseModelOutput:
        states = np.zeros((*input_ids.shape, self.store.size), np.float16)
        for target, pieces in zip(states, unpadded(input_ids, attention_mask), strict=True):
            target[: len(pieces)] = self.store.get(pieces)
        return BaseModelOutput(torch.from_numpy(states).to(input_ids.device).float())


class RememberingTruecaser(nn.Module):
    """For a character truecaser, and batches that come again unchanged."""

    def __init__(self, truecaser: nn.Module) -> None:
        super().__init__()
        self.truecaser = truecaser
        self._outputs: dict[tuple[int, bytes], Any] = {}

    def forward(self, input_ids: Tensor, *others: Tensor | None) -> Any:
        if (key := (len(input_ids), input_ids.cpu().numpy().tobytes())) not in self._outputs:
            self._outputs[key] = self.truecaser(input_ids, *others)
        return self._outputs[key]


def by_token(batch: Batch) -> Batch:
    """A batch in which each word is a whole token, as in the papers. A token starts at each word that has a label."""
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
