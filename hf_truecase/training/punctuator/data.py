"""Punctuator training data: passages of punctuated text, and batches."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, NotRequired, TypedDict

import torch
from datasets import Dataset
from transformers import PreTrainedTokenizerBase

from ...errors import InputError
from ...models.featurisers import pad_rows
from ...models.layers import IGNORED
from ...models.letter_case import lower
from ...storage.reading import read_lines
from ...text.marks import FULL_STOP, NO_MARK, mark_of, written_words
from ..rows import cached_dataset, file_stamps
from .noise import Example, SpeechNoise

# A transcript may not mark its turns, so a line often runs on into the next.
_RUN_ON = 0.6
_WHOLE_SENTENCES = 0.5
_WORDS_PER_PIECE = 0.8
# In use, a word this near a window's cut is answered by the next window, so it is not learned from either.
_OPEN_AFTER_CUT, _OPEN_BEFORE_CUT = 1, 3


class PassageRow(TypedDict):
    """Punctuated text. Only training rows say whether they were cut within a sentence, and only they get noise."""

    text: str
    cut_start: NotRequired[bool]
    cut_end: NotRequired[bool]


def _ends_sentence(word: str) -> bool:
    return mark_of(word[-2:]) >= FULL_STOP


def _runs_of_lines(lines: Iterable[str], rng: random.Random) -> Iterator[list[str]]:
    words: list[str] = []
    for line in lines:
        words += line.split()
        if words and (not line.strip() or rng.random() > _RUN_ON):
            yield words
            words = []
    if words:
        yield words


def cut_passages(lines: Iterable[str], max_words: int, rng: random.Random) -> Iterator[PassageRow]:
    """Some are whole sentences, as short texts are. The rest are cut anywhere, as the windows of a long text are."""
    for words in _runs_of_lines(lines, rng):
        start = 0
        while start < len(words):
            end = limit = min(start + max_words, len(words))
            if rng.random() < _WHOLE_SENTENCES:
                ends = range(start + rng.randint(1, max_words), limit)
                end = next((end for end in ends if _ends_sentence(words[end - 1])), limit)
            yield PassageRow(
                text=" ".join(words[start:end]),
                cut_start=start > 0 and not _ends_sentence(words[start - 1]),
                cut_end=end < len(words) and not _ends_sentence(words[end - 1]),
            )
            start = end


def _passage_rows(
    stamps: tuple[tuple[str, int, int], ...], quotas: tuple[int, ...], max_words: int, seed: int
) -> Iterator[PassageRow]:
    rng = random.Random(seed)
    for (path, *_), quota in zip(stamps, quotas, strict=True):
        while True:
            passages = list(cut_passages(read_lines(path), max_words, rng))
            if not passages:
                raise InputError(f"{path}: holds no text")
            if not quota:
                yield from passages
                break
            rng.shuffle(passages)
            while passages and quota > 0:
                quota -= passages[-1]["text"].count(" ") + 1
                yield passages.pop()
            if quota <= 0:
                break


def load_passages(paths: Sequence[str], words: Sequence[int], max_length: int, seed: int) -> Dataset:
    """So many words of each file, which is read again with other cuts if need be; or without `words`, all of it."""
    return cached_dataset(
        _passage_rows,
        stamps=tuple(file_stamps(paths)),
        quotas=tuple(words or [0] * len(paths)),
        max_words=max(int(max_length * _WORDS_PER_PIECE), 1),
        seed=seed,
    )


class _Encoded(NamedTuple):
    ids: list[int]
    labels: list[int]


@dataclass
class PunctuatorCollator:
    """Makes inputs and labels from passages. A word's last piece has its mark, and its other pieces have none.

    With `packs`, training passages share rows of `max_length` pieces and cannot attend to each other. That saves the
    time that padding takes, and needs an encoder whose positions count from 0.
    """

    tokenizer: PreTrainedTokenizerBase
    noise: SpeechNoise
    max_length: int
    packs: bool = False

    def __call__(self, rows: Sequence[PassageRow]) -> dict[str, torch.Tensor]:
        encoded = [self._encode(row) for row in rows]
        if self.packs and "cut_start" in rows[0]:
            return self._pack(encoded)
        batch = {
            "input_ids": pad_rows([row.ids for row in encoded], self.tokenizer.pad_token_id),
            "attention_mask": pad_rows([[1] * len(row.ids) for row in encoded], 0),
            "labels": pad_rows([row.labels for row in encoded], IGNORED),
        }
        return {name: torch.from_numpy(values) for name, values in batch.items()}

    def _encode(self, row: PassageRow) -> _Encoded:
        if "cut_start" in row:
            examples = self.noise.apply(row["text"])
        else:
            examples = [Example(word.word, mark_of(word.after)) for word in written_words(row["text"])]
        words = [lower(example.word) for example in examples] or [""]
        encoding = self.tokenizer(words, is_split_into_words=True, truncation=True, max_length=self.max_length)
        owners = encoding.word_ids()
        read = max((owner + 1 for owner in owners if owner is not None), default=0)
        first = _OPEN_AFTER_CUT if row.get("cut_start") else 0
        last = read - _OPEN_BEFORE_CUT if row.get("cut_end") or len(owners) == self.max_length else read
        labels = []
        for owner, next_owner in pairwise([*owners, None]):
            if owner is None or not first <= owner < last:
                labels.append(IGNORED)
            elif owner == next_owner:  # A word's mark is on its last piece.
                labels.append(NO_MARK)
            else:
                labels.append(examples[owner].label)
        return _Encoded(encoding["input_ids"], labels)

    def _pack(self, encoded: Sequence[_Encoded]) -> dict[str, torch.Tensor]:
        rows: list[list[_Encoded]] = []
        for passage in sorted(encoded, key=lambda passage: -len(passage.ids)):
            room = self.max_length - len(passage.ids)
            for row in rows:
                if sum(len(held.ids) for held in row) <= room:
                    row.append(passage)
                    break
            else:
                rows.append([passage])
        shape = len(rows), self.max_length
        ids, labels = torch.full(shape, self.tokenizer.pad_token_id), torch.full(shape, IGNORED)
        positions, starts = torch.zeros(shape, dtype=torch.long), torch.full(shape, -1)
        for index, row in enumerate(rows):
            start = 0
            for passage in row:
                place = index, slice(start, start + len(passage.ids))
                ids[place], labels[place] = torch.tensor(passage.ids), torch.tensor(passage.labels)
                positions[place], starts[place] = torch.arange(len(passage.ids)), start
                start += len(passage.ids)
        apart = starts[:, None, :, None] != starts[:, None, None, :]
        return {"input_ids": ids, "position_ids": positions, "attention_mask": apart * -1e4, "labels": labels}
