"""Cutting passages from the corpus: short texts of whole sentences, and windows such as a long text is read in."""

import random
from typing import NamedTuple

from hf_truecase.text.marks import FULL_STOP, WrittenWord, mark_of, space_after_dashes, written_words

from .corpus import Source

# A transcript may not mark its turns, so a paragraph often runs on into the next.
_RUN_ON = 0.75
_SHORT_TEXT = 0.3
_MEAN_SHORT_WORDS = 12
_CUT_START = 0.5


class Word(NamedTuple):
    """A word of the corpus, with the punctuation around it."""

    written: WrittenWord
    follows: str
    opens_paragraph: bool
    ends_paragraph: bool


class TrainingPassage(NamedTuple):
    """`cut_start` and `cut_end` say that the text goes on beyond that edge."""

    words: list[Word]
    language: str
    cut_start: bool
    cut_end: bool


def _paragraph_words(paragraph: str) -> list[Word]:
    written = written_words(space_after_dashes(paragraph))
    words, follows = [], ""
    for index, word in enumerate(written):
        words.append(Word(word, follows, index == 0, index == len(written) - 1))
        follows = word.after
    return words


def _ends_sentence(word: Word) -> bool:
    return word.ends_paragraph or mark_of(word.written.after) >= FULL_STOP


def _running_words(source: Source, count: int, rng: random.Random) -> list[Word]:
    """Whole paragraphs, until there are `count` words or one does not run on."""
    words: list[Word] = []
    while True:
        for paragraph in source.paragraphs(rng):
            words += _paragraph_words(paragraph)
            if len(words) >= count or (words and rng.random() > _RUN_ON):
                return words


def draw_passage(source: Source, max_words: int, rng: random.Random) -> TrainingPassage:
    """At most `max_words` words, from anywhere in `source`."""
    is_short = rng.random() < _SHORT_TEXT
    wanted = min(1 + int(rng.expovariate(1 / _MEAN_SHORT_WORDS)), max_words) if is_short else max_words
    words = _running_words(source, wanted, rng)
    start = rng.randrange(max(len(words) - wanted, 0) + 1)
    if is_short or rng.random() > _CUT_START:
        while start and not _ends_sentence(words[start - 1]):
            start -= 1
    end = min(start + wanted, len(words))
    while is_short and end - start < max_words and not _ends_sentence(words[end - 1]):
        end += 1
    cut_start = start > 0 and not _ends_sentence(words[start - 1])
    return TrainingPassage(words[start:end], source.language, cut_start, not _ends_sentence(words[end - 1]))
