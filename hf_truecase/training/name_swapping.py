"""More sentences from the same labels: each name gives way to another of its type."""

import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from datasets import Dataset, concatenate_datasets

from ..text.tags import Mention, mentions, tags_from_mentions

_SWAPPED_SHARE = 0.7
_LONG_NAME = 3

# A name's type, its length up to `_LONG_NAME`, and whether it starts with a letter, as a handle does not.
_Kind = tuple[str, int, bool]


def _kind(entity_type: str, tokens: Sequence[str]) -> _Kind:
    return entity_type, min(len(tokens), _LONG_NAME), tokens[0][:1].isalpha()


def _names(rows: Iterable[Mapping[str, Any]], types: Sequence[str]) -> dict[_Kind, list[tuple[str, ...]]]:
    """Each name once, so that rare ones are met as often as common ones."""
    found: dict[_Kind, set[tuple[str, ...]]] = {}
    for row in rows:
        for entity_type, start, end in mentions(row["tags"]):
            if entity_type in types:
                name = tuple(row["tokens"][start:end])
                found.setdefault(_kind(entity_type, name), set()).add(name)
    return {kind: sorted(names) for kind, names in found.items()}


def with_swapped_names(dataset: Dataset, types: Sequence[str], seed: int) -> Dataset:
    """`dataset`, and a changed copy of those of its sentences in which a name was swapped."""
    rng, names, copies = random.Random(seed), _names(dataset, types), []
    for row in dataset:
        tokens, tags = list(row["tokens"]), list(row["tags"])
        for entity_type, start, end in reversed(mentions(tags)):
            if entity_type in types and rng.random() < _SWAPPED_SHARE:
                name = rng.choice(names[_kind(entity_type, tokens[start:end])])
                tokens[start:end] = name
                tags[start:end] = tags_from_mentions([Mention(entity_type, 0, len(name))], len(name))
        if tokens != row["tokens"]:
            copies.append(row | {"tokens": tokens, "tags": tags})
    return concatenate_datasets([dataset, Dataset.from_list(copies, dataset.features)]) if copies else dataset
