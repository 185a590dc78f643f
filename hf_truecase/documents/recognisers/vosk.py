"""Vosk's results, and the output of its `vosk-transcriber`."""

from collections.abc import Sequence

from ..blocks import Copy, Segment, Text, join_turns
from .common import (
    Json,
    Recogniser,
    copy_of,
    in_seconds,
    listed_slots,
    objects,
    one_by_one,
    slots,
    with_copies,
    words_of,
)
from .whisper import word_copies

_KEYS = {"text", "result", "partial", "partial_result", "alternatives", "confidence", "spk", "spk_frames"}


def _is_result(value: Json) -> bool:
    return value.keys() <= _KEYS and not value.keys().isdisjoint({"text", "partial", "alternatives"})


def _read_results(results: Sequence[Json]) -> list[Text]:
    """The final results are the segments. Partial results and lesser alternatives follow the one that they lead to."""
    segments: list[Segment] = []
    copies: list[Copy] = []
    for position, result in enumerate(results):
        best, *others = objects(result, "alternatives") or [result]
        is_final = "text" in best or position == len(results) - 1
        leads_to = range(len(segments), len(segments) + 1)
        for hypothesis in (best, *others):
            is_chosen = hypothesis is best and is_final
            copies += word_copies(hypothesis, leads_to, is_chosen)
            if not is_chosen:
                copies.append(copy_of(slots([hypothesis], "text", "partial"), leads_to))
        if is_final:
            words = objects(best, "result")
            times = in_seconds(words[0].get("start"), words[-1].get("end")) if words else None
            segments.append(Segment(slots([best], "text", "partial"), {}, times))
    return [Text(segments, copies)]


def _is_transcript(value: Json) -> bool:
    has_version = isinstance(value.get("monologues"), list) and "schemaVersion" in value
    return has_version or bool(objects(value, "monologues", "terms"))


def _read_transcript(document: Json) -> list[Text]:
    segments = []
    for monologue in objects(document, "monologues"):
        speakers = objects(monologue, "speaker")
        speaker = speakers[0].get("id") if speakers else None
        words = words_of(objects(monologue, "terms"), "text")
        segments += join_turns(word._replace(speaker=speaker) for word in words)
    return [with_copies(segments, listed_slots(document.get("text")))]


RESULTS = Recogniser(_is_result, _read_results)
TRANSCRIBER = Recogniser(_is_transcript, one_by_one(_read_transcript))
