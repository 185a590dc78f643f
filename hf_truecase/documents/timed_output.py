"""Rewriting a file, and then giving it as subtitles or as a transcript where that is asked for."""

import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import IO

from ..errors import InputError, located
from ..storage.reading import Source
from .base import Document, ReadOptions
from .blocks import Block, Text
from .conversion import Rewriting
from .registry import FORMATS, OUTPUT_FORMATS, binary_reader, find_format, names_format, read_text
from .subtitles.cues import Subtitles
from .subtitles.cutting import Cue, CueSize, cut_cues
from .subtitles.paragraphs import write_transcript
from .subtitles.timed_words import TimedWord, timed_words
from .subtitles.writing import SubtitleWriter

_HAS_CUES = ("srt", "vtt", "sbv", "ass", "ttml", "lrc", "timedtext")
_TIMED = (*_HAS_CUES, "json", "ctm", "whisper-tsv", "transcript")
_NO_TIMES = "it has no times, which subtitles and a transcript need"


def _own_cues(text: Text, words: Sequence[TimedWord], writer: SubtitleWriter) -> Iterator[Cue]:
    """The cues that the file has, with their lines."""
    for number, run in groupby(words, lambda word: word.segment):
        lines: list[list[TimedWord]] = []
        for word in run:
            if word.opens_line or not lines:
                lines.append([])
            lines[-1].append(word)
        begins, ends = text.segments[number].times or (lines[0][0].begins, lines[-1][-1].ends)
        cue = Cue(list(lines), begins, ends, writer.place_of(lines[0][0]))
        if ends <= begins:  # Its end is not known.
            cue.ends = max(lines[-1][-1].ends, begins + cue.reading_time)
        yield cue


@dataclass
class Converting(Rewriting):
    """Gives any timed file as SRT, WebVTT or a transcript.

    Attributes:
        to: One of `OUTPUT_FORMATS`. None leaves it to the output's suffix.
        resegments: Whether new cues are cut even for a file that has its own.
        size: The limits of a new cue.
        language: That of the words, where the user has named it.
    """

    to: str | None = None
    resegments: bool = False
    size: CueSize = field(default_factory=CueSize)
    language: str | None = None

    def __post_init__(self) -> None:
        self._wanted: str | None = None  # None while the file is only rewritten.
        self._rewritten = io.BytesIO()

    def _choose_output(self, form: str, input_suffix: str, suffix: str) -> str | None:
        by_suffix = {own: name for name, own in OUTPUT_FORMATS.items()}.get(suffix)
        if self.to:
            if names_format(suffix) and self.to != by_suffix:
                raise InputError(f"--to {self.to} cannot write a {suffix} file")
            return self.to
        if by_suffix and suffix != input_suffix and (form in _TIMED or self.resegments):
            return by_suffix
        if not self.resegments:
            return None
        if form in ("srt", "vtt") and (suffix == input_suffix or not names_format(suffix)):
            return form
        if suffix and suffix != ".srt":
            raise InputError("--resegment makes subtitles of it, so -o must name a file that ends in .srt or .vtt")
        return "srt"

    def read(self, source: Source, options: ReadOptions) -> Iterator[Block]:
        document = Document(source, source.name, options)
        form = find_format(document)
        self._wanted = self._choose_output(form.name, document.suffix, options.output_suffix)
        if self._wanted:
            document.options = replace(options, output_suffix="")
        yield from read_text(document, form)
        yield Block("")  # An empty file may still have a byte order mark to write.

    def convert(self, source: Source, blocks: Sequence[Block]) -> bytes:
        rewritten = super().convert(source, blocks)
        if not self._wanted:
            return rewritten
        self._rewritten.write(rewritten)
        return b""

    def run(
        self, source: Source, options: ReadOptions, output: IO[bytes], on_progress: Callable[[int], object]
    ) -> None:
        self._wanted, self._rewritten = None, io.BytesIO()
        try:
            if (self.to or self.resegments) and binary_reader(source, replace(options, output_suffix="")):
                raise InputError(_NO_TIMES)
            super().run(source, options, output, on_progress)
            if self._wanted:
                result = Source(io.BytesIO(self._rewritten.getvalue()), source.name, source.encoding)
                output.write(self._converted(result, replace(options, output_suffix="")))
        except InputError as error:
            raise located(error, source.name) from None

    def _converted(self, result: Source, options: ReadOptions) -> bytes:
        document, wanted = Document(result, result.name, options), self._wanted
        form = find_format(document).name
        if form == wanted != "text" and not self.resegments:
            return self._rewritten.getvalue()
        subtitles = Subtitles(document.whole(), form == "sbv") if form in ("srt", "vtt", "sbv") else None
        texts: list[Text] = []
        if subtitles:
            texts.append(subtitles.text)
        else:
            for block in read_text(document, FORMATS[form]):
                texts += block.texts
        words = [timed_words(text, self.language) for text in texts]
        if not any(words) and any(text.text.strip() for text in texts):
            raise InputError(_NO_TIMES)
        if wanted == "text":
            by_recording = groupby(zip(texts, words, strict=True), lambda pair: pair[0].recording)
            recordings = [[own for _, own in channels] for _, channels in by_recording]
            return write_transcript(recordings).encode("utf-8", "replace")
        writer = SubtitleWriter(wanted == "vtt", subtitles)
        if form in _HAS_CUES and not self.resegments:
            cues = sorted(_own_cues(texts[0], words[0], writer), key=lambda cue: cue.begins)
        else:
            cues = cut_cues(words, self.size, writer.place_of)
        written = writer.write(cues)
        return result.encode(written) if form == wanted else written.encode("utf-8", "replace")
