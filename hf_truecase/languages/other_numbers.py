"""Spoken numbers in German, Spanish, French, Italian, Dutch and Portuguese, which `text2num` reads.

That library writes whatever can be read as a number. So only a number that stands alone and has one reading is taken
from it, and numbers under ten stay in words: the Italian `sei` is also "you are".
"""

import re
from collections.abc import Container, Iterator, Sequence
from typing import Any, NamedTuple

from ..text.edits import Edit
from ..text.protected import without_protected
from ..text.rewording import Numbers

_TOKEN = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|\d+|[^\w\s]")
_LEAST_WRITTEN, _LEAST_GROUPED = 10, 10_000


class _Words(NamedTuple):
    """A language's words around numbers, each as a pattern.

    Attributes:
        scales: Hundred and thousand. Alone they are often no number, as in `mil gracias` and `pour cent`.
        large_scales: Million and above, which stay words.
        between: Opens a range whose ends are joined by `conjunction`.
        links: Join the ends of any other range, or an hour and its minutes.
        articles: They are also the number one, as in `un veinte por ciento`.
    """

    scales: str
    large_scales: str
    between: str
    conjunction: str
    links: str
    articles: str
    separator: str = "."


_WORDS = {
    "de": _Words(
        "hundert|tausend", r"million(?:en)?|milliarden?|billion(?:en)?", "zwischen", "und", "bis|oder", "eine?"
    ),
    "es": _Words("cien|ciento|mil", r"[mb]ill[oó]n(?:es)?|millardos?", "entre", "y", "a|o|u|hasta", "un|una"),
    "fr": _Words("cents?|mille", r"[mb]illions?|milliards?", "entre", "et", "à|ou", "un|une", "\u202f"),
    "it": _Words("cento|mille|mila", r"milion[ei]|miliard[oi]", "tra|fra", "e", "a|ai|o", "un|uno|una"),
    "nl": _Words("honderd|duizend", r"[mb]iljoen|miljard", "tussen", "en", "tot|à|of", "een"),
    "pt": _Words("cem|cento|mil", r"[mb]ilh(?:ão|ões)", "entre", "e", "a|ou|até", "um|uma"),
}


class _Token:
    """A word as `text2num` takes it. A line of a speaker or a pause may separate it from the one before."""

    def __init__(self, match: re.Match[str], follows_break: bool, is_skipped: bool) -> None:
        self.match, self._follows_break, self._is_skipped = match, follows_break, is_skipped

    def text(self) -> str:
        return "|" if self._is_skipped else self.match[0]

    def nt_separated(self, previous: object) -> bool:
        return self._follows_break

    def not_a_number_part(self) -> bool:
        return False


class SpokenNumber(NamedTuple):
    """A number's place in its text, its digits as the library writes them, and its value."""

    start: int
    end: int
    digits: str
    value: float
    is_ordinal: bool


def spoken_numbers(lowered: str, language: str, breaks: Container[int] = ()) -> list[SpokenNumber]:
    """Find every number of a lower-case text, however small. A million or a larger scale is no part of one."""
    from text_to_num import find_numbers  # Here, to keep it out of every command's start-up.

    tokens: list[Any] = []
    for match in _TOKEN.finditer(lowered):
        follows_break = bool(tokens) and tokens[-1].match.end() in breaks
        tokens.append(_Token(match, follows_break, bool(re.fullmatch(_WORDS[language].large_scales, match[0]))))
    numbers = []
    for found in find_numbers(tokens, language, 0):
        start, end = tokens[found.start].match.start(), tokens[found.end - 1].match.end()
        numbers.append(SpokenNumber(start, end, found.text, found.value, found.is_ordinal))
    return numbers


def _runs(lowered: str, numbers: Sequence[SpokenNumber], words: _Words) -> Iterator[list[SpokenNumber]]:
    """Give the numbers in groups that only spaces, a large scale or the link of a range separate."""
    joining = re.compile(
        rf"[\s-]*(?:(?:{words.large_scales})\s+)?(?:(?:{words.conjunction}|{words.links})\s+)?(?:(?:les?|l[oa]s|de|i)\s+)?"
    )
    run: list[SpokenNumber] = []
    for number in numbers:
        if run and not joining.fullmatch(lowered, run[-1].end, number.start):
            yield run
            run = []
        is_article = not run and re.fullmatch(words.articles, lowered[number.start : number.end])
        if is_article and not re.match(rf"\s+(?:{words.large_scales})\b", lowered[number.end : number.end + 20]):
            continue
        run.append(number)
    if run:
        yield run


def _has_one_reading(lowered: str, run: Sequence[SpokenNumber], words: _Words) -> bool:
    spoken = lowered[run[0].start : run[-1].end]
    if any(number.is_ordinal for number in run) or re.fullmatch(words.scales, spoken) or len(run) > 2:
        return False
    if re.search(r"\d\s*$", lowered[max(run[0].start - 3, 0) : run[0].start]):
        return False
    if len(run) == 1:
        # `entre quinhentos e seis mil` is a range, and `dos millones y medio` is no whole number.
        is_range = re.search(
            rf"\b(?:{words.between})\s+(?:\w+\s+)?$", lowered[max(run[0].start - 20, 0) : run[0].start]
        )
        return not (is_range and re.search(rf"\s{words.conjunction}\s", spoken))
    low, high = run
    gap = lowered[low.end : high.start]
    if not gap.strip(" \n-") or re.search(words.large_scales, gap) or low.value >= high.value:
        return False
    # In `cincuenta a sesenta mil`, the scale holds for both ends.
    return high.value < 100 or high.value < 5 * low.value


def _written(number: SpokenNumber, words: _Words) -> str:
    whole, comma, decimals = number.digits.partition(",")
    if not whole.isdecimal() or int(whole) < _LEAST_GROUPED:
        return number.digits
    return f"{int(whole):,}".replace(",", words.separator) + comma + decimals


def other_written_numbers(text: str, language: str, breaks: Container[int] = ()) -> Numbers:
    """Return the edits that write a text's numbers in digits: `son veintitrés euros` gives `son 23 euros`.

    Args:
        breaks: The ends of the words after which no number goes on, though the text shows no punctuation there.
    """
    lowered, words = without_protected(text), _WORDS[language]
    edits, spans = [], []
    for run in _runs(lowered, spoken_numbers(lowered, language, breaks), words):
        is_figure = run[-1].value >= _LEAST_WRITTEN or "," in run[-1].digits
        is_figure &= not run[0].digits.startswith("0") or "," in run[0].digits
        spans += [(number.start, number.end) for number in run]
        if is_figure and _has_one_reading(lowered, run, words):
            edits += [Edit(number.start, number.end, _written(number, words)) for number in run]
    return Numbers(edits, spans)
