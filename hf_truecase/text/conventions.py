"""Casing that is a rule of writing, and so needs no model."""

import re
from collections.abc import Iterator

from ..models.case_counts import LOWER_WORD, UPPER_WORD, CaseCounts
from ..models.letter_case import upper
from ..models.words import Span
from .casings import title
from .edits import Edit, apply_edits
from .postal import is_zip_of

_WELL_KNOWN_LEVEL = 16  # Some hundreds of times.
_LONGEST_ACRONYM = 12
_STREETS = "ave|blvd|hwy|ln|pkwy|rd"
_VOICE_NOTE = re.compile(r"(?i)\((?:v\.o|o\.[cs])\.\)")
# One quick search spares most text all the others.
_SIGN = re.compile(rf" (?:[a-z] [a-z]\b|mc|\([ov]\.|\d{{5}}|(?:{_STREETS}|(?<=\d )[ap]m)\b)")
_HALF_OF_DAY = re.compile(r"\b(?:1[0-2]|0?[1-9])(?:[:.]\d\d)? [AP]m\b(?! I\b)")
_MC = re.compile(r"(?i)\bmc([a-z]{3,})\b")
_LETTERS = re.compile(r"(?i)(?<![^\s(\"“])[a-z](?: [a-z])+(?: (?:and|&)(?: [a-z])+)?(?![\w'’*/&-]|\.\w)")
_STATE = re.compile(r"(?<=[a-z])(,? )([A-Za-z]{2})(?= (\d{5})(?:-\d{4})?\b)")
_STREET = re.compile(
    rf"(?i)(?<![\w.,$])\d{{1,5}} (?!(?:an?|the|to|on|in|of|at|and)\b)(?:[a-z]+ ){{1,2}}(?:{_STREETS})\b"
)


def spelled_letters(text: str, counts: CaseCounts) -> Iterator[Span]:
    """Runs such as `i b m`. An `a` or `i` before one is part of it only if they make a known acronym together."""

    def capitals(letters: list[str]) -> int:
        levels = counts.levels_of("".join(letters))
        return levels[UPPER_WORD] if levels[UPPER_WORD] == max(levels) else 0

    for match in _LETTERS.finditer(text):
        letters, start = match[0].lower().split(), match.start()
        if not {"and", "&"} & {*letters}:
            first = 0
            while first < len(letters) - 1 and letters[first] in "ai":
                rest = letters[first : first + _LONGEST_ACRONYM + 2]
                if capitals(rest) > capitals(rest[1:]):
                    break
                first += 1
            letters, start = letters[first:], start + 2 * first
            if len(letters) > 2 and letters[-1] in "ai" and capitals(letters) < capitals(letters[:-1]):
                letters = letters[:-1]
        # Two letters are often a stumble, or the variables of a formula.
        if not {*letters} <= {"a", "i", "and"} and (len(letters) > 2 or (len(letters) == 2 and capitals(letters))):
            yield start, start + len(" ".join(letters))


def _mc_name(match: re.Match[str], counts: CaseCounts) -> str:
    """A word that is known to be no name, such as `mcmc`, stays."""
    levels = counts.levels_of(match[0].lower())
    return match[0] if levels[UPPER_WORD] == max(levels) > 1 else f"Mc{match[1].capitalize()}"


def _state(match: re.Match[str]) -> str:
    follows_name = match.string[match.string.rfind(" ", 0, match.start()) + 1].isupper()
    return match[1] + match[2].upper() if follows_name and is_zip_of(match[2], match[3]) else match[0]


def knows_english(counts: CaseCounts) -> bool:
    """A model for another language goes without the rules, which are English ones."""
    return counts.levels_of("would")[LOWER_WORD] >= _WELL_KNOWN_LEVEL


def apply_conventions(cased: str, counts: CaseCounts) -> str:
    """Mc names, spelled letters, a state before its ZIP code, a numbered street, `9 AM` and a script's `(V.O.)`."""
    if not (_SIGN.search(" " + cased.lower().replace("\n", " ")) and knows_english(counts)):
        return cased
    cased = _MC.sub(lambda match: _mc_name(match, counts) if match[0].isascii() else match[0], cased)
    cased = _STATE.sub(_state, _STREET.sub(lambda match: title(match[0]), cased))
    for pattern in (_VOICE_NOTE, _HALF_OF_DAY):
        cased = pattern.sub(lambda match: upper(match[0]), cased)
    letters = ((start, cased[start:end]) for start, end in spelled_letters(cased, counts))
    return apply_edits(cased, (Edit(at, at + len(run), upper(run).replace("AND", "and")) for at, run in letters))
