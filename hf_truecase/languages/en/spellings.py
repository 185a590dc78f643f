"""What a recogniser spells out or leaves out, as it is written: acronyms, addresses and apostrophes."""

import re
from collections.abc import Iterator, Sequence

from ...models.words import Span
from ...text.edits import Edit, apply_masks
from ..lexicon import Lexicon
from .contractions import APOSTROPHES, BARE_CONTRACTION
from .conventions import spelled_letters
from .english_lines import english_only

# After these, `wont`, `cant` and `im` are words of their own.
_BEFORE_NOUN = re.compile(
    r"\b(?:an?|the|his|her|their|my|your|our|its|is|was|are|were|via|by|of|mg|ml|mcg|units|\d+) $"
)
# Two letters that are rather an article and a letter, or what is left of a contraction.
_NO_ACRONYM = re.compile(
    r"(?:\b(?:it|that|he|she|there|here|what|who|let) s a|(?<!\bmy )(?<!\ban )(?<!r )\bi d|\ba [a-hj-z])$"
)
_FALSE_START = re.compile(r"\ba ([a-z]) a \1[a-z]")  # As in `a s a short list`.
_DOUBLED_LETTERS = re.compile(r"(?<![\w'’])(?:a a(?: a)?(?= batter)|(?<=world war )i i(?![\w'’]))")
_WITH_AMPERSAND = re.compile(
    r"(?<![\w'’])(?:a t and t|s g and a|g and a|m and a|p and l|q and a|r and [bd]|s and p)(?![\w'’])"
)

_DOMAIN_ENDS = (
    "com|org|net|edu|gov|io|ai|info|biz|co dot uk|org dot uk|ac dot uk|com dot au|co|uk|ca|de|fr|eu|tv|dev|app"
)
_NO_NAME = "the|a|an|this|that|at|to|of|in|on|and|or|is|it|us|me|them|him|you|first|early|old|big|dot|we|are|be"
# What is said before the name of the framework, as in `we use dot net`.
_NO_NAME += r"|us(?:es?|ed|ing)(?= dot net)|(?:with|for|from|know|learn|run|runs|like|love|prefer|write|as)(?= dot)"
_NAME = rf"(?!(?:{_NO_NAME})\b)[a-z\d][a-z\d-]{{0,40}}+"
_SITE = re.compile(
    rf"(?<![\w'’.-])(?:(?P<user>{_NAME}(?: (?:dot|underscore|dash) {_NAME}){{0,3}}) at )?"
    rf"(?P<site>(?:w w w dot )?{_NAME}(?: (?:dot|dash) {_NAME}){{0,3}}? dot (?:{_DOMAIN_ENDS})\b"
    r"(?! (?:bubble|boom|era|crash|bust)\b)(?: (?:forward )?slash [a-z\d]{1,40}\b){0,5})"
)
_MAIL_CUE = re.compile(r"\b(?:e-?mail|mail|write|send|contact|reach|address|message)\w*\b(?:\W+\w+){0,4}\W+$")
_SIGNS = {" dot ": ".", " underscore ": "_", " dash ": "-", " forward slash ": "/", " slash ": "/", "w w w": "www"}


def _with_signs(spoken: str) -> str:
    for said, sign in _SIGNS.items():
        spoken = spoken.replace(said, sign)
    return spoken


def spoken_addresses(lowered: str) -> Iterator[Edit]:
    """`at` makes an e-mail address only after a word such as `write`, as `find jobs at example dot com` is none."""
    if " dot " not in lowered:
        return
    for match in _SITE.finditer(lowered):
        site, user = _with_signs(match["site"]), _with_signs(match["user"] or "")
        has_cue = _MAIL_CUE.search(lowered, max(match.start() - 80, 0), match.start()) or not user.isalnum()
        if user and has_cue and "/" not in site and not site.startswith("www."):
            yield Edit(match.start(), match.end(), f"{user}@{site}")
        else:
            yield Edit(*match.span("site"), site)


def _joined_by_ampersand(lowered: str) -> Iterator[Edit]:
    for match in _WITH_AMPERSAND.finditer(lowered):
        yield Edit(*match.span(), match[0].replace("and", "&").replace(" ", "").upper())


def _acronyms(lowered: str, lexicon: Lexicon) -> Iterator[Edit]:
    doubled = [Edit(*match.span(), match[0].replace(" ", "").upper()) for match in _DOUBLED_LETTERS.finditer(lowered)]
    yield from doubled
    for start, end in spelled_letters(_masked(lowered, doubled), lexicon):
        letters = lowered[start:end].split()
        if "and" in letters or "&" in letters:  # They may well be the items of a list.
            continue
        if len(letters) < 4 and _FALSE_START.match(lowered, max(end - len("a s a"), 0)):
            continue
        if len(letters) > 2 or not _NO_ACRONYM.search(lowered, max(start - 8, 0), end):
            yield Edit(start, end, "".join(letters).upper())


def _apostrophes(text: str, lowered: str) -> Iterator[Edit]:
    for match in BARE_CONTRACTION.finditer(lowered):
        if text[slice(*match.span())].isupper() and not text[max(match.start() - 20, 0) : match.end() + 20].isupper():
            continue  # `10 mg IM`
        if match[0] in ("wont", "cant", "im") and _BEFORE_NOUN.search(
            lowered, max(match.start() - 8, 0), match.start()
        ):
            continue
        position = match.start() + APOSTROPHES[match[0]]
        yield Edit(position, position, "'")


def _masked(text: str, edits: list[Edit]) -> str:
    return apply_masks(text, [Edit(start, end, "|" * (end - start)) for start, end, _ in edits])


def written_spellings(text: str, lexicon: Lexicon, skipped: Sequence[Span] = ()) -> list[Edit]:
    """Return the edits in order, with none in the `skipped` spans. An acronym is in capitals."""
    lowered = _masked(english_only(text, lexicon), [Edit(start, end, "") for start, end in skipped])
    edits = list(spoken_addresses(lowered))
    edits += _joined_by_ampersand(_masked(lowered, edits))
    edits += _acronyms(_masked(lowered, edits), lexicon)
    edits += _apostrophes(text, _masked(lowered, edits))
    return sorted(edits)
