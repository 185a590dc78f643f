"""Truecaser training data: passages of cased text, the noise that makes them like users' text, and batches."""

import random
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import regex
import torch
from datasets import Dataset

from ...corpora.tagged import read_cased_lines
from ...errors import InputError
from ...models.featurisers import TruecaserFeaturiser, pad_features, pad_rows
from ...models.layers import IGNORED
from ...models.letter_case import case_labels, lower
from ...models.words import split_words
from ...scripting import option
from ...storage.reading import read_lines
from ...text.marks import strip_punctuation
from ..passages import split_passages
from ..rows import cached_dataset, file_stamps
from .counting import FOLDS

# A file without blank lines is taken as documents of this many lines.
_MAX_DOCUMENT_LINES = 50
_FINAL_PUNCTUATION = regex.compile(r"(?r) ?\p{Sentence_Terminal}+$")
_LATER_START = regex.compile(r"(?<=\p{Sentence_Terminal}\p{P}*\s\p{P}*)\p{Lu}\p{Ll}*\b")
_TOKEN = regex.compile(r"\w+(?=n['’]t\b)|n['’]t\b|(?<=\w)['’]\w+|\w+(?:[-.,:]\w+)*|\S")
_ARTICLE = regex.compile(r"(?<= )(?:the|an?) ")
_STUMBLES_PER_WORD = 0.06
_SHARES = ("spaced", "tokenised", "unpunctuated", "hidden_starts", "stumbling", "unfinished", "headlines")


def tokenise(text: str, token_splits: Sequence[str] = ()) -> str:
    """As treebanks do. `token_splits` are words to write in two parts."""
    splits = {split.replace(" ", ""): split for split in token_splits}
    return " ".join(splits.get(token, token) for token in _TOKEN.findall(text))


@dataclass
class TextNoise:
    """How often training text is changed in each way that users' text differs from it."""

    spaced: float = option(0.0, "Share of passages with a space around every punctuation mark.")
    tokenised: float = option(0.0, "Share of passages split into tokens, as treebanks do.")
    token_splits: list[str] = option([], "Words that those passages write in two parts, such as `gon na`.")
    unpunctuated: float = option(0.0, "Share of passages stripped of punctuation.")
    hidden_starts: float = option(0.0, "In those passages, share of sentence starts that lose their capital.")
    stumbling: float = option(0.0, "Share of those passages that get repeated words, broken-off words and fillers.")
    fillers: list[str] = option([], "Those fillers, such as `uh`.")
    unfinished: float = option(0.0, "Share of passages stripped of their last full stop.")
    headlines: float = option(0.0, "Share of passages that lose their last stop and their articles, as headlines do.")

    def __post_init__(self) -> None:
        for name in _SHARES:
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"{name} must be between 0 and 1")

    def apply(self, text: str, is_common: Callable[[str], bool]) -> str:
        """`text` with its right casing. `is_common` says whether a word is mostly written in lower case."""
        if random.random() < self.unpunctuated:
            text = strip_punctuation(self._hide_starts(text, is_common))
            if random.random() < self.stumbling:
                text = self._stumble(text)
        is_headline = random.random() < self.headlines
        if is_headline:
            text = _ARTICLE.sub("", text)
        if is_headline or random.random() < self.unfinished:
            text = _FINAL_PUNCTUATION.sub("", text)
        if random.random() < self.tokenised:
            text = tokenise(text, self.token_splits)
        if random.random() < self.spaced:
            text = " ".join(split_words(text))
        return text

    def _hide_starts(self, text: str, is_common: Callable[[str], bool]) -> str:
        """A stray capital reads worse than a missing one, so a model should start a sentence only where it is sure."""

        def hide(start: regex.Match[str]) -> str:
            word = lower(start[0])
            return word if random.random() < self.hidden_starts and is_common(word) else start[0]

        return _LATER_START.sub(hide, text)

    def _stumble(self, text: str) -> str:
        words = text.split()
        spoken = words[:1]
        for word in words[1:]:
            if random.random() < _STUMBLES_PER_WORD:
                broken_off = word[: random.randint(1, 3)] + "-"
                spoken.append(random.choice([word, broken_off, *random.choices(self.fillers or [word], k=2)]))
            spoken.append(word)
        return " ".join(spoken)


def _passage_rows(
    stamps: tuple[tuple[str, int, int], ...], language: str, max_words: int, seed: int
) -> Iterator[dict[str, Any]]:
    rng = random.Random(seed)
    for source, (path, *_) in enumerate(stamps):
        lines_in_document = fold = 0
        for line in read_cased_lines(path):
            if not line.strip():
                lines_in_document = 0
                continue
            if lines_in_document % _MAX_DOCUMENT_LINES == 0:
                fold = zlib.crc32(line.encode()) % FOLDS
            lines_in_document += 1
            for passage in split_passages(unicodedata.normalize("NFC", line), language, max_words, rng):
                yield {"text": passage, "length": len(split_words(passage)), "fold": fold, "source": source}


def load_passages(paths: Sequence[str], language: str, max_words: int, seed: int) -> Dataset:
    """Text files as a data set on disk, cached until a file changes."""
    stamps = tuple(file_stamps(paths))
    for path in paths:
        if not any(line.strip() for line in read_lines(path)):
            raise InputError(f"{path}: holds no text")
    return cached_dataset(_passage_rows, stamps=stamps, language=language, max_words=max_words, seed=seed)


def draw_passages(passages: Dataset, words: Sequence[int], seed: int) -> Dataset:
    """So many words of each file. A file with fewer is gone through again."""
    rng, columns = np.random.default_rng(seed), passages.with_format("numpy", ["source", "length"])[:]
    drawn = []
    for source, quota in enumerate(words):
        own = rng.permutation(np.flatnonzero(columns["source"] == source))
        own = np.tile(own, 1 + quota // max(columns["length"][own].sum(), 1))
        drawn.append(own[: 1 + columns["length"][own].cumsum().searchsorted(quota)])
    return passages.select(np.sort(np.concatenate(drawn))).flatten_indices()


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
