"""Rules for times of day, years, days of a month and ordinals."""

from ..spoken_numbers import DECADES, ORDINALS, Form
from .terms import MONTHS, NO_TERM
from .utterance import CUE_REACH, OWNERS, RANGE_LINKS, Piece, Reading, Utterance, is_digit, one_piece, word_set

_YEAR_CUES = MONTHS | word_set("in since of year fiscal fy until from by during early late mid for versus than to and")
_PERIODS = word_set("q h quarter half fy")
_TIME_CUES = word_set("at by until till around about before after from to for is it's its between and past")
_SCHEDULE_WORDS = word_set(
    """
    breakfast lunch dinner meeting meet appointment class train bus leaves leave arrives arrive alarm wake today
    tomorrow tonight morning afternoon evening night monday tuesday wednesday thursday friday saturday sunday eastern
    pacific
    """
)
_LASTS_SECONDS = word_set("ad ads video clip spot delay timer pause break mark rule window interval commercial timeout")


def _two_digits(text: Utterance, index: int) -> tuple[int, str] | None:
    """The end of a year or of a time: `sixteen`, or `oh five`."""
    if text[index].form is Form.PAIR:
        return index + 1, text[index].digits
    if text[index].digits == "0" and is_digit(text[index + 1]) and text[index + 1].digits != "0":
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
        return one_piece(index, stop, written, is_closed=True)
    if not minutes or text.has_unit(stop) or text[stop].digits or text[stop].text == "point":
        return None
    if text.before(index).text not in _TIME_CUES:
        return None
    is_scheduled = text.is_near(index, _SCHEDULE_WORDS, stop - index + CUE_REACH) and text.before(index).text == "at"
    is_followed = text[stop].text == "to" and any(_half_of_day(text, stop + ahead) for ahead in (2, 3, 4))
    if is_scheduled or is_followed or text.entity_type(hour.start, text.terms[stop - 1].end) == "TIME":
        return one_piece(index, stop, written)
    return None


def year_digits(text: Utterance, index: int) -> tuple[int, str] | None:
    """Where a year that starts at `index` ends, and its digits."""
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
    """Read `nineteen oh six` as `1906`, and `nineteen seventies` as `1970s`."""
    found = year_digits(text, index)
    if not found:
        return None
    stop, digits = found
    if text.has_unit(stop) or (text[stop].text == "point" and text[stop + 1].digits):
        return None
    has_cue = text.before(index).text in _YEAR_CUES or bool(text.before(index).digits)
    if digits[:2] not in ("19", "20"):
        has_cue = text.before(index).text in ("in", "since", "year") or text.is_near(index, MONTHS)
        if text.counts_things(stop):
            return None
        if not has_cue and text.entity_type(text.terms[index].start, text.terms[stop - 1].end) != "DATE":
            return None
    other_end = text[stop + 1] if text[stop].text in RANGE_LINKS else NO_TERM
    opens_range = text.terms[index].form is Form.CARDINAL and other_end.digits and not year_digits(text, stop + 1)
    if opens_range and (text.before(index).text == "between" or text.has_unit(stop + 2)):
        return None  # `between two thousand and three million`
    # As in `twenty thirty minutes` and `two thousand cars`.
    is_guess_or_count = digits in ("2030", "1920", "2025") or text.terms[index].form is Form.CARDINAL
    if is_guess_or_count and text.counts_things(stop) and (not has_cue or digits == "2000"):
        return None
    return one_piece(index, stop, digits, is_closed=True)


def day_of_month(text: Utterance, index: int) -> Reading | None:
    """The number between a month, or a quarter, and its year."""
    day, period = text.terms[index], text.before(index).text
    if not day.digits or not 1 <= day.value <= 31 or not (period in MONTHS or period in _PERIODS):
        return None
    found = year_digits(text, index + 1) if text[index + 1].digits else None
    if period in ("q", "h") and day.value <= 4:
        quarter = Piece(index - 1, index + 1, f"{period.upper()}{day.digits}")
        if found and found[1][:2] in ("19", "20") and not (text.has_unit(found[0]) or text[found[0]].text == "point"):
            return Reading(found[0], [quarter, Piece(index + 1, *found)], is_closed=True)
        return Reading(index + 1, [quarter], is_closed=True)
    if not found or found[1][:2] not in ("19", "20"):
        return None
    if period in _PERIODS:
        return Reading(index + 1, is_closed=True) if day.value <= 4 else None
    return one_piece(index, index + 1, f"{day.digits},", is_closed=True)


def _spoken_ordinal(text: Utterance, index: int) -> tuple[int, int] | None:
    """Return where an ordinal ends and its value, for `tenth`, `forty third` or `two hundred and fifth`."""
    first, last = text.terms[index], index + 1
    if first.text in ORDINALS:
        return last, ORDINALS[first.text]
    if not first.digits or first.value < 20 or first.value % 10:
        return None
    is_hundreds = first.value % 100 == 0
    if is_hundreds and text[last].text == "and":
        last += 1
    rest = ORDINALS.get(text[last].text, 0)
    return (last + 1, first.value + rest) if rest and (rest < 10 or is_hundreds) else None


def _is_day_of_month(text: Utterance, index: int, stop: int, value: int) -> bool:
    """`july fourth` and `fourth of july` are days, and `you may first ask` and `in may first quarter sales` are not."""
    before, after = text.before(index).text, text[stop]
    if before not in MONTHS and not (after.text == "of" and text[stop + 1].text in MONTHS):
        return False
    is_verb = before in ("may", "march") and not after.digits and not text.is_near(index, ("on", "of"))
    return value >= 10 or not (is_verb or after.text in ("quarter", "half"))


def ordinal(text: Utterance, index: int) -> Reading | None:
    """Read an ordinal from the tenth up, or the day of a month: `forty third` gives `43rd`."""
    found = _spoken_ordinal(text, index)
    if not found:
        return None
    stop, value = found
    before, after, has_two_words = text.before(index).text, text[stop].text, stop > index + 1
    is_day = _is_day_of_month(text, index, stop, value)
    if value < 10 and not is_day:
        return None
    ends_in_second = has_two_words and text.terms[stop - 1].text == "second"
    if ends_in_second and (before in ("a", "an") or after in _LASTS_SECONDS):  # `a ninety second pause`
        return one_piece(index, index + 1, text.terms[index].digits)
    is_fraction = before == "one" or (before == "a" and after in ("of", "the", "as", ""))  # `a tenth of it`
    is_sure = is_day or before in OWNERS or (before in RANGE_LINKS and not ends_in_second)
    if (is_fraction and value >= 10) or (has_two_words and not is_sure):  # `we hired twenty first year students`
        return Reading(stop)
    return one_piece(index, stop, f"{value}{_ordinal_suffix(value)}", is_closed=True)
