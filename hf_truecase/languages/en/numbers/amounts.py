"""Rules for cardinals, decimals, percentages, money and their ranges."""

from collections.abc import Sequence
from itertools import accumulate, takewhile
from operator import mul
from typing import NamedTuple

from ..spoken_numbers import Form
from .dates import year_digits
from .terms import LARGE_SCALES
from .utterance import CURRENCIES, OWNERS, RANGE_LINKS, SCALES, Piece, Reading, Utterance, is_digit, one_piece, word_set

_ZEROS = word_set("oh o")
_SMALL_SCALES = {"hundred": 100, "thousand": 1000}


def _decimal_places(text: Utterance, index: int) -> tuple[int, str] | None:
    """What follows `point`: digits, or a pair."""
    stop, digits = index, ""
    while text[stop].form is Form.DIGITS and not (digits and text[stop + 1].text == "point" and text[stop + 2].digits):
        stop, digits = stop + 1, digits + text[stop].digits
    if text[stop].form is Form.PAIR and not digits.strip("0") and not text[stop + 1].digits:
        stop, digits = stop + 1, digits + text[stop].digits
    return (stop, digits) if digits else None


def _whole_part(text: Utterance, index: int) -> tuple[int, int] | None:
    """Where it ends, and its value. `one two one` and `one twenty one` count only before a point or a scale."""
    stop = text.run_end(index)
    run = text.terms[index:stop]
    if len(run) == 1 or not run[0].digits:
        is_bare_scale = run[0].digits.startswith("00") or run[0].text.startswith(("double", "triple", "treble"))
        return (index + 1, run[0].value) if run[0].digits and not is_bare_scale else None
    digits = "".join(term.digits for term in run)
    is_spelled = is_digit(run[0]) and run[0].digits != "0" and len(digits) == 3 and run[-1].form is not Form.CARDINAL
    is_pair = run[-1].form is Form.PAIR or run[1].digits == "0"
    opens_range = text[stop].text == "to" and text[stop + 1].form is Form.CARDINAL
    if is_spelled and (text[stop].text == "point" or (is_pair and (text[stop].text in LARGE_SCALES or opens_range))):
        return stop, int(digits)
    return None


class _Quantity(NamedTuple):
    """`digits` are those of the terms up to `digits_stop`. A scale such as `million` may follow, up to `stop`."""

    digits: str
    digits_stop: int
    stop: int


def _with_scales(text: Utterance, value: int, index: int) -> tuple[int, int] | None:
    """`two million five hundred thousand` as one value, from its first scale on."""
    total, last_scale, parts = 0, 10**15, 1
    while LARGE_SCALES.get(text[index].text, last_scale) < last_scale:
        last_scale = LARGE_SCALES[text[index].text]
        total, value, index = total + value * last_scale, 0, index + 1
        following = index + 1 if text[index].text == "and" else index
        part, then = text[following], text[following + 1]
        scale = LARGE_SCALES.get(then.text, 1)
        if not part.digits or part.digits[0] == "0" or then.digits or part.value * scale >= last_scale:
            break
        # In `two billion and ten million` or `five million twenty of them`, a new number may well have begun.
        is_sure = following == index and (scale > 1 or part.form is Form.CARDINAL)
        if not is_sure and (scale > 1 or then.text not in ("", *CURRENCIES)):
            break
        has_decimals = then.text == "point" and part.form is not Form.CARDINAL
        if scale == 1 and (has_decimals or then.text in ("percent", "per") or 1900 <= part.value < 2100):
            break
        value, index, parts = part.value, following + 1, parts + 1
    return (index, total + value) if parts > 1 else None


