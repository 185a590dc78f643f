"""Made-up sentences from the names in tagged text: templates for the listings that prose lacks, and swapped names."""

import random
import re
import string
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from datasets import Dataset, concatenate_datasets

from ...corpora.sentences import Sentence
from ...errors import InputError
from ...text.tags import Mention, mentions, tags_from_mentions

_SLOT = re.compile(r"\{([^{}]*)\}")
_FAMOUS = 120
_LONGEST_NAME = 3
_SWAPPED_SHARE = 0.7

# A name's type, its length up to `_LONGEST_NAME`, and whether it starts with a letter, as a handle does not.
_Kind = tuple[str, int, bool]
Fillers = dict[str, Callable[[], object]]


def _names_by_type(sentences: Iterable[Sentence]) -> dict[str, Counter[str]]:
    names: dict[str, Counter[str]] = {}
    for sentence in sentences:
        for kind, start, end in mentions(sentence.tags):
            words = sentence.tokens[start:end]
            if len(words) <= _LONGEST_NAME and all(word.isalpha() and word[0].isupper() for word in words):
                names.setdefault(kind, Counter())[" ".join(words)] += 1
    return names


def _among(choices: Sequence[str], rng: random.Random) -> Callable[[], str]:
    return lambda: rng.choice(choices)


def _plain_fillers(rng: random.Random) -> Fillers:
    return {
        "digit": lambda: min(rng.randint(0, 9), rng.randint(0, 9)),
        "number": lambda: rng.randint(1, rng.choice((20, 99, 99, 400))),
        "decimal": lambda: f"{rng.uniform(0, rng.choice((10, 100))):.{rng.randint(1, 3)}f}",
        "time": lambda: f"{rng.randint(1, 23)}:{rng.randint(0, 59):02}",
        "date": lambda: f"{rng.randint(1980, 2030)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}",
        "initial": _among(string.ascii_uppercase, rng),
    }


def entity_fillers(sentences: Iterable[Sentence], rng: random.Random) -> Fillers:
    """A slot for each entity type, such as `{LOC}`.

    After a type, `famous` and `known` ask for a common name, `full` for one of several words, `last` for its last word.
    """
    choices = {}
    for kind, names in _names_by_type(sentences).items():
        choices[kind] = list(names)
        choices[f"{kind} famous"] = [name for name, _ in names.most_common(_FAMOUS)]
        choices[f"{kind} known"] = [name for name, count in names.items() if count > 1] or list(names)
        choices[f"{kind} full"] = [name for name in names if " " in name] or list(names)
        choices[f"{kind} last"] = [name.split()[-1] for name in names]
    return {slot: _among(names, rng) for slot, names in choices.items()}


def fill_templates(templates: Sequence[str], names: Fillers, count: int, rng: random.Random) -> Iterator[str]:
    """`{a|b}` is a choice of texts, and may hold slots.

    A slot is `{digit}`, `{number}`, `{decimal}`, `{time}`, `{date}`, `{initial}`, or one of `names`.
    """
    fillers = _plain_fillers(rng) | names

    def fill(slot: re.Match[str]) -> str:
        if "|" in slot[1]:
            return rng.choice(slot[1].split("|"))
        if slot[1] not in fillers:
            raise InputError(f"a template asks for {slot[0]}, which is no slot, and no kind of name that is at hand")
        return str(fillers[slot[1]]())

    for line in rng.choices(templates, k=count):
        while _SLOT.search(line):
            line = _SLOT.sub(fill, line)
        yield " ".join(line.split())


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
