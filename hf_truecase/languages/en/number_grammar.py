"""How spoken numbers are written. Each rule reads from one term on, and gives None if it does not fit.

A wrong value is far worse than a number left in words. So `written_numbers` leaves a run of numbers as it was said
unless the rules account for all of it.
"""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from .number_terms import LARGE_SCALES, NO_TERM, Term
from .spoken_numbers import DECADES, ORDINALS, Form


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_MONTHS = _words("january february march april may june july august september october november december")
_CURRENCIES = {"dollar": "$", "dollars": "$", "euro": "€", "euros": "€"}
_SCALES = frozenset([*LARGE_SCALES, "thousand"])
_MEASURES = _words("percent per percentage basis cents pounds times people feet men women children degrees")
_RANGE_LINKS = _words("to or and through")
_ZEROS = _words("oh o")
_YEAR_CUES = _MONTHS | _words("in since of year fiscal fy until from by during early late mid for versus than to and")
_PERIODS = _words("q h quarter half fy")
_TIME_CUES = _words("at by until till around about before after from to for is it's its between and past")
_SCHEDULE_WORDS = _words(
    """
    breakfast lunch dinner meeting meet appointment class train bus leaves leave arrives arrive alarm wake today
    tomorrow tonight morning afternoon evening night monday tuesday wednesday thursday friday saturday sunday eastern
    pacific
    """
)
PHONE_CUES = _words("call calling phone dial dialing number text cell mobile telephone reach fax")
CODE_CUES = _words(
    """
    room flight extension code pin zip postcode number gate route highway interstate suite apartment unit page channel
    order ticket account reference id serial model version boeing airbus dial
    """
)
_OWNERS = _words("the my your his her its our their this that") | _MONTHS
_LASTS_SECONDS = _words("ad ads video clip spot delay timer pause break mark rule window interval commercial timeout")
_IDIOMS = {"247": "24/7", "5050": "50-50"}
_CUE_REACH = 4


class Piece(NamedTuple):
    """The terms from `first` up to `stop` are written as `text`."""

    first: int
    stop: int
    text: str


class Reading(NamedTuple):
    """What a rule made of the terms up to `stop`. `is_closed` says that another number may follow at once."""

    stop: int
    pieces: Sequence[Piece] = ()
    is_closed: bool = False


def _whole(first: int, stop: int, text: str, is_closed: bool = False) -> Reading:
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
        return any(term.text in cues for term in self.terms[max(index - _CUE_REACH, 0) : index + ahead])

    def run_end(self, index: int) -> int:
        """Where the numbers that follow each other from `index` on end."""
        index += 1
        while self[index].digits:
            index += 1
        return index

    def has_unit(self, index: int) -> bool:
        """Whether the term there makes an amount of the number before it."""
        word = self[index].text
        return word in _SCALES or word in _CURRENCIES or word in _MEASURES

    def counts_things(self, index: int) -> bool:
        """Whether the term there is a unit, or looks like a plural."""
        word = self[index].text
        return self.has_unit(index) or (len(word) > 3 and word.endswith("s") and word[-2] not in "su'’i")


def _is_digit(term: Term) -> bool:
    return term.form is Form.DIGITS and len(term.digits) == 1


def _two_digits(text: Utterance, index: int) -> tuple[int, str] | None:
    """The end of a year or of a time: `sixteen`, or `oh five`."""
    if text[index].form is Form.PAIR:
        return index + 1, text[index].digits
    if text[index].digits == "0" and _is_digit(text[index + 1]) and text[index + 1].digits != "0":
        return index + 2, f"0{text[index + 1].digits}"
    return None


def _ordinal_suffix(value: int) -> str:
    if value % 100 in (11, 12, 13):
        return "th"
    return {1: "st", 2: "nd", 3: "rd"}.get(value % 10, "th")


def _half_of_day(text: Utterance, index: int) -> tuple[int, str] | None:
    """`pm` or `p m`, with where it ends."""
    if text[index].text in ("am", "pm") and text[index + 1].text != "i":
        return index + 1, text[index].text
    following = text.terms[index + 1] if index + 1 < len(text.terms) else NO_TERM
    if text[index].text in ("a", "p") and following.text == "m" and following.start == text[index].end + 1:
        return index + 2, f"{text[index].text}m"
    return None


