"""Google Cloud Speech-to-Text, v1 and v2, with the field names of its REST API or of its client libraries."""

from collections.abc import Sequence

from ..blocks import Copy, Segment, Text, Word, join_turns, join_words
from .common import Json, Recogniser, copy_of, first_value, in_seconds, objects, one_by_one, slots


def _recordings(document: Json) -> list[list[Json]]:
    """Each recording's results. An operation wraps its response, and a batch maps each file's address to its own."""
    responses = objects(document, "response") or [document]
    results = responses[0].get("results")
    if not isinstance(results, dict):
        return [objects(results)]
    recordings = []
    for file in objects(list(results.values())):
        inline = first_value(file, "inlineResult", "inline_result") or file
        recordings.append(objects(inline, "transcript", "results"))
    return recordings


def _matches(value: Json) -> bool:
    for results in _recordings(value):
        if slots(objects(results, "alternatives"), "transcript"):
            return True
    # A silent recording has no results.
    return "totalBilledTime" in value and value.keys() <= {"results", "totalBilledTime", "requestId"}


def _seconds(duration: object) -> object:
    """A protobuf `Duration`, such as `"1.500s"`."""
    if isinstance(duration, dict):
        parts = in_seconds(duration.get("seconds", 0), duration.get("nanos", 0))
        return parts and parts[0] + parts[1] / 1e9
    return duration.removesuffix("s") if isinstance(duration, str) else duration


def _words(alternative: Json) -> list[Word]:
    words = []
    for entry in objects(alternative, "words"):
        begins = first_value(entry, "startTime", "start_time", "startOffset", "start_offset") or 0
        ends = first_value(entry, "endTime", "end_time", "endOffset", "end_offset")
        # Client libraries write 0 and "" where there is no speaker.
        speaker = first_value(entry, "speakerLabel", "speaker_label") or first_value(entry, "speakerTag", "speaker_tag")
        for slot in slots([entry], "word"):
            words.append(Word(slot, in_seconds(_seconds(begins), _seconds(ends)), speaker or None))
    return words


def _read_transcripts(results: Sequence[Json]) -> Text:
    """For results that name no speakers: each one's best transcript is a segment."""
    segments: list[Segment] = []
    copies = []
    for result in results:
        best, *others = objects(result, "alternatives")
        own = range(len(segments), len(segments) + 1)
        timed = join_words(_words(best))
        channel = first_value(result, "channelTag", "channel_tag") or None
        segments.append(Segment(slots([best], "transcript"), {}, timed.times, [(0, channel)]))
        copies.append(Copy(timed, own))
        for other in others:
            copies += [copy_of(slots([other], "transcript"), own), copy_of(slots(objects(other, "words"), "word"), own)]
    return Text(segments, copies)


def _read_turns(results: Sequence[Json], words: Sequence[Word]) -> Text:
    """`words` are read, and all else in the results is a copy."""
    segments = join_turns(words)
    read = {word.slot for word in words}
    ranked = [objects(result, "alternatives") for result in results]
    copies = []
    for rank in range(max(map(len, ranked))):
        own = [alternatives[rank] for alternatives in ranked if rank < len(alternatives)]
        unread = [slot for slot in slots(objects(own, "words"), "word") if slot not in read]
        copies += [copy_of(slots(own, "transcript"), range(len(segments))), copy_of(unread, range(len(segments)))]
    return Text(segments, copies)


def _read(document: Json) -> list[Text]:
    texts = []
    for listed in _recordings(document):
        results = [result for result in listed if objects(result, "alternatives")]
        # In v1 only the last result has speakers, and it lists all the recording's words again.
        with_speakers = []
        for result in results:
            words = _words(objects(result, "alternatives")[0])
            if any(word.speaker for word in words):
                with_speakers += words
        texts.append(_read_turns(results, with_speakers) if with_speakers else _read_transcripts(results))
    return texts


GOOGLE = Recogniser(_matches, one_by_one(_read))
