"""Casing that is a rule of English writing, and so needs no model."""

import re
from collections.abc import Iterator

from ...models.case_counts import TITLE_WORD, UPPER_WORD, CaseCounts
from ...models.letter_case import upper
from ...models.words import Span
from ...text.casings import title
from ...text.edits import Edit, apply_edits
from ..lexicon import Lexicon
from .postal import is_zip_of

# A name, a noun and a verb, so that only its context can tell a tagger which it is.
AMBIGUOUS_NAME = "rose"
# After this, a sentence's first word is read as one within it.
SENTENCE_OPENING = "so, "

_LONGEST_ACRONYM = 12
_WELL_KNOWN_LEVEL = 20  # Some thousand times.
_KNOWN_NAME_LEVEL = 10  # Some thirty times.
_FAR_COMMONER = 6  # Eight times as often.
_STREETS = "ave|blvd|hwy|ln|pkwy|rd"
_VOICE_NOTE = re.compile(r"(?i)\((?:v\.o|o\.[cs])\.\)")
# One quick search spares most text all the others.
_SIGN = re.compile(rf"&|[?!][\"”’'] | (?:[a-z] [a-z]\b|mc|dot |\([ov]\.|\d{{5}}|(?:{_STREETS}|(?<=\d )[ap]m)\b)")
_REPORTING_VERBS = "said|says|asked|asks|shouted|cried|replied|whispered|yelled|called|wondered|added|demanded|screamed"
_AFTER_QUOTATION = re.compile(
    rf"""(?<=[?!]["”’'] )(?:(?:He|She|They|We|You) (?:{_REPORTING_VERBS})(?=[.,])|Said|Asked)\b"""
)
_HALF_OF_DAY = re.compile(r"\b(?:1[0-2]|0?[1-9])(?:[:.]\d\d)? [AP]m\b(?! I\b)")
_MC = re.compile(r"(?i)\bmc([a-z]{3,})\b")
_LETTERS = re.compile(r"(?i)(?<![^\s(\"“])[a-z](?: [a-z])+(?: (?:and|&)(?: [a-z])+)?(?![\w'’*/&-]|\.\w)")
_STATE = re.compile(r"(?<=[a-z])(,? )([A-Za-z]{2})(?= (\d{5})(?:-\d{4})?\b)")
_STREET = re.compile(
    rf"(?i)(?<![\w.,$])\d{{1,5}} (?!(?:an?|the|to|on|in|of|at|and)\b)(?:[a-z]+ ){{1,2}}(?:{_STREETS})\b"
)
_TWO_LETTERS = re.compile(r"(?<![\w'’])[A-Za-z] [A-Za-z]\b")
_AMPERSAND = re.compile(r"(?i)(?<![\w&])[a-z]{1,2}&[a-z](?=s?(?![\w&;=]))")
_SPOKEN_DOMAIN = re.compile(r"(?i)(?<=\w )(?<!\bthe )dot (?:com|net|org|edu|gov|io)\b")
_DROPPED_G = re.compile(r"(?<![\w'‘’])([a-z]{2,20}in)['’](?![\w'’])")


def _acronym_level(letters: list[str], counts: CaseCounts) -> int:
    """How often the letters are written as one word in capitals; 0 if it is commoner in another case."""
    levels = counts.levels_of("".join(letters))
    return levels[UPPER_WORD] if levels[UPPER_WORD] == max(levels) else 0


def _is_short_acronym(letters: list[str], counts: CaseCounts) -> bool:
    """`u s` is one, though `us` is the commoner word: nobody spells that out."""
    is_well_known = counts.levels_of("".join(letters))[UPPER_WORD] >= _WELL_KNOWN_LEVEL
    return bool(_acronym_level(letters, counts)) or (is_well_known and {"a", "i"}.isdisjoint(letters))


