"""Where a line of English subtitles may be broken."""

import re

_TITLES = """
    mr mrs ms dr prof st mt ft sgt lt capt col gen maj cpl pvt adm cmdr rev fr sen rep gov pres hon supt det insp vs
    approx dept fig vol
"""
_ABBREVIATION = re.compile(rf"(?i)\W*(?:{'|'.join(_TITLES.split())}|[a-z](?:\.[a-z])+)\.")
_INITIAL = re.compile(r"(?i)\W*[a-hj-z]\.")
_ARTICLES = frozenset(["a", "an", "the"])
_LEADS_ON = """
    my your his its our their of to in on at for with from by about into as and or but if that than very i we they he
    she is are was were has have had will would not
"""
_LEADING_WORDS = frozenset(_LEADS_ON.split())
_CLAUSE_WORDS = "and but or so because which who that when where while if although though unless until as"
_CLAUSE_OPENERS = frozenset(_CLAUSE_WORDS.split())
_PREPOSITIONS = frozenset(["to", "in", "on", "at", "for", "with", "from", "by", "about", "into", "over", "after"])
_SCALES = ("thousand", "million", "billion", "trillion", "am", "pm")
_SENTENCE_OPENERS = _CLAUSE_OPENERS | _ARTICLES | {"i", "we", "it", "he", "she", "they", "you", "this", "there"}
_CLEAR_PAUSE = 0.3  # In seconds.
FORBIDDEN = 1000


def is_abbreviation(word: str, following: str) -> bool:
    """Whether the full stop after `word` is its own. A letter before a word that opens sentences ends one."""
    if _INITIAL.fullmatch(word):
        return following.lower().rstrip(",") not in _SENTENCE_OPENERS
    return bool(_ABBREVIATION.fullmatch(word))


def _cost_by_words(word: str, following: str) -> int:
    last, first = word.lower(), following.lower()
    if word.rstrip("\"'”’)")[-1:] in (".", "?", "!"):
        return 0
    if word[-1] in ",;:—":
        return 6
    is_within_name = word[0].isupper() and following[0].isupper()
    if last in _LEADING_WORDS or is_within_name or word[0].isdigit() or first.rstrip(",.?") in _SCALES:
        return 40
    if first in _CLAUSE_OPENERS:
        return 14
    return 20 if first in _PREPOSITIONS else 28


def break_cost(word: str, following: str, pause: float) -> int:
    """How badly a break between two words reads, in characters of imbalance that are worth avoiding it."""
    if word.lower() in _ARTICLES or is_abbreviation(word, following):
        return FORBIDDEN
    cost = _cost_by_words(word, following)
    return cost // 2 if pause >= _CLEAR_PAUSE else cost
