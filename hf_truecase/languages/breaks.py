"""Where a line of subtitles may be broken, by the words of its language."""

import re
from typing import NamedTuple

from .codes import ENGLISH
from .writing import writing_of

_TITLES = """
    mr mrs ms dr prof st mt ft sgt lt capt col gen maj cpl pvt adm cmdr rev fr sen rep gov pres hon supt det insp vs
    approx dept fig vol
"""
_ABBREVIATION = re.compile(rf"(?i)\W*(?:{'|'.join(_TITLES.split())}|[a-z](?:\.[a-z])+)\.")
_DEGREE = re.compile(r"(?i)\W*(?:[a-z]{1,4}\.){2,}")  # As in `M.Sc.` and `Ph.D.`
_INITIAL = re.compile(r"(?i)\W*[a-hj-z]\.")
_SCALES = ("thousand", "million", "billion", "trillion", "am", "pm")
_CLEAR_PAUSE = 0.3  # In seconds.
FORBIDDEN = 1000


class _Words(NamedTuple):
    """A line never ends with an article, and seldom with a preposition or another word that leads on."""

    articles: frozenset[str]
    prepositions: frozenset[str]
    clause_openers: frozenset[str]
    leading: frozenset[str]


def _words(articles: str = "", prepositions: str = "", clause_openers: str = "", leading: str = "") -> _Words:
    return _Words(*(frozenset(words.split()) for words in (articles, prepositions, clause_openers, leading)))


def _leading(articles: str, prepositions: str, clause_openers: str, others: str) -> _Words:
    return _words(articles, prepositions, clause_openers, f"{prepositions} {clause_openers} {others}")


_WORDS = {
    ENGLISH: _words(
        "a an the",
        "to in on at for with from by about into over after",
        "and but or so because which who that when where while if although though unless until as",
        "my your his its our their of to in on at for with from by about into as and or but if that than very "
        "i we they "
        "he she is are was were have has had will would not",
    ),
    "de": _leading(
        "der die das dem den des ein eine einen einem einer eines am im vom zum zur beim",
        "in an auf aus bei mit nach von zu für über unter durch gegen ohne um",
        "und aber oder weil dass wenn ob als obwohl damit",
        "mein meine sein seine unser unsere sehr ich",
    ),
    "es": _leading(
        "el la los las un una unos unas al del",
        "a de en con por para sin sobre entre desde hasta",
        "y e pero o porque que cuando si aunque donde mientras",
        "mi mis tu su sus muy no se me te le",
    ),
    "fr": _leading(
        "le la les un une des du au aux",
        "à de en dans sur avec pour par sans chez vers entre",
        "et mais ou parce que qui quand si comme lorsque dont",
        "mon ma mes ton ta son sa ses ce cette ces très je tu il ne se",
    ),
    "it": _leading(
        "il lo la i gli le un uno una del della dei delle al alla nel nella sul sulla dal dalla",
        "a di da in con su per tra fra senza",
        "e ma o perché che quando se mentre dove",
        "mio mia suo sua molto non si mi ti",
    ),
    "nl": _leading(
        "de het een",
        "in op aan van met voor naar bij over uit door om tot",
        "en maar of omdat dat als toen terwijl want",
        "mijn onze hun heel ik te",
    ),
    "pt": _leading(
        "o a os as um uma ao à do da dos das no na nos nas pelo pela",
        "de em com por para sem sobre entre desde até",
        "e mas ou porque que quando se embora onde enquanto",
        "meu minha seu sua muito não",
    ),
}
_NO_WORDS = _words()
_SENTENCE_OPENERS = {"i", "we", "it", "he", "she", "they", "you", "this", "there"}
_SENTENCE_OPENERS |= _WORDS[ENGLISH].clause_openers | _WORDS[ENGLISH].articles


def is_abbreviation(before: str, word: str, following: str, language: str) -> bool:
    """Whether the full stop after `word` is its own. A letter before a word that opens sentences ends one."""
    if language != ENGLISH:
        stem = word.lower().lstrip("(¿¡\"'«„“").removesuffix(".")
        is_own = word.endswith(".") and writing_of(language).owns_its_stop(stem, before.lower(), following.lower())
        return is_own and not (stem in ("etc", "ecc", "usw", "enz") and following[0].isupper())
    if _INITIAL.fullmatch(word):
        return following.lower().rstrip(",") not in _SENTENCE_OPENERS
    return bool(_ABBREVIATION.fullmatch(word) or (_DEGREE.fullmatch(word) and not following[0].isupper()))


def _cost_by_words(word: str, following: str, words: _Words, language: str) -> int:
    last, first = word.lower(), following.lower()
    if word.rstrip("\"'”’)")[-1:] in (".", "?", "!"):
        return 0
    if word[-1] in ",;:—":
        return 6
    is_within_name = word[0].isupper() and following[0].isupper()
    is_unit = language == ENGLISH and first.rstrip(",.?") in _SCALES
    if last in words.leading or is_within_name or word[0].isdigit() or is_unit:
        return 40
    if first in words.clause_openers:
        return 14
    return 20 if first in words.prepositions else 28


def break_cost(word: str, following: str, pause: float, language: str, ends_in_own_stop: bool) -> int:
    """Say how badly a break between two words reads, in characters of imbalance that are worth avoiding it."""
    words = _WORDS.get(language, _NO_WORDS)
    if word.lower() in words.articles or ends_in_own_stop:
        return FORBIDDEN
    cost = _cost_by_words(word, following, words, language)
    return cost // 2 if pause >= _CLEAR_PAUSE else cost
