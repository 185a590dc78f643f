"""More tagged sentences, made by putting other names in place of theirs."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from datasets import Dataset, concatenate_datasets

from ...corpora.sentences import Sentence
from ...text.tags import Mention, mentions, tags_from_mentions

_LONGEST_NAME = 3
_SWAPPED_SHARE = 0.7

# A name's type, its length up to `_LONGEST_NAME`, and whether it starts with a letter, as a handle does not.
_Kind = tuple[str, int, bool]


def _kind(entity_type: str, tokens: Sequence[str]) -> _Kind:
    return entity_type, min(len(tokens), _LONGEST_NAME), tokens[0][:1].isalpha()


def _names(rows: Iterable[Mapping[str, list[str]]], types: Sequence[str]) -> dict[_Kind, list[tuple[str, ...]]]:
    """Each name once, so that rare ones are met as often as common ones."""
    found: dict[_Kind, set[tuple[str, ...]]] = {}
    for row in rows:
        for entity_type, start, end in mentions(row["tags"]):
            if entity_type in types:
                name = tuple(row["tokens"][start:end])
                found.setdefault(_kind(entity_type, name), set()).add(name)
    return {kind: sorted(names) for kind, names in found.items()}


def swap_names(sentence: Sentence, new_name: Callable[[str, Sequence[str]], Sequence[str]]) -> Sentence:
    """`new_name` takes an entity's type and tokens."""
    tokens, tags = list(sentence.tokens), list(sentence.tags)
    for entity_type, start, end in reversed(mentions(tags)):
        tokens[start:end] = name = new_name(entity_type, tokens[start:end])
        tags[start:end] = tags_from_mentions([Mention(entity_type, 0, len(name))], len(name))
    return replace(sentence, tokens=tokens, tags=tags)


def with_swapped_names(dataset: Dataset, types: Sequence[str], seed: int) -> Dataset:
    """`dataset`, and a changed copy of those of its sentences in which a name was swapped."""
    rng, names, copies = random.Random(seed), _names(dataset, types), []

    def other(entity_type: str, old: Sequence[str]) -> Sequence[str]:
        is_swapped = entity_type in types and rng.random() < _SWAPPED_SHARE
        return rng.choice(names[_kind(entity_type, old)]) if is_swapped else old

    for row in dataset:
        swapped = swap_names(Sentence(row["tokens"], row["tags"]), other)
        if swapped.tokens != row["tokens"]:
            copies.append(row | {"tokens": swapped.tokens, "tags": swapped.tags})
    return concatenate_datasets([dataset, Dataset.from_list(copies, dataset.features)]) if copies else dataset
