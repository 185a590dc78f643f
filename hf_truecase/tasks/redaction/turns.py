"""Cutting passages into speakers' turns, and joining the turns of one conversation into one text.

Every format comes out the same way here, so a call is read alike as subtitles, as lines of text or as a table.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ...identifiers.labels import label_kind
from ...languages.en.label_words import BACKCHANNEL, ROLES
from ...languages.speakers import speaker_labels
from ...models.words import Span
from ...text.edits import Passage, Role
from ...text.finds import NEW_TURN, Find

# The label of a turn that is itself a speaker's name, as `Anna` is in `Anna: hello`.
SPEAKER_LABEL = "who"
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_ONLY_BACKCHANNEL = re.compile(rf"(?i)(?:[\s,.!?…>-]++|(?:{BACKCHANNEL})(?![\w'’])){{1,12}}")


class Turn(NamedTuple):
    """A stretch of a passage that one speaker says, or the label that names that speaker."""

    start: int
    end: int
    label: str
    is_speaker_label: bool = False


def turns_of(passage: Passage) -> list[Turn]:
    """Cut a passage where its speaker changes. A label such as `Password:` names no speaker, and stays in its turn."""
    text = passage.text
    labels: dict[int, int] = {}
    if passage.role is Role.PROSE and ":" in text:
        for start, name_end, end in speaker_labels(text):
            if label_kind(text[start:name_end]) is None or text[start:name_end].lower() in ROLES:
                labels[start] = end
    turns = []
    for start, end in pairwise(sorted({0, *passage.turns, *labels, len(text)})):
        if start in labels and labels[start] <= end:
            turns.append(Turn(start, len(text[start : labels[start]].rstrip(": \t")) + start, SPEAKER_LABEL, True))
            start = labels[start]
        turns.append(Turn(start, end, passage.label))
    return turns


class Line(NamedTuple):
    """A line of a conversation. `passage` is the number of the passage in which it starts at `start`."""

    passage: int
    start: int
    text: str
    opens_turn: bool


def lines_of(number: int, passage: Passage, turns: Sequence[Turn]) -> Iterator[Line]:
    """Give the lines that are said in a passage. A listener's `mhm` is left out, so that digits join across it."""
    for turn in turns:
        opens_turn = True
        for line in _LINE.finditer(passage.text, turn.start, turn.end) if not turn.is_speaker_label else ():
            if not _ONLY_BACKCHANNEL.fullmatch(line[0]):
                yield Line(number, line.start(), line[0], opens_turn)
                opens_turn = False


class RunningText:
    """Lines as one text, with the way back to their passages. With `are_words`, each line is a word of a sentence."""

    def __init__(self, lines: Sequence[Line], are_words: bool) -> None:
        self.lines = lines
        gaps = [" " if are_words else NEW_TURN if line.opens_turn else "\n" for line in lines]
        self.text = "".join(gap + line.text for gap, line in zip(gaps, lines, strict=True))[1:]
        self.starts = list(accumulate((len(line.text) + 1 for line in lines), initial=0))

    def _spans(self, find: Find) -> Iterator[tuple[Line, Span]]:
        for index in range(bisect_right(self.starts, find.start) - 1, bisect_right(self.starts, find.end - 1)):
            line, offset = self.lines[index], self.starts[index]
            start, end = max(find.start - offset, 0), min(find.end - offset, len(line.text))
            if any(map(str.isalnum, line.text[start:end])):
                yield line, (start, end)

    def parts_of(self, find: Find) -> list[tuple[int, Find]]:
        """Return the part of a find that lies in each line, with the number of that line's passage."""
        spans = list(self._spans(find))
        whole = " ".join(self.text[find.start : find.end].split()) if len(spans) > 1 else ""
        parts = []
        for line, (start, end) in spans:
            if end == len(line.text) and line is not spans[-1][0]:  # The line keeps its own punctuation.
                end = len(line.text.rstrip(".,?!"))
            parts.append((line.passage, find._replace(start=line.start + start, end=line.start + end, whole=whole)))
        return parts
