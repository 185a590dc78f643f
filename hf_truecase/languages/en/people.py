"""Names that a model reads badly: spelled out, as a user name, or alone in a field for one."""

import re
from collections.abc import Iterator

from ...models.words import Span
from .contacts import label_words
from .spoken_numbers import FILLER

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
_PERSON_LABEL = re.compile(
    r"(?:(?:first|last|middle|full|given|family|maiden|nick|user|sur|fore|screen|customer|patient|client|contact|employee"
    r"|student|speaker|author|caller|agent|[fl]) ?name|speaker|author|username)s?"
)
# These may also hold a firm or a product.
_NAME_LABEL = re.compile(r"names?|who|customer|client|patient|contact|owner|sender|recipient|user|from|to")
_ROLE_WORDS = """
    speaker spk uu narrator announcer agent customer caller client host guest interviewer interviewee moderator operator
    user assistant system bot unknown anonymous default man woman male female boy girl child voice audience crowd all
    both doctor patient teacher student person participant left right channel ch other none author admin
    openpyxl microsoft office windows
"""
_ROLES = frozenset(_ROLE_WORDS.split())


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


def is_persons_field(label: str, text: str) -> bool:
    """Whether a field holds just a person's name, whatever that is. `Speaker 2` and `Narrator` are no names."""
    if len(text) > 80 or not _PERSON_LABEL.fullmatch(label_words(label)):
        return False
    words = re.findall(r"[^\W\d_]{2,}", text.lower())
    return len(words) <= 5 and not _ROLES.issuperset(words)


def is_name_field(label: str, text: str) -> bool:
    """Whether a field holds just a name, which may well be a person's."""
    return len(text) <= 80 and bool(_NAME_LABEL.fullmatch(label_words(label))) and len(text.split()) <= 5
