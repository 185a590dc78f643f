"""Punctuated speech, for scoring a punctuator: running text, or a word and its mark on each line."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from ..errors import InputError, LineError, located
from ..models.words import joined_spans
from ..storage.reading import read_lines
from ..text.edits import Passage, Timed
from ..text.marks import MARKS, mark_of, mark_of_label, written_words
from .sentences import Lines, Sentence

_CLITIC = re.compile(r"(?i)['’](?:s|m|d|re|ve|ll)|n['’]t")


@dataclass
class Transcript(Sentence):
    """`tokens` are words without their marks, and `tags` the marks. Times and speakers go by a word's index."""

    times: dict[int, tuple[float, float]] = field(default_factory=dict)
    turns: list[int] = field(default_factory=list)

    @classmethod
    def from_text(cls, text: str, genre: str = "") -> "Transcript":
        words = written_words(text)
        return cls([word.word for word in words], [MARKS[mark_of(word.after)] for word in words], genre)

    def marks_by_offset(self) -> dict[int, int]:
        """Each word's mark, as an index in `MARKS`, by where the word ends in `passage`."""
        ends = [end for _, end in joined_spans(self.tokens)]
        return dict(zip(ends, map(MARKS.index, self.tags), strict=True))

    def passage(self) -> Passage:
        spans = joined_spans(self.tokens)
        times = [Timed(*spans[index], *seconds) for index, seconds in self.times.items()]
        return Passage(" ".join(self.tokens), [spans[index][0] for index in self.turns], times)


def _from_rows(rows: Lines, genre: str) -> Transcript:
    """The columns are the word, its mark or label, and optionally its start, its end and its speaker."""
    transcript, last_speaker = Transcript([], [], genre), None
    for number, line in rows:
        word, label, start, end, speaker, *_ = map(str.strip, [*line.split("\t"), *[""] * 4])
        mark = mark_of_label(label)
        if mark is None:
            raise LineError(number, f"{label!r} is not a mark such as , or COMMA")
        tokens, tags, word = transcript.tokens, transcript.tags, "".join(word.split())
        if tokens and (not word or _CLITIC.fullmatch(word)):  # IWSLT splits clitics off, and has some empty words.
            tokens[-1] += word
            if word or MARKS[mark]:
                tags[-1] = MARKS[mark]
        elif word:
            try:
                if start and end and math.isfinite(float(start) + float(end)):
                    transcript.times[len(tokens)] = float(start), float(end)
            except ValueError:
                raise LineError(number, "the third and fourth columns are not times in seconds") from None
            if last_speaker not in (None, speaker):
                transcript.turns.append(len(tokens))
            last_speaker = speaker
            tokens.append(word)
            tags.append(MARKS[mark])
    return transcript


def _read(lines: Lines, genre: str) -> Iterator[Transcript]:
    filled = [line for _, line in lines if line.strip()]
    if 2 * sum(" " not in line.partition("\t")[0].strip() and "\t" in line for line in filled) <= len(filled):
        yield from (Transcript.from_text(line, genre) for line in filled)
        return
    for is_filled, rows in groupby(lines, lambda row: bool(row[1].strip())):
        if is_filled:
            yield _from_rows(list(rows), genre)


def read_transcripts(path: str | Path) -> list[Transcript]:
    """Each line of running text is one. In columns, an empty line ends one."""
    try:
        transcripts = list(_read(list(enumerate(read_lines(path), 1)), Path(path).name.split(".")[0]))
    except InputError as error:
        raise located(error, path) from None
    if not any(tag for transcript in transcripts for tag in transcript.tags):
        raise InputError(f"{path}: holds no punctuated text")
    return [transcript for transcript in transcripts if transcript.tokens]
