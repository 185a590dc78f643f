"""The text that takes a find's place: `[PER]`, `[PER_2]`, or in a key `PER_2`."""

import re
from collections import Counter
from collections.abc import Iterator

from ...languages.en.spoken_numbers import read_numbers
from ...text.edits import Edit
from ...text.escapes import STYLING, unescape
from ...text.finds import CARD, PHONE, Find
from ...text.values import key_of

# Each line of a find gets a placeholder, so that no cue is left empty. Styling, quotes and angle brackets stay too.
_KEPT = re.compile(rf"""{STYLING}|[\r\n`<>"]""")
_NATIONAL_DIGITS = 10


def placeholder_edits(text: str, find: Find, placeholder: str) -> Iterator[Edit]:
    """The edits that replace a find, and leave the markup within it."""
    start = find.start
    for low, high in [*(kept.span() for kept in _KEPT.finditer(text, find.start, find.end)), (find.end, find.end)]:
        piece = text[start:low]
        if piece.strip():
            yield Edit(low - len(piece.lstrip()), start + len(piece.rstrip()), placeholder)
        start = high


class Numbering:
    """A number for each person, place or identifier of one document, in the order of their first mentions."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str], int] = {}
        self._highest: Counter[str] = Counter()
        self._full_names: dict[str, set[str]] = {}  # For each part of a person's name.

    def reserve(self, kind: str, number: int) -> None:
        """For a placeholder that the document already has."""
        self._highest[kind] = max(self._highest[kind], number)

    def add_full_name(self, name: str) -> None:
        for part in name.split() if len(name.split()) > 1 else ():
            self._full_names.setdefault(key_of(part), set()).add(key_of(name))

    def number_of(self, kind: str, identity: str) -> int:
        if (kind, identity) not in self._numbers:
            self._highest[kind] += 1
            self._numbers[kind, identity] = self._highest[kind]
        return self._numbers[kind, identity]

    def number_of_mention(self, kind: str, mention: str) -> int:
        """`Berg` has the number of `Anna Berg` if she is the only Berg, and a number is the same said or typed."""
        plain = unescape(mention).text
        identity = key_of(plain)
        if kind in (PHONE, CARD):
            digits = "".join(number.digits for number in read_numbers(plain))
            identity = digits[-_NATIONAL_DIGITS:] if kind == PHONE else digits
        elif len(self._full_names.get(identity, ())) == 1:
            (identity,) = self._full_names[identity]
        return self.number_of(kind, identity)
