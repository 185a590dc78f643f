"""Made-up lines from templates and names, for the listings and records that prose lacks."""

import random
import re
import string
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from hf_truecase.corpora.sentences import Sentence
from hf_truecase.errors import InputError
from hf_truecase.text.tags import mentions

_SLOT = re.compile(r"\{([^{}]*)\}")
_FAMOUS = 120
_LONGEST_NAME = 3

Fillers = dict[str, Callable[[], object]]


def count_names(sentences: Iterable[Sentence]) -> dict[str, Counter[str]]:
    """By their type."""
    names: dict[str, Counter[str]] = {}
    for sentence in sentences:
        for kind, start, end in mentions(sentence.tags):
            names.setdefault(kind, Counter())[" ".join(sentence.tokens[start:end])] += 1
    return names


def _is_short_name(name: str) -> bool:
    words = name.split(" ")
    return len(words) <= _LONGEST_NAME and all(word.isalpha() and word[0].isupper() for word in words)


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


def entity_fillers(counted: Mapping[str, Mapping[str, int]], rng: random.Random) -> Fillers:
    """A slot for each entity type, such as `{LOC}`.

    After a type, `famous` and `known` ask for a common name, `full` for one of several words, `last` for its last word.
    """
    choices = {}
    for kind, counts in counted.items():
        names = Counter({name: count for name, count in counts.items() if _is_short_name(name)})
        choices[kind] = list(names)
        choices[f"{kind} famous"] = [name for name, _ in names.most_common(_FAMOUS)]
        choices[f"{kind} known"] = [name for name, count in names.items() if count > 1] or list(names)
        choices[f"{kind} full"] = [name for name in names if " " in name] or list(names)
        choices[f"{kind} last"] = [name.split()[-1] for name in names]
    return {slot: _among(names, rng) for slot, names in choices.items() if names}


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
