"""Identifiers that their label or their form gives away: accounts, birth dates, IP addresses, secrets and addresses."""

import ipaddress
import re
from collections.abc import Iterator

from stdnum import iban

from ...text.finds import ID, Find
from ...text.postal import REGIONS, is_zip_of
from .digit_runs import LINK, MONTH_NAME, is_amount_at
from .spoken_numbers import FILLER, NUMBER_WORD, read_numbers

_NUMBER_LABEL = (
    r"ssn|s s n|social(?: security)?|national insurance|nino|tax ?(?:payer )?id|ein|itin|passport|iban|routing|sort code"
    r"|bsb|mrn|medicare|vin|imei|(?:driver['’]?s?|driving) licen[cs]e|licen[cs]e plate"
)
# These are everyday words too, so they need a longer number or the word `number`.
_WEAK_LABEL = r"account|acct|a/c|policy|member(?:ship)?|customer|patient|employee|student|licen[cs]e|nhs|serial|card|id"
_CODE_LABEL = (
    r"cvv2?|cvc2?|c v [vc]|(?:security|verification|access|confirmation|one[- ]time) (?:code|number)|pin(?: code)?"
    r"|pass ?code|otp|zip(?: ?code)?|post(?:al)? ?code|last (?:four|4)(?: digits)?|end(?:s|ing) (?:in|with)"
    r"|(?:digits|numbers?|code) on the back|expir(?:y|ation)(?: date)?"
)
_TO_VALUE = (
    r"(?:[\W_]{1,4}(?:numbers?|num|nr|no|id|is|are|was|it['’]s|that['’]s|s|would be|will be|should be|of"
    rf"|(?:my|the|your|his|her) \w{{1,12}}|{FILLER})(?![^\W_])){{0,6}}?[\s:=#\"'`.,?*_>(-]{{0,8}}"
)
_PIECE = rf"(?:{NUMBER_WORD}|[a-z]{{0,8}}\d[^\W_]{{0,40}}|[b-hj-z](?![\w'’])|[a-z]{{1,3}}(?=-\d)|[ai](?=,? (?:{NUMBER_WORD}|[b-z]\b)))"
_LABELLED = re.compile(
    rf"(?i)(?<![^\W_])(?:(?P<number>{_NUMBER_LABEL})|(?P<code>{_CODE_LABEL})|{_WEAK_LABEL})(?![^\W\d_])(?P<link>{_TO_VALUE})"
    rf"(?P<value>(?:(?!is|no|of|id|in|on|at|to|my|or)[a-z]{{2}} )?{_PIECE}(?:{LINK}{_PIECE}){{0,40}})"
)
_LEAST_DIGITS = {"code": 3, "number": 4, "weak": 5}

_ORDINAL = r"(?:\w{3,10}th|first|second|third)\b"
_DATE_PART = rf"(?:\d{{1,8}}(?:st|nd|rd|th)?(?!\d)|{MONTH_NAME}|{NUMBER_WORD}|{_ORDINAL})"
_BIRTH_DATE = re.compile(
    r"(?i)(?<![^\W_])(?:d\.? ?o\.? ?b|date of birth|birth ?date|birthday|born)(?![^\W\d_])"
    rf"{_TO_VALUE}(?:(?:on|in),? )?(?:the )?"
    rf"(?P<value>{_DATE_PART}(?:{LINK}(?:(?:of|the|and),? )?{_DATE_PART}){{0,12}})"
)

