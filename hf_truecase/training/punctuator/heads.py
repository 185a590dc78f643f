"""A punctuator's heads and their labels.

A label is a set of allowed classes, stored as one bit for each. So a word whose class is only partly known, such as
the first word of a sentence, still teaches what is known of it.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ...runtime.identity import CASE_HEAD, MARKS_HEAD, OPENER_HEAD
from ...text.marks import MARK_LABELS

CLASSES = {
    MARKS_HEAD: list(MARK_LABELS),
    CASE_HEAD: ["LOWER", "TITLE", "UPPER", "MIXED"],
    OPENER_HEAD: ["NO_OPENER", "OPENER"],
}


def one_of(classes: Iterable[int]) -> int:
    """Return the label that allows just these classes."""
    return sum(1 << index for index in set(classes))


def any_class(head: str) -> int:
    """Return the label that allows every class of a head, and so adds nothing to the loss."""
    return (1 << len(CLASSES[head])) - 1


class Label(NamedTuple):
    """What `head` may answer at the subword token that holds the character at `offset`."""

    head: str
    offset: int
    allowed: int


class LabelledWord(NamedTuple):
    """What stands between two spaces, as the model reads it, with its labels."""

    text: str
    labels: tuple[Label, ...]
