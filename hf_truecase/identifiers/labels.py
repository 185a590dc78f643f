"""What a label says of its value. A label may be a header, a key, the cell to the left, `Label:` or a question."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from ..languages.en import label_words as english
from ..languages.glossaries import label_in_english


class Holds(Enum):
    """The kind of value that a label announces."""

    BIRTH_DATE = auto()
    EXPIRY = auto()
    CODE = auto()
    PHONE = auto()
    CARD = auto()
    EMAIL = auto()
    PASSWORD = auto()
    USER_NAME = auto()
    NAME = auto()
    ADDRESS = auto()
    SPEAKER = auto()  # A name or a role.
    ANY_NAME = auto()  # It may also be a firm's or a place's.
    ANY_CODE = auto()  # A number that counts nothing, such as an order's.
    MEASURE = auto()
    TIME = auto()


PERSONAL = frozenset(Holds) - {Holds.SPEAKER, Holds.ANY_CODE, Holds.MEASURE, Holds.TIME}
# Of two that start at one place, the first wins.
_PHRASES = {
    Holds.PASSWORD: english.PASSWORD,
    Holds.BIRTH_DATE: english.BIRTH,
    Holds.EXPIRY: english.EXPIRY,
    Holds.CARD: english.CARD,
    Holds.CODE: english.CODE,
    Holds.PHONE: english.PHONE,
    Holds.EMAIL: english.EMAIL,
    Holds.USER_NAME: english.USER_NAME,
    Holds.NAME: english.NAME,
    Holds.ADDRESS: english.ADDRESS,
}
_MENTION = re.compile(
    rf"(?i)(?<![^\W_])(?:{'|'.join(f'(?P<{kind.name}>{words})' for kind, words in _PHRASES.items())})(?![^\W\d_])"
)
_LABEL_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_LONGEST_LABEL, _LONGEST_FOREIGN_LABEL = 500, 40
KEY_SEPARATOR = "."


def label_words(label: str) -> str:
    """Return a column's or key's name as words, without any aside: `phoneNumber (home)` gives `phone number`."""
    return " ".join(_LABEL_WORD.findall(_ASIDE.sub(" ", label[:_LONGEST_LABEL]))).lower()


def label_mentions(text: str) -> Iterator[tuple[Holds, re.Match[str]]]:
    """Find each phrase of a running text that announces a personal value, such as `date of birth`."""
    for match in _MENTION.finditer(text):
        yield Holds[str(match.lastgroup)], match


def _kind_of_words(words: str) -> Holds | None:
    kind, mention = next(label_mentions(words), (None, None))
    rest = words[mention.end() :].strip() if mention else words
    if kind and re.fullmatch(english.ABOUT_A_VALUE, rest):
        return None
    if kind is Holds.BIRTH_DATE:
        return kind
    if re.fullmatch(english.TIME_FIELD, rest):
        return Holds.TIME
    if re.search(rf"\b(?:{english.MEASURE_FIELD})\b", rest) and not re.fullmatch(english.CODE_FIELD, rest):
        is_address_line = kind is Holds.ADDRESS and rest == "line"
        if not is_address_line and (not kind or len(rest.split()) == 1):
            return Holds.MEASURE
    if kind:
        return kind
    for field_kind, pattern in (
        (Holds.SPEAKER, english.SPEAKER_FIELD),
        (Holds.ANY_NAME, english.NAME_FIELD),
        (Holds.ADDRESS, english.ADDRESS_FIELD),
        (Holds.PASSWORD, "pass|pw|secret"),
        (Holds.PHONE, "tel|cell"),
        (Holds.ANY_CODE, english.CODE_FIELD),
    ):
        if re.fullmatch(pattern, words):
            return field_kind
    return None


@lru_cache(maxsize=4096)
def label_kind(label: str) -> Holds | None:
    """Return what a label announces, if anything. In a path such as `dob.date`, a plain key takes its parent's kind."""
    label = label_in_english(label) if len(label) < _LONGEST_FOREIGN_LABEL else label
    if re.search(r"\s|(?:^|\.)\w\.\w(?:\.|$)", label):  # A header such as `Tel. no.` or `D.O.B.`
        return _kind_of_words(label_words(label))
    *parents, inner = map(label_words, label.split(KEY_SEPARATOR))
    kind = _kind_of_words(inner)
    if not parents:
        return kind
    outer = _kind_of_words(parents[-1])
    if kind is Holds.ANY_NAME:
        if re.fullmatch(rf"(?:{english.THINGS})s?", parents[-1]):
            return None
        return Holds.NAME if outer in (Holds.ANY_NAME, Holds.NAME) and inner != "name" else kind
    if outer in PERSONAL and (not inner or re.fullmatch(english.PLAIN_KEYS, inner)):
        return outer if outer is not Holds.ANY_NAME or parents[-1] == "name" else kind
    return Holds.ADDRESS if outer is Holds.ADDRESS and kind in (None, Holds.ANY_CODE) and inner != "type" else kind


def names_conversation(label: str) -> bool:
    """Whether a column's name says that rows with the same value in it belong to one conversation."""
    return bool(re.fullmatch(english.CONVERSATION_FIELD, label_words(label)))
