"""What a recogniser spells out or leaves out, as it is written: acronyms, addresses and apostrophes."""

import re
from collections.abc import Iterator

from ...text.edits import Edit, apply_masks
from ...text.protected import without_protected
from ..lexicon import Lexicon
from .conventions import spelled_letters

_CONTRACTIONS = """
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't needn't shouldn't wasn't
    weren't won't wouldn't i'm i've you're you've you'll you'd they're they've they'll they'd we've he's she's it'll
    that's that'll there's here's what's where's who's how's could've should've would've must've might've o'clock y'all
"""
_APOSTROPHES = {word.replace("'", ""): word.index("'") for word in _CONTRACTIONS.split()}
_BARE_CONTRACTION = re.compile(rf"(?<![\w'’-])(?:{'|'.join(_APOSTROPHES)})(?![\w'’-])")
# After these, `wont`, `cant` and `im` are words of their own.
_BEFORE_NOUN = re.compile(r"\b(?:an?|the|his|her|their|my|your|our|its|is|was|are|were|via|by|of) $")
# Two letters that are rather an article and a letter, or what is left of a contraction.
_NO_ACRONYM = re.compile(
    r"(?:\b(?:it|that|he|she|there|here|what|who|let) s a|(?<!\bmy )(?<!\ban )(?<!r )\bi d|\ba [a-hj-z])$"
)
_WITH_AMPERSAND = re.compile(
    r"(?<![\w'’])(?:a t and t|s g and a|g and a|m and a|p and l|q and a|r and [bd]|s and p)(?![\w'’])"
)

_DOMAIN_ENDS = (
    "com|org|net|edu|gov|io|ai|info|biz|co dot uk|org dot uk|ac dot uk|com dot au|co|uk|ca|de|fr|eu|tv|dev|app"
)
_NO_NAME = "the|a|an|this|that|at|to|of|in|on|and|or|is|it|us|me|them|him|you|first|early|old|big|dot|we|are|be"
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
    for start, end in spelled_letters(lowered, lexicon):
        letters = lowered[start:end].split()
        if "and" in letters or "&" in letters:  # They may well be the items of a list.
            continue
        if len(letters) > 2 or not _NO_ACRONYM.search(lowered, max(start - 8, 0), end):
            yield Edit(start, end, "".join(letters).upper())


def _apostrophes(lowered: str) -> Iterator[Edit]:
    for match in _BARE_CONTRACTION.finditer(lowered):
        if match[0] in ("wont", "cant", "im") and _BEFORE_NOUN.search(
            lowered, max(match.start() - 8, 0), match.start()
        ):
            continue
        position = match.start() + _APOSTROPHES[match[0]]
        yield Edit(position, position, "'")


def _masked(text: str, edits: list[Edit]) -> str:
    return apply_masks(text, [Edit(start, end, "|" * (end - start)) for start, end, _ in edits])


def written_spellings(text: str, lexicon: Lexicon) -> list[Edit]:
    """The edits, in order. An acronym is in capitals."""
    lowered = without_protected(text)
    edits = list(spoken_addresses(lowered))
    edits += _joined_by_ampersand(_masked(lowered, edits))
    edits += _acronyms(_masked(lowered, edits), lexicon)
    edits += _apostrophes(_masked(lowered, edits))
    return sorted(edits)