def clock_time(text: Utterance, index: int) -> Reading | None:
    """An hour, with its minutes if it has any."""
    hour = text.terms[index]
    if not hour.digits or not 1 <= hour.value <= 12 or len(hour.digits) > 2:
        return None
    stop, minutes = _two_digits(text, index + 1) or (index + 1, "")
    if minutes and int(minutes) > 59:
        return None
    written = f"{hour.digits}:{minutes}" if minutes else hour.digits
    if _half_of_day(text, stop):
        return _whole(index, stop, written, is_closed=True)
    if not minutes or text.has_unit(stop) or text[stop].digits or text[stop].text == "point":
        return None
    if text.before(index).text not in _TIME_CUES:
        return None
    is_scheduled = text.is_near(index, _SCHEDULE_WORDS, stop - index + _CUE_REACH) and text.before(index).text == "at"
    is_followed = text[stop].text == "to" and any(_half_of_day(text, stop + ahead) for ahead in (2, 3, 4))
    if is_scheduled or is_followed or text.entity_type(hour.start, text.terms[stop - 1].end) == "TIME":
        return _whole(index, stop, written)
    return None


def _year_digits(text: Utterance, index: int) -> tuple[int, str] | None:
    century = text.terms[index]
    if century.form is Form.CARDINAL and 1900 <= century.value < 2100:
        return index + 1, century.digits
    if century.form is not Form.PAIR or not 10 <= century.value <= 20:
        return None
    if text[index + 1].text in DECADES:
        return index + 2, f"{century.digits}{DECADES[text[index + 1].text]:02}s"
    rest = _two_digits(text, index + 1)
    return rest and (rest[0], century.digits + rest[1])


def year(text: Utterance, index: int) -> Reading | None:
    """Two pairs, or a decade."""
    found = _year_digits(text, index)
    if not found:
        return None
    stop, digits = found
    if text.has_unit(stop) or (text[stop].text == "point" and text[stop + 1].digits):
        return None
    has_cue = text.before(index).text in _YEAR_CUES or bool(text.before(index).digits)
    if digits[:2] not in ("19", "20"):
        has_cue = text.before(index).text in ("in", "since", "year") or text.is_near(index, _MONTHS)
        if text.counts_things(stop):
            return None
        if not has_cue and text.entity_type(text.terms[index].start, text.terms[stop - 1].end) != "DATE":
            return None
    # As in `twenty thirty minutes` and `two thousand cars`.
    is_guess_or_count = digits in ("2030", "1920", "2025") or text.terms[index].form is Form.CARDINAL
    if is_guess_or_count and text.counts_things(stop) and (not has_cue or digits == "2000"):
        return None
    return _whole(index, stop, digits, is_closed=True)


def day_of_month(text: Utterance, index: int) -> Reading | None:
    """The number between a month, or a quarter, and its year."""
    day, period = text.terms[index], text.before(index).text
    if not day.digits or not 1 <= day.value <= 31 or not (period in _MONTHS or period in _PERIODS):
        return None
    if period in ("q", "h") and day.value <= 4:
        return _whole(index - 1, index + 1, f"{period}{day.digits}", is_closed=True)
    found = _year_digits(text, index + 1) if text[index + 1].digits else None
    if not found or found[1][:2] not in ("19", "20"):
        return None
    if period in _PERIODS:
        return Reading(index + 1, is_closed=True) if day.value <= 4 else None
    return _whole(index, index + 1, day.digits, is_closed=True)


def ordinal(text: Utterance, index: int) -> Reading | None:
    """From the tenth up, and the day of a month."""
    first, stop = text.terms[index], index + 1
    if first.text in ORDINALS:
        value = ORDINALS[first.text]
    elif first.digits and first.value >= 20 and first.value % 10 == 0:
        if first.value % 100 == 0 and text[stop].text == "and":
            stop += 1
        value = ORDINALS.get(text[stop].text, 0)
        if not value or (value >= 10 and first.value % 100):
            return None
        value, stop = first.value + value, stop + 1
    else:
        return None
    before = text.before(index)
    is_date = before.text in _MONTHS or (text[stop].text == "of" and text[stop + 1].text in _MONTHS)
    if text.terms[stop - 1].text == "second" and first.digits:
        if before.text in ("a", "an") or text[stop].text in _LASTS_SECONDS:
            return _whole(index, index + 1, first.digits)
        if not is_date and before.text not in _OWNERS:
            return Reading(stop)
    if value < 10:
        is_verb = before.text in ("may", "march") and not text[stop].digits and not text.is_near(index, ("on", "of"))
        if not is_date or is_verb or text[stop].text in ("quarter", "half"):
            return None
    elif before.text in ("a", "one") and (text[stop].text in ("of", "the", "as", "") or before.text == "one"):
        return Reading(stop)  # A fraction.
    elif first.digits and not is_date and before.text not in _OWNERS and before.text not in _RANGE_LINKS:
        return Reading(stop)  # As in `we hired twenty first year students`.
    return _whole(index, stop, f"{value}{_ordinal_suffix(value)}", is_closed=True)


