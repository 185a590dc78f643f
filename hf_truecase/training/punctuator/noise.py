"""Written text made into a punctuator's input: a recogniser's words, or text that has some of its marks."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import NamedTuple

from ...errors import InputError
from ...models.layers import IGNORED
from ...scripting import option
from ...text.marks import COMMA, FULL_STOP, NO_MARK, WrittenWord, mark_of, space_after_dashes, written_words
from .number_words import number_words

_ASIDE = re.compile(r" ?(?:\([^()]*\)|\[[^\[\]]*\])")
_DASH = re.compile(r"--|[—–]| -")
_ABBREVIATION = re.compile(r"(?i)(?:[a-z]\.)+[a-z]|mrs?|ms|dr")
# Chances for each word of a misheard passage.
_DROPPED, _SWAPPED, _INSERTED = 0.04, 0.05, 0.02


class Example(NamedTuple):
    """A word as the model reads it, and the mark to add: `IGNORED` where one is there already."""

    word: str
    label: int


def has_sign(word: WrittenWord) -> bool:
    """Whether it ends in the dot of an abbreviation, or the dash of a broken-off word."""
    return word.after == "-" or (word.after == "." and bool(_ABBREVIATION.fullmatch(word.word)))


def _spoken_mark(after: str) -> int:
    return mark_of(after) or (COMMA if _DASH.search(after) else NO_MARK)


def _as_written(word: WrittenWord) -> Example:
    return Example("".join(word), IGNORED if _spoken_mark(word.after) else NO_MARK)


def _as_spoken(word: WrittenWord) -> Example:
    return Example(word.word, _spoken_mark(word.after))


def _split_each(examples: list[Example], split: Callable[[str], list[str]]) -> list[Example]:
    """A word's mark goes to the last of its parts."""
    parts = []
    for word, label in examples:
        *others, last = split(word)
        parts += [Example(other, NO_MARK) for other in others]
        parts.append(Example(last, label))
    return parts


def _mishear(examples: list[Example]) -> list[Example]:
    heard = examples[:1]
    for word, label in examples[1:]:
        chance = random.random()
        if chance < _DROPPED:
            heard[-1] = heard[-1]._replace(label=max(heard[-1].label, label))
        elif chance < _DROPPED + _SWAPPED:
            heard.append(Example(random.choice(examples).word, label))
        elif chance < _DROPPED + _SWAPPED + _INSERTED:
            heard += [Example(random.choice(examples).word, NO_MARK), Example(word, label)]
        else:
            heard.append(Example(word, label))
    return heard


@dataclass
class SpeechNoise:
    """How often training text is changed in each way that a recogniser changes speech."""

    punctuated: float = option(0.05, "Share of passages that keep all their marks, so that none is to be added.")
    partly_punctuated: float = option(0.04, "Share of passages that keep some of their marks.")
    misheard: float = option(0.1, "Share of the other passages with dropped, swapped and inserted words.")
    spelled_numbers: float = option(0.0, "Share of them with numbers as English words.")
    unhyphenated: float = option(0.2, "Share of them with spaces for hyphens.")
    fluent: float = option(0.0, "Share of them that lose their fillers, as many recognisers drop those.")
    fillers: list[str] = option([], "Those fillers, such as `uh`.")

    def __post_init__(self) -> None:
        for field in fields(self):
            if field.type is float and not 0 <= getattr(self, field.name) <= 1:
                raise InputError(f"{field.name} must be between 0 and 1")

    def apply(self, text: str) -> list[Example]:
        text, chance = space_after_dashes(text), random.random()
        if chance < self.punctuated:
            return [_as_written(word) for word in written_words(text)]
        words = written_words(_ASIDE.sub("", text))
        if chance < self.punctuated + self.partly_punctuated:
            kept = random.uniform(0.1, 0.6)
            return [_as_written(word) if random.random() < kept else _as_spoken(word) for word in words]
        # Recognisers differ in whether they write the dot of `u.s.` and the dash of a broken-off word.
        keeps_signs = random.random() < 0.4
        examples = []
        for word in words:
            examples.append(_as_written(word) if keeps_signs and has_sign(word) else _as_spoken(word))
        if random.random() < self.fluent:
            examples = self._drop_fillers(examples)
        if random.random() < self.spelled_numbers:
            examples = _split_each(examples, lambda word: number_words(word) or [word])
        if random.random() < self.unhyphenated:
            examples = _split_each(examples, lambda word: word.replace("-", " ").split())
        return _mishear(examples) if random.random() < self.misheard else examples

    def _drop_fillers(self, examples: list[Example]) -> list[Example]:
        """The comma before a filler may be the filler's or the sentence's, so it is left open."""
        fluent: list[Example] = []
        for word, label in examples:
            if word.lower() not in self.fillers:
                fluent.append(Example(word, label))
            elif fluent and fluent[-1].label < FULL_STOP:
                fluent[-1] = fluent[-1]._replace(label=label if label >= FULL_STOP else IGNORED)
        return fluent
