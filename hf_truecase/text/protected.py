"""Stretches of text that are not prose, and whose case is never changed."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex

from ..models.words import Span, word_spans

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

# The first kind that matches wins. Lookbehinds and bounds keep the search linear in the text's length.
_KINDS = {
    "blob": rf"(?<!{_UNBROKEN}){_UNBROKEN}{{{LONGEST_RUN}}}{_UNBROKEN}*+",
    "code": (
        r"```(?:[^`]++|`(?!``))*+```"
        r"|(?<!`)``[^`\r\n](?:[^`\r\n]|`(?!`)){0,1000}(?<!\s)``"
        r"|(?<!`)`[^`\r\n]{1,1000}(?<!\s)`"
    ),
    "speaker": (
        r"(?i:[\[(]?\b(?:speaker|spk)[ _-]?(?:\d{1,3}|[a-z])\b(?:[\])]:?|:))"
        rf"|{_TURN_START}\p{{L}}{{1,20}}(?:_\w{{1,20}}|\d{{1,3}}):(?!\S)|(?<!\S)>>+(?!\S)"
    ),
    # A name in capitals is a label only before text that is not in capitals itself.
    "label": (
        rf"{_TURN_START}\p{{Lu}}[\p{{Lu}}.'’-]{{0,20}}(?: [\p{{Lu}}\d.'’-]{{1,20}}){{0,2}}:"
        r"(?= [^\r\n]{0,40}\p{Ll})"
    ),
    "timestamp": rf"[\[(]{_TIME}(?: ?-+>? ?{_TIME})?[\])]|(?<![\w:]){_FULL_TIME}(?: --> {_FULL_TIME})?(?![\w:])"
    rf"|{_LINE_START}{_TIME}(?= (?![AaPp]\.?[Mm]\b)|\s*+$|[\t\r\n])",
    "markup": (
        # Bare attributes count only beside one that has a value, or `a <b and c> d` would be a tag.
        rf"</?[\p{{L}}|][\w|.:-]{{0,40}}+(?:(?=[^<>]{{0,500}}=)(?:\s{{1,80}}+{_ATTRIBUTE}){{1,40}}+)?\s{{0,80}}+/?>"
        r"|&(?:[A-Za-z][A-Za-z\d]{1,31}|#\w{1,8});"
        r"|\x1b(?:\[[\d;?]{0,40}|\()[A-Za-z]"  # A terminal's colour codes.
    ),
    "aside": r"\[ ?[\w'’:*+-]{1,30}(?:[ ,]{1,2}[\w'’:-]{1,30}){0,3} ?\](?!\()",
    # A speaker or a sound that opens a line of captions. In round brackets it must stand apart, or be in capitals.
    "cue": (
        rf"{_TURN_START}(?:\[ ?{_CUE_WORDS}{{0,11}} ?\](?!\()"
        rf"|\({_CUE_WORDS}{{0,7}}(?<!\.)\)(?=:| *[\r\n])"
        rf"|\((?=\p{{Lu}}{{2}}[^\p{{Ll}})]*\)){_CUE_WORDS}{{0,7}}(?<!\.)\))"
    ),
    "placeholder": (
        r"(?<![\w%])(?:%(?:\(\w{1,50}\)|\d{1,2}\$)?[-+#0]?\d{0,3}(?:\.\d{1,2})?(?:ll?|[hz])?[A-Za-z@](?![A-Za-z])|%[A-Za-z_]\w{0,50}%)"
        r"(?:[-/:.,_TZ]?%-?[A-Za-z])*+"
        r"|\{\{[^{}\r\n]{1,100}\}\}|\{%[^{}\r\n]{1,200}%\}|[$#%]?\{[\w.\[\]]{1,60}(?:[:!|][^{}\s]{1,40})?\}"
        r"|(?<![\w$])\$[A-Za-z_]\w{1,100}+"
    ),
    # Hashes and UUIDs; and codes that mix digits with letters in both cases.
    "id": (
        r"(?<![\w-])(?=[\da-fA-F-]{0,40}\d[a-fA-F]+\d)(?:0x)?[\da-fA-F]{7,128}+(?:-[\da-fA-F]{4,12}+){0,4}+(?!\w)"
        r"|(?<!\w)(?=\w{0,64}(?:[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d))(?=\w{0,64}[a-z])(?=\w{1,64}[A-Z])[A-Za-z\d]{5,64}+(?!\w)"
    ),
    "unit": rf"(?<=\d ?){_UNIT}(?!\w)",
    "address": (
        rf"(?<![\w+])(?:[A-Za-z][A-Za-z\d+]{{1,15}}://|(?i:www\.|mailto:)(?=\w)){_TAIL}"
        r"|(?<![\w.+%-])[\w.+%-]{1,64}+@[\w-]{1,63}+(?:\.[\w-]{1,63}+){1,8}"
        rf"(?::(?=[\w~/]){_TAIL})?"  # As in git's addresses.
        rf"|(?<![\w.-])(?:[\w-]{{1,63}}+\.){{1,8}}[A-Za-z]{{2,12}}+(?::\d{{2,5}})?(?:/(?=[\w@#?~])|\?(?=\w+=)){_TAIL}"
        rf"|(?<![^\s(\[\"'“‘=])(?:(?:~|\.\.?)?/|[A-Za-z]:[\\/]|\\\\|\.\.?\\)(?=[\w.$]){_TAIL}"
        r"|(?<![\w./\\-])(?:[\w.-]{1,100}+[/\\]){1,20}+[\w-]{1,100}+(?:\.\d{1,5})?(?:\.[A-Za-z]\w{1,5}){1,3}\b"
        rf"|(?<![\w./\\-])[\w.-]{{1,100}}+\\[\w.-]{_TAIL}"
    ),
    "name": (
        r"(?<![\w@])@\w{1,100}+(?:[.@-]\w{1,100}+){0,4}|(?<![\w#&])#\p{L}\w{0,200}+"
        rf"|(?<![\w.-])(?:[\w-]{{1,63}}+\.){{1,8}}(?i:{_DOMAINS}|{_EXTENSIONS})\b(?:/{_TAIL})?"
        r"|(?<![\w.-])(?=[\w-]{0,60}\p{Lu})(?=[\w-]{0,60}\p{Ll})[\w-]{2,63}+\.(?:[jt]s|go|kt|cs|[ch]|log|db|vue|swift)\b"
        r"|(?<!\w)[^\W_]{1,50}+(?:_++[^\W_]{1,50}+){1,10}"
    ),
}
# What a text must hold for each kind to be worth a search. Most text holds none, and the patterns are slow to compile.
_SIGNS = {
    "code": "`",
    "speaker": r":|>>|[\[(](?i:sp)",
    "label": ":",
    "timestamp": r":\d\d",
    "markup": r"<\S|&[\w#]|\x1b",
    "aside": r"\[",
    "cue": r"[\[(][^\s\d]|\[ ",
    "placeholder": r"%[^\s]|\{|\$[A-Za-z_]",
    "id": r"\d(?:[A-Za-z]+\d|(?<=[A-Za-z]\d)\d*[A-Za-z])",
    "unit": r"\d ?[a-zµ]?[A-ZΩ]",
    "address": r"[/\\@]|\?\w|\.(?<=[wW]{3}\.)|:(?<=[oO]:)",
    "name": r"[@#_]|\.(?:[A-Za-z]{2}|[ch]\b)",
}
_SIGN_FINDERS = {kind: re.compile(sign).search for kind, sign in _SIGNS.items()}
# One class of first characters lets `re` skip ahead, which it cannot do for alternatives.
_ANY_SIGN = re.compile(r"[`:>\[(<&/\\@#_%{$.0-9](?:(?<![.0-9])|(?<=\.)\w|(?<=\d)(?:[A-Za-zµ]| [a-zµ]?[A-ZΩ]))")


@cache
def _pattern(kind: str) -> regex.Pattern[str]:
    return regex.compile(_KINDS[kind])


class Protected(NamedTuple):
    start: int
    end: int
    kind: str

    @property
    def starts_turn(self) -> bool:
        """Whether a new sentence follows."""
        return self.kind in ("speaker", "label")

    @property
    def is_word(self) -> bool:
        """Whether it takes a word's place in its sentence. The rest are marks, which a sentence runs past."""
        return self.kind in ("code", "address", "name", "placeholder", "id", "unit")

    @property
    def may_hold_entities(self) -> bool:
        return self.kind in ("label", "aside", "cue", "name", "id", "unit")


def protected_spans(text: str) -> Iterator[Protected]:
    kinds = ["blob"] if len(text) >= LONGEST_RUN else []
    if _ANY_SIGN.search(text):
        kinds += [kind for kind, find_sign in _SIGN_FINDERS.items() if find_sign(text)]
    if "unit" in kinds and text.isupper():  # In such a text, a unit's capitals mean nothing.
        kinds.remove("unit")
    upcoming = {kind: match for kind in kinds if (match := _pattern(kind).search(text))}
    while upcoming:
        kind, first = min(upcoming.items(), key=lambda entry: entry[1].start())
        yield Protected(first.start(), first.end(), kind)
        upcoming = {
            kind: found
            for kind, match in upcoming.items()
            if (found := match if match.start() >= first.end() else _pattern(kind).search(text, first.end()))
        }


def readable_words(text: str) -> list[Span]:
    """The words outside any run of `LONGEST_RUN` characters without a space, which is data that no model need read."""
    words, position = [], 0
    for match in _pattern("blob").finditer(text) if len(text) >= LONGEST_RUN else ():
        words += word_spans(text, position, match.start())
        position = match.end()
    return words + word_spans(text, position)
