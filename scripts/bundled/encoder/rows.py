"""Rows of one length, each packed with passages that cannot attend to each other."""

import random
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer

from hf_truecase.models.case_counts import CaseCounts
from hf_truecase.models.words import joined_spans
from hf_truecase.runtime.identity import MARKS_HEAD
from hf_truecase.text.marks import NO_MARK

from .corpus import Source
from .heads import LabelledWord, one_of
from .labels import Noise, label_passage
from .passages import TrainingPassage, draw_passage

_WORDS_PER_PIECE = 0.9
_LEAST_ROOM = 10
# In use, a word this near a window's cut is answered by the next window, so it is not learned from either.
_OPEN_AFTER_CUT, _OPEN_BEFORE_CUT = 1, 3


class Encoded(NamedTuple):
    """`labels` is [pieces, heads]: a bit for each allowed class, or 0 where there is no label."""

    ids: list[int]
    labels: np.ndarray


def encode(
    tokenizer: Tokenizer, words: Sequence[LabelledWord], passage: TrainingPassage, heads: Sequence[str], room: int
) -> Encoded:
    """As many of the words as fit in `room` pieces."""
    texts = [word.text for word in words]
    encoding = tokenizer.encode(" ".join(texts))
    ids, piece_ends = encoding.ids, [end for _, end in encoding.offsets[1:-1]]
    spans = joined_spans(texts)
    is_cut = passage.cut_end or len(ids) > room
    if len(ids) > room:
        spans = [span for span in spans if span[1] < piece_ends[room - 2]]
        ids = [*ids[: 1 + bisect_right(piece_ends, spans[-1][1] if spans else 0)], ids[-1]]

    labels = np.zeros((len(ids), len(heads)), np.int64)
    first = _OPEN_AFTER_CUT if passage.cut_start else 0
    last = len(spans) - _OPEN_BEFORE_CUT if is_cut else len(spans)
    for index in range(first, last):
        start, end = spans[index]
        pieces = range(1 + bisect_right(piece_ends, start), 1 + bisect_right(piece_ends, end))
        if not pieces:
            continue
        if MARKS_HEAD in heads:  # So that a stock pipeline finds no mark within a word.
            labels[pieces.start : pieces.stop - 1, heads.index(MARKS_HEAD)] = one_of([NO_MARK])
        for head, offset, allowed in words[index].labels:
            if head == MARKS_HEAD:
                piece = pieces[-1]
            else:
                piece = min(1 + bisect_right(piece_ends, start + offset), pieces[-1])
            if head in heads:
                labels[piece, heads.index(head)] = allowed
    return Encoded(ids, labels)


@dataclass
class Rows(torch.utils.data.Dataset[dict[str, torch.Tensor]]):
    """Each row follows from its index alone, so any worker can make it, and a run resumes where it stopped."""

    sources: Sequence[Source]
    weights: Sequence[float]
    case_counts: Mapping[str, CaseCounts]
    noise: Noise
    tokenizer: Tokenizer
    heads: Sequence[str]
    row_length: int
    count: int
    seed: int

    def __len__(self) -> int:
        return self.count

    def _passages(self, rng: random.Random) -> list[Encoded]:
        passages, room = [], self.row_length
        while room >= _LEAST_ROOM:
            (source,) = rng.choices(self.sources, self.weights)
            passage = draw_passage(source, int(room * _WORDS_PER_PIECE), rng)
            words = label_passage(passage, self.noise, self.case_counts, rng)
            passages.append(encode(self.tokenizer, words, passage, self.heads, room))
            room -= len(passages[-1].ids)
        return passages

    def __getitem__(self, index: int) -> dict[str, torch.Tensor]:
        passages = self._passages(random.Random(f"{self.seed} {index}"))
        ids, positions, owners = torch.zeros(3, self.row_length, dtype=torch.long)
        labels = torch.zeros(self.row_length, len(self.heads), dtype=torch.long)
        for passage, end in zip(passages, accumulate(len(passage.ids) for passage in passages), strict=True):
            place = slice(end - len(passage.ids), end)
            ids[place], labels[place] = torch.tensor(passage.ids), torch.from_numpy(passage.labels)
            positions[place], owners[place] = torch.arange(len(passage.ids)), end
        return {"input_ids": ids, "position_ids": positions, "passage_ids": owners, "labels": labels}
