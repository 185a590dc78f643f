"""Google Cloud Speech-to-Text, v1 and v2, with the field names of its REST API or of its client libraries."""

from collections.abc import Sequence

from ..blocks import Copy, Segment, Text, Word, join_turns, join_words
from .common import Json, Recogniser, copy_of, first_value, in_seconds, objects, one_by_one, slots

_ALTERNATIVE_KEYS = {"transcript", "confidence", "words"}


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
        alternatives = objects(results, "alternatives")
        # IBM Watson's results look alike, but list their words again under other names.
        if slots(alternatives, "transcript") and all(own.keys() <= _ALTERNATIVE_KEYS for own in alternatives):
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


def _channel(result: Json) -> object:
    return first_value(result, "channelTag", "channel_tag") or None


def _read_transcripts(results: Sequence[Json]) -> Text:
    """Read the results of one channel that name no speakers. Each one's best transcript is a segment."""
    segments: list[Segment] = []
    copies = []
    last_end: object = 0
    for result in results:
        best, *others = objects(result, "alternatives")
        own = range(len(segments), len(segments) + 1)
        timed = join_words(_words(best))
        end = _seconds(first_value(result, "resultEndTime", "result_end_time", "resultEndOffset", "result_end_offset"))
        times = timed.times or in_seconds(last_end, end)  # Without words, a result starts where the last one ended.
        last_end = times[1] if times else last_end
        segments.append(Segment(slots([best], "transcript"), {}, times, [(0, _channel(result))]))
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


def _read_channel(results: Sequence[Json]) -> Text:
    """With speakers, a result may list all the recording's words so far, and then takes the place of those before."""
    with_speakers: list[Word] = []
    for result in results:
        words = _words(objects(result, "alternatives")[0])
        if any(word.speaker for word in words):
            first = with_speakers[0] if with_speakers else None
            is_same_word = first and first.slot.text == words[0].slot.text
            starts_again = first and first.times and first.times == words[0].times and is_same_word
            with_speakers = words if starts_again else with_speakers + words
    return _read_turns(results, with_speakers) if with_speakers else _read_transcripts(results)


def _read(document: Json) -> list[Text]:
    texts = []
    for recording, listed in enumerate(_recordings(document)):
        channels: dict[str, list[Json]] = {}
        for result in listed:
            if objects(result, "alternatives"):
                channels.setdefault(str(_channel(result)), []).append(result)
        if len(channels) > 1 and "None" in channels:  # A last result, with the words and speakers of all channels.
            channels = {"": [result for own in channels.values() for result in own]}
        for results in channels.values() or [[]]:
            texts.append(_read_channel(results))
            texts[-1].recording = recording
    return texts


GOOGLE = Recogniser(_matches, one_by_one(_read))
