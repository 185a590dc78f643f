"""A text as the terms that the grammar of written numbers reads: whole numbers, and single words."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from ..spoken_numbers import NUMBER_WORD, Form, Number, read_numbers

LARGE_SCALES = {"million": 10**6, "billion": 10**9, "trillion": 10**12}
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_LINK = re.compile(r"[^\S\r\n]{1,2}|[^\S\r\n]?\r?\n[^\S\r\n]?|[-‐‑]")
# Each ends at a space where the reader must stop.
_NUMBER_ENDS = (
    re.compile(r"\s(?=(?:[mb]|tr)illion\b)"),  # A large scale stays a word when it is written,
    re.compile(r"\bpoint(?: (?!hundred)[a-z]+){1,2}?\s(?=thousand\b)"),  # and so does this one after a decimal.
    re.compile(rf"\b(hundred|thousand)\s(?=and (?:{NUMBER_WORD}[ -]){{1,2}}\1\b)"),  # `two hundred and six hundred`
)


class Term(NamedTuple):
    """A word in lower case, or a number.

    Attributes:
        digits: Empty for a word.
        is_linked: Whether only a space or a hyphen parts it from the term before it.
    """

    start: int
    end: int
    text: str
    is_linked: bool = False
    digits: str = ""
    form: Form | None = None

    @property
    def value(self) -> int:
        return int(self.digits)


NO_TERM = Term(0, 0, "")


def _numbers(lowered: str, breaks: Container[int]) -> list[Number]:
    """The reader goes on over spaces alone, so a bar in place of one stops it."""
    characters = list(lowered)
    for space in re.finditer(r"\s", lowered):
        if space.start() in breaks:
            characters[space.start()] = "|"
    for pattern in _NUMBER_ENDS:
        for match in pattern.finditer(lowered):
            characters[match.end() - 1] = "|"
    numbers = []
    for number in read_numbers("".join(characters)):
        if lowered[number.start : number.end] not in LARGE_SCALES:
            numbers.append(number)
    return numbers


def _pieces(lowered: str, numbers: Sequence[Number]) -> Iterator[Term]:
    position = 0
    for start, end, digits, form in [*numbers, Number(len(lowered), len(lowered), "", Form.TYPED)]:
        for word in _WORD.finditer(lowered, position, start):
            yield Term(word.start(), word.end(), word[0])
        if digits:
            yield Term(start, end, lowered[start:end], False, digits, form)
        position = end


def read_terms(lowered: str, breaks: Container[int]) -> list[Term]:
    """`breaks` are the ends of the words after which no number goes on."""
    terms: list[Term] = []
    for term in _pieces(lowered, _numbers(lowered, breaks)):
        if terms and terms[-1].end not in breaks and _LINK.fullmatch(lowered, terms[-1].end, term.start):
            term = term._replace(is_linked=True)
        terms.append(term)
    return terms
