"""Stretches of text that are not prose, and whose case is never changed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import regex

from ..models.letter_case import lower
from ..models.words import Span, word_spans
from .edits import Edit, apply_edits

LONGEST_RUN = 10_000

_UNBROKEN = r"[^\s\u3000-\u303f\uff00-\uffef]"  # Chinese and Japanese break at their own punctuation.
_TIME = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_FULL_TIME = r"\d{1,3}:\d\d(?::\d\d(?:[.,]\d{1,3})?|[.,]\d{3})"
# The rest of an address, without the punctuation of the sentence around it.
_TAIL = r"""(?:[^\s<>"“”`]*[^\s<>"“”`.,;:!?)\]}'’])?"""
_DOMAINS = "com|org|net|edu|gov|mil|info|biz|io|ai|dev|app|co|tv|ly|eu|uk|de|fr|gr|nl|ch|ru|jp|cn|ca|au|nz|br|es"
_EXTENSIONS = (
    "txt|md|pdf|docx?|xlsx?|pptx?|csv|tsv|jsonl?|xml|html?|css|ya?ml|toml|ini|cfg|py|rb|rs|java|cpp|sh|exe|dll|zip|gz"
    "|png|jpe?g|gif|svg|webp|mp[34]|wav|flac|mkv|srt|vtt|tsx|jsx|mjs|scss|php|sql|ipynb|parquet|rtf|epub|apk|dmg|tmp"
)
_ATTRIBUTE = r"""[\w:@.-]{1,50}+(?: ?= ?(?:"[^"]{0,2000}+"|'[^']{0,2000}+'|[^\s<>"']{1,500}+))?"""
_UNIT = r"(?:[pnµumkMGT](?:Wh?|Ah?|VA?|Hz|Pa|J|N|F|H|L|Ω|eV|Sv|Gy|i?B|b|bps|bit)|dB[mA]?|pH)"
_CUE_WORDS = r"[\w'’:*+#.-]{1,30}(?:[ ,]{1,2}[\w'’:#.-]{1,30})"
_LINE_START = r"(?<=(?:^|[\r\n])[ \t]{0,8})"
_TURN_START = r"(?<=(?:^|[\r\n]|[\d\])>-] )[ \t]{0,8})"


@dataclass(frozen=True)
class SpanKind:
    """A kind of protected span.

    Attributes:
        examples: Each is one whole span of this kind.
        pattern: Lookbehinds and bounds keep its search linear in the text's length.
        sign: What a text must hold to be worth that search. Most text has none, and the patterns are slow to compile.
        starts_turn: Whether a new sentence follows.
        is_word: Whether it takes a word's place in its sentence. The rest are marks, which a sentence runs past.
        may_hold_entities: Whether the user's terms are looked for within it.
        is_kept_in_styles: Whether it keeps its case in a name, an address or a title too.
    """

    name: str
    examples: tuple[str, ...]
    pattern: str
    sign: str = ""
    starts_turn: bool = False
    is_word: bool = False
    may_hold_entities: bool = False
    is_kept_in_styles: bool = False


# Of two that start at one place, the first wins.
_KINDS = (
    SpanKind(
        "blob",
        examples=("x" * LONGEST_RUN,),
        pattern=(rf"(?<!{_UNBROKEN}){_UNBROKEN}{{{LONGEST_RUN}}}{_UNBROKEN}*+"),
        is_kept_in_styles=True,
    ),
    SpanKind(
        "code",
        examples=("`print(Name)`", "```\nSELECT 1\n```"),
        pattern=(
            r"```(?:[^`]++|`(?!``))*+```"
            r"|(?<!`)``[^`\r\n](?:[^`\r\n]|`(?!`)){0,1000}(?<!\s)``"
            r"|(?<!`)`[^`\r\n]{1,1000}(?<!\s)`"
        ),
        sign="`",
        is_word=True,
        is_kept_in_styles=True,
    ),
    SpanKind(
        "speaker",
        examples=("SPEAKER 2:", "[spk_0]", "Agent1:", ">>"),
        pattern=(
            r"(?i:[\[(]?\b(?:speaker|spk)[ _-]?(?:\d{1,3}|[a-z])\b(?:[\])]:?|:))"
            rf"|{_TURN_START}\p{{L}}{{1,20}}(?:_\w{{1,20}}|\d{{1,3}}):(?!\S)|(?<!\S)>>+(?!\S)"
        ),
        sign=r":|>>|[\[(](?i:sp)",
        starts_turn=True,
    ),
    # A name in capitals is a label only before text that is not in capitals itself.
    SpanKind(
        "label",
        examples=("DR. SMITH:",),
        pattern=(
            rf"{_TURN_START}\p{{Lu}}[\p{{Lu}}.'’-]{{0,20}}(?: [\p{{Lu}}\d.'’-]{{1,20}}){{0,2}}:"
            r"(?= [^\r\n]{0,40}\p{Ll})"
        ),
        sign=":",
        starts_turn=True,
        may_hold_entities=True,
    ),
    SpanKind(
        "timestamp",
        examples=("[00:12]", "00:00:01,000 --> 00:00:02,500"),
        pattern=(
            rf"[\[(]{_TIME}(?: ?-+>? ?{_TIME})?[\])]|(?<![\w:]){_FULL_TIME}(?: --> {_FULL_TIME})?(?![\w:])"
            rf"|{_LINE_START}{_TIME}(?= (?![AaPp]\.?[Mm]\b)|\s*+$|[\t\r\n])"
        ),
        sign=r":\d\d",
    ),
    SpanKind(
        "markup",
        examples=('<a href="Home">', "</i>", "&Eacute;"),
        pattern=(
            # Bare attributes count only beside one that has a value, or `a <b and c> d` would be a tag.
            rf"</?[\p{{L}}|][\w|.:-]{{0,40}}+(?:(?=[^<>]{{0,500}}=)(?:\s{{1,80}}+{_ATTRIBUTE}){{1,40}}+)?\s{{0,80}}+/?>"
            r"|&(?:[A-Za-z][A-Za-z\d]{1,31}|#\w{1,8});"
            r"|\x1b(?:\[[\d;?]{0,40}|\()[A-Za-z]"  # A terminal's colour codes.
        ),
        sign=r"<\S|&[\w#]|\x1b",
        is_kept_in_styles=True,
    ),
    SpanKind(
        "aside",
        examples=("[Music]", "[inaudible 00:14]"),
        pattern=(r"\[ ?[\w'’:*+-]{1,30}(?:[ ,]{1,2}[\w'’:-]{1,30}){0,3} ?\](?!\()"),
        sign=r"\[",
        may_hold_entities=True,
    ),
    # A speaker or a sound that opens a line of captions. In round brackets it must stand apart, or be in capitals.
    SpanKind(
        "cue",
        examples=("[A door slams far off in the house]", "(DOOR SLAMS)"),
        pattern=(
            rf"{_TURN_START}(?:\[ ?{_CUE_WORDS}{{0,11}} ?\](?!\()"
            rf"|\({_CUE_WORDS}{{0,7}}(?<!\.)\)(?=:| *[\r\n])"
            rf"|\((?=\p{{Lu}}{{2}}[^\p{{Ll}})]*\)){_CUE_WORDS}{{0,7}}(?<!\.)\))"
        ),
        sign=r"[\[(][^\s\d]|\[ ",
        may_hold_entities=True,
    ),
    SpanKind(
        "placeholder",
        examples=("%s", "{userName}", "{{ title }}", "$HOME"),
        pattern=(
            r"(?<![\w%])(?:%(?:\(\w{1,50}\)|\d{1,2}\$)?[-+#0]?\d{0,3}(?:\.\d{1,2})?(?:ll?|[hz])?[A-Za-z@](?![A-Za-z])|%[A-Za-z_]\w{0,50}%)"
            r"(?:[-/:.,_TZ]?%-?[A-Za-z])*+"
            r"|\{\{[^{}\r\n]{1,100}\}\}|\{%[^{}\r\n]{1,200}%\}|[$#%]?\{[\w.\[\]]{1,60}(?:[:!|][^{}\s]{1,40})?\}"
            r"|(?<![\w$])\$[A-Za-z_]\w{1,100}+"
        ),
        sign=r"%[^\s]|\{|\$[A-Za-z_]",
        is_word=True,
        is_kept_in_styles=True,
    ),
    # Hashes and UUIDs; keys, with a prefix such as `sk-`; and codes that mix digits with letters in both cases.
    SpanKind(
        "id",
        examples=("9fceb02d0ae5", "pk-live-x7rq20mzt81vbn45kw", "dQw4w9WgXcQ"),
        pattern=(
            r"(?<![\w-])(?:[A-Za-z\d]{2,8}+-){0,3}(?=[A-Za-z\d]{0,64}\d[A-Za-z]+\d)[A-Za-z\d]{16,200}+(?!\w)|"
            r"(?<![\w-])(?=[\da-fA-F-]{0,40}\d[a-fA-F]+\d)(?:0x)?[\da-fA-F]{7,128}+(?:-[\da-fA-F]{4,12}+){0,4}+(?!\w)"
            r"|(?<!\w)(?=\w{0,64}(?:[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d))(?=\w{0,64}[a-z])(?=\w{1,64}[A-Z])[A-Za-z\d]{5,64}+(?!\w)"
        ),
        sign=r"\d(?:[A-Za-z]+\d|(?<=[A-Za-z]\d)\d*[A-Za-z])",
        is_word=True,
        may_hold_entities=True,
    ),
    SpanKind(
        "unit",
        examples=("mAh", "GB"),
        pattern=(rf"(?<=\d ?){_UNIT}(?!\w)"),
        sign=r"\d ?[a-zµ]?[A-ZΩ]",
        is_word=True,
        may_hold_entities=True,
        is_kept_in_styles=True,
    ),
    SpanKind(
        "address",
        examples=("https://example.org/Path", "Ann@example.org", "~/Documents/Notes"),
        pattern=(
            rf"(?<![\w+])(?:[A-Za-z][A-Za-z\d+]{{1,15}}://|(?i:www\.|mailto:)(?=\w)){_TAIL}"
            r"|(?<![\w.+%-])[\w.+%-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,8}"
            rf"(?::(?=[\w~/]){_TAIL})?"  # As in git's addresses.
            rf"|(?<![\w.-])(?:[\w-]{{1,63}}+\.){{1,8}}[A-Za-z]{{2,12}}+(?::\d{{2,5}})?(?:/(?=[\w@#?~])|\?(?=\w+=)){_TAIL}"
            rf"|(?<![^\s(\[\"'“‘=])(?:(?:~|\.\.?)?/|[A-Za-z]:[\\/]|\\\\|\.\.?\\)(?=[\w.$]){_TAIL}"
            r"|(?<![\w./\\-])(?:[\w.-]{1,100}+[/\\]){1,20}+[\w-]{1,100}+(?:\.\d{1,5})?(?:\.[A-Za-z]\w{1,5}){1,3}\b"
            rf"|(?<![\w./\\-])[\w.-]{{1,100}}+\\[\w.-]{_TAIL}"
        ),
        sign=r"[/\\@]|\?\w|\.(?<=[wW]{3}\.)|:(?<=[oO]:)",
        is_word=True,
        is_kept_in_styles=True,
    ),
    SpanKind(
        "name",
        examples=("@BBCNews", "#MeToo", "README.md", "snake_case"),
        pattern=(
            r"(?<![\w@])@\w{1,100}+(?:[.@-]\w{1,100}+){0,4}|(?<![\w#&])#\p{L}\w{0,200}+"
            rf"|(?<![\w.-])(?:[\w-]{{1,63}}+\.){{1,8}}(?i:{_DOMAINS}|{_EXTENSIONS})\b(?:/{_TAIL})?"
            r"|(?<![\w.-])(?=[\w-]{0,60}\p{Lu})(?=[\w-]{0,60}\p{Ll})[\w-]{2,63}+\.(?:[jt]s|go|kt|cs|[ch]|log|db|vue|swift)\b"
            r"|(?<!\w)[^\W_]{1,50}+(?:_++[^\W_]{1,50}+){1,10}"
        ),
        sign=r"[@#_]|\.(?:[A-Za-z]{2}|[ch]\b)",
        is_word=True,
        may_hold_entities=True,
    ),
)
KINDS = {kind.name: kind for kind in _KINDS}
_SIGNS = {kind.name: re.compile(kind.sign) for kind in _KINDS if kind.sign}
# One class of first characters lets `re` skip ahead, which it cannot do for alternatives.
_ANY_SIGN = re.compile(r"[`:>\[(<&/\\@#_%{$.0-9](?:(?<![.0-9])|(?<=\.)\w|(?<=\d)(?:[A-Za-zµ]| [a-zµ]?[A-ZΩ]))")


