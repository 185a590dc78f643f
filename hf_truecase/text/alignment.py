"""Making a second copy of a text follow the first, wherever their words agree."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ..models.letter_case import lower
from ..models.words import Span, word_spans
from .edits import Edit, apply_edits, combine_edits, separate_edits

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
            if len(pair := tuple(words[starts[side] + step : starts[side] + step + 2])) == 2:
                seen[side].setdefault(pair, starts[side] + step)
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
                yield from ((left + block.a + step, right + block.b + step) for step in range(block.size))
        left, right = ends


def _words(text: str, start: int, end: int) -> tuple[list[Span], list[str]]:
    spans = [span for span in word_spans(text, start, end) if text[span[0]].isalnum()]
    return spans, [lower(text[slice(*span)]).replace("ς", "σ") for span in spans]


def match_words(original: str, start: int, end: int, copy: str) -> tuple[list[Match], bool]:
    """The words that `original[start:end]` and `copy` share, and whether the copy has others."""
    (spans, words), (copy_spans, copy_words) = _words(original, start, end), _words(copy, 0, len(copy))
    matches = [Match(*spans[left], copy_spans[right][0] - spans[left][0]) for left, right in _align(words, copy_words)]
    return matches, len(matches) < len(copy_words)


def _moved(edit: Edit, original: str, copy: str, matches: Sequence[Match]) -> Edit | None:
    """The same edit in the copy. It may reach past its words, as for the `%` of `12%`, if the copy agrees that far."""
    last = bisect_left(matches, edit.end, key=lambda match: match.start) - 1
    first = bisect_right(matches, edit.start, key=lambda match: match.end)
    if last < 0 or (edit.start < edit.end and first > last):
        return None
    tail, end = original[matches[last].end : edit.end], min(matches[last].end, edit.end) + matches[last].shift
    end += len(tail) * copy.startswith(tail, end)
    if edit.start == edit.end:
        return None if any(map(str.isalnum, tail)) or copy[end : end + 1].strip() else Edit(end, end, edit.text)
    head = original[edit.start : matches[first].start]
    start = max(matches[first].start, edit.start) + matches[first].shift
    return Edit(start - len(head) * copy.endswith(head, 0, start), end, edit.text)


def follow(
    cased: str, others: Sequence[Edit], copy: str, matches: Sequence[Match], own: Sequence[Edit], recases: bool = True
) -> list[Edit]:
    """The copy's edits: the original's, as `separate_edits` gives them, and elsewhere its `own`.

    Without `recases`, the copy keeps its own case.
    """
    own_case, own_others = separate_edits(copy, own)
    words = [Edit(start + shift, end + shift, cased[start:end]) for start, end, shift in matches]
    moved = [edit for edit in (_moved(edit, cased, copy, matches) for edit in others) if edit]
    marks = [edit for edit in own_others if edit.start == edit.end]
    taken = {offset for start, end, _ in (*words, *moved) for offset in range(start, end + 1)} if marks else ()
    moved += (edit for edit in marks if edit.start not in taken)
    # A copy's own replacement always holds, or a name that it spells differently would be left in.
    edits: list[Edit] = []
    for edit in sorted([*moved, *(edit for edit in own_others if edit.start < edit.end)]):
        if edits and edit.start < edits[-1].end:
            edits[-1] = edits[-1]._replace(end=max(edits[-1].end, edit.end))
        else:
            edits.append(edit)
    return combine_edits(apply_edits(own_case, words) if recases else own_case, edits)
