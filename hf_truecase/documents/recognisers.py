"""Speech recognisers' JSON: Whisper's and Vosk's."""

from collections.abc import Sequence
from typing import Any

from .blocks import Block, Copy, Segment, Slot, Text, Word, join_words
from .located_json import LocatedString

_SEGMENT_LISTS = ("segments", "chunks", "transcription")
_VOSK_KEYS = {"text", "result", "partial", "partial_result", "alternatives", "confidence", "spk", "spk_frames"}
_WORD_LISTS = ("words", "result", "word_segments")


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _slots(holders: Sequence[dict[str, Any]], *keys: str) -> list[Slot]:
    return [value.slot for holder in holders for key in keys if isinstance(value := holder.get(key), LocatedString)]


def _copy(slots: Sequence[Slot], of: range) -> Copy:
    return Copy(Segment([part for slot in slots for part in (slot, " ")]), of)


def _word_copies(holder: dict[str, Any], of: range) -> list[Copy]:
    lists = (_objects(holder.get(key)) for key in (*_WORD_LISTS, "partial_result"))
    timed = ([Word(slot, _times(word)) for word in words for slot in _slots([word], "word", "text")] for words in lists)
    return [Copy(join_words(words), of) for words in timed if words]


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
    keys = value.keys() if isinstance(value, dict) else set()
    return keys <= _VOSK_KEYS and not keys.isdisjoint({"text", "partial", "alternatives"})


def read_whisper(source: str, documents: Sequence[dict[str, Any]]) -> Block:
    segments: list[Segment] = []
    copies = []
    for document in documents:
        first = len(segments)
        held = next((found for key in _SEGMENT_LISTS if (found := _objects(document.get(key)))), [])
        for segment in held or [document]:
            copies += _word_copies(segment, range(len(segments), len(segments) + 1))
            segments.append(Segment(_slots([segment], "text"), {}, _times(segment), [(0, segment.get("speaker"))]))
        if held:
            whole = range(first, len(segments))
            copies += [_copy(_slots([document], "text"), whole), *_word_copies(document, whole)]
    return Block(source, [Text(segments, copies)])


def read_vosk(source: str, results: Sequence[dict[str, Any]]) -> Block:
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
                copies.append(_copy(_slots([hypothesis], "text", "partial"), leads_to))
        if is_final:
            segments.append(Segment(_slots([best], "text") or _slots([best], "partial"), times=_times(best)))
    return Block(source, [Text(segments, copies)])
