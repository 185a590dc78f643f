"""Identifiers that their form gives away, or a label right before them: accounts, codes and IP addresses."""

import ipaddress
import re
from collections.abc import Iterator

from stdnum import iban

from ..languages.en.spoken_numbers import FILLER, NUMBER_WORD, digit_count
from ..text.finds import ID, Find
from .digit_runs import LINK, is_amount_at

_NUMBER_LABEL = (
    r"ssn|s s n|social(?: security)?|national insurance|nino|tax ?(?:payer )?id|ein|itin|passport|iban|routing"
    r"|sort code|bsb|mrn|medicare|vin|imei|(?:driver['’]?s?|driving) licen[cs]e|licen[cs]e plate"
)
# These are everyday words too, so they need a longer number or the word `number`.
_WEAK_LABEL = r"account|acct|a/c|policy|member(?:ship)?|customer|patient|employee|student|licen[cs]e|nhs|serial|card|id"
_CODE_LABEL = (
    r"cvv2?|cvc2?|c v [vc]|(?:security|verification|access|confirmation|one[- ]time) (?:code|number)|pin(?: code)?"
    r"|pass ?code|otp|zip(?: ?code)?|post(?:al)? ?code|last (?:four|4)(?: digits)?|end(?:s|ing) (?:in|with)"
    r"|(?:digits|numbers?|code) on the back"
)
_TO_VALUE = (
    r"(?:[\W_]{1,4}(?:numbers?|num|nr|no|id|is|are|was|it['’]s|that['’]s|s|would be|will be|should be|of"
    rf"|(?:my|the|your|his|her) \w{{1,12}}|{FILLER})(?![^\W_])){{0,6}}?[\s:=#\"'`.,?*_>(-]{{0,8}}"
)
# A part of an identifier: a number, a code such as `X12`, or a spelled letter.
CODE_PART = (
    rf"(?:{NUMBER_WORD}|[a-z]{{0,8}}\d[^\W_]{{0,40}}|[a-z]{{1,3}}(?=-\d)"
    rf"|[b-hj-z](?![\w'’])|[ai](?=,? (?:{NUMBER_WORD}|[b-z]\b)))"
)
_LABELLED = re.compile(
    rf"(?i)(?<![^\W_])(?:(?P<number>{_NUMBER_LABEL})|(?P<code>{_CODE_LABEL})|{_WEAK_LABEL})(?![^\W\d_])(?P<link>{_TO_VALUE})"
    rf"(?P<value>(?:(?!is|no|of|id|in|on|at|to|my|or)[a-z]{{2}} )?{CODE_PART}(?:{LINK}{CODE_PART}){{0,40}})"
)
_LEAST_DIGITS = {"code": 3, "number": 4, "weak": 5}

_IBAN = re.compile(r"(?i)(?<![^\W_])[a-z]{2}\d\d(?:[ -]?[a-z\d]{4}){2,7}(?:[ -]?[a-z\d]{1,3})?(?![^\W_])")
_NATIONAL_INSURANCE = re.compile(r"(?i)\b[a-z]{2} ?\d\d ?\d\d ?\d\d ?[a-d]\b(?<! a)")
_IP_ADDRESS = re.compile(
    r"(?<![\d.])(?<!\b[vV])(?<![Vv]ersion )(?<![Vv]ersion: )(?<![Vv]ersion is )(?<![Bb]uild )(?<![Ff]irmware )"
    r"(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)"
    r"|(?<![\w:])(?=[\w:]{0,30}\d)[\dA-Fa-f]{0,4}(?::[\dA-Fa-f]{0,4}){2,7}(?![\w:])"
)
_SAID_OCTET = rf"(?:{NUMBER_WORD}|\d{{1,3}})(?:[,.]?[ -](?:and )?{NUMBER_WORD}){{0,4}}"
_SAID_IP_ADDRESS = re.compile(rf"(?i)\b{_SAID_OCTET}(?:[,.]? (?:dot|point)[,.]? {_SAID_OCTET}){{3}}")

_SIGNS = re.compile(rf"(?i)\d|\b{NUMBER_WORD}")


def _labelled_numbers(text: str) -> Iterator[Find]:
    for match in _LABELLED.finditer(text):
        kind = "number" if match["number"] else "code" if match["code"] else "weak"
        if kind == "weak" and re.search(r"(?i)n(?:um|o\b|r\b)|#|\bid", match["link"]):
            kind = "number"
        start, end = match.span("value")
        count = digit_count(match["value"])
        has_letters = bool(re.search(r"(?i)\d[a-z]|[a-z]\d", match["value"]))
        is_year = re.fullmatch(r"(?:19|20)\d\d", match["value"]) and match[0].lower().startswith(("end", "social"))
        is_card = match[0].lower().startswith("card") and count > 12
        if count + has_letters < _LEAST_DIGITS[kind] or is_year or is_card:
            continue
        if kind == "number" or not is_amount_at(text, start, end):
            yield Find(start, end, ID)


def _bank_accounts(text: str) -> Iterator[Find]:
    """The words after an IBAN may look like more of it, so it is cut back until its check digits hold."""
    for match in _IBAN.finditer(text):
        for group in reversed(list(re.finditer(r"[^\W_]+", match[0]))):
            if group.end() >= 15 and iban.is_valid(match[0][: group.end()], check_country=False):
                yield Find(match.start(), match.start() + group.end(), ID)
                break


def _ip_addresses(text: str) -> Iterator[Find]:
    for match in _IP_ADDRESS.finditer(text):
        try:
            ipaddress.ip_address(re.sub(r"\b0+(?=\d)", "", match[0]))
        except ValueError:
            continue
        if len(match[0]) >= 7:
            yield Find(*match.span(), ID)
    for match in _SAID_IP_ADDRESS.finditer(text):
        yield Find(*match.span(), ID)


def accounts(text: str) -> Iterator[Find]:
    """Find account numbers, codes and IP addresses. Where two overlap, the first is the better reading."""
    if not _SIGNS.search(text):
        return
    yield from _bank_accounts(text)
    yield from _ip_addresses(text)
    yield from _labelled_numbers(text)
    for match in _NATIONAL_INSURANCE.finditer(text):
        yield Find(*match.span(), ID)
