"""Corpora that people tagged, as running text with an encoder's tag codes."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from hf_truecase.corpora.sentences import Sentence
from hf_truecase.text.tags import OUTSIDE, UNKNOWN_TYPE
from preparation.conversion import ConversionArguments, read_converted

from .encoder.heads import CLASSES, EIGHTEEN_TYPES, FOUR_TYPES, one_of
from .encoder.tags import ANY_OF_EIGHTEEN, ANY_OF_FOUR, NO_ENTITY, by_character, tag_code

# A teacher sees spaces. If they gave these corpora away, it would keep what it learned from them to itself.
_JOINS_BEFORE = re.compile(r"(?i)[.,?!:;%)\]]+|n['’]t|['’](?:s|re|ll|ve|m|d)")
_JOINS_AFTER = ("(", "[", "$")


class TaggedLine(NamedTuple):
    """`tags` has a code for each character of the line, and one for its end."""

    text: str
    tags: np.ndarray | None = None


def joined_tags(lines: Sequence[TaggedLine]) -> np.ndarray:
    empty_line = np.array([NO_ENTITY], np.uint16)
    return np.concatenate([empty_line if line.tags is None else line.tags for line in lines])


def _code(tag: str, head: str, lacks: Sequence[str]) -> int:
    if tag[2:] == UNKNOWN_TYPE:
        return tag_code(ANY_OF_FOUR, ANY_OF_EIGHTEEN)
    if head == EIGHTEEN_TYPES:
        return tag_code(ANY_OF_FOUR, CLASSES[head].index(tag))
    allowed = [tag, *(f"{prefix}-{name}" for name in lacks if tag == OUTSIDE for prefix in "BI")]
    return tag_code(one_of(map(CLASSES[head].index, allowed)), ANY_OF_EIGHTEEN)


def _as_line(sentence: Sentence, head: str, lacks: Sequence[str]) -> TaggedLine:
    text, starts, codes = "", [], []
    for token, tag in zip(sentence.tokens, sentence.tags, strict=True):
        if not (token := " ".join(token.split())):
            continue
        if text and not (_JOINS_BEFORE.fullmatch(token) or text.endswith(_JOINS_AFTER)):
            text += " "
        starts.append(len(text))
        codes.append(_code(tag, head, lacks))
        text += token
    return TaggedLine(text, by_character(np.array(codes), np.array(starts), len(text) + 1) if text else None)


def read_gold(path: str, head: str = FOUR_TYPES, lacks: Sequence[str] = (), **conversion: Any) -> list[TaggedLine]:
    """A line for each sentence. The other head is left open.

    Args:
        head: The one that the corpus teaches.
        lacks: Types that the corpus does not mark, and that its `O` may therefore hide.
        conversion: Options of `ConversionArguments`.
    """
    sentences = read_converted(ConversionArguments([path], "", **conversion))
    return [_as_line(sentence, head, lacks) for sentence in sentences]
