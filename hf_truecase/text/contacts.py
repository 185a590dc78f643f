"""E-mail addresses, phone numbers and card numbers, as they are written and as a recogniser spells them out."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

import phonenumbers
from email_validator import EmailNotValidError, validate_email
from stdnum import luhn

EMAIL, PHONE, CARD = CONTACT_TYPES = "EMAIL", "PHONE", "CARD"

# A number without its country's code is tried as one of these. The first need only have a possible length.
_REGIONS = ("US", "GB", "AU", "IN")
_CARD_DIGITS, _PHONE_DIGITS = range(13, 20), range(7, 16)
_WRITTEN_EMAIL = re.compile(r"(?<![\w.+%-])[\w+%-][\w.+%'-]{0,63}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,8}")
_SAID_EMAIL = re.compile(
    r"(?i)(?<![\w.-])[\w-]{1,40}+(?:(?:\.|\s(?:dot|underscore|dash)\s)[\w-]{1,40}+){0,4}\sat\s"
    r"[\w-]{1,40}+(?:(?:\sdot\s)[\w-]{1,40}+){1,4}"
)
_SAID_SIGNS = {"at": "@", "dot": ".", "underscore": "_", "dash": "-"}
_DIGIT_NAMES = "zero one two three four five six seven eight nine"
_DIGIT_WORDS = {"oh": "0", "o": "0"} | {word: str(digit) for digit, word in enumerate(_DIGIT_NAMES.split())}
_REPEATS = {"double": 2, "triple": 3}
_GROUP = re.compile(rf"(?i)(?:({'|'.join(_REPEATS)})\s)?({'|'.join(_DIGIT_WORDS)}|\d{{1,19}})\b")
_GROUPS = re.compile(rf"(?i)\b{_GROUP.pattern[4:]}(?:(?:,?\s{{1,2}}|\s?[-–]\s?|\.){_GROUP.pattern[4:]})*+")
_AMOUNT_OR_DATE = re.compile(r"\d{1,9}|\d+\.\d+|(?:19|20)\d\d\D{1,3}[012]\d\D.*")
_MAY_HOLD_PHONE = re.compile(r"\d(?:\D{0,3}\d){6}")


class Contact(NamedTuple):
    start: int
    end: int
    type: str


def _emails(text: str) -> Iterator[Contact]:
    for match in (*_WRITTEN_EMAIL.finditer(text), *_SAID_EMAIL.finditer(text)):
        address = "".join(_SAID_SIGNS.get(word.lower(), word) for word in match[0].split())
        try:
            # The library refuses `.local` and other names that are not public, which are as personal as any.
            validate_email(f"{address}.com", check_deliverability=False)
        except EmailNotValidError:
            continue
        yield Contact(*match.span(), EMAIL)


def _digit_runs(text: str) -> Iterator[Contact]:
    """Cards, which an expiry date may follow in the same run; and phone numbers that are said digit by digit."""
    for run in _GROUPS.finditer(text):
        groups = list(_GROUP.finditer(text, *run.span()))
        digits = [
            _DIGIT_WORDS.get(group[2].lower(), group[2]) * _REPEATS.get(str(group[1]).lower(), 1) for group in groups
        ]
        is_said = all(len(group[2]) == 1 or not group[2].isdigit() for group in groups)
        if is_said and (count := sum(map(len, digits))) >= _PHONE_DIGITS.start:
            yield Contact(*run.span(), CARD if count > _PHONE_DIGITS[-1] or _is_card("".join(digits)) else PHONE)
            continue
        for first in range(len(groups)):
            for last in range(first, min(first + 5, len(groups))):
                # A card's groups have four digits or more, but for the last.
                if min(map(len, digits[first:last]), default=4) >= 4 and _is_card("".join(digits[first : last + 1])):
                    yield Contact(groups[first].start(), groups[last].end(), CARD)


def _is_card(digits: str) -> bool:
    return len(digits) in _CARD_DIGITS and luhn.is_valid(digits)


def _phones(text: str) -> Iterator[Contact]:
    for region in _REGIONS if _MAY_HOLD_PHONE.search(text) else ():
        leniency = phonenumbers.Leniency.POSSIBLE if region == _REGIONS[0] else phonenumbers.Leniency.VALID
        for match in phonenumbers.PhoneNumberMatcher(text, region, leniency, max_tries=sys.maxsize):
            if not _AMOUNT_OR_DATE.fullmatch(match.raw_string):
                yield Contact(match.start, match.end, PHONE)


def find_contacts(text: str) -> list[Contact]:
    """They may overlap. A line break may part two numbers, or fall within one, so both readings are tried."""
    on_one_line = re.sub(r"[\r\n]", " ", text)
    phones = {*_phones(text), *(_phones(on_one_line) if on_one_line != text else ())}
    return [*_emails(text), *_digit_runs(text), *sorted(phones)]
