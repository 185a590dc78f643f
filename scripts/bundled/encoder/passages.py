"""Cutting passages from the corpus: short texts of whole sentences, and windows such as a long text is read in."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

from hf_truecase.text.marks import WrittenWord, space_after_dashes, written_words

from .corpus import Source

# A transcript may not mark its turns, so a paragraph often runs on into the next.
_RUN_ON = 0.8
_CUT_START = 0.5
_MEAN_SHORT_CHARACTERS = 40
_SPACE, _LINE_END = re.compile(r"\s+"), re.compile(r"\n+")
# Three small letters before a full stop rule out most abbreviations.
_SENTENCE_END = re.compile(r"\n+|(?:(?<=[a-zà-ÿ0-9]{3})\.|[?!])[\"”’»)]* (?=\W?[A-ZÀ-Þ])")


class Word(NamedTuple):
    """A word of the corpus, with the punctuation around it.

    Attributes:
        tags: A code for each character of the word and its punctuation. Empty if the text has none.
        may_take_comma: A filler that followed it is gone, so its comma may have been the filler's.
    """

    written: WrittenWord
    tags: tuple[int, ...]
    opens_paragraph: bool
    ends_paragraph: bool
    may_take_comma: bool = False

    @property
    def own_tags(self) -> tuple[int, ...]:
        """Without those of its punctuation."""
        start = len(self.written.before)
        return self.tags[start : start + len(self.written.word)]


class TrainingPassage(NamedTuple):
    """`cut_start` and `cut_end` say that the text goes on beyond that edge."""

    words: list[Word]
    source: Source
    cut_start: bool
    cut_end: bool


def paragraph_words(paragraph: str, tags: Sequence[int] = ()) -> list[Word]:
    written = written_words(space_after_dashes(paragraph))
    words, end, last = [], 0, len(written) - 1
    for index, word in enumerate(written):
        whole = "".join(word)
        start = paragraph.find(whole, end)
        end = start + len(whole)
        words.append(Word(word, tuple(tags[start:end]), index == 0, index == last))
    return words


def _after_next(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.search(text, start)
    return found.end() if found else len(text)


def _end_of_window(text: str, start: int, limit: int, rng: random.Random) -> int:
    for line_end in _LINE_END.finditer(text, start, limit):
        if rng.random() > _RUN_ON:
            return line_end.end()
    return limit


def draw_passage(source: Source, characters: int, short_share: float, rng: random.Random) -> TrainingPassage:
    """About so many characters or fewer, from anywhere in `source`."""
    text, is_short = source.text, rng.random() < short_share
    cut_start = not is_short and rng.random() < _CUT_START
    start = _after_next(_SPACE if cut_start else _SENTENCE_END, text, rng.randrange(len(text))) % len(text)
    limit = _after_next(_SPACE, text, start + characters)
    if is_short:
        least = start + int(rng.expovariate(1 / _MEAN_SHORT_CHARACTERS))
        end = min(_after_next(_SENTENCE_END, text, least), _after_next(_LINE_END, text, start), limit)
    else:
        end = _end_of_window(text, start, limit, rng)

    words = []
    for paragraph in text[start:end].split("\n"):
        tags = () if source.tags is None else source.tags[start : start + len(paragraph)].tolist()
        words += paragraph_words(paragraph, tags)
        start += len(paragraph) + 1
    return TrainingPassage(words, source, cut_start, end == limit and text[end - 1] != "\n")
