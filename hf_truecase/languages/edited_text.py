"""Finding the sentences whose writer uses capitals and punctuation, so that a missing one is evidence too."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import regex

from ..text.edits import apply_masks, blank
from ..text.protected import protected_spans
from .lexicon import Lexicon
from .typed_case import is_ordinary_case, is_scrambled

_CLOSED = r"[.?!…:]++[\"'”’“»«)\]]*+"
# A stop before a lower-case word may be an abbreviation's, so the sentence goes on there.
_SENTENCE = regex.compile(rf"(?s)\S.*?(?:(?P<closed>{_CLOSED})(?=\s++[^\p{{Ll}}]|\s*+\Z)|(?=\n[^\S\n]*+\n)|\Z)")
_WORD = regex.compile(r"(?<![\p{L}\p{N}\p{M}])\p{Cased}[\p{L}\p{N}\p{M}]*+")
_PUNCTUATION = re.compile(r"[,;:.?!–—()]")
_SIGN = re.compile(r"[.?!…:]")
# A writer who punctuates hardly ever goes on for longer without any punctuation mark.
_LONGEST_CLAUSE = 45
_LONGEST_UNFINISHED_CLAUSE = 20


@dataclass
class Weights:
    """The log odds by which a sentence's writer is believed. They were chosen on dev text, with `score.py edited`.

    Attributes:
        no_mark: That no punctuation mark is missing.
        lower: That a word is rightly in lower case, where only the first words of sentences have capitals.
        lower_beside_names: The same, where the writer has also given a capital to a word within a sentence.
    """

    no_mark: float = 5.0
    lower: float = 4.0
    lower_beside_names: float = 7.0


WEIGHTS = Weights()


class EditedSentence(NamedTuple):
    """A sentence, with the matches of its words that have case."""

    start: int
    end: int
    words: list[regex.Match[str]]


def _longest_clause(sentence: str) -> int:
    return max(len(clause.split()) for clause in _PUNCTUATION.split(sentence))


def edited_sentences(typed: str, lexicon: Lexicon) -> Iterator[EditedSentence]:
    """Find the sentences that are in ordinary mixed case, start with a capital, and end in punctuation.

    A short one that is unfinished counts too if it follows such a sentence, as a text may be cut off anywhere.
    """
    if typed.islower() or typed.isupper() or not _SIGN.search(typed):
        return
    prose = apply_masks(typed, [blank(start, end) for start, end, _ in protected_spans(typed)])
    if is_scrambled(_WORD.findall(prose), lexicon):
        return
    follows_edited = False
    for sentence in _SENTENCE.finditer(prose):
        words = list(_WORD.finditer(prose, *sentence.span()))
        if not words:
            continue
        spellings = [word[0] for word in words]
        opens_with_number = any(map(str.isdigit, prose[sentence.start() : words[0].start()]))
        has_capital = not spellings[0].islower() or (opens_with_number and follows_edited)
        limit = _LONGEST_CLAUSE if sentence["closed"] else _LONGEST_UNFINISHED_CLAUSE * follows_edited
        is_shouted = 2 * sum(map(str.isupper, spellings)) > len(spellings)
        is_cased = is_ordinary_case(spellings, lexicon) or (follows_edited and not is_shouted)
        is_cased |= len(words) == 1 and spellings[0].istitle()
        follows_edited = has_capital and is_cased and _longest_clause(sentence[0]) <= limit
        if follows_edited:
            yield EditedSentence(sentence.start(), sentence.end(), words)


def lower_odds(sentences: list[EditedSentence]) -> dict[int, float]:
    """Return, by offset, the odds that each lower-case word of an edited sentence is right as it was typed."""
    has_names = any(len(word[0]) > 1 and not word[0].islower() for own in sentences for word in own.words[1:])
    odds = WEIGHTS.lower_beside_names if has_names else WEIGHTS.lower
    return {word.start(): odds for sentence in sentences for word in sentence.words if word[0].islower()}
