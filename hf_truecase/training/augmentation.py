"""The casing scenarios of Mayhew et al. (2019), as `datasets` transformations."""

import os
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import datasets
from datasets import Dataset, DatasetDict, IterableDataset, IterableDatasetDict

from ..corpora.records import TOKEN_FIELDS, pick_field
from ..errors import InputError
from ..models.letter_case import lower
from ..models.words import joined_spans
from ..runtime.checkpoints import DEFAULT_TRUECASER, fingerprint, locate
from ..tasks.truecaser import Truecaser
from ..text.casings import AS_WRITTEN, CASINGS, LOWER_CASE, TEST_CASINGS, TRUECASED, recase

Batch = dict[str, list[Any]]
Cell = TypeVar("Cell", str, list[str])


@dataclass(frozen=True)
class CasingDraw:
    """Gives a share of the rows one of `casings`. The result depends only on the seed, the epoch and the index."""

    casings: tuple[str, ...]
    ratio: float = 1.0
    seed: int = 0

    def __call__(self, value: Cell, index: int, epoch: int = 0) -> Cell:
        rng = random.Random(f"{self.seed} {epoch} {index}")
        casing = rng.choice(self.casings) if rng.random() < self.ratio else AS_WRITTEN
        return _with_text(value, recase(_as_text(value), casing, rng))


def _as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if not isinstance(value, list) or not all(isinstance(token, str) for token in value):
        raise InputError("the column to recase must hold strings, or lists of strings")
    return " ".join(value)


def _with_text(value: Cell, text: str) -> Cell:
    """`text` in the form that `value` has: a string, or the same tokens."""
    if isinstance(value, list):
        return [text[start:end] for start, end in joined_spans(value)]
    return value and text


def training_draws(scenario: str, casings: Sequence[str], ratio: float, seed: int) -> list[CasingDraw]:
    """A draw for each copy of the training data. Truecasing is no draw, so `truecase_all` has none."""
    if scenario not in TEST_CASINGS:
        raise InputError(f"unknown scenario {scenario!r}; choose from {', '.join(TEST_CASINGS)}")
    if not casings or not set(casings) <= set(CASINGS):
        raise InputError(f"casings must be one or more of {', '.join(CASINGS)}")
    if not 0 <= ratio <= 1:
        raise InputError("ratio must be between 0 and 1")
    if scenario == "truecase_all":
        return []
    if scenario == "mixed":
        return [CasingDraw(tuple(casings), ratio, seed)]
    copies = {"uncased": [LOWER_CASE], "concat": [AS_WRITTEN, *casings]}.get(scenario, [AS_WRITTEN])
    return [CasingDraw((casing,), seed=seed + copy) for copy, casing in enumerate(copies)]


def _draw_batch(batch: Batch, indices: list[int], column: str, draw: CasingDraw, epoch: int) -> Batch:
    originals = batch.get(f"original_{column}", batch[column])
    values = [draw(value, index, epoch) for value, index in zip(batch[column], indices, strict=True)]
    return {column: values, f"original_{column}": originals}


def _truecase_batch(batch: Batch, indices: list[int], column: str, truecaser: str, stamps: object) -> Batch:
    # Lower-cased first, as a tagger's test input is: addresses and handles would keep their case.
    texts = Truecaser.from_pretrained(truecaser)([lower(_as_text(value)) for value in batch[column]])
    values = [_with_text(value, text) for value, text in zip(batch[column], texts, strict=True)]
    return {column: values, f"original_{column}": batch.get(f"original_{column}", batch[column])}


def _map(
    dataset: Dataset | IterableDataset, function: Callable[..., Batch], column: str, **options: object
) -> Dataset | IterableDataset:
    features = dataset.features and dataset.features.copy()
    if features:  # A stream would otherwise forget its features, and the tags' names with them.
        features[f"original_{column}"] = features[column]
    options["column"] = column
    return dataset.map(function, batched=True, with_indices=True, fn_kwargs=options, features=features)


def augment_casing(
    dataset: Any,
    scenario: str,
    *,
    column: str | None = None,
    casings: Sequence[str] = (LOWER_CASE,),
    ratio: float = 0.5,
    seed: int = 0,
    epoch: int = 0,
    truecaser: str | os.PathLike[str] = DEFAULT_TRUECASER,
    test: bool = False,
) -> Any:
    """Change the casing of a data set's text. The text as it was is kept in `original_<column>`.

    Args:
        dataset: A `Dataset` or an `IterableDataset`, or a dict of them, whose splits but `train` are test input.
        scenario: `cased`, `uncased`, `concat`, `mixed`, `truecase_test` or `truecase_all`.
        column: The column of strings or of token lists. By default `tokens`, `words`, `text` or `sentence`.
        casings: Of `lower`, `upper`, `title` and `random`. `concat` adds a copy in each; `mixed` draws among them.
        ratio: The share of rows that `mixed` changes.
        seed: Seed of the draws.
        epoch: Another epoch gives a fresh draw from the same seed.
        truecaser: A bundled name, a folder or a Hub id, for the two truecasing scenarios.
        test: Do what the scenario does to test input, not to training data.

    Returns:
        A data set of the same kind.

    Example:
        `augment_casing(dataset, "concat")` has each row twice: as it was written, and in lower case.
    """
    draws = training_draws(scenario, [casings] if isinstance(casings, str) else casings, ratio, seed)
    if isinstance(dataset, (DatasetDict, IterableDatasetDict)):
        options: Any = {"casings": casings, "ratio": ratio, "seed": seed, "epoch": epoch, "truecaser": truecaser}
        options |= {"scenario": scenario, "column": column}
        splits = {key: augment_casing(dataset[key], test=test or "train" not in key, **options) for key in dataset}
        return type(dataset)(splits)
    names = dataset.column_names or list(next(iter(dataset)))
    column = pick_field(names, column, (*TOKEN_FIELDS, "text", "sentence"))
    if test:
        draws = [] if TEST_CASINGS[scenario] == TRUECASED else [CasingDraw((TEST_CASINGS[scenario],))]
    if not draws:
        return _map(dataset, _truecase_batch, column, truecaser=locate(truecaser), stamps=fingerprint(truecaser))
    copies = [_map(dataset, _draw_batch, column, draw=draw, epoch=epoch) for draw in draws]
    if len(copies) == 1:
        return copies[0]
    if isinstance(dataset, IterableDataset):  # A run may stop before a stream ends, so its copies take turns.
        return datasets.interleave_datasets(copies, stopping_strategy="all_exhausted_without_replacement")
    return datasets.concatenate_datasets(copies)