def _as_phone_number(digits: str, has_cue: bool) -> str:
    if len(digits) == 11 and digits[0] == "1":
        return f"1-{_as_phone_number(digits[1:], has_cue)}"
    if len(digits) == 10 and digits[0] not in "01":
        return f"{digits[:3]}-{digits[3:6]}-{digits[6:]}"
    if len(digits) == 7 and has_cue:
        return f"{digits[:3]}-{digits[3:]}"
    return digits


def code(text: Utterance, index: int) -> Reading | None:
    """Digits or pairs in a row, as in a room, a flight or a phone number."""
    stop = text.run_end(index)
    run = text.terms[index:stop]
    if not run[0].digits or len(run) < 2 or text.has_unit(stop) or text[stop].text == "point":
        return None
    if any(term.text.startswith(("hundred", "thousand")) for term in run):
        return None
    digits = "".join(term.digits for term in run)
    if digits in _IDIOMS and run[0].form is Form.PAIR and len(run) == 2:
        return _whole(index, stop, _IDIOMS[digits])
    has_cue = text.is_near(index, CODE_CUES) and not text.is_near(index, ("of",))
    single_digits = sum(term.form is Form.DIGITS for term in run)
    is_dictated = single_digits == len(run) or single_digits >= 7
    steps = {int(second) - int(first) for first, second in pairwise(digits)}
    is_counting = len(steps) == 1 and abs(steps.pop()) <= 1  # Or a stutter.
    if len(digits) >= 7 and (is_dictated or text.is_near(index, PHONE_CUES)):
        if is_counting and not has_cue:
            return None
        if has_cue and not text.is_near(index, PHONE_CUES):
            return _whole(index, stop, digits)
        return _whole(index, stop, _as_phone_number(digits, text.is_near(index, PHONE_CUES)))
    if any(term.form is Form.CARDINAL for term in run) or len(digits) < 3:
        return None
    if has_cue or (is_dictated and not is_counting and (len(digits) > 3 or "0" in digits[1:])):
        return _whole(index, stop, digits)
    return None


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
    is_spelled = _is_digit(run[0]) and run[0].digits != "0" and len(digits) == 3 and run[-1].form is not Form.CARDINAL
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
        if not is_sure and (scale > 1 or then.text not in ("", *_CURRENCIES)):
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
            text.before(index).text in (*_OWNERS, "some", "which", "a") or text.before(index).digits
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
    while text[scales_stop].text in _SCALES:
        scales_stop += 1
    return _Quantity(digits, stop, scales_stop)


def _percent_end(text: Utterance, index: int) -> int | None:
    if text[index].text == "percent":
        return index + 1
    return index + 2 if (text[index].text, text[index + 1].text) == ("per", "cent") else None


def _is_figure(text: Utterance, index: int) -> bool:
    """Whether the term there makes even a small number a matter of figures."""
    return bool(_percent_end(text, index)) or text[index].text in _SCALES or text[index].text in _CURRENCIES


def _money(text: Utterance, index: int, quantity: _Quantity) -> Reading:
    """The scale stays a word of its own, so that it keeps its time."""
    digits, digits_stop, stop = quantity
    written = _CURRENCIES[text[stop].text] + digits
    if digits_stop < stop:
        return Reading(
            stop + 1, [Piece(index, digits_stop, written), Piece(stop - 1, stop + 1, text[stop - 1].text)], True
        )
    stop += 1
    at = stop + 1 if text[stop].text == "and" else stop
    cents = text[at]
    if "." not in digits and cents.digits and 0 < cents.value < 100 and len(cents.digits) <= 2:
        if text[at + 1].text in ("cent", "cents"):
            return _whole(index, at + 2, f"{written}.{cents.value:02}", is_closed=True)
        if at == stop:
            is_last = cents.form is Form.PAIR and text[at + 1].text in ("", "a", "per", "each", "for", "and", "in")
            return _whole(index, at + 1, f"{written}.{cents.digits}") if is_last else Reading(stop)
    return _whole(index, stop, written, is_closed=True)


