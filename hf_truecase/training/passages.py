"""Raw text as sentences and as passages of a few sentences."""

import random
from collections.abc import Iterator
from itertools import pairwise

import sentencex

from ..models.words import goes_on_after, split_words


def mid_sentence_words(text: str) -> list[str]:
    """Words whose case says something about the word, and not about its place in the sentence."""
    return [word for last, word in pairwise(split_words(text)) if goes_on_after(last)]


def split_sentences(paragraph: str, language: str) -> list[str]:
    """Without the spaces between them."""
    return list(filter(None, map(str.strip, sentencex.segment(language, paragraph))))


def split_passages(paragraph: str, language: str, max_words: int, rng: random.Random) -> Iterator[str]:
    """Runs of whole sentences of varied length, so that a model meets lone sentences and running text."""
    passage: list[str] = []
    room = rng.randint(1, max_words)
    for sentence in split_sentences(paragraph, language):
        words = sentence.split()
        if passage and len(passage) + len(words) > room:
            yield " ".join(passage)
            passage, room = [], rng.randint(1, max_words)
        passage += words
        if len(passage) > max_words:
            last = (len(passage) - 1) // max_words * max_words
            for start in range(0, last, max_words):
                yield " ".join(passage[start : start + max_words])
            passage = passage[last:]
    if passage:
        yield " ".join(passage)
