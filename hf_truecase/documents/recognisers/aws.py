"""Amazon Transcribe's JSON."""

from collections.abc import Iterable

from ..blocks import Segment, Slot, Text, Word, join_turns
from .common import Json, Recogniser, in_time_order, objects, one_by_one, slots, times_of, with_copies


def _words(items: Iterable[Json], speakers: dict[str, object]) -> list[Word]:
    """A mark is an item of its own, with neither times nor, in older files, a speaker."""
    words: list[Word] = []
    for item in items:
        for slot in slots([*objects(item, "alternatives")[:1], item], "content"):
            if item.get("type") == "punctuation" and words:
                words.append(Word(slot, None, words[-1].speaker, gap=""))
                continue
            speaker = item.get("speaker_label") or speakers.get(str(item.get("start_time")))
            words.append(Word(slot, times_of(item), speaker or item.get("channel_label")))
    return words


def _alternatives(results: Json) -> list[list[Slot]]:
    """For each rank, the segments' transcripts and their items."""
    ranked = [objects(segment, "alternatives") for segment in objects(results, "segments")]
    copies = []
    for rank in range(max(map(len, ranked), default=0)):
        own = [alternatives[rank] for alternatives in ranked if rank < len(alternatives)]
        copies.append(slots(own, "transcript"))
        copies.append([word.slot for word in _words(objects(own, "items"), {})])
    return copies


def _read(document: Json) -> list[Text]:
    results = document["results"]
    speakers = {}
    for item in objects(results, "speaker_labels", "segments", "items"):
        speakers[str(item.get("start_time"))] = item.get("speaker_label")
    channels = objects(results, "channel_labels", "channels")
    by_channel = in_time_order(_words(objects(channel, "items"), speakers) for channel in channels)
    items = _words(objects(results, "items"), speakers)
    transcripts = slots(objects(results, "transcripts"), "transcript")
    if not items and not by_channel:
        return [Text([Segment([slot]) for slot in transcripts])]
    copies = [transcripts, slots(objects(results, "audio_segments"), "transcript")]
    if items:
        copies.append([word.slot for word in by_channel])
    return [with_copies(join_turns(items or by_channel), *copies, *_alternatives(results))]


def _matches(value: Json) -> bool:
    return isinstance(value.get("results"), dict) and "transcripts" in value["results"]


AWS = Recogniser(_matches, one_by_one(_read))
