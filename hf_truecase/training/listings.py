"""Lines such as results, tables and datelines, which prose lacks. Templates are filled with names from tagged text."""

import random
import re
import string
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from ..errors import InputError
from ..formats.sentences import Sentence
from ..text.tags import mentions

_SLOT = re.compile(r"\{([^{}]*)\}")
_FAMOUS = 120
_LONGEST_NAME = 3


def _names_by_type(sentences: Iterable[Sentence]) -> dict[str, Counter[str]]:
    names: dict[str, Counter[str]] = {}
    for sentence in sentences:
        for kind, start, end in mentions(sentence.tags):
            words = sentence.tokens[start:end]
            if len(words) <= _LONGEST_NAME and all(word.isalpha() and word[0].isupper() for word in words):
                names.setdefault(kind, Counter())[" ".join(words)] += 1
    return names


def _fillers(sentences: Iterable[Sentence], rng: random.Random) -> dict[str, Callable[[], object]]:
    def among(choices: Sequence[str]) -> Callable[[], str]:
        return lambda: rng.choice(choices)

    def date() -> str:
        return f"{rng.randint(1980, 2030)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"

    fillers: dict[str, Callable[[], object]] = {
        "digit": lambda: min(rng.randint(0, 9), rng.randint(0, 9)),
        "number": lambda: rng.randint(1, rng.choice((20, 99, 99, 400))),
        "decimal": lambda: f"{rng.uniform(0, rng.choice((10, 100))):.{rng.randint(1, 3)}f}",
        "time": lambda: f"{rng.randint(1, 23)}:{rng.randint(0, 59):02}",
        "date": date,
        "initial": among(string.ascii_uppercase),
    }
    for kind, names in _names_by_type(sentences).items():
        fillers[kind] = among(list(names))
        fillers[f"{kind} famous"] = among([name for name, _ in names.most_common(_FAMOUS)])
        fillers[f"{kind} known"] = among([name for name, count in names.items() if count > 1] or list(names))
        fillers[f"{kind} full"] = among([name for name in names if " " in name] or list(names))
        fillers[f"{kind} last"] = among([name.split()[-1] for name in names])
    return fillers


def fill_templates(templates: Sequence[str], sentences: Iterable[Sentence], count: int, seed: int) -> Iterator[str]:
    """`{a|b}` is a choice of texts, and may hold slots.

    A slot is `{digit}`, `{number}`, `{decimal}`, `{time}`, `{date}`, `{initial}`, or an entity type such as `{LOC}`.
    After a type, `famous` and `known` ask for a common name, `full` for one of several words, `last` for its last word.
    """
    rng = random.Random(seed)
    fillers = _fillers(sentences, rng)

    def fill(slot: re.Match[str]) -> str:
        if "|" in slot[1]:
            return rng.choice(slot[1].split("|"))
        if slot[1] not in fillers:
            raise InputError(f"a template asks for {slot[0]}, which is no slot and no type that the teacher found")
        return str(fillers[slot[1]]())

    for line in rng.choices(templates, k=count):
        while _SLOT.search(line):
            line = _SLOT.sub(fill, line)
        yield " ".join(line.split())