def _quantity(text: Utterance, index: int) -> _Quantity | None:
    if text.terms[index].text == "point":
        stop, whole = index, 0
    else:
        found = _whole_part(text, index)
        if not found:
            return None
        stop, whole = found
    digits = f"{whole:,}"
    is_point = stop == index or text[stop].text == "point"
    places = _decimal_places(text, stop + 1) if is_point else None
    if places:
        # `at one point twenty people left`, and `at that point five of us`.
        is_idiom = stop == index or (text.before(index).text == "at" and whole == 1)
        is_measured = text.has_unit(places[0]) and text[places[0]].text not in ("people", "men", "women", "children")
        is_dictated = places[0] - stop > 2 and text[stop + 2].form is Form.DIGITS
        is_noun = stop == index and (
            text.before(index).text in (*OWNERS, "some", "which", "a") or text.before(index).digits
        )
        if is_noun or (is_idiom and not is_measured and not is_dictated):
            return None
        stop, digits = places[0], f"{digits}.{places[1]}"
    elif stop == index:
        return None
    elif [text[stop + ahead].text for ahead in range(3)] == ["and", "a", "half"] and _is_figure(text, stop + 3):
        stop, digits = stop + 3, f"{digits}.5"
    else:
        summed = _with_scales(text, whole, stop)
        if summed:
            stop, digits = summed[0], f"{summed[1]:,}"
            places = _decimal_places(text, stop + 1) if text[stop].text == "point" else None
            stop, digits = (places[0], f"{digits}.{places[1]}") if places else (stop, digits)
            return None if places and text[stop].text in SCALES else _Quantity(digits, stop, stop)
    scales_stop = stop
    while text[scales_stop].text in SCALES:
        scales_stop += 1
    return _Quantity(digits, stop, scales_stop)


def _percent_end(text: Utterance, index: int) -> int | None:
    if text[index].text == "percent":
        return index + 1
    return index + 2 if (text[index].text, text[index + 1].text) == ("per", "cent") else None


def _is_figure(text: Utterance, index: int) -> bool:
    """Whether the term there makes even a small number a matter of figures."""
    return bool(_percent_end(text, index)) or text[index].text in SCALES or text[index].text in CURRENCIES


def _money(text: Utterance, index: int, quantity: _Quantity) -> Reading:
    """The scale stays a word of its own, so that it keeps its time."""
    digits, digits_stop, stop = quantity
    written = CURRENCIES[text[stop].text] + digits
    if digits_stop < stop:
        return Reading(
            stop + 1, [Piece(index, digits_stop, written), Piece(stop - 1, stop + 1, text[stop - 1].text)], True
        )
    stop += 1
    at = stop + 1 if text[stop].text == "and" else stop
    cents = text[at]
    if "." not in digits and cents.digits and 0 < cents.value < 100 and len(cents.digits) <= 2:
        if text[at + 1].text in ("cent", "cents"):
            return one_piece(index, at + 2, f"{written}.{cents.value:02}", is_closed=True)
        if at == stop:
            is_last = cents.form is Form.PAIR and text[at + 1].text in ("", "a", "per", "each", "for", "and", "in")
            return one_piece(index, at + 1, f"{written}.{cents.digits}") if is_last else Reading(stop)
    return one_piece(index, stop, written, is_closed=True)


def _with_shared_scale(low: float, low_words: Sequence[str], high: float, high_words: Sequence[str]) -> float | None:
    """Return the low end of a range with the scale that only its high end says, or None if that is not clear.

    `fifty to sixty thousand` starts at 50,000, and `fifty to two thousand` at 50.
    """
    unsaid = [word for word in high_words if word in _SMALL_SCALES and word not in low_words]
    if "thousand" in low_words or not unsaid or not low:
        return low
    closing = list(takewhile(_SMALL_SCALES.__contains__, reversed(high_words)))
    candidates = [low * factor for factor in accumulate((_SMALL_SCALES[word] for word in closing), mul)]
    fitting = [value for value in candidates if value < high]
    if fitting:
        return fitting[-1] if high <= 10 * fitting[-1] else None
    # In `five to six thousand five hundred`, the five may be thousands too.
    return None if low * _SMALL_SCALES[unsaid[0]] < high else low


