"""Reading numbers as they are said or typed: `twenty six`, `double five`, `eight hundred`, `oh`, `415`."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

_UNITS = "zero one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(f"{_UNITS} {_TEENS}".split())}
_VALUES |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_VALUES |= {"oh": 0, "o": 0, "nought": 0, "naught": 0, "niner": 9}
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_REPEATS = {"double": 2, "triple": 3, "treble": 3, "quadruple": 4}

_SMALL_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
ORDINALS = {word: value for value, word in enumerate(_SMALL_ORDINALS.split(), 1)}
ORDINALS |= {f"{word}th": _VALUES[word] for word in _TEENS.split()[3:]}
ORDINALS |= {f"{word[:-1]}ieth": _VALUES[word] for word in _TENS.split()}
DECADES = {f"{word[:-1]}ies": _VALUES[word] for word in _TENS.split()} | {"tens": 10, "hundreds": 0}

NUMBER_WORD = rf"(?:{'|'.join([*_VALUES, 'hundred', *_SCALES, *_REPEATS])})(?![^\W\d_]|['’]\w)"
FILLER = r"(?:u+[hm]+|e+r+m*|a+h+|e+h+|h*m{2,}|hm|mhm)\b"
_TOKEN = re.compile(rf"(?i)(?<![^\W\d_])(?<!\w['’])(?:{NUMBER_WORD}|a(?= (?:hundred|thousand|[mb]illion)\b))|\d+")
_WITHIN_NUMBER = re.compile(r"\s{1,2}|[-‐‑]")
_AND = re.compile(r"(?i),?\s{1,2}and\s{1,2}")
_AFTER_REPEAT = re.compile(rf"(?i)[\s,.?-]{{1,3}}(?:{FILLER}[\s,.?]{{1,3}})?")


class Form(Enum):
    """How a number is typed or said."""

    TYPED = auto()  # `415`
    DIGITS = auto()  # `five`, `oh`, `double five`
    PAIR = auto()  # From `ten` to `ninety nine`.
    CARDINAL = auto()  # With `hundred`, `thousand` or more.


class Number(NamedTuple):
    """A number's place in a text, and its digits."""

    start: int
    end: int
    digits: str
    form: Form


class _Parser:
    """Each `_take` method reads from the token at `_next` on, and moves past what it read."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = list(_TOKEN.finditer(text))
        self._next = 0

    def numbers(self) -> Iterator[Number]:
        while self._next < len(self._tokens):
            start = self._tokens[self._next].start()
            digits, form = self._take_number()
            if digits:
                yield Number(start, self._tokens[self._next - 1].end(), digits, form)

    def _peek(self, gap: re.Pattern[str] = _WITHIN_NUMBER, ahead: int = 0) -> str:
        """The word to come, if only `gap` parts it from the one before."""
        index = self._next + ahead
        if index >= len(self._tokens):
            return ""
        token = self._tokens[index]
        return token[0].casefold() if gap.fullmatch(self._text, self._tokens[index - 1].end(), token.start()) else ""

    def _take_word(self) -> str:
        self._next += 1
        return self._tokens[self._next - 1][0].casefold()

    def _take_number(self) -> tuple[str, Form]:
        word = self._tokens[self._next][0].casefold()
        if word.isdecimal():
            return "".join(str(int(digit)) for digit in self._take_word()), Form.TYPED
        if word in _REPEATS:
            self._take_word()
            repeated = self._peek(_AFTER_REPEAT)
            if _VALUES.get(repeated, 10) > 9 and not (len(repeated) == 1 and repeated.isdecimal()):
                return "", Form.DIGITS
            self._take_word()
            return str(_VALUES.get(repeated, repeated)) * _REPEATS[word], Form.DIGITS
        if word == "hundred" or word in _SCALES:  # After digits or a mark, it only adds its zeros.
            return str(_SCALES.get(self._take_word(), 100))[1:], Form.CARDINAL
        value = self._take_cardinal()
        if value < 10:
            return str(value), Form.DIGITS
        return str(value), Form.PAIR if value < 100 else Form.CARDINAL

    def _take_below_hundred(self) -> int:
        value = _VALUES.get(self._take_word(), 1)  # `a hundred`
        if value >= 20 and 0 < _VALUES.get(self._peek(), 0) < 10:
            value += _VALUES[self._take_word()]
        return value

    def _goes_on(self) -> bool:
        """Whether the next word adds to a round number. In `eight hundred five five five` it does not."""
        if _VALUES.get(self._peek(_AND)):
            return True
        value = _VALUES.get(self._peek(), 0)
        is_dictated = value < 10 and self._peek(ahead=1) in _VALUES
        return value > 0 and not is_dictated

    def _take_below_thousand(self) -> int:
        value = self._take_below_hundred()
        if value and self._peek() == "hundred":
            self._take_word()
            value *= 100
            if self._goes_on():
                value += self._take_below_hundred()
        return value

    def _take_cardinal(self) -> int:
        total, last_scale = 0, 10**15
        part = self._take_below_thousand()
        while part and _SCALES.get(self._peek(), last_scale) < last_scale:
            last_scale = _SCALES[self._take_word()]
            total += part * last_scale
            part = self._take_below_thousand() if self._goes_on() else 0
        return total + part


def read_numbers(text: str) -> list[Number]:
    """Each number in a text, as long as it can be read: `four fifteen oh one` is 4, 15, 0 and 1."""
    return list(_Parser(text).numbers())


def digit_count(text: str) -> int:
    """The digits of all the numbers in a text, typed or said."""
    return sum(len(number.digits) for number in read_numbers(text))
