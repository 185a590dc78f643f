"""Telling capitals that a writer meant from those of UPPER, Title or random case."""

import math
from collections.abc import Iterator

import regex

from ..models.case_counts import LEVELS_PER_DOUBLING, LOWER_WORD, TITLE_WORD
from ..models.letter_case import lower
from ..models.words import Span
from ..text.casings import is_regular_spelling
from ..text.edits import apply_masks, blank
from ..text.protected import protected_spans
from .lexicon import Lexicon

_SENTENCE = regex.compile(r"[^\r\n]+?(?:(?<!\b\p{L}{1,2}|[.?!…])[.?!…]++[\"'”’»)]*+(?=\s)|(?=[\r\n])|\Z)")
_WORD = regex.compile(r"(?<![\p{L}\p{N}\p{M}]|\p{L}['’](?=\p{L}{1,2}\b))\p{Cased}[\p{L}\p{N}\p{M}]*+")
_INNER_CAPITAL = regex.compile(r"\p{Lu}?\p{Ll}+(?:\p{Lu}\p{Ll}{2,})+")
_MOST_SCRAMBLED = 0.2
_STRONGEST_HINT = 6.0


def _is_everyday(word: str, lexicon: Lexicon) -> bool:
    """Without counts, any word may be one."""
    return len(word) > 1 and (not lexicon.counts.words or lexicon.is_common(word))


def is_scrambled(words: list[str], lexicon: Lexicon) -> bool:
    """Random case shows in everyday words such as `wEnt`, and in many in capitals."""
    odd = in_capitals = 0
    for word in words:
        if not word[1:].islower() and _is_everyday(word, lexicon):
            in_capitals += word.isupper()
            odd += not is_regular_spelling(word) or word[0].islower()
    return odd > 0 and odd + in_capitals > _MOST_SCRAMBLED * len(words) / 2


def is_ordinary_case(words: list[str], lexicon: Lexicon) -> bool:
    """Whether most of a sentence's everyday words are in lower case, and few in capitals. The first does not count."""
    small = sum(word.islower() for word in words[1:])
    strays = [word for word in words[1:] if not word.islower() and _is_everyday(word, lexicon)]
    shouted = sum(map(str.isupper, strays)) + (words[0].isupper() and _is_everyday(words[0], lexicon))
    has_small_letters = small > 0 or words[0].islower()
    return has_small_letters and small >= len(strays) and shouted <= max(1, _MOST_SCRAMBLED * len(words))


def meant_capitals(typed: str, lexicon: Lexicon) -> Iterator[Span]:
    """The words that hold a capital, in sentences of ordinary mixed case.

    A first capital at the start of a line or a sentence is left out, as captions and keyboards put one there anyway.
    """
    if typed.islower() or typed.isupper():
        return
    prose = apply_masks(typed, [blank(start, end) for start, end, _ in protected_spans(typed)])
    sentences = [list(_WORD.finditer(prose, *sentence.span())) for sentence in _SENTENCE.finditer(prose)]
    if is_scrambled([word[0] for words in sentences for word in words], lexicon):
        return
    for words in filter(None, sentences):
        capitalised = [word for word in words if not word[0].islower()]
        if capitalised and capitalised[0] is words[0] and words[0][0][1:] == lower(words[0][0][1:]):
            del capitalised[0]
        if capitalised and is_ordinary_case([word[0] for word in words], lexicon):
            yield from (word.span() for word in capitalised)
        elif not any(word[0].isupper() and _is_everyday(word[0], lexicon) for word in words):
            # No casing of a whole text gives a spelling such as `LaToya`.
            yield from (word.span() for word in capitalised if _INNER_CAPITAL.fullmatch(word[0]))


def sentence_start_odds(word: str, lexicon: Lexicon) -> float:
    """The log of how much likelier this spelling is at the start of a sentence than within one. A name gives 0."""
    if len(word) < 2 or not word.istitle():
        return 0.0
    levels = lexicon.counts.levels_of(lower(word))
    doublings = (levels[LOWER_WORD] - levels[TITLE_WORD]) / LEVELS_PER_DOUBLING
    return min(math.log1p(2**doublings), _STRONGEST_HINT) if levels[LOWER_WORD] else 0.0
