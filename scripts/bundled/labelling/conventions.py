"""Joining the two labellers' tags. Each is an index into its head's classes, for each token."""

import numpy as np

from ..encoder.heads import CLASSES, EIGHTEEN_TYPES, FOUR_TYPES
from ..encoder.tags import ANY_OF_EIGHTEEN, tag_code
from .windows import Tokens

_AS_FOUR = {"PERSON": "PER", "ORG": "ORG"}
_AS_FOUR |= dict.fromkeys(["GPE", "LOC", "FAC"], "LOC")
_AS_FOUR |= dict.fromkeys(["NORP", "LANGUAGE", "LAW", "EVENT", "PRODUCT", "WORK_OF_ART"], "MISC")
_TAGS_AS_FOUR = np.array(
    [
        CLASSES[FOUR_TYPES].index(tag[:2] + _AS_FOUR[tag[2:]]) if tag[2:] in _AS_FOUR else 0
        for tag in CLASSES[EIGHTEEN_TYPES]
    ]
)


def _as_iob2(tags: np.ndarray, opens_line: np.ndarray) -> np.ndarray:
    """An `I-` that continues nothing on its line becomes a `B-`."""
    types = (tags + 1) // 2
    begins = (tags > 0) & ((types != np.roll(types, 1)) | opens_line)
    return np.where(begins, 2 * types - 1, tags)


def _as_four(eighteen: np.ndarray, tokens: Tokens) -> np.ndarray:
    """OntoNotes counts `the` and `'s` as part of a name, and CoNLL does not."""
    tags = _TAGS_AS_FOUR[eighteen]
    following = np.roll(tags, -1)
    goes_on = (following > 0) & (following % 2 == 0)
    is_outside = (tokens.is_article & (tags % 2 == 1) & goes_on) | (tokens.is_possessive & ~goes_on)
    return _as_iob2(np.where(is_outside, 0, tags), tokens.opens_line)


def joined_codes(four: np.ndarray | None, eighteen: np.ndarray | None, tokens: Tokens) -> np.ndarray:
    """Of the four types, what either labeller says is allowed. None stands for a labeller that was not asked."""
    allowed = np.zeros_like(tokens.starts) if four is None else 1 << _as_iob2(four, tokens.opens_line)
    if eighteen is None:
        return tag_code(allowed, ANY_OF_EIGHTEEN)
    eighteen = _as_iob2(eighteen, tokens.opens_line)
    return tag_code(allowed | 1 << _as_four(eighteen, tokens), eighteen)