_SECRET_LABEL = (
    r"pass(?:word|phrase|wd)|pwd|secret|api[ _-]?key|(?:secret|access|private|licen[cs]e|product)[ _-]?key|token|bearer"
    r"|swift(?: code)?|bic"
)
_LABELLED_SECRET = re.compile(
    rf"(?i)(?<![^\W_])(?P<label>{_SECRET_LABEL})[\"'*]{{0,2}}(?P<link> ?[:=]>? ?| (?:is|was):? | )[*\s]{{0,3}}"
    r"""(?:["'`](?P<quoted>[^"'`\r\n]{1,200})["'`]|(?P<bare>[^\s"'`<>]{2,500}?)(?=[.,;)]*(?:[\s"'`<>]|$)|&\w+=))"""
)
# What is said of a password, in place of it.
_NOT_A_SECRET = re.compile(
    r"(?i)not|no|the|an|my|your|his|her|too|so|very|still|now|also|just|always|never|in|on|at|for|to|that|this|what|being"
    r"|wrong|right|(?:in)?correct|(?:in)?valid|weak|strong|long|short|same|different|old|new|fine|ok|okay|good|bad|safe"
    r"|secure|empty|blank|lost|gone|reset|set|sent|stolen|case|null|none|true|false|\w+(?:ed|ing|ly)|isn|wasn"
)
_SURE_SECRET = re.compile(
    r"(?<![^\W_])(?:(?i:[sprw]k[-_](?:live|test|proj|ant)|gh[pousr]|github_pat|glpat|xox[a-z]|hf|npm|pypi|sk)[-_]"
    r"(?=[\w-]{0,80}(?:\d|[a-z][A-Z]))[\w-]{12,}+|(?:AKIA|ASIA|akia)[A-Za-z\d]{16}|AIza[\w-]{30,}+|eyJ[\w-]{8,}+(?:\.[\w-]++){1,4})"
    r"|(?i:(?<=PRIVATE KEY-----)\s*+(?P<key>[A-Za-z\d+/=\s]++)|(?<=;base64,)[A-Za-z\d+/=]++)"
    r"|(?<=://)[^\s:/@]{1,100}:[^\s/@]{1,200}(?=@)"
    r"|(?<![\w:-])[\dA-Fa-f]{2}([:-])(?:[\dA-Fa-f]{2}\2){4}[\dA-Fa-f]{2}(?![\w:-])"
)
_RANDOM_STRING = re.compile(
    r"(?<![A-Za-z\d+/])[A-Za-z\d+/]{40,}+={0,2}|(?<![A-Za-z\d])(?:[\dA-Fa-f]{8}(?:-[\dA-Fa-f]{4}){3}-[\dA-Fa-f]{12}|[A-Za-z\d]{20,}+)"
)
_IBAN = re.compile(r"(?i)(?<![^\W_])[a-z]{2}\d\d(?:[ -]?[a-z\d]{4}){2,7}(?:[ -]?[a-z\d]{1,3})?(?![^\W_])")
_NATIONAL_INSURANCE = re.compile(r"(?i)\b[a-z]{2} ?\d\d ?\d\d ?\d\d ?[a-d]\b(?<! a)")
_IP_ADDRESS = re.compile(
    r"(?<![\d.])(?<!\bv)(?<![Vv]ersion )(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)|(?<![\w:])(?=[\w:]{0,30}\d)[\dA-Fa-f]{0,4}(?::[\dA-Fa-f]{0,4}){2,7}(?![\w:])"
)
_SAID_OCTET = rf"(?:{NUMBER_WORD}|\d{{1,3}})(?:[,.]?[ -](?:and )?{NUMBER_WORD}){{0,4}}"
_SAID_IP_ADDRESS = re.compile(rf"(?i)\b{_SAID_OCTET}(?:[,.]? (?:dot|point)[,.]? {_SAID_OCTET}){{3}}")

_STREET_KIND = r"street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|crescent|terrace|parkway|pkwy|highway|hwy"
_OTHER_STREET_KIND = r"drive|dr|way|court|ct|place|pl|close|square|sq|gardens|circle|trail|grove|row|mews"
_NOT_IN_STREET_NAME = (
    r"(?:an?|the|to|on|in|of|at|and|or|for|from|by|with|is|was|are|my|our|your|his|her|their|its|this|that|more|other"
    r"|down|up|off|across|along|per|percent|point|best|good|great|same|only|long|lane|way|we|i|you|they|it|will|can"
    r"|(?:minute|min|hour|day|week|month|year|mile|km|block|wheel|car|time|test|hard|gb|tb|thing|other)s?|people)\b"
)
_STREET_NAME = (
    rf"(?: (?!{_NOT_IN_STREET_NAME})(?:[^\W\d_][\w'’-]{{0,20}}|\d{{1,3}}(?:st|nd|rd|th))(?:(?<=\b\w)\.)?){{1,3}}?"
)
_FLAT = r"(?:apt|apartment|unit|suite|ste|flat|#)\.? ?#?(?:\d{1,5}[a-z]?\b|[a-z]\d{0,3}\b)"
_STREET = re.compile(
    rf"(?i)(?:\b{_FLAT},? )?(?<![\w.,:$£€-])(?:(?P<typed>\d{{1,5}}[a-z]?(?:[-/]\d{{1,5}})?),?|{NUMBER_WORD}(?:[ -]{NUMBER_WORD}){{0,5}},?)"
    rf"(?P<name>{_STREET_NAME}) (?:{_STREET_KIND}|(?P<other>{_OTHER_STREET_KIND}))\b(?!['’])(?: [ns][ew]\b)?(?:\.?,? {_FLAT})?"
    r"|\bp\.? ?o\.? box \d{1,6}\b"
)
_BEFORE_ADDRESS = re.compile(r"(?i)(?:\b(?:at|to|on|is|from|address)\W{1,3}|^\W*|[\n:]\s?)$")
_SAID_POSTCODE = rf"{NUMBER_WORD}(?:[,.]?[ -]{NUMBER_WORD}){{2,5}}"
_POSTCODE_AFTER_STREET = re.compile(
    rf"(?i)(?:[\s,.]{{1,3}}(?!(?:in|since|from|for|on|and|until) (?:19|20)\d\d\b)[^\W\d][\w'’-]{{0,20}}){{0,5}}?[\s,.]{{1,3}}"
    rf"(?P<code>\d{{5}}(?:-\d{{4}})?\b|(?!19|20[0-3])\d{{4}}\b|{_SAID_POSTCODE})"
)
_POSTCODE = re.compile(
    r"(?i)\b(?:[a-pr-uwyz][a-hk-y]?\d[a-z\d]? \d(?!st|nd|rd|th|am|pm|[gmt]b)[abd-hjlnp-uw-z]{2}|[a-y]\d[a-z] \d[a-z]\d"
    r"|(?P<region>[a-z]{2,3}),? (?P<code>\d{5}(?:-\d{4})?|\d{4}))\b"
)
_WORDS_LIKE_REGIONS = ("in", "or", "me", "hi", "ok", "as", "id", "oh", "act")
_SIGNS = re.compile(rf"(?i)\d|\b{NUMBER_WORD}")


