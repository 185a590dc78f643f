"""House numbers with their streets, and postcodes."""

import re
from collections.abc import Iterator

from ...text.finds import ID, Find
from .digit_runs import is_amount_at
from .postal import REGIONS, is_zip_of
from .spoken_numbers import NUMBER_WORD, digit_count

_STREET_KIND = r"street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|crescent|terrace|parkway|pkwy|highway|hwy"
_OTHER_STREET_KIND = r"drive|dr|way|court|ct|place|pl|close|square|sq|gardens|circle|trail|grove|row|mews"
_NOT_IN_STREET_NAME = (
    r"(?:an?|the|to|on|in|of|at|and|or|for|from|by|with|is|was|are|my|our|your|his|her|their|its|this|that|more|other"
    r"|down|up|off|across|along|per|percent|point|best|good|great|same|only|lane|way|we|i|you|they|it|will|can"
    r"|(?:minute|min|hour|day|week|month|year|mile|km|block|wheel|car|time|test|hard|gb|tb|thing|other)s?|people)\b"
)
_STREET_WORD = rf"(?!{_NOT_IN_STREET_NAME})(?:[^\W\d_][\w'’-]{{0,20}}|\d{{1,3}}(?:st|nd|rd|th))(?:(?<=\b\w)\.)?"
_FLAT = r"(?:apt|apartment|unit|suite|ste|flat|#)\.? ?#?(?:\d{1,5}[a-z]?\b|[a-z]\d{0,3}\b)"
_HOUSE_NUMBER = rf"(?:(?P<typed>\d{{1,5}}[a-z]?(?:[-/]\d{{1,5}})?)|{NUMBER_WORD}(?:[ -]{NUMBER_WORD}){{0,5}})"
_STREET = re.compile(
    rf"(?i)(?:\b{_FLAT},? )?(?<![\w.,:$£€-]){_HOUSE_NUMBER},?(?P<name>(?: {_STREET_WORD}){{1,3}}?)"
    rf" (?:{_STREET_KIND}|(?P<other>{_OTHER_STREET_KIND}))\b(?!['’])(?: [ns][ew]\b)?(?:\.?,? {_FLAT})?"
    r"|\bp\.? ?o\.? box \d{1,6}\b"
)
_BEFORE_ADDRESS = re.compile(r"(?i)(?:\b(?:at|to|on|is|from|address)\W{1,3}|^\W*|[\n:]\s?)$")
_SAID_POSTCODE = rf"{NUMBER_WORD}(?:[,.]?[ -]{NUMBER_WORD}){{2,5}}"
_POSTCODE_AFTER_STREET = re.compile(
    r"(?i)(?:[\s,.]{1,3}[^\W\d][\w'’-]{0,20}){0,5}?[\s,.]{1,3}"  # A town and a state.
    rf"(?P<code>\d{{5}}(?:-\d{{4}})?\b|(?!19|20[0-3])\d{{4}}\b|{_SAID_POSTCODE})"
)
_POSTCODE = re.compile(
    r"(?i)\b(?:[a-pr-uwyz][a-hk-y]?\d[a-z\d]? \d(?!st|nd|rd|th|am|pm|[gmt]b)[abd-hjlnp-uw-z]{2}|[a-y]\d[a-z] \d[a-z]\d"
    r"|(?P<region>[a-z]{2,3}),? (?P<code>\d{5}(?:-\d{4})?|\d{4}))\b"
)
_WORDS_LIKE_REGIONS = ("in", "or", "me", "hi", "ok", "as", "id", "oh", "act")


def addresses(text: str) -> Iterator[Find]:
    """Street addresses, with their house numbers and postcodes."""
    for street in _STREET.finditer(text):
        # `3 different ways` and `in 2019 wall street` are no addresses.
        is_doubtful = street["other"] or not street["typed"] or re.fullmatch(r"(?:19|20)\d\d", street["typed"])
        is_announced = _BEFORE_ADDRESS.search(text[max(street.start() - 12, 0) : street.start()])
        postcode = _POSTCODE_AFTER_STREET.match(text, street.end())
        if postcode and (digit_count(postcode["code"]) < 4 or is_amount_at(text, *postcode.span("code"))):
            postcode = None
        if street["name"] and is_doubtful and not (is_announced or postcode or street["name"].istitle()):
            continue
        yield Find(*street.span(), ID, is_street=True)
        if postcode:
            yield Find(*postcode.span("code"), ID, is_street=True)
    for match in _POSTCODE.finditer(text):
        region, code = match["region"], match["code"]
        if not region:
            yield Find(*match.span(), ID, is_street=True)
        elif region.upper() in REGIONS and (region not in _WORDS_LIKE_REGIONS or text.endswith(", ", 0, match.start())):
            is_australian = len(region) == 3 and len(code) == 4 and region.lower() != "act"
            if is_australian or (len(code) > 4 and is_zip_of(region, code)):
                yield Find(*match.span("code"), ID, is_street=True)
