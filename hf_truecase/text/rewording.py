"""What the steps that change words give back, and how they take words out of a text."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..models.words import Span
from .edits import Edit

# Takes the texts before and after a place, and gives a punctuator's probability of each of `MARKS` there.
MarkProbabilities = Callable[[str, str], np.ndarray]


class Rewording(NamedTuple):
    """A step's edits, in order. `settled` are those among them whose new text keeps its case."""

    edits: list[Edit]
    settled: Sequence[Edit] = ()


class Numbers(NamedTuple):
    """The edits that write a text's numbers, and the `runs` of words that no punctuation mark may split, in order."""

    edits: list[Edit]
    runs: list[Span]


def space_before(text: str, offset: int) -> int:
    """Return where the white space starts that ends at `offset`."""
    while offset and text[offset - 1].isspace():
        offset -= 1
    return offset


def space_after(text: str, offset: int) -> int:
    """Return where the white space ends that starts at `offset`."""
    while offset < len(text) and text[offset].isspace():
        offset += 1
    return offset
