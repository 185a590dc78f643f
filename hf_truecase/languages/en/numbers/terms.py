"""A text as the terms that the grammar of written numbers reads: whole numbers, and single words."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from ..spoken_numbers import NUMBER_WORD, Form, Number, read_numbers

MONTHS = frozenset(
    [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ]
)
LARGE_SCALES = {"million": 10**6, "billion": 10**9, "trillion": 10**12}
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_LINK = re.compile(r"[^\S\r\n]{1,2}|[^\S\r\n]?\r?\n[^\S\r\n]?|[-‐‑]")
# Each ends at a space where the reader must stop.
_NUMBER_ENDS = (
    re.compile(r"\s(?=(?:[mb]|tr)illion\b)"),  # A large scale stays a word when it is written,
    re.compile(r"\bpoint(?: (?!hundred)[a-z]+){1,2}?\s(?=thousand\b)"),  # and so does this one after a decimal.
    re.compile(rf"\b(hundred|thousand)\s(?=and (?:{NUMBER_WORD}[ -]){{1,2}}\1\b)"),  # `two hundred and six hundred`
    # `on june twenty two thousand five` is a date.
    re.compile(
        rf"\b(?:on|of|is|was|for|by|dated|born|from|until|since)\s(?:{'|'.join(MONTHS)})\s(?:twenty|thirty)\s(?=two\sthousand\b)"
    ),
)
_BETWEEN = re.compile(rf"\bbetween\s+((?:(?:{NUMBER_WORD}|and|a|point)\b[\s-]*+){{3,30}})")


class Term(NamedTuple):
    """A word in lower case, or a number.

    Attributes:
        digits: Empty for a word.
        is_linked: Whether only a space or a hyphen separates it from the term before it.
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


def _spaces_that_end_range_start(between: re.Match[str]) -> list[int]:
    """In `between five hundred and six thousand`, the only `and` joins the range, and is no part of a number.

    Of several, it is the one that leaves the least numbers: `between one hundred and ten and two hundred`.
    """
    spoken = between[1].rstrip()
    counts = {}
    for link in re.finditer(r"\sand\s", spoken):
        counts[link.start()] = len(read_numbers(spoken[: link.start()])) + len(read_numbers(spoken[link.end() :]))
    has_later_link = re.match(
        r"\s*(?:\w+\s+){1,2}and\s+" + NUMBER_WORD, between.string[between.end() : between.end() + 60]
    )
    if not counts or (has_later_link and len(read_numbers(spoken)) == 1):
        return []
    return [between.start(1) + min(counts, key=counts.__getitem__)]


def _numbers(lowered: str, breaks: Container[int]) -> list[Number]:
    """The reader goes on over spaces alone, so a bar in place of one stops it."""
    characters = list(lowered)
    for space in re.finditer(r"\s", lowered):
        if space.start() in breaks:
            characters[space.start()] = "|"
    for pattern in _NUMBER_ENDS:
        for match in pattern.finditer(lowered):
            characters[match.end() - 1] = "|"
    for match in _BETWEEN.finditer(lowered):
        for offset in _spaces_that_end_range_start(match):
            characters[offset] = "|"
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
