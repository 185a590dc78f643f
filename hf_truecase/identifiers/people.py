"""Names that a model reads badly: spelled out, as a user name, or alone in a speaker's place."""

import re
from collections.abc import Iterator

from ..languages.en.label_words import COMMON_NAMES, FUNCTION_WORDS, ROLES
from ..languages.en.spoken_numbers import FILLER
from ..languages.lexicon import Lexicon
from ..models.words import Span
from .dates import DAY_OR_MONTH

# A tagger takes these for names, as it has seen few of them: identifiers' labels, greetings and chat's shorthand.
_NO_NAMES = """
    ssn dob iban bic cvv cvv2 cvc itin mrn otp bsb ip api acct
    hi hey hello hiya bye ok okay thx thnx thanx tks ty pls plz np nvm idk imo imho fyi btw asap tbh lol lmao omg brb
    um uh umm uhm hmm mhm
"""
NO_NAMES = frozenset(_NO_NAMES.split())

_LETTER = r"(?:double )?[^\W\d_](?: (?:as in|for|like) [a-z]{3,12})?(?![\w'’])"
_RADIO_LETTER = (
    r"(?:al(?:f|ph)a|bravo|charlie|delta|echo|foxtrot|golf|hotel|india|juliett?|kilo|lima|mike|november|oscar|papa|quebec"
    r"|romeo|sierra|tango|uniform|victor|whiske?y|x-?ray|yankee|zulu)\b"
)
_BETWEEN_LETTERS = rf"(?:[,.?]?\s|[.\u2010-\u2015-]| - )(?:{FILLER}[,.]? )?"
_SPELLED = re.compile(
    rf"(?i)(?<![\w'’])(?:{_LETTER}(?:{_BETWEEN_LETTERS}{_LETTER}){{2,40}}|{_RADIO_LETTER}(?:{_BETWEEN_LETTERS}{_RADIO_LETTER}){{2,40}})"
)
_SPELLING_WORD = re.compile(rf"(?i)(?:as in|for|like) \w+|{FILLER}|(double )?(\w)[\w]*(?:-ray)?")
_SPELLING_CUE = re.compile(r"(?i)name\b|\bspel[lt]")
_DAY_OR_MONTH = re.compile(DAY_OR_MONTH)
_NEXT_WORD = re.compile(r" ([^\W\d_]+)")
_BEFORE_A_NAME = re.compile(
    r"(?i)\b(?:hi|hello|hey|dear|bye|thanks|thank you|sorry|morning|afternoon|evening|m(?:r|rs|s|iss)\.?|dr\.?),? $"
)
_AFTER_A_VERB = frozenset(
    [
        "i",
        "you",
        "we",
        "he",
        "she",
        "it",
        "they",
        "this",
        "that",
        "the",
        "a",
        "an",
        "my",
        "your",
        "our",
        "me",
        "us",
        "them",
        "be",
        "do",
        "so",
        "not",
        "there",
        "of",
    ]
)
_WORD = re.compile(r"[^\W\d_]{2,}|[^\W\x00-\x7f]")
_USER_NAME = re.compile(
    r"""(?imx)
    (?<![\w@/.]) @ (?P<handle>[^\W\d]\w{1,40}(?:[.-]\w{1,40}){0,3}) (?![\w/(])
    | ^[^\w<\n]{0,3} (?:[\d:. -]{4,25}\]?[ ]?)? <[ @+]? (?P<nick>[^\W\d][\w|.-]{1,30}) >(?=[ ]) (?![^\n]{0,200}</)
    | \b(?:user[ ]?(?:name|id)|login|handle|screen[ ]?name|nickname) (?:[ ]is[ ]|[ ]?[:=][ ]?|(?<=name)[ ])
      (?P<named>[^\W\d][\w.-]{1,40}(?<!\.)) (?![\w@])
    | [/\\] (?:home|users?|u) [/\\] (?P<folder>[^\W\d][\w.-]{1,40})
    """
)
_NOT_USERS = frozenset({"unk", "sil", "eps", "www", "admin", "api", "param"})


def spelled_words(text: str) -> Iterator[tuple[Span, str, bool]]:
    """Each run of three letters or more, as in `N-O-V-A-K`, with its word and whether a name was announced."""
    for run in _SPELLED.finditer(text):
        word = ""
        for part in _SPELLING_WORD.finditer(run[0]):
            word += (part[2] or "") * (2 if part[1] else 1)
        if not set(word.lower()) <= {"a", "i", "o"}:  # A stutter.
            yield run.span(), word, bool(_SPELLING_CUE.search(text, max(run.start() - 80, 0), run.start()))


def user_names(text: str) -> Iterator[Span]:
    """`@handles`, `<nicks>` that open a line of chat, home folders, and what follows `username`."""
    for match in _USER_NAME.finditer(text):
        group = str(match.lastgroup)
        if match[group].lower() not in _NOT_USERS:
            yield match.span(group)


def may_be_name(text: str, lexicon: Lexicon) -> bool:
    """Whether a word of it could name a person. `Will` and `Okonkwo` could, but not `Speaker 2`, `Note` or `FAQ`."""
    words = _WORD.findall(text.lower())
    if len(text) > 80 or len(words) > 6:
        return False
    for word in words:
        if word in COMMON_NAMES or word == "april":
            return True
        if word in ROLES or word in FUNCTION_WORDS or word in NO_NAMES or _DAY_OR_MONTH.fullmatch(word):
            continue
        if not lexicon.is_common(word) and not lexicon.is_acronym(word):
            return True
    return False


def is_used_as_name(text: str, start: int, end: int) -> bool:
    """Whether an everyday word is a name here, as in `thanks hope` and `ask Will`, but not `Hope you are well`."""
    before, word = text[max(start - 20, 0) : start], text[start:end]
    following = _NEXT_WORD.match(text, end)
    goes_on_as_phrase = following is not None and following[1].lower() in _AFTER_A_VERB
    if _BEFORE_A_NAME.search(before):
        return not goes_on_as_phrase or word.istitle()
    if not word.istitle():
        return before.endswith(", ") and not following
    return not goes_on_as_phrase or bool(re.search(r"\w,? $", before))
