"""Data sets of training rows: caching, sampling, and holding out a dev split."""

import copy
import glob
import os
import zlib
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from statistics import fmean
from typing import Any

import numpy as np
from datasets import Dataset, Features, IterableDataset
from datasets.exceptions import DatasetGenerationError

from ..errors import InputError
from ..languages.detection import detect_shared_language
from ..storage.reading import read_lines
from ..version import __version__

_SAMPLED_ROWS = 5000
_MOST_DEV_ROWS = 1000
_LINES_FOR_LANGUAGE = 300


def matching_files(pattern: str) -> list[str]:
    """A file's own name wins over reading it as a pattern, as it may hold `[`."""
    return [pattern] if os.path.exists(pattern) else sorted(glob.glob(pattern))


def file_stamps(paths: Sequence[str]) -> list[tuple[str, int, int]]:
    """What makes a `datasets` cache stale when a file changes."""
    try:
        return [(os.path.abspath(path), os.stat(path).st_size, os.stat(path).st_mtime_ns) for path in paths]
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}") from None


def cached_dataset(rows: Callable[..., object], features: Features | None = None, **options: object) -> Dataset:
    """What `rows(**options)` yields, on disk and cached by the options."""
    try:
        # The version is part of the key, as a later release may read a file differently.
        return Dataset.from_generator(rows, features, gen_kwargs=options, version=__version__)
    except DatasetGenerationError as error:
        if isinstance(error.__cause__, InputError):
            raise error.__cause__ from None
        raise


class _WholeColumns(Dataset):
    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(key)[:] if isinstance(key, str) else super().__getitem__(key)


def with_whole_columns(dataset: Dataset | IterableDataset) -> Dataset | IterableDataset:
    """The Trainer reads `length` a row at a time to group by it, which on a lazy column takes minutes an epoch."""
    if not isinstance(dataset, Dataset):
        return dataset
    whole = copy.copy(dataset)
    whole.__class__ = _WholeColumns
    return whole


def words_per_row(dataset: Any) -> float:
    """Return the mean number of words in a row, from an even sample."""
    if hasattr(dataset, "words_per_row"):
        return dataset.words_per_row
    if isinstance(dataset, Dataset):
        dataset = dataset.select(range(0, len(dataset), 1 + len(dataset) // _SAMPLED_ROWS))
    rows = islice(dataset, _SAMPLED_ROWS)
    return fmean(len(row["tokens"] if "tokens" in row else row["text"].split()) for row in rows)


def sample_rows(dataset: Dataset, size: int | None, seed: int) -> Dataset:
    """At most `size` rows, drawn at random."""
    if size is None or size >= len(dataset):
        return dataset
    return dataset.shuffle(seed).select(range(size)).flatten_indices()


def dev_mask(texts: Iterable[object], share: float) -> np.ndarray:
    """Say which texts to hold out as a dev split. They are dealt by their content, so no repeat lies on both sides."""
    keys = np.array([zlib.crc32(repr(text).encode()) for text in texts])
    distinct = np.unique(keys)
    if len(distinct) < 2:
        raise InputError("the data is too small to hold out a dev split; give more, or validation_files")
    return keys < distinct[np.clip(round(share * len(distinct)), 1, min(_MOST_DEV_ROWS, len(distinct) - 1))]


def hold_out(dataset: Dataset, share: float) -> tuple[Dataset, Dataset]:
    """Split a data set into the rows to train on and a dev split."""
    column = "tokens" if "tokens" in dataset.column_names else "text"
    is_dev = dev_mask((text for batch in dataset.iter(10_000) for text in batch[column]), share)
    train = dataset.select(np.flatnonzero(~is_dev)).flatten_indices()
    dev = dataset.select(np.flatnonzero(is_dev)).flatten_indices()
    return train, dev


def check_quotas(words: Sequence[int], files: Sequence[str]) -> None:
    """`train_words` is empty, or has a number for each file."""
    if words and (len(words) != len(files) or min(words) < 1):
        raise InputError(f"train_words needs a number above 0 for each of the {len(files)} train files")


def language_of_files(paths: Sequence[str]) -> str | None:
    """By the first lines of each."""
    lines: list[str] = []
    for path in paths:
        lines += islice(filter(str.strip, read_lines(path)), _LINES_FOR_LANGUAGE)
    return detect_shared_language(lines)


def language_of_rows(rows: Dataset | IterableDataset) -> str | None:
    """By the tokens of the first ones."""
    return detect_shared_language([" ".join(row["tokens"]) for row in islice(rows, _LINES_FOR_LANGUAGE)])