def _digit_count(text: str) -> int:
    return sum(len(number.digits) for number in read_numbers(text))


def _labelled_numbers(text: str) -> Iterator[Find]:
    for match in _LABELLED.finditer(text):
        kind = "number" if match["number"] else "code" if match["code"] else "weak"
        if kind == "weak" and re.search(r"(?i)n(?:um|o\b|r\b)|#|\bid", match["link"]):
            kind = "number"
        start, end = match.span("value")
        count = _digit_count(match["value"])
        has_letters = bool(re.search(r"(?i)\d[a-z]|[a-z]\d", match["value"]))
        is_year = re.fullmatch(r"(?:19|20)\d\d", match["value"]) and match[0].lower().startswith(("end", "social"))
        is_card = match[0].lower().startswith("card") and count > 12
        if count + has_letters < _LEAST_DIGITS[kind] or is_year or is_card:
            continue
        if kind == "number" or not is_amount_at(text, start, end):
            yield Find(start, end, ID)


def _birth_dates(text: str) -> Iterator[Find]:
    for match in _BIRTH_DATE.finditer(text):
        value = match["value"]
        has_month = re.search(rf"(?i)\b{MONTH_NAME}", value) and len(value.split()) + _digit_count(value) > 1
        if has_month or _digit_count(value) > 4 or re.search(r"\d[-/.]\d", value):
            yield Find(*match.span("value"), ID)


def _labelled_secrets(text: str) -> Iterator[Find]:
    for match in _LABELLED_SECRET.finditer(text):
        group = "quoted" if match["quoted"] else "bare"
        value, link = match[group], match["link"].strip()
        is_password = match["label"].lower().startswith(("pass", "pwd"))
        is_code = len(value) >= 6 and bool(re.search(r"\d", value) and re.search(r"[^\W\d]", value))
        if match["label"].lower().startswith(("swift", "bic")):
            is_secret = bool(re.fullmatch(r"[A-Za-z]{6}\w\w(?:\w{3})?", value) and (link or value.isupper() or is_code))
        elif link[:1] in (":", "="):
            is_secret = is_password or is_code or len(value) >= 16
        else:
            is_secret = is_code or bool(is_password and link)
        if is_secret and not (group == "bare" and _NOT_A_SECRET.fullmatch(value)):
            yield Find(*match.span(group), ID)


def _looks_random(token: str) -> bool:
    if len(token) > 40 and token.count("/") * 12 > len(token):  # A path.
        return False
    changes = len(re.findall(r"\d[A-Za-z]|[A-Za-z]\d", token))
    return changes >= 4 or (changes >= 2 and len(re.findall(r"[a-z][A-Z]", token)) * 6 >= len(token))


def secrets(text: str) -> Iterator[Find]:
    for match in _SURE_SECRET.finditer(text):
        start, end = match.span("key" if match["key"] else 0)
        yield Find(start, start + len(text[start:end].rstrip()), ID)
    yield from _labelled_secrets(text)
    for match in _RANDOM_STRING.finditer(text):
        if "-" in match[0] or _looks_random(match[0]):
            yield Find(*match.span(), ID, is_sure=False)
        elif "/" in match[0]:
            for part in _RANDOM_STRING.finditer(match[0].replace("/", " ")):
                if _looks_random(part[0]):
                    yield Find(match.start() + part.start(), match.start() + part.end(), ID, is_sure=False)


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


def _addresses(text: str) -> Iterator[Find]:
    for street in _STREET.finditer(text):
        # `3 different ways` and `in 2019 wall street` are no addresses.
        is_doubtful = street["other"] or not street["typed"] or re.fullmatch(r"(?:19|20)\d\d", street["typed"])
        is_announced = _BEFORE_ADDRESS.search(text[max(street.start() - 12, 0) : street.start()])
        postcode = _POSTCODE_AFTER_STREET.match(text, street.end())
        if postcode and (_digit_count(postcode["code"]) < 4 or is_amount_at(text, *postcode.span("code"))):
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


def numbered_identifiers(text: str) -> Iterator[Find]:
    """All that has digits, typed or said. Where two overlap, the first is the better reading."""
    if not _SIGNS.search(text) and not re.search(r"(?i)birth|born", text):
        return
    yield from _bank_accounts(text)
    yield from _ip_addresses(text)
    yield from _birth_dates(text)
    yield from _addresses(text)
    yield from _labelled_numbers(text)
    for match in _NATIONAL_INSURANCE.finditer(text):
        yield Find(*match.span(), ID)
