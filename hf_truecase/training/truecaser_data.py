"""Truecaser training data: passages of cased text, their casing counts, and batches."""

import random
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import regex
import torch
from datasets import Dataset

from ..errors import InputError
from ..formats.plain import read_lines
from ..formats.tagged import read_cased_lines
from ..models.case_counts import CaseCounts
from ..models.featurisers import TruecaserFeaturiser, pad_features, pad_rows
from ..models.layers import IGNORED
from ..models.letter_case import case_labels, lower
from ..models.words import split_words
from .passages import mid_sentence_words, split_passages
from .runs import cached_dataset, file_stamps

# A model would trust counts too much if they included the very text that it trains on. So documents are dealt into
# folds, and each fold is read with the counts of all the others.
FOLDS = 8
# A file without blank lines is taken as documents of this many lines.
_MAX_DOCUMENT_LINES = 50
_OUTER_PUNCTUATION = regex.compile(r"(?<![\p{L}\p{N}\p{M}])\p{P}+|\p{P}+(?![\p{L}\p{N}])")
_FINAL_PUNCTUATION = regex.compile(r"(?r) ?\p{Sentence_Terminal}+$")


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
                yield {"text": passage, "length": len(passage), "fold": fold}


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


def count_spellings(passages: Dataset) -> list[Counter[str]]:
    """For each fold, how often each spelling comes in the middle of a sentence."""
    folds: list[Counter[str]] = [Counter() for _ in range(FOLDS)]
    for batch in passages.iter(10_000):
        for text, fold in zip(batch["text"], batch["fold"], strict=True):
            folds[fold].update(mid_sentence_words(text))
    return folds


def fold_featurisers(
    whole: TruecaserFeaturiser, total: Counter[str], folds: Sequence[Counter[str]], min_count: int
) -> list[TruecaserFeaturiser]:
    return [
        TruecaserFeaturiser(whole.characters, whole.pieces, CaseCounts.from_spellings(total - fold, min_count))
        for fold in folds
    ]


@dataclass
class TextNoise:
    """The share of training passages that get each change."""

    pass_through: float = 0.0
    spaced: float = 0.0
    unpunctuated: float = 0.0
    unfinished: float = 0.0

    def __call__(self, text: str) -> tuple[str, str]:
        """The model's input, and the same text in its true case."""
        if random.random() < self.unpunctuated:
            text = " ".join(_OUTER_PUNCTUATION.sub("", text).split())
        if random.random() < self.unfinished:
            text = _FINAL_PUNCTUATION.sub("", text)
        if random.random() < self.spaced:
            text = " ".join(split_words(text))
        return text if random.random() < self.pass_through else lower(text), text


@dataclass
class TruecaserCollator:
    """Makes inputs and labels from rows of cased text. Only training rows, which have a `fold`, get noise."""

    featuriser: TruecaserFeaturiser
    by_fold: Sequence[TruecaserFeaturiser]
    noise: TextNoise

    def __call__(self, rows: Sequence[dict[str, Any]]) -> dict[str, torch.Tensor]:
        features, labels = [], []
        for row in rows:
            if "fold" in row:
                featuriser, (text, cased) = self.by_fold[row["fold"]], self.noise(row["text"])
            else:
                featuriser, text, cased = self.featuriser, lower(row["text"]), row["text"]
            features.append(featuriser(text))
            labels.append(case_labels(cased))
        batch = pad_features(features) | {"labels": pad_rows(labels, IGNORED)}
        batch["attention_mask"] = batch["labels"] != IGNORED
        return {name: torch.from_numpy(values) for name, values in batch.items()}