@cache
def _pattern(kind: str) -> regex.Pattern[str]:
    return regex.compile(KINDS[kind].pattern)


class Protected(NamedTuple):
    """A protected span, with the name of its kind."""

    start: int
    end: int
    kind: str

    @property
    def starts_turn(self) -> bool:
        return KINDS[self.kind].starts_turn

    @property
    def is_word(self) -> bool:
        return KINDS[self.kind].is_word


def _kinds_to_search(text: str) -> list[str]:
    kinds = []
    if len(text) >= LONGEST_RUN:
        kinds.append("blob")
    if _ANY_SIGN.search(text):
        kinds += [kind for kind, sign in _SIGNS.items() if sign.search(text)]
    if "unit" in kinds and text.isupper():  # In such a text, a unit's capitals mean nothing.
        kinds.remove("unit")
    return kinds


def protected_spans(text: str) -> Iterator[Protected]:
    """In order, and without overlap."""
    next_match = {}
    for kind in _kinds_to_search(text):
        match = _pattern(kind).search(text)
        if match:
            next_match[kind] = match
    while next_match:
        first_kind, first = min(next_match.items(), key=lambda entry: entry[1].start())
        yield Protected(first.start(), first.end(), first_kind)
        for kind, match in list(next_match.items()):
            if match.start() < first.end():
                next_match[kind] = _pattern(kind).search(text, first.end())
                if not next_match[kind]:
                    del next_match[kind]


def readable_words(text: str) -> list[Span]:
    """The words outside any run of `LONGEST_RUN` characters without a space, which is data that no model need read."""
    if len(text) < LONGEST_RUN:
        return word_spans(text)
    words, position = [], 0
    for match in _pattern("blob").finditer(text):
        words += word_spans(text, position, match.start())
        position = match.end()
    return words + word_spans(text, position)


def without_protected(text: str) -> str:
    """In lower case, with bars over its protected spans, for rules that read words."""
    bars = [Edit(start, end, "|" * (end - start)) for start, end, _ in protected_spans(text)]
    return apply_edits(lower(text), bars)
