"""Sharing a text's edits out among the strings that store it."""

from bisect import bisect_right
from collections.abc import Sequence

from ..models.words import Span
from ..text.edits import Edit, apply_edits


def _keep_leading_space(text: str, edit: Edit, spans: Sequence[Span], first: int, last: int, limit: int) -> Edit:
    """Where each word is stored with the space before it, a removed word takes its own space and not the next's."""
    takes_next_space = edit.end - 1 == spans[last][0] and text[edit.end - 1] == " "
    has_own_space = max(spans[first][0], limit) < edit.start and text[edit.start - 1] == " "
    return Edit(edit.start - 1, edit.end - 1, "") if takes_next_space and has_own_space else edit


def _end_of_word(text: str, position: int, span: Span) -> int:
    while position < span[1] and not text[position].isspace():
        position += 1
    return position


def fit_to_spans(
    text: str, edits: Sequence[Edit], spans: Sequence[Span], trims: bool = True
) -> tuple[list[Edit], list[tuple[int, int]]]:
    """Edits that leave no stray mark or space in any span, and the first and last of the spans that each merges.

    The new text of an edit over several spans goes into the first, so it takes the last word's mark along. `trims`
    also takes the space after that word, so that what is left of a cue does not start with one.
    """
    starts = [start for start, _ in spans]
    fitted: list[Edit] = []
    merges = []
    index = 0
    while index < len(edits):
        edit = edits[index]
        index += 1
        first, last = bisect_right(starts, edit.start) - 1, bisect_right(starts, edit.end - 1) - 1
        if not 0 <= first < last or text[edit.start : edit.end].lower() == edit.text.lower():
            fitted.append(edit)
            continue
        if not edit.text:
            fitted.append(_keep_leading_space(text, edit, spans, first, last, fitted[-1].end if fitted else 0))
            continue
        end = _end_of_word(text, edit.end, spans[last])
        if any(map(str.isalnum, text[edit.end : end])):
            end = edit.end
        taken = [edit]
        while index < len(edits) and edits[index].end <= end:
            taken.append(edits[index])
            index += 1
        if index < len(edits):
            end = min(end, edits[index].start)
        new = apply_edits(
            text[edit.start : end], [Edit(low - edit.start, high - edit.start, own) for low, high, own in taken]
        )
        fitted.append(Edit(edit.start, end, new))
        merges.append((first, last))
        is_space_free = index == len(edits) or edits[index].start > end
        # Spans that touch, such as a Word document's runs, have no space between them but their own.
        follows_gap = spans[last - 1][1] < starts[last] and text[starts[last]] != " "
        if trims and is_space_free and follows_gap and text[end : min(end + 1, spans[last][1])] == " ":
            fitted.append(Edit(end, end + 1, ""))
    return fitted, merges
