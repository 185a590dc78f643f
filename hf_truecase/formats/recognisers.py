"""Speech recognisers' output: Whisper's JSON and TSV, and Vosk's JSON."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from ..errors import LineError
from ..models.letter_case import lower
from ..models.words import word_spans
from ..text.casings import copy_case, is_cased
from .located_json import LocatedString
from .passage import Passage, Segment, Slot
from .source import without_line_end

WHISPER_HEADER = re.compile(r"start\tend\ttext\s*")

_SEGMENT_LISTS = ("segments", "chunks", "transcription")
_VOSK_KEYS = {"text", "result", "partial", "partial_result", "alternatives", "confidence", "spk", "spk_frames"}
_WORD_LISTS = ("words", "result", "word_segments")


def _letters(text: str) -> str:
    return "".join(filter(is_cased, lower(text))).replace("ς", "σ")


def _follow(cased: str, text: str) -> str:
    """`text` with the case of `cased`, wherever their words agree."""
    if _letters(cased) == _letters(text):
        return copy_case(cased, text)
    theirs, spans = [cased[start:end] for start, end in word_spans(cased)], word_spans(text)
    matcher = SequenceMatcher(
        None, list(map(lower, theirs)), [lower(text[start:end]) for start, end in spans], len(spans) > 2000
    )
    result = list(text)
    for first, second, size in matcher.get_matching_blocks():
        for word, (start, end) in zip(theirs[first : first + size], spans[second : second + size], strict=True):
            result[start:end] = word
    return "".join(result)


@dataclass
class _Copy:
    """Text that the file holds a second time: that of the segments `of`."""

    slots: list[Slot]
    of: range

    @property
    def text(self) -> str:
        return " ".join(slot.text for slot in self.slots)


@dataclass
class Transcript(Passage):
    """Segments with their copies: the whole text, the timed words and other hypotheses."""

    copies: Sequence[_Copy] = ()

    def _differing(self) -> list[int]:
        """Copies with words of their own. They are truecased too, and then follow the segments where they can."""
        originals = ("".join(self.segments[index].text for index in copy.of) for copy in self.copies)
        return [i for i, original in enumerate(originals) if _letters(original) != _letters(self.copies[i].text)]

    @property
    def texts(self) -> list[str]:
        return [self.text, *(self.copies[index].text for index in self._differing())]

    def cased_slots(self, cased: Sequence[str]) -> Iterator[tuple[Slot, str]]:
        yield from super().cased_slots(cased)
        own, starts = dict(zip(self._differing(), cased[1:], strict=True)), self._starts()
        for index, copy in enumerate(self.copies):
            original = cased[0][starts[copy.of.start] : starts[copy.of.stop]]
            text, position = _follow(original, own.get(index, copy.text)), 0
            for slot in copy.slots:
                yield slot, text[position : position + len(slot.text)]
                position += len(slot.text) + 1


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _slots(holders: Sequence[dict[str, Any]], *keys: str) -> list[Slot]:
    return [value.slot for holder in holders for key in keys if isinstance(value := holder.get(key), LocatedString)]


def _word_copies(holder: dict[str, Any], of: range) -> list[_Copy]:
    lists = (_objects(holder.get(key)) for key in (*_WORD_LISTS, "partial_result"))
    return [_Copy(slots, of) for words in lists if (slots := _slots(words, "word", "text"))]


def _times(segment: dict[str, Any]) -> tuple[float, float] | None:
    words, offsets = _objects(segment.get("result")), segment.get("offsets")
    times = segment.get("timestamp") or [segment.get("start"), segment.get("end")]
    if words:
        times = [words[0].get("start"), words[-1].get("end")]
    elif isinstance(offsets, dict) and all(isinstance(offsets.get(key), int) for key in ("from", "to")):
        times = [offsets["from"] / 1000, offsets["to"] / 1000]  # whisper.cpp counts milliseconds.
    is_pair = isinstance(times, list) and len(times) == 2 and all(isinstance(time, (int, float)) for time in times)
    return (times[0], times[1]) if is_pair else None


def is_whisper(value: Any) -> bool:
    return isinstance(value, dict) and any(
        isinstance(value.get(key), list)
        and (_slots(_objects(value[key]), "text") or (not value[key] and "text" in value))
        for key in _SEGMENT_LISTS
    )


def is_vosk(value: Any) -> bool:
    return (
        isinstance(value, dict)
        and value.keys() <= _VOSK_KEYS
        and bool(value.keys() & {"text", "partial", "alternatives"})
    )


def read_whisper(source: str, documents: Sequence[dict[str, Any]]) -> Passage:
    segments: list[Segment] = []
    copies = []
    for document in documents:
        first = len(segments)
        held = next((found for key in _SEGMENT_LISTS if (found := _objects(document.get(key)))), [])
        for segment in held or [document]:
            copies += _word_copies(segment, range(len(segments), len(segments) + 1))
            segments.append(Segment(_slots([segment], "text"), times=_times(segment)))
        if held:
            whole = range(first, len(segments))
            copies += [_Copy(_slots([document], "text"), whole), *_word_copies(document, whole)]
    return Transcript(source, segments, copies)


def read_vosk(source: str, results: Sequence[dict[str, Any]]) -> Passage:
    """The final results are the segments. Partial results and lesser alternatives follow the one that they lead to."""
    segments: list[Segment] = []
    copies = []
    for position, result in enumerate(results):
        best, *others = _objects(result.get("alternatives")) or [result]
        is_final = "text" in best or position == len(results) - 1
        leads_to = range(len(segments), len(segments) + 1)
        for hypothesis in (best, *others):
            copies += _word_copies(hypothesis, leads_to)
            if hypothesis is not best or not is_final:
                copies.append(_Copy(_slots([hypothesis], "text", "partial"), leads_to))
        if is_final:
            segments.append(Segment(_slots([best], "text") or _slots([best], "partial"), times=_times(best)))
    return Transcript(source, segments, copies)


def read_whisper_tsv(lines: Sequence[str]) -> Passage:
    """Whisper writes no quoting, and counts milliseconds."""
    segments, offset = [], 0
    for number, line in enumerate(lines, 1):
        content = without_line_end(line)
        if content.strip() and not WHISPER_HEADER.fullmatch(content):
            start, end, text, *_ = [*content.split("\t", 2), "", ""]
            try:
                times = tuple(float(time) if "." in time else int(time) / 1000 for time in (start, end))
            except (ValueError, OverflowError):
                raise LineError(number, "expected a start, an end and the text, with tabs between them") from None
            slot = Slot(offset + len(content) - len(text), offset + len(content), text)
            segments.append(Segment([slot], times=(times[0], times[1])))
        offset += len(line)
    return Passage("".join(lines), segments)
