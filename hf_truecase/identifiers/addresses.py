"""Street addresses, whole: the house, flat, street, town and postcode, in any country's order and over several lines.

An address is found by an anchor: a house number with a kind of street, a postcode with its town, or a phrase such as
`I live at`. It then grows over the words around it that could belong to an address.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from ..languages.en.label_words import FUNCTION_WORDS
from ..languages.en.postal import REGIONS, is_zip_of
from ..languages.en.spoken_numbers import NUMBER_WORD, digit_count
from ..languages.lexicon import Lexicon
from ..models.words import Span
from ..text.finds import ID, NEW_TURN, Find
from . import address_words as vocabulary
from .dates import DAY_OR_MONTH, YEAR
from .digit_runs import is_amount_at

_TOKEN = regex.compile(r"(?i)\bp\.o\b|\bh\.no\b|[\p{L}\p{N}][\p{L}\p{N}\p{M}ºª°]*(?:['’/-][\p{L}\p{N}\p{M}ºª°]+)*")
_GAP = regex.compile(rf"\.?[ \t]?[,;/()–-]?[ \t]?[,(]?[ \t]{{0,3}}#?|\.?,?[ \t\r]{{0,3}}[\n{NEW_TURN}][ \t]{{0,8}}")
_NUMBER_WORD = re.compile(rf"(?i){NUMBER_WORD}(?:-{NUMBER_WORD})?")
_ANY_DIGIT = re.compile(rf"(?i)\d|\b{NUMBER_WORD}")
_CUE = re.compile(
    r"(?i)\b(?:(?:liv|resid|stay|locat|situat|bas|arriv)(?:e|es|s|ed|ing)? (?:at|on|in)"
    r"|(?:office|home|house|shop) (?:is )?at"
    r"|(?:ship|sen[dt]|deliver|mail|post|mov|relocat|forward|return)\w{0,4} (?:\w{1,12} ){0,3}to)[\s:]+"
)
_BEFORE_HOUSE = re.compile(rf"(?i)(?:\b(?:at|to|on|is|it['’]s|from|address)\W{{1,3}}|^\W*|[\n:{NEW_TURN}]\s?)$")
_POSTCODE = re.compile(r"(?i)(?:[a-z]{1,2}-)?(?:\d{4,6}|\d{5}-\d{3,4}|\d{2}-\d{3}|\d{3,4}-\d{3,4}|\d{4}[a-z]{2})")
_LETTERED_POSTCODE = re.compile(
    r"(?i)\b(?:[a-pr-uwyz][a-hk-y]?\d[a-z\d]? \d(?!st|nd|rd|th|am|pm|[gmt]b)[abd-hjlnp-uw-z]{2}"
    r"|[a-y]\d[a-z] ?\d[a-z]\d)\b"
)
_NO_PART = re.compile(rf"(?i){DAY_OR_MONTH}|tel|phone|fax|mobile|e-?mail")
_NO_STREET_NAME = re.compile(
    r"(?:minute|min|hour|day|week|month|year|mile|km|block|wheel|car|time|test|hard|gb|tb|thing|other|way|lane)s?"
    r"|people|more|best|good|great|same|different|per|percent|point"
)
_WORDS_LIKE_REGIONS = ("in", "or", "me", "hi", "ok", "as", "id", "oh", "act", "on")
_LONGEST_ADDRESS, _LONGEST_STREET_NAME, _LONGEST_NUMBER = 32, 4, 10


class _Token(NamedTuple):
    """A word or a number. `gap` stands before it, and `is_joined` says that an address could go on over that gap."""

    start: int
    end: int
    text: str
    small: str
    gap: str
    is_joined: bool
    is_number: bool

    @property
    def opens_line(self) -> bool:
        return "\n" in self.gap or NEW_TURN in self.gap

    @property
    def opens_part(self) -> bool:
        """Whether a comma or a line break stands before it."""
        return self.opens_line or "," in self.gap or not self.is_joined


def _tokens(text: str) -> list[_Token]:
    tokens: list[_Token] = []
    for match in _TOKEN.finditer(text):
        last = tokens[-1] if tokens else None
        gap, small = text[last.end if last else 0 : match.start()], match[0].lower().replace("’", "'")
        is_joined = last is not None and bool(_GAP.fullmatch(gap))
        if is_joined and last and gap.startswith(".") and gap[1:2] != ",":  # A full stop, unless it abbreviates.
            is_listed = last.small in vocabulary.UNIT_KINDS or vocabulary.JOINED_STREET.fullmatch(last.small)
            is_joined = bool(is_listed or (len(last.text) <= 4 and not last.is_number) or len(last.text) == 1)
        is_number = any(map(str.isdecimal, small)) or bool(_NUMBER_WORD.fullmatch(small))
        tokens.append(_Token(match.start(), match.end(), match[0], small, gap, is_joined, is_number))
    return tokens


def _is_other_street_kind(word: str) -> bool:
    return word in vocabulary.OTHER_STREET_KINDS or word.removesuffix("s") in vocabulary.OTHER_STREET_KINDS


class _Reader:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text, self.tokens, self._lexicon = text, _tokens(text), lexicon

    def _is_figure(self, index: int) -> bool:
        """Whether it is a number that could be a house's or a postcode, and is no amount, time or phone number."""
        token = self.tokens[index]
        if not token.is_number or is_amount_at(self.text, token.start, token.end):
            return False
        is_decimal_or_time = re.search(r"\d[.:]\d", self.text[max(token.start - 2, 0) : token.end + 2])
        return not is_decimal_or_time and sum(map(str.isdecimal, token.text)) < _LONGEST_NUMBER

    def _is_postcode(self, index: int) -> bool:
        token = self.tokens[index]
        return bool(_POSTCODE.fullmatch(token.text)) and not re.fullmatch(YEAR, token.text) and self._is_figure(index)

    def _is_name(self, index: int) -> bool:
        """Whether a word has a capital of its own or is rare, as those of streets and towns are."""
        token = self.tokens[index]
        if token.is_number or token.small in FUNCTION_WORDS or _NO_PART.fullmatch(token.small):
            return False
        return token.text.istitle() or not self._lexicon.is_common(token.small)

    def _may_end_address(self, index: int) -> bool:
        token, before = self.tokens[index], self.tokens[index - 1]
        if token.is_number:
            is_said = not any(map(str.isdecimal, token.text))
            stands_alone = is_said and not before.is_number and before.small not in vocabulary.UNIT_KINDS
            return self._is_figure(index) and not stands_alone
        if len(token.text) == 1:
            return token.small not in ("a", "i") or (before.is_number and token.text == "A")
        is_kind = token.small in vocabulary.STREET_KINDS or _is_other_street_kind(token.small)
        return self._is_name(index) or is_kind or (token.text in REGIONS and token.text != "OK")

    def _may_be_within_address(self, index: int) -> bool:
        token = self.tokens[index]
        if token.is_number:
            return self._is_figure(index)
        if token.small in FUNCTION_WORDS or _NO_PART.fullmatch(token.small):
            if index + 1 == len(self.tokens) or not self.tokens[index + 1].is_joined:
                return token.text in REGIONS
            is_region = token.small.upper() in REGIONS and self._is_postcode(index + 1)
            is_particle = token.small in vocabulary.PARTICLES and not self.tokens[index + 1].opens_part
            is_name = token.small not in FUNCTION_WORDS and self._is_name(index + 1) and token.text.istitle()
            return is_region or is_name or (is_particle and (self._is_name(index + 1) or self._is_particle(index + 1)))
        return True

    def _is_particle(self, index: int) -> bool:
        return self.tokens[index].small in vocabulary.PARTICLES - FUNCTION_WORDS

    def _last_of(self, first: int) -> int:
        """Return the index of the last token of the address that goes on from `first`."""
        last, index, plain_words = first, first + 1, 0
        line_start = None  # Where a later line began. It belongs to the address only if most of it could.
        while index < len(self.tokens) and index - first < _LONGEST_ADDRESS:
            token = self.tokens[index]
            if not token.is_joined or not self._may_be_within_address(index):
                has_figure = line_start is not None and any(own.is_number for own in self.tokens[line_start : last + 1])
                if line_start is not None and not token.opens_part and not has_figure:
                    last = min(last, line_start - 1)
                break
            if token.opens_line:
                line_start = index
            is_everyday = token.opens_line and self._lexicon.is_common(token.small)  # Its capital says nothing.
            if self._may_end_address(index) and not is_everyday:
                last, plain_words = index, 0
            elif (plain_words := plain_words + 1) > 3:
                break
            index += 1
        return last

    def _first_of_name(self, index: int) -> int:
        """Go back over the words of a street's name that stands before its kind or its number."""
        first = index
        while first and index - first < _LONGEST_STREET_NAME + 2 and not self.tokens[first].opens_part:
            before = self.tokens[first - 1]
            opens_sentence = not before.is_joined and self._lexicon.is_common(before.small)
            if opens_sentence or not (self._is_name(first - 1) or self._is_particle(first - 1)):
                break
            first -= 1
        return first

    def _first_of(self, first: int) -> int:
        """Go back over the rest of a spoken house number, and over a flat or a town that stands first."""
        while first and self.tokens[first].is_joined:
            token, before = self.tokens[first], self.tokens[first - 1]
            unit = first > 1 and before.is_joined and self.tokens[first - 2].small in vocabulary.UNIT_KINDS
            if unit and (before.is_number or len(before.text) <= 2):
                first -= 2
            elif (
                (token.is_number and not token.opens_part and before.small in vocabulary.UNIT_KINDS | {"po", "p.o"})
                or before.small in ("po", "p.o")
                or (self._is_figure(first - 1) and not token.opens_part)
            ):
                first -= 1
            elif self._is_figure(first - 1) and not token.is_number and not token.opens_line:
                first -= 1  # `12, rue de la Paix`
            else:
                break
        return first

    def _house_before(self, kind: int) -> int | None:
        """Return the index of the house number, for a street in the English order: `12 Elm Street`."""
        for index in range(kind - 1, max(kind - _LONGEST_STREET_NAME, 0) - 1, -1):
            token, following = self.tokens[index], self.tokens[index + 1]
            is_ordinal = re.fullmatch(r"\d+(?:st|nd|rd|th)", token.small)
            if not following.is_joined or following.opens_line:
                return None
            if token.is_number and not is_ordinal:
                is_named = index < kind - 1 or following.small == "broadway"
                return index if is_named and self._is_figure(index) else None
            if following.opens_part or token.small in FUNCTION_WORDS or _NO_STREET_NAME.fullmatch(token.small):
                return None
        return None

    def _has_postcode_or_unit(self, first: int, last: int) -> bool:
        said = self.text[self.tokens[first].start : self.tokens[last].end] if first <= last else ""
        has_unit = any(token.small in vocabulary.UNIT_KINDS for token in self.tokens[first:last])
        has_postcode = any(map(self._is_postcode, range(first, last + 1))) or _LETTERED_POSTCODE.search(said)
        return bool(has_unit or has_postcode or (digit_count(said) >= 4 and not re.search(r"\d", said)))

    def _english_street(self, kind: int) -> int | None:
        """`3 different ways` and `in 2019 wall street` are no addresses, so a doubtful one needs another sign."""
        house = self._house_before(kind)
        if house is None:
            return None
        number, start = self.tokens[house].text, self.tokens[self._first_of(house)].start
        is_plain = self.tokens[kind].small in vocabulary.STREET_KINDS and number[0].isdecimal()
        if (is_plain and not re.fullmatch(YEAR, number)) or self._has_postcode_or_unit(kind + 1, self._last_of(kind)):
            return house
        is_announced = _BEFORE_HOUSE.search(self.text[max(start - 12, 0) : start])
        is_usual = self.tokens[kind].small in vocabulary.STREET_KINDS | {"drive", "way", "court", "close", "place"}
        has_capitals = self.tokens[house + 1].text.istitle() and self.tokens[kind].text.istitle()
        is_named = is_announced and (is_usual or self._is_name(house + 1))
        return house if is_named or (has_capitals and is_usual) else None

    def _foreign_street(self, index: int) -> int | None:
        """A street such as `Calle Mayor` or `Hauptstraße` counts if a house number follows it, or stands before it."""
        last = self._last_of(index)
        first = self._first_of(self._first_of_name(index))
        is_named = last > index and (self._is_name(index + 1) or self._is_particle(index + 1) or self._is_name(index))
        has_figure = any(re.search(r"\d", token.text) for token in self.tokens[first : min(last, index + 7) + 1])
        return first if has_figure and (is_named or first < index or self.tokens[index].is_number) else None

    def _before_postcode(self, postcode: int) -> int | None:
        """Return the start of an address that has a postcode here, and a name with a house number before that."""
        index = postcode
        while index and self.tokens[index].is_joined and postcode - index < 10:
            index -= 1
            if not self._may_be_within_address(index):
                return None
            token = self.tokens[index]
            if not re.match(r"\d", token.text) or re.fullmatch(YEAR, token.text):
                continue
            has_town = any(map(self._is_name, range(index + 1, self._last_of(postcode) + 1)))
            if has_town and index and self._is_name(index - 1) and self.tokens[index + 1].opens_part:
                return self._first_of_name(index - 1) if not token.opens_line else None
            is_part_between = any(own.opens_part for own in self.tokens[index + 2 : postcode + 1])
            if self._is_name(index + 1) and not self.tokens[index + 1].opens_line and is_part_between:
                return index
        return None

    def _anchor(self, index: int) -> int | None:
        """Return the first token of the address that the token at `index` gives away, if it does."""
        token = self.tokens[index]
        first = None
        if token.small in vocabulary.STREET_KINDS or _is_other_street_kind(token.small):
            first = self._english_street(index)
        is_foreign = token.small in vocabulary.FOREIGN_STREET_KINDS or vocabulary.JOINED_STREET.fullmatch(token.small)
        if first is None and (
            is_foreign or token.text in ("Via", "Plaza", "avenue", "boulevard", "Avenue", "Boulevard")
        ):
            first = self._foreign_street(index)
        if first is None and token.small == "box" and index and self.tokens[index - 1].small in ("po", "p.o", "o"):
            first = index - 1 if self._last_of(index) > index and self.tokens[index + 1].is_number else None
        is_lettered = token.is_number and _LETTERED_POSTCODE.match(self.text, token.start)
        if first is None and token.is_number and (is_lettered or self._is_postcode(index)):
            first = self._before_postcode(index)
            if first is None and (is_lettered or self._follows_region(index)):
                return index
        return None if first is None else self._first_of(first)

    def _follows_region(self, index: int) -> bool:
        """Whether it is the ZIP code of the state before it, as in `IL 62704`, or an Australian postcode."""
        token, region = self.tokens[index], self.tokens[index - 1]
        if not index or not token.is_joined or region.small.upper() not in REGIONS:
            return False
        if region.text in _WORDS_LIKE_REGIONS and "," not in region.gap:
            return False
        is_australian = len(region.text) == 3 and len(token.text) == 4
        return is_australian or (len(token.text) > 4 and is_zip_of(region.text, token.text))

    def _is_announced_address(self, first: int) -> bool:
        """After `I live at`, a name with a number is an address, whatever its street is called."""
        indexes = range(first, self._last_of(first) + 1)
        figures = [self.tokens[index] for index in indexes if self.tokens[index].is_number]
        has_figure = any(not re.fullmatch(YEAR, token.text) for token in figures)
        return has_figure and self._may_be_within_address(first) and any(map(self._is_name, indexes))

    def spans(self, announced: set[int]) -> Iterator[Span]:
        index = 0
        while index < len(self.tokens):
            is_announced = self.tokens[index].start in announced and self._is_announced_address(index)
            first = index if is_announced else self._anchor(index)
            if first is not None:
                index = self._last_of(index)
                start, end = self.tokens[first].start, self.tokens[index].end
                is_bracket_open = self.text.count("(", start, end) > self.text.count(")", start, end)
                yield start, end + (is_bracket_open and self.text.startswith(")", end))
            index += 1


def addresses(text: str, lexicon: Lexicon, announced: Sequence[int] = ()) -> Iterator[Find]:
    """Find each street address. `announced` has the places at which a label says that one starts."""
    if _ANY_DIGIT.search(text):
        starts = {*announced, *(cue.end() for cue in _CUE.finditer(text))}
        for span in _Reader(text, lexicon).spans(starts):
            yield Find(*span, ID, is_street=True)
