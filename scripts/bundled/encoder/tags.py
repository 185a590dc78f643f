"""A text's entity tags, as one 16-bit code for each of its characters.

A code's high bits are the allowed tags of the four types, as two labellers may differ on those. Its six low bits are
the index of one tag of the 18 types, or `ANY_OF_EIGHTEEN`. Only an entity's first character has a `B-` tag.
"""

from typing import TypeVar

import numpy as np

from .heads import CLASSES, EIGHTEEN_TYPES, FOUR_TYPES, any_class, one_of

TAGS_SUFFIX = ".tags.npy"
ANY_OF_FOUR = any_class(FOUR_TYPES)
ANY_OF_EIGHTEEN = 62  # Even, as an `I-` is, so that it is its own continuation.
_LOW_BITS = 6
_BEGINNINGS = one_of(range(1, len(CLASSES[FOUR_TYPES]), 2))
_INSIDES = _BEGINNINGS << 1

Codes = TypeVar("Codes", int, np.ndarray)


def tag_code(allowed_of_four: Codes, tag_of_eighteen: Codes | int) -> Codes:
    return allowed_of_four << _LOW_BITS | tag_of_eighteen


def _parts(code: Codes) -> tuple[Codes, Codes]:
    return code >> _LOW_BITS, code & (1 << _LOW_BITS) - 1


def code_of(tag_of_four: str, tag_of_eighteen: str | None) -> int:
    """The code that allows just these tags. None leaves the 18 types open."""
    eighteen = CLASSES[EIGHTEEN_TYPES].index(tag_of_eighteen) if tag_of_eighteen else ANY_OF_EIGHTEEN
    return tag_code(one_of([CLASSES[FOUR_TYPES].index(tag_of_four)]), eighteen)


NO_ENTITY = code_of("O", "O")


def continued(code: Codes) -> Codes:
    """With `I-` in the place of each `B-`."""
    four, eighteen = _parts(code)
    return tag_code((four & _BEGINNINGS) << 1 | four & (_INSIDES | 1), eighteen + eighteen % 2)


def allowed_tags(code: int) -> dict[str, int]:
    """The label of each entity head."""
    four, eighteen = _parts(code)
    is_open = eighteen == ANY_OF_EIGHTEEN
    return {FOUR_TYPES: four, EIGHTEEN_TYPES: any_class(EIGHTEEN_TYPES) if is_open else one_of([eighteen])}


def is_name(code: int) -> bool:
    """Whether it is surely of one of the four types."""
    return not _parts(code)[0] & 1


def may_continue(code: int) -> bool:
    """Whether it may be within an entity that began before it."""
    return bool(_parts(code)[0] & _INSIDES)


def by_character(codes: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
    """Spreads the codes of tokens over the text. The spaces after a token go with it."""
    spread = np.full(length, NO_ENTITY, np.uint16)
    spread[starts[0] :] = np.repeat(continued(codes), np.diff(starts, append=length))
    spread[starts] = codes
    return spread
