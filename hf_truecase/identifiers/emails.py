"""E-mail addresses: written, said, or half of each."""

from collections.abc import Iterator

import regex

from ..languages.en.spoken_numbers import FILLER, NUMBER_WORD
from ..text.finds import EMAIL, Find

_GAP = rf"[,.?]?\s{{1,2}}(?:{FILLER}[,.]?\s)?"  # A punctuator may put a mark after any word.
_LABEL = r"[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}-]{0,61}[\p{L}\p{N}\p{M}])?"
_SAID_DOT = rf"(?:{_GAP}dot{_GAP}|\s?[\[({{]dot[\])}}]\s?)"
_PROVIDER = r"(?:g ?mail|hot ?mail|yahoo|outlook|i ?cloud|aol|proton ?mail)\b"
_ENDINGS = "com|org|net|edu|gov|mil|info|biz|io|ai|dev|app|co|me|us|uk|eu|de|fr|nl|it|es|ch|ca|au|nz|in|ie|jp|br|local"

_AT = regex.compile(rf"(?i)(?P<sign>@)|\s?[\[({{]at[\])}}]\s?|\s@\s?|(?P<word>{_GAP}at(?: sign)?{_GAP})")
_WRITTEN_DOMAIN = regex.compile(rf"(?!\dx\.)(?:{_LABEL}\.){{1,8}}\p{{L}}{{2,24}}(?!\p{{L}})")
_SAID_DOMAIN = regex.compile(
    rf"(?i)(?!(?:the|a|an|www|w w w)\b)(?:{_LABEL}(?:\.|{_GAP})){{0,4}}?{_LABEL}{_SAID_DOT}"  # `big company dot`
    rf"(?:{_LABEL}(?:\.|{_SAID_DOT})){{0,3}}(?:[a-z](?: [a-z]){{1,2}}\b|{_LABEL})"  # `co dot u k`
    rf"|\s?(?!www\.)(?:{_LABEL}\.){{1,4}}(?:{_ENDINGS})\b(?!/)"
    rf"|{_PROVIDER}(?:\. ?com\b| com\b)?"
)
# These two are matched backwards from the `@`.
_WRITTEN_NAME = regex.compile(r"(?r)[\p{L}\p{N}][\w.+%'’-]{0,100}")
_WORD = r"[\p{L}\p{N}][\w+%'’.-]{0,60}(?<!\.)"
_SAID_SIGN = rf"(?:{_SAID_DOT}|{_GAP}(?:under ?score|dash|hyphen|plus){_GAP})"
_SHORT_WORD = rf"(?:{NUMBER_WORD}|[a-z]\b|\d{{1,8}}\b)"
_NOT_A_NAME = (
    r"(?:is|was|are|be|it|it['’]s|that|that['’]s|this|me|us|him|her|them|you|we|i|to|and|or|on|here|there|out"
    r"|up|more|online|now|today|look|find|work|works|shop|buy|site|website|page|blog|live|available|over|back"
    r"|e-?mail|mail|address|\w{3,}(?:ed|ing)|dot|underscore|dash|hyphen|plus)"
)
_SAID_PART = rf"(?:(?:{_SHORT_WORD}{_GAP}){{0,20}}(?!{_NOT_A_NAME}(?![\w.'’])){_WORD}(?:{_GAP}{_SHORT_WORD}){{0,20}})"
_SAID_NAME = regex.compile(rf"(?ri)(?<![\w'’])(?:{_SAID_PART}{_SAID_SIGN}){{0,4}}{_SAID_PART}")
# After these, all up to the `at` is the address's name.
_ANNOUNCED_NAME = regex.compile(
    rf"(?i)\b(?:e-?mail|address)(?: is| was|:|['’]s){_GAP}"
    rf"((?:(?!{_NOT_A_NAME}\b){_WORD}(?:{_SAID_SIGN}|{_GAP})){{0,5}}(?!{_NOT_A_NAME}\b){_WORD})$"
)
_CONTEXT = 300


def _name_start(text: str, at: regex.Match[str], is_written: bool) -> int | None:
    low, high = max(at.start() - _CONTEXT, 0), at.start()
    starts = []
    if not at["word"] and (written := _WRITTEN_NAME.match(text, low, high)):
        starts.append(written.start())
    said = _SAID_NAME.match(text, low, high)
    if said and (not is_written or regex.search(_SAID_SIGN, said[0], regex.IGNORECASE)):
        starts.append(said.start())
    announced = None if is_written else _ANNOUNCED_NAME.search(text, low, high)
    if announced:
        starts.append(announced.start(1))
    return min(starts, default=None)


def email_addresses(text: str) -> Iterator[Find]:
    """Those that are written, spoken, or half of each."""
    for at in _AT.finditer(text):
        written = None if at["word"] else _WRITTEN_DOMAIN.match(text, at.end())
        domains = [domain for domain in (written, _SAID_DOMAIN.match(text, at.end())) if domain]
        if not domains:
            continue
        start = _name_start(text, at, is_written=bool(written and at["sign"]))
        if start is not None:
            yield Find(start, written.end() if written else domains[0].end(), EMAIL)
