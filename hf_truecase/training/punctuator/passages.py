"""Cutting passages from the corpus: short texts of whole sentences, and windows such as a long text is read in."""

import random
import re
from typing import NamedTuple

import regex

from ...text.marks import WrittenWord, space_after_dashes, written_words
from .corpus import Source

# A transcript may not mark its turns, so a paragraph often runs on into the next.
_RUN_ON = 0.8
_CUT_START = 0.5
_MEAN_SHORT_CHARACTERS = 40
_FARTHEST_QUESTION = 20_000
_SPACE, _LINE_END = re.compile(r"\s+"), re.compile(r"\n+")
# Three small letters before a full stop rule out most abbreviations.
_SENTENCE_END = regex.compile(r"\n+|(?:(?<=[\p{Ll}0-9]{3})\.|[?!])[\"”’»)]* (?=\W?\p{Lu})")


class Word(NamedTuple):
    """A word of the corpus, with the punctuation around it.

    Attributes:
        may_take_comma: A filler that followed it was removed, so its comma may have been the filler's.
    """

    written: WrittenWord
    opens_paragraph: bool
    ends_paragraph: bool
    may_take_comma: bool = False


class TrainingPassage(NamedTuple):
    """Consecutive words of a source. `cut_start` and `cut_end` say that the text goes on beyond that edge."""

    words: list[Word]
    source: Source
    cut_start: bool
    cut_end: bool


def paragraph_words(paragraph: str) -> list[Word]:
    """Split a paragraph at its spaces, and after each dash that joins two words."""
    written = written_words(space_after_dashes(paragraph))
    return [Word(word, index == 0, index == len(written) - 1) for index, word in enumerate(written)]


def _after_next(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.search(text, start)
    return found.end() if found else len(text)


def _end_of_window(text: str, start: int, limit: int, rng: random.Random) -> int:
    for line_end in _LINE_END.finditer(text, start, limit):
        if rng.random() > _RUN_ON:
            return line_end.end()
    return limit


def _before_question(text: str, place: int, characters: int, is_short: bool, rng: random.Random) -> int:
    """Return a place from which a passage will reach the next question mark after `place`, if one is near."""
    question = text.find("?", place, place + _FARTHEST_QUESTION)
    if question < 0:
        return place
    earliest = max(question - characters, 0)
    if not is_short:
        return rng.randint(earliest, (earliest + question) // 2)
    return max((end.start() for end in _SENTENCE_END.finditer(text, earliest, question)), default=earliest)


def draw_passage(
    source: Source, characters: int, short_share: float, question_share: float, rng: random.Random
) -> TrainingPassage:
    """Draw a passage of about so many characters, or fewer, from anywhere in `source`."""
    text, is_short = source.text, rng.random() < short_share
    place = rng.randrange(len(text))
    if rng.random() < question_share:
        place = _before_question(text, place, characters, is_short, rng)
    cut_start = not is_short and rng.random() < _CUT_START
    start = _after_next(_SPACE if cut_start else _SENTENCE_END, text, place) % len(text)
    limit = _after_next(_SPACE, text, start + characters)
    if is_short:
        least = start + int(rng.expovariate(1 / _MEAN_SHORT_CHARACTERS))
        end = min(_after_next(_SENTENCE_END, text, least), _after_next(_LINE_END, text, start), limit)
    else:
        end = _end_of_window(text, start, limit, rng)

    words = []
    for paragraph in text[start:end].split("\n"):
        words += paragraph_words(paragraph)
    return TrainingPassage(words, source, cut_start, end == limit and text[end - 1] != "\n")
