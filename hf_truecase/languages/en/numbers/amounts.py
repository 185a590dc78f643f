"""Rules for cardinals, decimals, percentages, money and their ranges."""

from typing import NamedTuple

from ..spoken_numbers import Form
from .dates import year_digits
from .terms import LARGE_SCALES
from .utterance import CURRENCIES, OWNERS, RANGE_LINKS, SCALES, Piece, Reading, Utterance, is_digit, one_piece, word_set

_ZEROS = word_set("oh o")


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
        if scale == 1 and (then.text in ("point", "percent", "per") or 1900 <= part.value < 2100):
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
            return _Quantity(f"{summed[1]:,}", summed[0], summed[0])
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


def _range_start(text: Utterance, index: int, quantity: _Quantity) -> Reading | None:
    """The `five` of `five to ten percent`, which takes its form from the number that ends the range."""
    link = quantity.stop
    if text[link].text not in RANGE_LINKS or not text[link + 1].digits:
        return None
    other = _quantity(text, link + 1)
    if not other:
        return None
    low, high = float(quantity.digits.replace(",", "")), float(other.digits.replace(",", ""))
    ends_in = text[link + 1].text.split()[-1]
    if ends_in in ("hundred", "thousand") and low < 10 and text[link].text in ("to", "or"):
        return Reading(other.stop)  # In `two or three hundred`, the first is no two.
    if text[link].text == "and" and text.before(index).text != "between":
        return None
    if text[other.stop].text in CURRENCIES and low < high:
        return one_piece(index, quantity.digits_stop, CURRENCIES[text[other.stop].text] + quantity.digits)
    if low < high and (high >= 10 or _is_figure(text, other.digits_stop)) and text.terms[index].text != "one":
        return one_piece(index, quantity.digits_stop, quantity.digits)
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
        return Reading(stop, [Piece(index, digits_stop, digits)], is_closed=True)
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
