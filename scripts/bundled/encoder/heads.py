"""The heads that an encoder can learn. A label is a set of allowed classes, so what is unknown stays open."""

from collections.abc import Iterable
from typing import NamedTuple

from hf_truecase.runtime.identity import CASE_HEAD, MARKS_HEAD, OPENER_HEAD
from hf_truecase.text.marks import MARK_LABELS

FOUR_TYPES, EIGHTEEN_TYPES = "four_types", "eighteen_types"
_ONTONOTES = (
    "CARDINAL DATE EVENT FAC GPE LANGUAGE LAW LOC MONEY NORP ORDINAL ORG PERCENT PERSON PRODUCT QUANTITY TIME "
    "WORK_OF_ART"
)


def _iob2(types: str) -> list[str]:
    """`O` is 0, each `B-` is odd, and its `I-` follows it."""
    return ["O", *(f"{prefix}-{name}" for name in types.split() for prefix in "BI")]


CLASSES = {
    MARKS_HEAD: list(MARK_LABELS),
    CASE_HEAD: ["LOWER", "TITLE", "UPPER", "MIXED"],
    OPENER_HEAD: ["NO_OPENER", "OPENER"],
    FOUR_TYPES: _iob2("LOC MISC ORG PER"),
    EIGHTEEN_TYPES: _iob2(_ONTONOTES),
}


def output_labels(heads: Iterable[str]) -> list[str]:
    """The names of a trained encoder's outputs, such as `marks:COMMA`."""
    return [f"{head}:{name}" for head in heads for name in CLASSES[head]]


def one_of(classes: Iterable[int]) -> int:
    """A set of classes, with a bit for each."""
    return sum(1 << index for index in set(classes))


def any_class(head: str) -> int:
    """The label that leaves everything open."""
    return (1 << len(CLASSES[head])) - 1


class Label(NamedTuple):
    """What `head` may answer at the piece that holds the character at `offset`."""

    head: str
    offset: int
    allowed: int


class LabelledWord(NamedTuple):
    """What stands between two spaces, as the model reads it."""

    text: str
    labels: tuple[Label, ...]
