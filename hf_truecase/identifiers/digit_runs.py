"""Phone numbers, card numbers and other long runs of digits, however they are said or typed."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

import phonenumbers
from stdnum import luhn

from ..languages.en.label_words import UNITS
from ..languages.en.spoken_numbers import FILLER, Form, Number, read_numbers
from ..models.words import Span
from ..text.finds import CARD, ID, PHONE, Find
from .dates import MONTH_NAME, YEAR

Run = Sequence[Number]

LEAST_DIGITS = 7
_CARD_LENGTHS, _USUAL_CARD_LENGTHS, _PHONE_LENGTHS = range(13, 20), (15, 16), range(7, 16)
_FULL_LENGTHS = (10, 11, *_USUAL_CARD_LENGTHS)
_CARD_SHAPES = ((4, 4, 4, 4), (4, 6, 5), (4, 6, 4), (16,), (15,))
_PHONE_SHAPES = ((1, 3, 3, 4), (3, 3, 4), (10,))
_SOCIAL_SECURITY_SHAPE = (3, 2, 4)
# A number without its country's code is tried as one of these.
_REGIONS = ("US", "GB", "AU", "IN")

_MARK = r"[\s,.?…/()_·•\u2010-\u2015\u2212-]"
_ASIDE = (
    r"(?:dash|hyphen|slash|space|dot|point|then|and then|followed by|like|you know|i mean|sorry|okay|ok|yeah|yes|right"
    r"|so|wait|hold on|hang on|let me see|let['’]s see|it['’]s|that['’]s|to|too|for|fore|won|ate|tree|free|sex|sicks)\b"
)
# What may stand between two groups of one number. The last few words are what a recogniser hears for a digit.
LINK = rf"{_MARK}{{0,6}}+(?:(?:{FILLER}|{_ASIDE}|\[\w{{1,12}}\]){_MARK}{{0,6}}+){{0,3}}"
_LINK = re.compile(rf"(?i){LINK}")
_TIGHT_LINK = re.compile(r"(?i)[ \xa0./()\u2010-\u2015\u2212-]|\)[ -]| \(| [\u2010-\u2015-] ")
_ONE_WORD = re.compile(rf"(?i){LINK}[^\W\d_]{{1,10}}{LINK}")
_WEAK_LINK = re.compile(r"(?i)\b(?:to|too|for|fore|won|ate|tree|free|sex|sicks|so|like|right|then)\b")

_TIME = r"(?<![\d:])\d{1,3}:[0-5]\d(?::[0-5]\d(?:[.,]\d{1,9})?|\.\d{1,3})?(?:[-+]\d{4})?(?!\d)"
_HOUR = r"(?:[01]\d|2[0-4])[0-5][05]"
_VERSION = r"(?:\bv|\b(?:version|ver|build|release|firmware)\W{1,2}(?:is |was |number )?)\d{1,4}(?:\.\d{1,6}){0,4}"
# Such as `10:30`, `0900-1730` and `v10.0.19045`.
_TIME_OR_VERSION = re.compile(
    rf"(?i){_TIME}|(?<![\d-])(?<!\d ){_HOUR} ?(?:[-–]|to) ?{_HOUR}(?![ -]?\d)|{_VERSION}(?!\d)"
)
_AMOUNT = re.compile(
    r"(?<!\d)(?<!\d[.,])(?<!\d{3}-)(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?|[1-9]\d{0,2}(?:\.\d{3}){2,},\d\d"
    r"|(?!\d{10,}\.0\b)\d++\.\d++(?:[eE][-+]?\d+)?)(?![.,]?\d)"
)
_UNIT = re.compile(rf"(?i)[ \xa0\n-]?(?:[%€£$°]|(?:{UNITS})\b)")
_MILLIONS = re.compile(r"(?i)(?<!\d)\d{0,4}\s?(?:[mb]|tr)illion")
CURRENCY = re.compile(r"(?i)(?:[$€£¥₹]|\b(?:usd|eur|gbp|cad|aud|inr|jpy|chf|rs\.?))\s?$")
_AFTER_MONTH = re.compile(rf"(?i)\b{MONTH_NAME}[ ,.]{{1,3}}(?:the |of )?$")
_TO_NUMBER = rf"(?:\W{{1,4}}(?:is|was|it['’]s|me|us|him|her|them|back|on|at|number|no|{FILLER})\b){{0,5}}\W{{0,6}}$"
_PHONE_CUE = re.compile(
    r"(?i)\b(?:(?:tele|cell)?phone|tel|mobile|cell|fax|call|ring|dial|text|reach|whatsapp"
    rf"|(?:my|his|her|your|our|their|home|work|office|contact|callback) number){_TO_NUMBER}"
)
_CARD_CUE = re.compile(rf"(?i)\b(?:card|visa|mastercard|amex){_TO_NUMBER}")
_BEFORE_PHONE = re.compile(r"(?i)(?:\(?\+ ?\(?|\bplus,? |\()$")
_EXTENSION = re.compile(r"(?i),? ?(?:x|ext\.?|extension) ?\d{1,6}\b")
_FLOAT_END = re.compile(r"\.0\b")  # A table with gaps in it stores whole numbers so.
_CODE_START, _CODE_END = re.compile(r"[^\W_]{0,12}$"), re.compile(r"[^\W_]{0,40}")
_CONTEXT = 60


def digits_of(run: Run) -> str:
    return "".join(number.digits for number in run)


def _shape(run: Run) -> tuple[int, ...]:
    """The length of each typed group, and 0 for one that is said."""
    return tuple(len(number.digits) if number.form is Form.TYPED else 0 for number in run)


def _is_round(number: Number) -> bool:
    is_large = number.form is Form.CARDINAL and len(number.digits) > 3
    is_tens = number.form is Form.TYPED and number.digits.endswith("0")
    return number.digits[0] != "0" and (is_large or is_tens or number.digits.endswith("00"))


def _most_digits(run: Run) -> int:
    """`twenty six` may also be a 20 and a 6, and `two hundred six` a 200 and a 6."""
    compounds = [number for number in run if number.form in (Form.PAIR, Form.CARDINAL) and int(number.digits) > 20]
    return len(digits_of(run)) + sum(number.digits[-1] != "0" for number in compounds)


def _is_card(digits: str) -> bool:
    return len(digits) in _CARD_LENGTHS and luhn.is_valid(digits)


def _has_telling_shape(run: Run, kind: str) -> bool:
    """Whether it is grouped as only such a number is, and as ids such as `1089-134686-0000` are not."""
    shape = _shape(run)
    if len(shape) == 1:
        return kind == PHONE or _is_card(digits_of(run))
    return 0 in shape or shape in ((4, 4, 4, 4), (4, 6, 5), *_PHONE_SHAPES, _SOCIAL_SECURITY_SHAPE)


def _is_valid_phone(digits: str, has_country_code: bool) -> bool:
    for region in _REGIONS:
        try:
            written = f"+{digits}" if has_country_code else digits
            if phonenumbers.is_valid_number(phonenumbers.parse(written, region)):
                return True
        except phonenumbers.NumberParseException:
            continue
    return False


def year_positions(run: Run) -> set[int]:
    """Which numbers are a year, or half of one."""
    positions = set()
    for index, number in enumerate(run):
        following = run[index + 1 : index + 3]
        if re.fullmatch(YEAR, number.digits):
            positions.add(index)
        elif number.form is Form.PAIR and number.digits in ("18", "19", "20") and index not in positions:
            if following and following[0].form is Form.PAIR:
                positions |= {index, index + 1}
            elif len(following) == 2 and following[0].digits == "0":
                positions |= {index, index + 1, index + 2}
    return positions


class DigitRuns:
    """The runs of numbers in a text. Those within `dates` are left out."""

    def __init__(self, text: str, dates: Sequence[Span] = ()) -> None:
        self.text, self._dates = text, dates

    def _precedes(self, pattern: re.Pattern[str], position: int) -> re.Match[str] | None:
        return pattern.search(self.text, max(position - _CONTEXT, 0), position)

    def _has_cue(self, position: int) -> bool:
        return bool(self._precedes(_PHONE_CUE, position) or self._precedes(_CARD_CUE, position))

    def _gaps(self, run: Run) -> list[str]:
        return [self.text[left.end : right.start] for left, right in pairwise(run)]

    def _numbers(self) -> list[Number]:
        """Read all numbers but those of dates, times, versions, decimals, millions and amounts with separators."""
        plain = [*self._dates, *(match.span() for match in _TIME_OR_VERSION.finditer(self.text))]
        for match in _AMOUNT.finditer(self.text):
            is_phone_like = re.fullmatch(r"\d{3,}[.,]\d{3}[\d,]*", match[0])
            follows_area_code = self._precedes(re.compile(r"(?<![\d.])\d{3}\)? $"), match.start())
            if not (is_phone_like and (follows_area_code or self._has_cue(match.start()))):
                plain.append(match.span())
        plain += [match.span() for match in _MILLIONS.finditer(self.text)]
        plain.sort()
        starts = [start for start, _ in plain]
        numbers = []
        for number in read_numbers(self.text):
            index = bisect_right(starts, number.start)
            is_millions = number.form is Form.CARDINAL and len(number.digits) > 6
            if not is_millions and all(end <= number.start for _, end in plain[max(index - 2, 0) : index]):
                numbers.append(number)
        return numbers

    def _linked(self, numbers: Sequence[Number]) -> list[list[Number]]:
        runs: list[list[Number]] = []
        for number in numbers:
            if runs and _LINK.fullmatch(self.text, runs[-1][-1].end, number.start):
                runs[-1].append(number)
            else:
                runs.append([number])
        return runs

    def _are_one_number(self, left: Run, right: Run) -> bool:
        """Whether the one word between them is a digit that was misheard, or an `and` in a dictated number."""
        if len(left) > _CARD_LENGTHS.stop or not _ONE_WORD.fullmatch(self.text, left[-1].end, right[0].start):
            return False
        sides = len(digits_of(left)), len(digits_of(right))
        both = [*left, *right]
        is_dictated = 2 * sum(number.form is Form.DIGITS for number in both) >= len(both)
        is_said = any(number.form is not Form.TYPED for number in both)
        is_card_like = self._precedes(_CARD_CUE, left[0].start) or is_dictated or (is_said and 10 not in sides)
        is_choice = re.search(r"(?i)\bor\b", self.text[left[-1].end : right[0].start]) and min(sides) >= LEAST_DIGITS
        if sum(sides) + 1 in _USUAL_CARD_LENGTHS and is_card_like and not is_choice:
            return True
        if min(sides) >= LEAST_DIGITS or (max(sides) >= 10 and not is_dictated):
            return False
        is_and = re.search(r"(?i)\band\b", self.text[left[-1].end : right[0].start])
        is_cued = self._has_cue(left[0].start) and max(sides) < 10
        return bool(is_cued or (is_dictated and min(sides) > 1 and (is_and or sum(sides) >= 9)))

    def runs(self) -> list[list[Number]]:
        runs: list[list[Number]] = []
        for run in self._linked(self._numbers()):
            if runs and self._are_one_number(runs[-1], run):
                runs[-1] += run
            else:
                runs.append(run)
        return runs

    def _is_amount(self, run: Run) -> bool:
        is_one_number = len(run) == 1 or (_shape(run)[0] in (1, 2, 3) and set(_shape(run)[1:]) == {3})
        if not is_one_number:
            return False
        is_round = run[0].digits[0] != "0" and digits_of(run).endswith("0000") and len(digits_of(run)) != 10
        has_unit = _UNIT.match(self.text, run[-1].end) or self._precedes(CURRENCY, run[0].start)
        is_plain = is_round or has_unit or run[0].form is Form.CARDINAL
        return bool(is_plain) and not _is_card(digits_of(run))

    def _is_decimal(self, run: Run) -> bool:
        """`three point one four one five nine two` is one, unless it is too long before its point."""
        points = [index for index, gap in enumerate(self._gaps(run)) if "point" in gap.lower()]
        return len(points) == 1 and len(digits_of(run[: points[0] + 1])) < LEAST_DIGITS

    def _is_grouped_or_dictated(self, run: Run) -> bool:
        """Whether it is typed in the groups of an identifier, as `555-0134` is, or said digit by digit."""
        if _shape(run) in (*_CARD_SHAPES, *_PHONE_SHAPES, _SOCIAL_SECURITY_SHAPE):
            return True
        if _shape(run) == (3, 4) and _TIGHT_LINK.fullmatch(self._gaps(run)[0]):
            is_range = all(number.digits.endswith("00") for number in run)  # `500-1000`
            if not is_range:
                return True
        return sum(len(number.digits) for number in run if number.form is Form.DIGITS) >= 4

    def _is_list_of_figures(self, run: Run) -> bool:
        """Whether it is several numbers that only happen to meet, as in `in 2019, 350` or `from 1200 to 1500`."""
        total, years = len(digits_of(run)), year_positions(run)
        others = [number for index, number in enumerate(run) if index not in years]
        may_be_said_in_pairs = total >= 10 and any(number.form is Form.PAIR for number in run)
        if all(map(_is_round, others)) and not may_be_said_in_pairs:
            return True
        if total in _FULL_LENGTHS:
            return False
        if total > 9:  # Dates in a row.
            return bool(years) and all(len(number.digits) <= 2 for number in others)
        is_in_sentence = any(map(_WEAK_LINK.search, self._gaps(run))) or self._precedes(_AFTER_MONTH, run[0].start)
        return bool(is_in_sentence or 0 in years or _UNIT.match(self.text, run[-1].end))

    def _is_plain(self, run: Run) -> bool:
        """Whether a run without a label is harmless as a whole. Its groups are still judged one by one."""
        if self._is_amount(run) or len(year_positions(run)) == len(run) or self._is_decimal(run):
            return True
        return not self._is_grouped_or_dictated(run) and self._is_list_of_figures(run)

    def _parts(self, run: Run) -> Iterator[Run]:
        """A typed card or phone number may have another straight after it, or an expiry date or `24 hours`."""
        first = 0
        while first < len(run):
            rest = run[first : first + 2 * _CARD_LENGTHS.stop]
            size = self._first_part_size(rest)
            if size is None:
                yield run[first:]
                return
            yield rest[:size]
            first += size

    def _first_part_size(self, run: Run) -> int | None:
        if len(digits_of(run)) in _USUAL_CARD_LENGTHS or self._precedes(re.compile(r"\+ ?$"), run[0].start):
            return None
        for shape in (*_CARD_SHAPES, *_PHONE_SHAPES):
            rest = run[len(shape) :]
            is_short = len(digits_of(rest)) <= 4 and all(len(number.digits) <= 2 for number in rest)
            if _shape(run[: len(shape)]) == shape and (is_short or len(digits_of(rest)) >= LEAST_DIGITS):
                is_card = shape in _CARD_SHAPES or not _is_card(digits_of(run))
                return len(shape) if is_card else None
        return None

    def _type(self, run: Run, has_country_code: bool) -> str:
        digits, shape = digits_of(run), _shape(run)
        if has_country_code and len(digits) in _PHONE_LENGTHS:
            return PHONE
        if _is_card(digits) or len(digits) in _USUAL_CARD_LENGTHS:
            return CARD
        if self._precedes(_CARD_CUE, run[0].start) or (0 in shape and len(digits) >= _CARD_LENGTHS.start):
            return CARD
        if shape == _SOCIAL_SECURITY_SHAPE or len(digits) >= _PHONE_LENGTHS.stop:
            return ID
        if 0 in shape or shape in ((3, 4), (3, 3, 4), (1, 3, 3, 4)) or self._precedes(_PHONE_CUE, run[0].start):
            return PHONE
        return PHONE if len(digits) >= 10 and _is_valid_phone(digits, digits.startswith("00")) else ID

    def long_numbers(self, run: Run) -> Iterator[Find]:
        """Find each part of a run that has seven digits or more, and is not plainly an amount or a list of such."""
        for part in self._parts(run):
            start, end = part[0].start, part[-1].end
            has_cue = self._has_cue(start) if len(digits_of(part)) >= LEAST_DIGITS - 2 else False
            is_dictated = has_cue or sum(number.form is not Form.PAIR for number in part) >= 3
            if (_most_digits(part) if is_dictated else len(digits_of(part))) < LEAST_DIGITS:
                continue
            prefix = self._precedes(_BEFORE_PHONE, start)
            has_country_code = bool(prefix and prefix[0] != "(") and len(digits_of(part)) >= 10
            if self._precedes(CURRENCY, start) and self._is_amount(part):
                continue
            if not has_cue and not has_country_code and self._is_plain(part):
                continue
            kind = self._type(part, has_country_code)
            if prefix and (has_country_code or prefix[0] == "("):
                is_bracket_open = prefix[0][0] == "(" and ")" not in self.text[start:end]
                start = prefix.start() + is_bracket_open
            extension = _EXTENSION.match(self.text, end)
            if extension and kind == PHONE:
                end = extension.end()
            elif _FLOAT_END.match(self.text, end):
                end += len(".0")
            elif kind == ID:  # With the letters of a code such as `X1234567`.
                start = _CODE_START.search(self.text, max(start - 12, 0), start).start()  # type: ignore[union-attr]
                end = _CODE_END.match(self.text, end).end()  # type: ignore[union-attr]
            yield Find(start, end, kind, is_sure=has_cue or has_country_code or _has_telling_shape(part, kind))


def is_amount_at(text: str, start: int, end: int) -> bool:
    """Whether the number there has a currency, a unit, a fraction or thousands' separators."""
    has_currency = CURRENCY.search(text, max(start - 5, 0), start)
    return bool(has_currency or _UNIT.match(text, end) or _AMOUNT.fullmatch(text, start, end))
