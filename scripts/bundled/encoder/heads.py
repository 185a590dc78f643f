"""The heads that an encoder can learn. A label is a set of allowed classes, so what is unknown stays open."""

from collections.abc import Iterable
from typing import NamedTuple

from hf_truecase.runtime.identity import CASE_HEAD, MARKS_HEAD, OPENER_HEAD
from hf_truecase.text.marks import MARK_LABELS

CLASSES = {
    MARKS_HEAD: list(MARK_LABELS),
    CASE_HEAD: ["LOWER", "TITLE", "UPPER", "MIXED"],
    OPENER_HEAD: ["NO_OPENER", "OPENER"],
}


def one_of(classes: Iterable[int]) -> int:
    """A set of classes, with a bit for each."""
    return sum(1 << index for index in set(classes))


class Label(NamedTuple):
    """What `head` may answer at the piece that holds the character at `offset`."""

    head: str
    offset: int
    allowed: int


class LabelledWord(NamedTuple):
    """What stands between two spaces, as the model reads it."""

    text: str
    labels: list[Label]
