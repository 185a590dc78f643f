"""Runs of number words that have two readings with different values. Unless the context settles it, they stay words."""

import re
from collections.abc import Callable

from ..spoken_numbers import FILLER, Form, read_numbers
from .dates import year_digits
from .terms import LARGE_SCALES, MONTHS
from .utterance import CURRENCIES, Utterance, word_set

_FILLER = re.compile(FILLER)
_ONLY_BEFORE_YEARS = MONTHS | word_set("in since during year fiscal fy")
_PRICE_WORDS = word_set("price prices priced cost costs pay pays paid charge charged fee total bill owe only just")
_AFTER_PRICES = word_set("each apiece plus per monthly")
_DURATIONS = word_set("seconds minutes hours days weeks months years")
_PEOPLE = word_set("people men women children")
_BEFORE_CLAUSE = word_set("and but so that because when well then even although though where")


def _year_or_count(text: Utterance, index: int) -> bool:
    """`in two thousand nine people left` may be of 2009, of 2,009 people, or of nine people in 2000."""
    term = text.terms[index]
    if term.form is not Form.CARDINAL or not 2000 < term.value < 2100:
        return False
    has_unit = text.has_unit(index + 1) and text[index + 1].text not in CURRENCIES
    return text[index + 1].text in LARGE_SCALES or (has_unit and text.before(index).text in _ONLY_BEFORE_YEARS)


def _year_or_price(text: Utterance, index: int) -> bool:
    """`it costs nineteen ninety nine a month` is of 19.99, or perhaps of 1,999, but not of a year."""
    found = year_digits(text, index) if text.terms[index].form is Form.PAIR else None
    if not found or text.before(index).text in _ONLY_BEFORE_YEARS:
        return False
    stop, digits = found
    is_rate = text[stop].text in _AFTER_PRICES or (text[stop].text == "a" and f"{text[stop + 1].text}s" in _DURATIONS)
    is_recent_year = "2010" <= digits <= "2035" and text.before(index).text not in _PRICE_WORDS | {"is", "was"}
    return not is_recent_year and (is_rate or text.is_near(index, _PRICE_WORDS))


def _year_or_guess(text: Utterance, index: int) -> bool:
    """`in twenty thirty years` is of 20 or 30 years."""
    low, high = text.terms[index], text[index + 1]
    is_pair = low.form is high.form is Form.PAIR and low.value < high.value
    return is_pair and text[index + 2].text in _DURATIONS


def _day_or_count(text: Utterance, index: int) -> bool:
    """`in june twenty two thousand people came` may also be of people who came on June 20, 2000."""
    term = text.terms[index]
    is_day_and_year = term.text.startswith(("twenty two thousand", "thirty two thousand"))
    return is_day_and_year and text.before(index).text in MONTHS


def _point_or_moment(text: Utterance, index: int) -> bool:
    """`at one point five million people lived there` may be of 1.5 million, or of 5 million at some time."""
    if (text.before(index).text, text.terms[index].text, text[index + 1].text) != ("at", "one", "point"):
        return False
    if not text[index + 2].digits:
        return False
    stop = text.run_end(index + 2)
    stop += text[stop].text in LARGE_SCALES
    earlier = text.before(index - 1).text
    return not earlier or earlier in _BEFORE_CLAUSE or text[stop].text in _PEOPLE


def _day_or_amount(text: Utterance, index: int) -> bool:
    """`as of april thirty eight point one million` may be of 38.1 million, or of 8.1 million on April 30."""
    term = text.terms[index]
    has_two_words = 20 < term.value < 40 and term.value != 30
    return has_two_words and text.before(index).text in MONTHS and text[index + 1].text in ("point", *LARGE_SCALES)


def _rank_or_hundreds(text: Utterance, index: int) -> bool:
    """`number one seventeen point nine` may be a first point about 17.9, or 117.9."""
    is_digit_and_pair = text.terms[index].form is Form.DIGITS and text[index + 1].form is Form.PAIR
    return is_digit_and_pair and text.before(index).text == "number" and text[index + 2].text == "point"


def _whole_or_decimal(text: Utterance, index: int) -> bool:
    """`a point one percent rise` is of 0.1%, and `at this point one percent is left` of 1%."""
    follows_point = text.before(index).text in ("point", "dot")
    return follows_point and text.terms[index].form is Form.DIGITS and text.has_unit(index + 1)


def _split_by_filler(text: Utterance, index: int) -> bool:
    """`two hundred uh fifty` may be one number, or a number and its correction."""
    stop = text.run_end(index)
    if not (is_filler(text[stop].text) and text[stop + 1].digits):
        return False
    last, following = text.terms[stop - 1], text[stop + 1]
    is_one_number = len(read_numbers(f"{last.text} {following.text}")) == 1
    is_year = stop == index + 1 and last.text in ("nineteen", "twenty") and text.run_end(stop + 1) == stop + 2
    return is_one_number or (is_year and following.form is Form.PAIR) or last.form is following.form is Form.DIGITS


def is_filler(word: str) -> bool:
    """Whether it is a sound such as `uh`."""
    return bool(_FILLER.fullmatch(word))


_DOUBTS: tuple[Callable[[Utterance, int], bool], ...] = (
    _year_or_count,
    _year_or_price,
    _year_or_guess,
    _day_or_count,
    _day_or_amount,
    _rank_or_hundreds,
    _whole_or_decimal,
    _point_or_moment,
    _split_by_filler,
)


def has_two_readings(text: Utterance, index: int) -> bool:
    """Whether the number that starts at `index` could be read with another value."""
    return bool(text.terms[index].digits) and any(doubt(text, index) for doubt in _DOUBTS)
