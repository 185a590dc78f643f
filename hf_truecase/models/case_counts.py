"""How often a corpus writes each word in lower case, Title case, UPPER case or a mixed spelling."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .letter_case import lower, upper

LOWER_WORD, TITLE_WORD, UPPER_WORD, MIXED_WORD = range(4)
WORD_CLASSES = 4
# A count is stored as a level: one printable character, on a scale where two steps double the count.
LEVELS_PER_DOUBLING = 2
ZERO_LEVEL = ord("0")
_UNSEEN = (0,) * WORD_CLASSES


def word_class(spelling: str) -> int:
    """`LOWER_WORD`, `TITLE_WORD`, `UPPER_WORD` or `MIXED_WORD`."""
    small = lower(spelling)
    if spelling == small:
        return LOWER_WORD
    if spelling[1:] == small[1:]:
        return TITLE_WORD
    return UPPER_WORD if spelling == upper(small) else MIXED_WORD


@dataclass
class CaseCounts:
    """Sorted words and a string of levels, which load far faster than a dictionary of half a million entries."""

    words: list[str] = field(default_factory=list)
    levels: str = ""
    mixed_spellings: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_spellings(cls, spellings: Mapping[str, int], min_count: int = 1) -> "CaseCounts":
        counts: defaultdict[str, list[int]] = defaultdict(lambda: [0] * WORD_CLASSES)
        best_mixed: dict[str, tuple[int, str]] = {}
        for spelling, count in spellings.items():
            word, kind = lower(spelling), word_class(spelling)
            counts[word][kind] += count
            if kind == MIXED_WORD:
                best_mixed[word] = max(best_mixed.get(word, (0, "")), (count, spelling))
        words = sorted(word for word, row in counts.items() if sum(row) >= min_count)
        doublings = (math.log2(1 + count) for word in words for count in counts[word])
        levels = "".join(chr(ZERO_LEVEL + round(LEVELS_PER_DOUBLING * size)) for size in doublings)
        return cls(words, levels, {word: best_mixed[word][1] for word in words if word in best_mixed})

    def levels_of(self, word: str) -> tuple[int, ...]:
        index = bisect_left(self.words, word)
        if index == len(self.words) or self.words[index] != word:
            return _UNSEEN
        start = index * WORD_CLASSES
        return tuple(ord(level) - ZERO_LEVEL for level in self.levels[start : start + WORD_CLASSES])

    def is_mostly_lower(self, word: str) -> bool:
        small, *others = self.levels_of(word)
        return small > max(others)

    def to_dict(self) -> dict[str, Any]:
        return {"words": " ".join(self.words), "levels": self.levels, "mixed": " ".join(self.mixed_spellings.values())}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "CaseCounts":
        mixed = {lower(spelling): spelling for spelling in stored["mixed"].split()}
        return cls(stored["words"].split(), stored["levels"], mixed)
