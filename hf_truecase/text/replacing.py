"""Putting the user's spellings in place of misheard words and phrases."""

from bisect import bisect_right
from collections.abc import Iterator

from .edits import Edit, Passage
from .protected import protected_spans
from .rewording import Rewording, space_after, space_before
from .terms import Replacements

_CLOSING_MARKS = (".", "?", "!", ",", ";", ":")


def _matches(passage: Passage, replacements: Replacements) -> Iterator[Edit]:
    """Give each match that lies within one speaker's turn. Deletions that follow each other become one."""
    text, pending = passage.text, None
    for start, end, phrase in replacements.find(text, list(protected_spans(text))):
        if bisect_right(passage.turns, start) != bisect_right(passage.turns, end - 1):
            continue
        edit = Edit(start, end, replacements.replacements[phrase])
        if pending and not (pending.text or edit.text or text[pending.end : start].strip(", ")):
            pending = pending._replace(end=end)
            continue
        if pending:
            yield pending
        pending = edit
    if pending:
        yield pending


def _deletion(text: str, start: int, end: int, earliest: int) -> Edit:
    """Take out a phrase with one of the spaces beside it, and with the punctuation that was only its own."""
    before = max(space_before(text, start), earliest)
    opens_line = not text[:before].strip() if before < 3 else "\n" in text[before:start]
    follows_mark = text[before - 1 : before] in _CLOSING_MARKS
    if text[end : end + 1] == "," or ((opens_line or follows_mark) and text[end : end + 1] in _CLOSING_MARKS):
        follows_comma = text[before - 1 : before] == "," and before > earliest
        if follows_comma and text[end] != ",":  # `Thanks, you know.` keeps its full stop, and loses its comma.
            return Edit(before - 1, end, "")
        end += 1
    after = space_after(text, end)
    if after > end and after < len(text) and ("\n" not in text[end:after] or opens_line):
        return Edit(start, after, "")
    return Edit(before, end, "")


def replacement_edits(passage: Passage, replacements: Replacements) -> Rewording:
    """Return the edits. A replacement that holds a capital is written just so, and any other is cased as usual."""
    edits: list[Edit] = []
    for match in _matches(passage, replacements):
        edits.append(match if match.text else _deletion(passage.text, *match[:2], edits[-1].end if edits else 0))
    return Rewording(edits, [edit for edit in edits if edit.text != edit.text.lower()])
