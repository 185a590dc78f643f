"""Making a second copy of a text follow the first, wherever their words agree."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ..models.letter_case import lower
from ..models.words import Span, word_spans
from .edits import Edit, apply_edits, case_edits, compose, separate_edits

# Where texts differ for longer than this, single words that happen to agree are not looked for.
_SHORT_GAP = 50


class Match(NamedTuple):
    """A word that lies from `start` to `end` of the original, and `shift` further on in the copy."""

    start: int
    end: int
    shift: int


def _next_agreement(first: Sequence[str], second: Sequence[str], starts: tuple[int, int]) -> tuple[int, int]:
    """The nearest pair of words that both have. The search is as long as the stretch that it skips."""
    seen: tuple[dict[tuple[str, ...], int], ...] = {}, {}
    for step in range(max(len(first) - starts[0], len(second) - starts[1])):
        for side, words in enumerate((first, second)):
            position = starts[side] + step
            pair = tuple(words[position : position + 2])
            if len(pair) == 2:
                seen[side].setdefault(pair, position)
                if pair in seen[1 - side]:
                    return seen[0][pair], seen[1][pair]
    return len(first), len(second)


def _align(first: Sequence[str], second: Sequence[str]) -> Iterator[tuple[int, int]]:
    """In linear time, which `SequenceMatcher` alone is not."""
    left = right = 0
    while left < len(first) and right < len(second):
        if first[left] == second[right]:
            yield left, right
            left, right = left + 1, right + 1
            continue
        ends = _next_agreement(first, second, (left, right))
        if max(ends[0] - left, ends[1] - right) <= _SHORT_GAP:
            for block in SequenceMatcher(None, first[left : ends[0]], second[right : ends[1]]).get_matching_blocks():
                for step in range(block.size):
                    yield left + block.a + step, right + block.b + step
        left, right = ends


def _words(text: str, start: int, end: int) -> tuple[list[Span], list[str]]:
    spans, words = [], []
    for word_start, word_end in word_spans(text, start, end):
        if text[word_start].isalnum():
            spans.append((word_start, word_end))
            words.append(lower(text[word_start:word_end]).replace("ς", "σ"))
    return spans, words


def match_words(original: str, start: int, end: int, copy: str) -> tuple[list[Match], bool]:
    """The words that `original[start:end]` and `copy` share, and whether the copy has others."""
    (spans, words), (copy_spans, copy_words) = _words(original, start, end), _words(copy, 0, len(copy))
    matches = [Match(*spans[left], copy_spans[right][0] - spans[left][0]) for left, right in _align(words, copy_words)]
    return matches, len(matches) < len(copy_words)


def _with_one_gap(copy: str, start: int, end: int) -> Span:
    """Removed words take their comma and one space along, however the original had those."""
    if copy[end - 1].isalnum() and copy[start].isalnum() and copy.startswith(",", end):
        end += 1
    if copy[start].isspace() or copy[end - 1].isspace():
        return start, end
    if copy.startswith(" ", end) and not copy[start - 1 : start].strip():
        return start, end + 1
    if copy.endswith(" ", 0, start) and not copy[end : end + 1].isalnum():
        return start - 1, end
    return start, end


def _moved(edit: Edit, original: str, copy: str, matches: Sequence[Match]) -> Edit | None:
    """The same edit in the copy. It may reach past its words, as for the `%` of `12%`, if the copy agrees that far."""
    last = bisect_left(matches, edit.end, key=lambda match: match.start) - 1
    first = bisect_right(matches, edit.start, key=lambda match: match.end)
    opens_word = first < len(matches) and matches[first].start == edit.start == edit.end
    if opens_word and not original[edit.start - 1 : edit.start].isalnum():  # As `¿` does.
        start = edit.start + matches[first].shift
        return None if copy.endswith(edit.text, 0, start) else Edit(start, start, edit.text)
    if last < 0:
        return None
    # An edit that holds no word is followed only if it is the mark of the one before.
    if edit.start < edit.end and first > last:
        start = edit.start + matches[last].shift
        is_shared = edit.start == matches[last].end and copy.startswith(original[edit.start : edit.end], start)
        return Edit(start, edit.end + matches[last].shift, edit.text) if is_shared else None
    tail, end = original[matches[last].end : edit.end], min(matches[last].end, edit.end) + matches[last].shift
    if copy.startswith(tail, end):
        end += len(tail)
    if edit.start == edit.end:
        if edit.end < matches[last].end:  # Within a word, as an apostrophe is.
            return Edit(end, end, edit.text)
        is_at_word_end = not any(map(str.isalnum, tail)) and not copy[end : end + 1].strip()
        return Edit(end, end, edit.text) if is_at_word_end else None
    head = original[edit.start : matches[first].start]
    start = max(matches[first].start, edit.start) + matches[first].shift
    if copy.endswith(head, 0, start):
        start -= len(head)
    if not edit.text:
        start, end = _with_one_gap(copy, start, end)
    return Edit(start, end, edit.text)


def _free_insertions(insertions: Sequence[Edit], edits: Sequence[Edit]) -> list[Edit]:
    """Those that touch none of `edits`."""
    if not insertions:
        return []
    taken: set[int] = set()
    for start, end, _ in edits:
        taken.update(range(start, end + 1))
    return [insertion for insertion in insertions if insertion.start not in taken]


def _merged(edits: Sequence[Edit]) -> list[Edit]:
    """Of edits that overlap, the first one's text replaces all that they cover."""
    merged: list[Edit] = []
    for edit in sorted(edits):
        if merged and edit.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, edit.end))
        else:
            merged.append(edit)
    return merged


def follow(
    cased: str, others: Sequence[Edit], copy: str, matches: Sequence[Match], own: Sequence[Edit], recases: bool
) -> list[Edit]:
    """The copy's edits: the original's, as `separate_edits` gives them, and elsewhere its `own`.

    Without `recases`, the copy keeps its own case.
    """
    cased_copy, own_others = separate_edits(copy, own)
    shared_words = [Edit(start + shift, end + shift, cased[start:end]) for start, end, shift in matches]
    if recases:
        cased_copy = apply_edits(cased_copy, shared_words)
    edits = []
    for edit in others:
        moved = _moved(edit, cased, copy, matches)
        if moved:
            edits.append(moved)
    own_insertions, own_replacements = [], []
    for edit in own_others:
        if edit.start == edit.end:
            own_insertions.append(edit)
        else:
            own_replacements.append(edit)
    edits += _free_insertions(own_insertions, [*shared_words, *edits])
    # A copy's own replacement always holds, or a name that it spells differently would be left in.
    return compose(copy, case_edits(copy, cased_copy), _merged([*edits, *own_replacements]))
