"""What is known of a language's words: how often each is written in each case."""

from collections.abc import Callable
from functools import cached_property

from ..models.case_counts import LOWER_WORD, TITLE_WORD, UPPER_WORD, CaseCounts
from ..models.letter_case import lower
from .codes import is_english

_COMMON_LEVEL = 7  # Written in lower case ten times.
_PROPER_LEAD = 8  # Written with a capital sixteen times as often as without.


class Lexicon:
    """A truecaser's casing counts, without its network. They are read when first needed, as most texts need none."""

    def __init__(self, language: str | None, read_counts: Callable[[], CaseCounts]) -> None:
        self.language = language
        self._read_counts = read_counts

    @cached_property
    def counts(self) -> CaseCounts:
        return self._read_counts()

    @cached_property
    def is_english(self) -> bool:
        """Whether the rules of `languages.en` hold."""
        return is_english(self.language or "")

    def is_known(self, word: str) -> bool:
        """Whether it was seen at all."""
        return any(self.counts.levels_of(lower(word)))

    def is_often_lower(self, word: str) -> bool:
        """Whether it is often written in lower case, however often it also has a capital."""
        return self.counts.levels_of(lower(word))[LOWER_WORD] >= _COMMON_LEVEL

    def is_common(self, word: str) -> bool:
        """Whether it is an everyday word, which is mostly written in lower case."""
        return word.isalpha() and self.is_often_lower(word) and self.counts.is_mostly_lower(lower(word))

    def is_proper_name(self, word: str) -> bool:
        """Whether it nearly always has a first capital, and no other."""
        levels = self.counts.levels_of(lower(word))
        return levels[TITLE_WORD] - max(levels[LOWER_WORD], levels[UPPER_WORD]) >= _PROPER_LEAD

    def is_acronym(self, word: str) -> bool:
        """Whether it is mostly written in capitals throughout."""
        levels = self.counts.levels_of(lower(word))
        return levels[UPPER_WORD] > max(levels[LOWER_WORD], levels[TITLE_WORD])
