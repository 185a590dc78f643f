"""Judging a table's column as a whole, by its header and its values."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from ..languages.en.label_words import FUNCTION_WORDS
from ..languages.en.spoken_numbers import NUMBER_WORD
from .dates import YEAR, is_date, is_timestamp
from .labels import PERSONAL, Holds, label_kind

_FIGURE = re.compile(r"\s*[-+(]?[$€£]?\s?(?:\d[\d,.]*|\.\d+)(?:[eE][-+]?\d+)?\s?[%€)]?\s*")
_FRACTION = re.compile(r"[.,]\d*[1-9]|[.,]\d\d")
_UNIX_TIME = re.compile(r"1\d{9}(?:\d{3})?(?:\.\d+)?")
_NUMBER_WORD = re.compile(NUMBER_WORD)
_LONGEST_QUANTITY, _LEAST_LISTED_WORDS, _LEAST_FUNCTION_WORDS = 6, 3, 0.15


class Column(Enum):
    """What a column holds."""

    HARMLESS = auto()  # Quantities, prices, timestamps or the rows' own numbers.
    CODES = auto()  # Numbers that count nothing, even where one looks like a year or a round amount.
    TEXT = auto()  # Sentences, such as the turns of a conversation.
    WORDS = auto()  # One running text, a word in each cell.
    OTHER = auto()


def _is_word_list(values: Sequence[str]) -> bool:
    if len(set(values)) < _LEAST_LISTED_WORDS or any(" " in value for value in values):
        return False
    words = [value.lower().strip(".,?!") for value in values]
    telling = [word for word in words if word in FUNCTION_WORDS or _NUMBER_WORD.fullmatch(word)]
    return len(telling) >= _LEAST_FUNCTION_WORDS * len(words) and not set(telling) <= {"yes", "no", "ok", "a"}


def _judge_figures(values: Sequence[str], kind: Holds | None) -> Column:
    whole = [value.removesuffix(".0") for value in values]
    if all(map(_UNIX_TIME.fullmatch, values)) and kind is None:
        return Column.HARMLESS
    if not all(map(str.isdecimal, whole)):
        is_measure = kind is None and any(map(_FRACTION.search, values)) and all(len(value) < 10 for value in values)
        return Column.HARMLESS if is_measure else Column.OTHER
    lengths = set(map(len, whole))
    if max(lengths) > _LONGEST_QUANTITY:
        return Column.CODES if min(lengths) > 2 else Column.OTHER
    numbers = list(map(int, whole))
    counts_rows = numbers[0] <= 1 and all(later - earlier in (0, 1) for earlier, later in pairwise(numbers))
    is_padded = any(value[0] == "0" and len(value) > 1 for value in whole)
    if counts_rows or (kind is None and all(re.fullmatch(YEAR, value) for value in whole)):
        return Column.HARMLESS
    if kind is None and len(lengths) > 1 and not is_padded:
        return Column.HARMLESS
    is_round = kind is None and all(value.endswith("00") for value in whole)
    return Column.CODES if max(lengths) > 2 and not is_round else Column.OTHER


def judge_column(label: str, values: Sequence[str]) -> Column:
    """Judge a column by a sample of its filled cells."""
    values, kind = [value.strip() for value in values], label_kind(label)
    if _is_word_list(values):
        return Column.WORDS
    if kind in PERSONAL or kind is Holds.SPEAKER:
        return Column.OTHER
    if kind in (Holds.MEASURE, Holds.TIME):
        return Column.HARMLESS
    if all(map(_FIGURE.fullmatch, values)):
        return _judge_figures(values, kind)
    if all(map(is_timestamp, values)):
        return Column.HARMLESS
    return Column.TEXT if any(" " in value or value.endswith("?") for value in values) else Column.OTHER


def is_spared(value: str, label: str) -> bool:
    """Whether a cell of a harmless column is itself a figure or a time. Anything else in it is still read."""
    kind = label_kind(label)
    if kind is Holds.TIME and is_date(value):
        return True
    if kind is None and value.strip().isdecimal() and len(value.strip()) > _LONGEST_QUANTITY:
        return bool(_UNIX_TIME.fullmatch(value.strip()))
    return bool(_FIGURE.fullmatch(value)) or is_timestamp(value)