def _range_start(text: Utterance, index: int, quantity: _Quantity) -> Reading | None:
    """Read the `five` of `five to ten percent`, which takes its form and its scale from the end of the range."""
    link, opening = quantity.stop, text.before(index).text
    if text[link].text not in RANGE_LINKS or not text[link + 1].digits:
        return None
    other = _quantity(text, link + 1)
    if not other or (text[link].text == "and" and opening != "between"):
        return None
    said, high = float(quantity.digits.replace(",", "")), float(other.digits.replace(",", ""))
    low_words = " ".join(term.text for term in text.terms[index:link]).replace("-", " ").split()
    high_words = " ".join(term.text for term in text.terms[link + 1 : other.digits_stop]).replace("-", " ").split()
    low = _with_shared_scale(said, low_words, high, high_words)
    if low is None or (low != said and opening == "by"):  # `up by ten to fifty thousand` is no range.
        return Reading(other.stop, is_in_doubt=True)
    digits = quantity.digits if low == said else f"{round(low):,}"
    if text[other.stop].text in CURRENCIES and low < high:
        return one_piece(index, quantity.digits_stop, CURRENCIES[text[other.stop].text] + digits)
    is_figure = _is_figure(text, other.digits_stop)
    is_pronoun = text.terms[index].text == "one" and not (is_figure or low != said or opening in ("from", "between"))
    if low < high and (high >= 10 or is_figure) and not is_pronoun:
        return one_piece(index, quantity.digits_stop, digits)
    return None


def age(text: Utterance, index: int) -> Reading | None:
    """Read `twenty one year old` as `21-year-old`."""
    number, unit, old = text.terms[index], text[index + 1], text[index + 2]
    is_one_number = number.digits and number.value >= 10 and number.digits[0] != "0" and number.form is not Form.DIGITS
    if is_one_number and unit.text in ("year", "month", "week", "day") and old.text in ("old", "olds"):
        return one_piece(index, index + 3, f"{number.value:,}-{unit.text}-{old.text}", is_closed=True)
    return None


def amount(text: Utterance, index: int) -> Reading | None:
    """A cardinal or a decimal, with any scale, percent or currency."""
    quantity = _quantity(text, index)
    if not quantity or (text.terms[index].text in _ZEROS and "." not in quantity.digits):
        return None
    digits, digits_stop, stop = quantity
    if text[stop].text in CURRENCIES:
        return _money(text, index, quantity)
    percent_end = _percent_end(text, stop)
    if percent_end and stop == digits_stop:
        return one_piece(index, percent_end, f"{digits}%", is_closed=True)
    in_range = _range_start(text, index, quantity)
    if in_range and stop == digits_stop:
        return in_range
    if stop > digits_stop:
        # In `three million four point five`, the four may or may not belong to the millions.
        is_closed = not (
            text[stop].digits and text[stop + 1].text == "point" and not _is_figure(text, text.run_end(stop + 2))
        )
        return Reading(stop, [Piece(index, digits_stop, digits)], is_closed)
    if len(digits) == 1:
        return Reading(stop)
    year_after = year_digits(text, stop) if len(digits) > 2 and text[stop].text in ("nineteen", "twenty") else None
    return one_piece(index, stop, digits, is_closed=bool(year_after))


def rough_range(text: Utterance, index: int) -> Reading | None:
    """The first of two neighbouring guesses: `thirty forty percent`."""
    low, high = text.terms[index], text[index + 1]
    if not low.digits or low.form is not high.form or low.form is Form.CARDINAL or low.digits == "0":
        return None
    is_figure = _percent_end(text, index + 2) or text[index + 2].text in LARGE_SCALES
    step = 1 if low.form is Form.DIGITS else 10
    if is_figure and low.value < high.value <= low.value + step and low.value != 20:
        return one_piece(index, index + 1, f"{low.digits},", is_closed=True)
    return None
