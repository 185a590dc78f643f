"""What the rules read, and what they give back."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..spoken_numbers import Form
from .terms import LARGE_SCALES, MONTHS, NO_TERM, Term


def word_set(listed: str) -> frozenset[str]:
    """The words of a string."""
    return frozenset(listed.split())


CURRENCIES = {"dollar": "$", "dollars": "$", "euro": "€", "euros": "€"}
SCALES = frozenset([*LARGE_SCALES, "thousand"])
_MEASURES = word_set("percent per percentage basis cents pounds times people feet men women children degrees")
RANGE_LINKS = word_set("to or and through")
OWNERS = word_set("the my your his her its our their this that") | MONTHS
CUE_REACH = 4


class Piece(NamedTuple):
    """The terms from `first` up to `stop` are written as `text`."""

    first: int
    stop: int
    text: str


class Reading(NamedTuple):
    """What a rule made of the terms up to `stop`.

    `is_closed` says that another number may follow at once, and `is_in_doubt` that the terms have two readings.
    """

    stop: int
    pieces: Sequence[Piece] = ()
    is_closed: bool = False
    is_in_doubt: bool = False


def one_piece(first: int, stop: int, text: str, is_closed: bool = False) -> Reading:
    """A reading that writes all its terms as one."""
    return Reading(stop, [Piece(first, stop, text)], is_closed)


@dataclass
class Utterance:
    """The terms of a text. `entity_type` asks a model what the characters between two offsets are."""

    terms: Sequence[Term]
    entity_type: Callable[[int, int], str] = field(default=lambda start, end: "")

    def __getitem__(self, index: int) -> Term:
        """The term there, if it is linked to the one before."""
        if index < len(self.terms) and self.terms[index].is_linked:
            return self.terms[index]
        return NO_TERM

    def before(self, index: int) -> Term:
        """The term before, if the two are linked."""
        return self.terms[index - 1] if self[index].text else NO_TERM

    def is_near(self, index: int, cues: Container[str], ahead: int = 0) -> bool:
        return any(term.text in cues for term in self.terms[max(index - CUE_REACH, 0) : index + ahead])

    def run_end(self, index: int) -> int:
        """Where the numbers that follow each other from `index` on end."""
        index += 1
        while self[index].digits:
            index += 1
        return index

    def has_unit(self, index: int) -> bool:
        """Whether the term there makes an amount of the number before it."""
        word = self[index].text
        return word in SCALES or word in CURRENCIES or word in _MEASURES

    def counts_things(self, index: int) -> bool:
        """Whether the term there is a unit, or looks like a plural."""
        word = self[index].text
        return self.has_unit(index) or (len(word) > 3 and word.endswith("s") and word[-2] not in "su'’i")


def is_digit(term: Term) -> bool:
    """Whether it is one spoken digit."""
    return term.form is Form.DIGITS and len(term.digits) == 1