def _range_start(text: Utterance, index: int, quantity: _Quantity) -> Reading | None:
    """The `five` of `five to ten percent`, which takes its form from the number that ends the range."""
    link = quantity.stop
    if text[link].text not in _RANGE_LINKS or not text[link + 1].digits:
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
    if text[other.stop].text in _CURRENCIES and low < high:
        return _whole(index, quantity.digits_stop, _CURRENCIES[text[other.stop].text] + quantity.digits)
    if low < high and (high >= 10 or _is_figure(text, other.digits_stop)) and text.terms[index].text != "one":
        return _whole(index, quantity.digits_stop, quantity.digits)
    return None


def amount(text: Utterance, index: int) -> Reading | None:
    """A cardinal or a decimal, with any scale, percent or currency."""
    quantity = _quantity(text, index)
    if not quantity or (text.terms[index].text in _ZEROS and "." not in quantity.digits):
        return None
    digits, digits_stop, stop = quantity
    if text[stop].text in _CURRENCIES:
        return _money(text, index, quantity)
    percent_end = _percent_end(text, stop)
    if percent_end and stop == digits_stop:
        return _whole(index, percent_end, f"{digits}%", is_closed=True)
    in_range = _range_start(text, index, quantity)
    if in_range and stop == digits_stop:
        return in_range
    if stop > digits_stop:
        return Reading(stop, [Piece(index, digits_stop, digits)], is_closed=True)
    if len(digits) == 1:
        return Reading(stop)
    year_after = _year_digits(text, stop) if len(digits) > 2 and text[stop].text in ("nineteen", "twenty") else None
    return _whole(index, stop, digits, is_closed=bool(year_after))


def rough_range(text: Utterance, index: int) -> Reading | None:
    """The first of two neighbouring guesses: `thirty forty percent`."""
    low, high = text.terms[index], text[index + 1]
    if not low.digits or low.form is not high.form or low.form is Form.CARDINAL or low.digits == "0":
        return None
    is_figure = _percent_end(text, index + 2) or text[index + 2].text in LARGE_SCALES
    step = 1 if low.form is Form.DIGITS else 10
    if is_figure and low.value < high.value <= low.value + step and low.value != 20:
        return _whole(index, index + 1, f"{low.digits},", is_closed=True)
    return None


class Rule(NamedTuple):
    """A rule, with examples of what is said and how it is written."""

    read: Callable[[Utterance, int], Reading | None]
    examples: dict[str, str]


# The first that fits wins.
RULES = (
    Rule(
        day_of_month,
        {"due april sixteen twenty nineteen": "due april 16 2019", "in q three twenty twenty one": "in q3 2021"},
    ),
    Rule(
        clock_time,
        {
            "by nine oh five am": "by 9:05 am",
            "till six p m": "till 6 p m",
            "the bus leaves at ten twenty": "the bus leaves at 10:20",
        },
    ),
    Rule(
        code,
        {
            "suite four eleven": "suite 411",
            "my pin is oh nine double four": "my pin is 0944",
            "call eight hundred five five five oh one nine nine": "call 800-555-0199",
        },
    ),
    Rule(
        year,
        {
            "since nineteen oh six": "since 1906",
            "in two thousand and eight": "in 2008",
            "the nineteen seventies": "the 1970s",
        },
    ),
    Rule(
        ordinal,
        {
            "his forty third goal": "his 43rd goal",
            "on july fourth": "on july 4th",
            "a ninety second pause": "a 90 second pause",
        },
    ),
    Rule(rough_range, {"maybe thirty forty percent": "maybe 30, 40%"}),
    Rule(
        amount,
        {
            "six thousand and two seats": "6,002 seats",
            "up two and a half percent": "up 2.5%",
            "zero point oh four": "0.04",
            "one point eight billion euros": "€1.8 billion",
            "nine dollars and five cents": "$9.05",
            "three million two hundred thousand": "3,200,000",
            "five to eight million dollars": "$5 to $8 million",
        },
    ),
)
