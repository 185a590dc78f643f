"""The steps from what was said to what is written: the clean read, and numbers in digits."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ..languages.en.clean_read import disfluencies
from ..languages.en.numbers.writing import may_part_numbers, written_numbers
from ..languages.en.spellings import written_spellings
from ..languages.lexicon import Lexicon
from ..text.edits import Edit, Passage, compose
from .tagger import Tagger

_CONTEXT_CHARACTERS = 120
_PAUSE_BETWEEN_NUMBERS = 1.0  # In seconds.


def _from(start: int, edits: Sequence[Edit]) -> list[Edit]:
    return [edit for edit in edits if edit.start >= start]


@dataclass
class WrittenForm:
    """`open_tagger` gives the model that tells a time from an amount. Few texts need it, so it is opened late."""

    lexicon: Lexicon
    cleans: bool
    writes_numbers: bool
    open_tagger: Callable[[], Tagger]

    def clean(self, passage: Passage, start: int) -> list[Edit]:
        """The edits of the clean read. The text before `start` is only context."""
        if not self.cleans:
            return []
        # Letters are joined first, as two of an acronym's would pass for a stutter.
        spellings = _from(start, written_spellings(passage.text, self.lexicon))
        removals = _from(start, list(disfluencies(passage.edited(spellings), self.lexicon)))
        return compose(passage.text, spellings, removals)

    def with_numbers(self, passage: Passage, marks: Sequence[Edit], start: int) -> list[Edit]:
        """The edits that write numbers, and those of `marks` that do not lie within one."""
        if not self.writes_numbers:
            return list(marks)
        text = passage.text

        def entity_type(number_start: int, number_end: int) -> str:
            offset = max(number_start - _CONTEXT_CHARACTERS, 0)
            for entity in self.open_tagger()(text[offset : number_end + _CONTEXT_CHARACTERS]):
                if entity["start"] <= number_start - offset and number_end - offset <= entity["end"]:
                    return entity["entity_group"]
            return ""

        numbers = _from(start, list(written_numbers(text, self._breaks(passage, marks) | {start}, entity_type)))
        starts = [number.start for number in numbers]
        edits = numbers.copy()
        for mark in marks:
            index = bisect_right(starts, mark.start) - 1
            is_inside = index >= 0 and mark.start < numbers[index].end
            is_doubled = index >= 0 and mark.start == numbers[index].end and numbers[index].text.endswith(",")
            if not is_inside and not is_doubled:
                edits.append(mark)
        return sorted(edits)

    def _breaks(self, passage: Passage, marks: Sequence[Edit]) -> set[int]:
        """The ends of the words at which a turn, a sentence or a long pause ends."""
        text = passage.text
        ends = [mark.start for mark in marks if mark.text != ","]
        for word, following in pairwise(passage.times):
            if following.begins - word.ends >= _PAUSE_BETWEEN_NUMBERS:
                ends.append(word.end)
        breaks = {end for end in ends if may_part_numbers(text, end)}
        for turn in passage.turns:
            while turn > 0 and text[turn - 1].isspace():
                turn -= 1
            breaks.add(turn)
        return breaks
