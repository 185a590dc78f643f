"""Truecaser training data: passages of cased text, and batches."""

import random
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from datasets import Dataset

from ..errors import InputError
from ..formats.plain import read_lines
from ..formats.tagged import read_cased_lines
from ..models.featurisers import TruecaserFeaturiser, pad_features, pad_rows
from ..models.layers import IGNORED
from ..models.letter_case import case_labels, lower
from ..models.words import split_words
from .counting import FOLDS
from .noise import TextNoise
from .passages import split_passages
from .runs import cached_dataset, file_stamps

# A file without blank lines is taken as documents of this many lines.
_MAX_DOCUMENT_LINES = 50


def _passage_rows(
    stamps: tuple[tuple[str, int, int], ...], language: str, max_words: int, seed: int
) -> Iterator[dict[str, Any]]:
    rng = random.Random(seed)
    for path, *_ in stamps:
        lines_in_document = fold = 0
        for line in read_cased_lines(path):
            if not line.strip():
                lines_in_document = 0
                continue
            if lines_in_document % _MAX_DOCUMENT_LINES == 0:
                fold = zlib.crc32(line.encode()) % FOLDS
            lines_in_document += 1
            for passage in split_passages(unicodedata.normalize("NFC", line), language, max_words, rng):
                yield {"text": passage, "length": len(split_words(passage)), "fold": fold}


def load_passages(paths: Sequence[str], language: str, max_words: int, seed: int) -> Dataset:
    """Text files as a data set on disk, cached until a file changes."""
    stamps = tuple(file_stamps(paths))
    for path in paths:
        if not any(line.strip() for line in read_lines(path)):
            raise InputError(f"{path}: holds no text")
    return cached_dataset(_passage_rows, stamps=stamps, language=language, max_words=max_words, seed=seed)


def common_characters(texts: Iterable[str], limit: int = 500) -> str:
    """The commonest characters in both their cases, so that any casing of the text can be read."""
    counts: Counter[str] = Counter(" ")
    for text in texts:
        counts.update(text)
    common = "".join(char for char, _ in counts.most_common(limit))
    return "".join(sorted({*common, *common.lower(), *common.upper()}))


@dataclass
class TruecaserCollator:
    """Makes inputs and labels from rows of cased text. Only training rows, which have a `fold`, get noise."""

    featuriser: TruecaserFeaturiser
    by_fold: Sequence[TruecaserFeaturiser]
    noise: TextNoise
    pass_through: float = 0.0

    def __call__(self, rows: Sequence[dict[str, Any]]) -> dict[str, torch.Tensor]:
        features, labels = [], []
        for row in rows:
            if "fold" in row:
                featuriser = self.by_fold[row["fold"]]
                cased = self.noise.apply(row["text"], featuriser.counts.is_mostly_lower)
                text = cased if random.random() < self.pass_through else lower(cased)
            else:
                featuriser, text, cased = self.featuriser, lower(row["text"]), row["text"]
            features.append(featuriser(text))
            labels.append(case_labels(cased))
        batch = pad_features(features) | {"labels": pad_rows(labels, IGNORED)}
        batch["attention_mask"] = batch["labels"] != IGNORED
        return {name: torch.from_numpy(values) for name, values in batch.items()}
