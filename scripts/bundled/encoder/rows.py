"""Rows of one length, each packed with passages that cannot attend to each other."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

import numpy as np
import torch

from .corpus import Source
from .labels import Labeller
from .passages import TrainingPassage, draw_passage
from .pieces import NO_PIECE, WordEncoder, WordPieces

_CHARACTERS_PER_PIECE = 4.8
_LEAST_ROOM = 10
# In use, a word this near a window's cut is answered by the next window, so it is not learned from either.
_OPEN_AFTER_CUT, _OPEN_BEFORE_CUT = 1, 3
# Some passages skip ahead after their first position, so that those beyond a row's length are trained too.
_SKIPPING = 0.1


def _joined(parts: Iterable[Sequence[int]]) -> list[int]:
    return list(chain.from_iterable(parts))


def _fitting(words: Iterable[WordPieces | None], room: int) -> Iterator[WordPieces]:
    """As many as fit in `room` pieces, for both tokenizers."""
    own = taught = 0
    for word in filter(None, words):
        own, taught = own + len(word.ids), taught + len(word.teacher_ids)
        if own > room or taught > room:
            return
        yield word


class _Row:
    """A row as it is filled. A passage starts at the same place in the teacher's pieces as in the model's own.

    `teacher_pieces` has, for each piece, the teacher's piece that starts with it. `teacher_word_ends` has the teacher's
    last piece of a word, at the model's own last piece of it.
    """

    def __init__(self, length: int, encoder: WordEncoder) -> None:
        self._encoder, self.filled = encoder, 0
        self.labels = np.zeros((length, len(encoder.heads)), np.int64)
        inputs = np.zeros((7, length), np.int64)
        self.input_ids, self.position_ids, self.passage_ids, self.teacher_pieces = inputs[:4]
        self.teacher_ids, self.teacher_position_ids, self.teacher_passage_ids = inputs[4:]
        self.teacher_word_ends = np.full(length, NO_PIECE)

    def add(self, words: Sequence[WordPieces], scored: range, skip: int) -> None:
        ids, labels, teacher_ids, teacher_pieces = zip(*words, strict=True)
        start, counts = self.filled, list(map(len, ids))
        edges = np.cumsum([start + 1, *counts])
        teacher_edges = np.cumsum([start + 1, *map(len, teacher_ids)])
        own, taught = slice(start, edges[-1] + 1), slice(start, teacher_edges[-1] + 1)

        opening, closing = self._encoder.edges
        self.input_ids[own] = [opening, *_joined(ids), closing]
        self.position_ids[start + 1 : own.stop] = np.arange(1, own.stop - start) + skip
        opening, closing = self._encoder.teacher_edges
        self.teacher_ids[taught] = [opening, *_joined(teacher_ids), closing]
        self.teacher_position_ids[taught] = np.arange(taught.stop - start)
        self.passage_ids[own] = self.teacher_passage_ids[taught] = start + 1

        self.teacher_pieces[edges[0] : edges[-1]] = np.repeat(teacher_edges[:-1], counts) + _joined(teacher_pieces)
        self.teacher_word_ends[edges[1:] - 1] = teacher_edges[1:] - 1
        if scored:
            labelled = self.labels[edges[scored.start] : edges[scored.stop]]
            labelled.ravel()[:] = _joined(labels[scored.start : scored.stop])
        self.filled = int(max(own.stop, taught.stop))

    def tensors(self) -> dict[str, torch.Tensor]:
        return {name: torch.from_numpy(values) for name, values in vars(self).items() if isinstance(values, np.ndarray)}


@dataclass
class Rows(torch.utils.data.Dataset[dict[str, torch.Tensor]]):
    """Each row follows from its index alone, so any worker can make it, and a run resumes where it stopped."""

    sources: Sequence[Source]
    weights: Sequence[float]
    labeller: Labeller
    encoder: WordEncoder
    row_length: int
    positions: int
    count: int
    seed: int

    def __post_init__(self) -> None:
        self._summed_weights = list(accumulate(self.weights))

    def __len__(self) -> int:
        return self.count

    def _add(self, row: _Row, passage: TrainingPassage, room: int, rng: random.Random) -> None:
        labelled = self.labeller.label(passage, rng)
        words = list(_fitting(map(self.encoder.encode, labelled), room))
        if not words:
            row.filled += 1  # So that a source without a word that fits cannot hold the row up.
            return
        is_cut = passage.cut_end or len(words) < len(labelled)
        scored = range(_OPEN_AFTER_CUT * passage.cut_start, len(words) - _OPEN_BEFORE_CUT * is_cut)
        row.add(words, scored, rng.randint(0, self.positions - self.row_length) if rng.random() < _SKIPPING else 0)

    def __getitem__(self, index: int) -> dict[str, torch.Tensor]:
        rng, row = random.Random(f"{self.seed} {index}"), _Row(self.row_length, self.encoder)
        while (room := self.row_length - row.filled - len(self.encoder.edges)) >= _LEAST_ROOM:
            (source,) = rng.choices(self.sources, cum_weights=self._summed_weights)
            passage = draw_passage(source, int(room * _CHARACTERS_PER_PIECE), self.labeller.noise.short, rng)
            self._add(row, passage, room, rng)
        return row.tensors()