def _acronym_within(letters: list[str], counts: CaseCounts) -> tuple[int, list[str]]:
    """Where it starts among the letters, and its own. An `a` or `i` at an edge counts only in a known acronym."""
    if len(letters) > 3 and counts.levels_of("".join(letters))[TITLE_WORD] >= _KNOWN_NAME_LEVEL:  # `a a r o n`
        return 0, letters
    first = 0
    while first < len(letters) - 1 and letters[first] in "ai":
        rest = letters[first : first + _LONGEST_ACRONYM + 2]
        is_article = (
            len(rest) == 3
            and counts.levels_of("".join(rest[1:]))[UPPER_WORD] >= _acronym_level(rest, counts) + _FAR_COMMONER
        )
        if _acronym_level(rest, counts) > _acronym_level(rest[1:], counts) and not is_article:  # `a u s company`
            break
        first += 1
    letters = letters[first:]
    if (
        len(letters) > 2
        and letters[-1] in "ai"
        and _acronym_level(letters, counts) < _acronym_level(letters[:-1], counts)
    ):
        letters = letters[:-1]
    return first, letters


def spelled_letters(text: str, lexicon: Lexicon) -> Iterator[Span]:
    """Runs such as `i b m`."""
    if not (lexicon.is_english and _TWO_LETTERS.search(text)):
        return
    for match in _LETTERS.finditer(text):
        letters, start = match[0].lower().split(), match.start()
        if "and" not in letters and "&" not in letters:
            first, letters = _acronym_within(letters, lexicon.counts)
            start += 2 * first
        if set(letters) <= {"a", "i", "and"}:
            continue
        # Two letters are often a stumble, or the variables of a formula.
        if len(letters) > 2 or (len(letters) == 2 and _is_short_acronym(letters, lexicon.counts)):
            yield start, start + len(" ".join(letters))


def _mc_name(match: re.Match[str], counts: CaseCounts) -> str:
    """A word that is known to be no name, such as `mcmc`, stays."""
    levels = counts.levels_of(match[0].lower())
    if not match[0].isascii() or levels[UPPER_WORD] == max(levels) > 1:
        return match[0]
    return f"Mc{match[1].capitalize()}"


def _state(match: re.Match[str]) -> str:
    follows_name = match.string[match.string.rfind(" ", 0, match.start()) + 1].isupper()
    return match[1] + match[2].upper() if follows_name and is_zip_of(match[2], match[3]) else match[0]


def dropped_gs(lowered: str, lexicon: Lexicon) -> Iterator[int]:
    """The offset of the apostrophe in each word such as `talkin'`, which a model would take for a name."""
    if lexicon.is_english and ("in'" in lowered or "in’" in lowered):
        for match in _DROPPED_G.finditer(lowered):
            if lexicon.is_common(f"{match[1]}g") and not lexicon.is_proper_name(match[1]):
                yield match.end(1)


def apply_conventions(cased: str, lexicon: Lexicon) -> str:
    """Mc names, spelled letters, a state before its ZIP code, a numbered street, `9 AM`, `AT&T` and `(V.O.)`."""
    if not (_SIGN.search(" " + cased.lower().replace("\n", " ")) and lexicon.is_english):
        return cased
    cased = _MC.sub(lambda match: _mc_name(match, lexicon.counts), cased)
    cased = _STREET.sub(lambda match: title(match[0]), cased)
    cased = _STATE.sub(_state, cased)
    for pattern in (_AFTER_QUOTATION, _SPOKEN_DOMAIN):
        cased = pattern.sub(lambda match: match[0].lower(), cased)
    for pattern in (_VOICE_NOTE, _HALF_OF_DAY, _AMPERSAND):
        cased = pattern.sub(lambda match: upper(match[0]), cased)
    acronyms = []
    for start, end in spelled_letters(cased, lexicon):
        acronyms.append(Edit(start, end, upper(cased[start:end]).replace("AND", "and")))
    return apply_edits(cased, acronyms)
