"""Dates with a day, a month and a year, typed or spoken: `2021-03-04`, `4 March 2021`, `march fourth twenty twenty`."""

import re
from collections.abc import Iterator

from ..languages.en.spoken_numbers import FILLER, ORDINALS
from ..text.finds import DATE, Find

YEAR = r"(?:1[5-9]|20)\d\d"
MONTH_NAME = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)(?![^\W\d_])"
)
DAY_OR_MONTH = rf"(?:mon|tues|wednes|thurs|fri|satur|sun)day|{MONTH_NAME}"
_DAY, _MONTH = r"(?:[12]\d|3[01]|0?[1-9])", r"(?:1[0-2]|0?[1-9])"
_UNIT = r"(?:one|two|three|four|five|six|seven|eight|nine)\b"
_TEEN = r"(?:ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen)\b"
_TENS = r"(?:twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)"
ORDINAL = rf"(?:(?:twenty|thirty)[\s-])?(?:{'|'.join(ORDINALS)})\b"
_SAID_PAIR = rf"(?:{_TEEN}|{_TENS}(?:[\s-]{_UNIT})?|(?:oh|o|zero)\s{_UNIT})"
_ANY_DAY = (
    rf"(?:{_DAY}(?:st|nd|rd|th|er|º|\.)?(?!\d)|{ORDINAL}|(?:(?:twenty|thirty)[\s-])?{_UNIT}|{_TEEN}|twenty|thirty)"
)
_ANY_YEAR = (
    rf"(?:{YEAR}(?!\d|[.,]\d)|['’]\d\d\b|(?:eighteen|nineteen|twenty)[,\s-]{{1,2}}(?:hundred|{_SAID_PAIR})"
    rf"|two\sthousand(?:\s(?:and\s)?(?:{_SAID_PAIR}|{_UNIT}))?)"
)
_GAP = rf"[\s,.]{{1,3}}(?:{FILLER}[\s,]{{1,2}})?(?:(?:the|of)\s)?"
_FULL_DATE = re.compile(
    rf"""(?ix)
    (?<![\d./-]) (?<!\bv) (?<!version[ ]) (?:
        {YEAR} ([-/.]) {_MONTH} \1 {_DAY} (?:T\d\d:\d\d[\d:.]*+Z?)?
        | {_DAY} ([-/]) {_DAY} \2 (?:{YEAR}|\d\d)
        | {_DAY} \.[ ]? {_DAY} \.[ ]? {YEAR} | [0-3]\d \. [01]\d \. \d\d
        | (?<![\w+]) (?:19|20)\d\d (?:0[1-9]|1[0-2]) (?:0[1-9]|[12]\d|3[01]) (?!\w)
        | {_DAY} [-/]? {MONTH_NAME} [-/]? (?:{YEAR}|\d\d)
    ) (?![./-]?\d)
    | \b {MONTH_NAME} {_GAP} {_ANY_DAY} {_GAP} {_ANY_YEAR}
    | \b {_ANY_DAY} {_GAP} (?:day[ ]of[ ])? {MONTH_NAME} {_GAP} {_ANY_YEAR}
    | \b {YEAR} {_GAP} {MONTH_NAME} [ ] {_DAY} \b (?![,.:]?[ ]?\d)
    | \b {ORDINAL} [ ]of[ ]the[ ] {ORDINAL} {_GAP} {_ANY_YEAR}
    """
)
_SIGN = re.compile(r"(?i)\d|teen\b|twenty|thousand")
_TIMESTAMP = re.compile(
    r"(?i)[\w ,./-]{6,30}?[T ,]+\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:[A-Z]{1,4}|[-+][\d:]+)?"
)


def dates(text: str) -> Iterator[Find]:
    """Find each date that has a day, a month and a year."""
    if _SIGN.search(text):
        for match in _FULL_DATE.finditer(text):
            yield Find(*match.span(), DATE)


def is_timestamp(text: str) -> bool:
    """Whether a value is just a date with a time of day, as programs write into their records."""
    return bool(_TIMESTAMP.fullmatch(text.strip()) and _FULL_DATE.search(text))


def is_date(text: str) -> bool:
    """Whether a value is just a date."""
    return bool(_FULL_DATE.fullmatch(text.strip()))
