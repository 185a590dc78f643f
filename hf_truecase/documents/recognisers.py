"""Speech recognisers' JSON. Most hold the text several times: whole, in segments and as timed words."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..text.edits import Timed
from .blocks import Copy, Segment, Slot, Text, Times, Word, join_turns, join_words
from .located_json import LocatedString

Json = dict[str, Any]
# Gives the texts of a file's top-level objects.
Reader = Callable[[Sequence[Json]], list[Text]]

_SEGMENT_LISTS = ("segments", "chunks", "transcription")
_WORD_LISTS = ("words", "result", "word_segments", "partial_result")
_VOSK_KEYS = {"text", "result", "partial", "partial_result", "alternatives", "confidence", "spk", "spk_frames"}


def _objects(holders: object, *path: str) -> list[Json]:
    """The objects at the end of `path`, through any lists on the way."""
    found = [item for item in (holders if isinstance(holders, list) else [holders]) if isinstance(item, dict)]
    return [item for holder in found for item in _objects(holder.get(path[0]), *path[1:])] if path else found


def _slots(holders: Iterable[Json], *keys: str) -> list[Slot]:
    """From each holder, the first of `keys` that is a string."""
    strings = ([value for key in keys if isinstance(value := holder.get(key), LocatedString)] for holder in holders)
    return [found[0].slot for found in strings if found]


def _times(holder: Json, per_second: int = 1) -> Times | None:
    pair = holder.get("timestamp") or [holder.get(key, holder.get(f"{key}_time")) for key in ("start", "end")]
    if offsets := _objects(holder, "offsets"):  # whisper.cpp's, in milliseconds.
        pair, per_second = [offsets[0].get("from"), offsets[0].get("to")], 1000
    try:
        begins, ends = (float(time) / per_second if per_second > 1 or isinstance(time, str) else time for time in pair)
        return (begins, ends) if math.isfinite(begins + ends) else None
    except (TypeError, ValueError, OverflowError):
        return None


def _words(entries: Iterable[Json], *keys: str, per_second: int = 1) -> list[Word]:
    return [
        Word(
            slot,
            _times(entry, per_second),
            entry.get("speaker") if entry.get("speaker") is not None else entry.get("channel"),
        )
        for entry in entries
        for slot in _slots([entry], *keys)
    ]


def _copy(slots: Iterable[Slot], of: range, gap: str = " ") -> Copy:
    return Copy(join_words([Word(slot, gap=gap) for slot in slots]), of)


def _whole(segments: Sequence[Segment], *copies: Iterable[Slot]) -> Text:
    return Text(segments, [_copy(slots, range(len(segments))) for slots in copies])


def _word_copies(holder: Json, of: range, are_timed: bool = True) -> list[Copy]:
    lists = (_words(_objects(holder, key), "word", "text") for key in _WORD_LISTS)
    copies = [
        Copy(join_words(words if are_timed else [Word(word.slot) for word in words]), of) for words in lists if words
    ]
    # whisper.cpp's tokens are parts of words, among its own marks such as `[_BEG_]`.
    tokens = [slot for slot in _slots(_objects(holder, "tokens"), "text") if not slot.text.startswith(("[_", "<|"))]
    return copies + [_copy(tokens, of, gap="")] * bool(tokens)


def _is_whisper(value: Json) -> bool:
    lists = [value[key] for key in _SEGMENT_LISTS if isinstance(value.get(key), list)]
    is_silent = [] in lists and ("text" in value or {"model", "transcription"} <= value.keys())
    has_words = "text" in value and any("start" in word and "word" in word for word in _objects(value, "words")[:1])
    return is_silent or has_words or any(_slots(_objects(segments), "text") for segments in lists)


def _is_segment(value: Json) -> bool:
    return isinstance(value.get("text"), str) and "start" in value and _times(value) is not None


def _read_whisper(documents: Sequence[Json]) -> list[Text]:
    """Whisper's own, WhisperX's, whisper.cpp's, OpenAI's and Transformers'; or faster-whisper's bare segments."""
    segments, copies = list[Segment](), list[Copy]()
    for document in documents:
        first = len(segments)
        held = next((found for key in _SEGMENT_LISTS if (found := _objects(document, key))), [])
        # Asked for word times, Transformers and whisper.cpp make each word a segment.
        are_words = len(held) > 1 and all(len(slot.text.split()) <= 1 for slot in _slots(held, "text"))
        for segment in held or [document]:
            own = _word_copies(segment, range(len(segments), len(segments) + 1))
            times = _times(segment) or next((copy.segment.times for copy in own), None)
            fields = document if _is_segment(document) and not held else {}
            slots = _slots([segment], "text")
            spoken = (
                [Timed(0, len(slot.text), *times) for slot in slots if slot.text.strip()] if are_words and times else []
            )
            token_ids = getattr(segment.get("tokens"), "span", None)
            segments.append(Segment(slots, fields, times, [(0, segment.get("speaker"))], spoken, token_ids))
            copies += own
        if held:
            whole = range(first, len(segments))
            copies += [_copy(_slots([document], "text"), whole), *_word_copies(document, whole)]
    return [Text(segments, copies)]


def is_vosk(value: Json) -> bool:
    return value.keys() <= _VOSK_KEYS and not value.keys().isdisjoint({"text", "partial", "alternatives"})


def _read_vosk(results: Sequence[Json]) -> list[Text]:
    """The final results are the segments. Partial results and lesser alternatives follow the one that they lead to."""
    segments, copies = list[Segment](), list[Copy]()
    for position, result in enumerate(results):
        best, *others = _objects(result, "alternatives") or [result]
        is_final = "text" in best or position == len(results) - 1
        leads_to = range(len(segments), len(segments) + 1)
        for hypothesis in (best, *others):
            copies += _word_copies(hypothesis, leads_to, is_chosen := hypothesis is best and is_final)
            copies += [] if is_chosen else [_copy(_slots([hypothesis], "text", "partial"), leads_to)]
        if is_final:
            words = _objects(best, "result")
            times = _times({"start": words[0].get("start"), "end": words[-1].get("end")}) if words else None
            segments.append(Segment(_slots([best], "text", "partial"), {}, times))
    return [Text(segments, copies)]


def _read_transcriber(document: Json) -> list[Text]:
    """The output of Vosk's `vosk-transcriber`."""
    segments = []
    for monologue in _objects(document, "monologues"):
        speaker = next((speaker.get("id") for speaker in _objects(monologue, "speaker")), None)
        segments += join_turns(word._replace(speaker=speaker) for word in _words(_objects(monologue, "terms"), "text"))
    lines = document["text"] if isinstance(document.get("text"), list) else [document.get("text")]
    return [_whole(segments, [line.slot for line in lines if isinstance(line, LocatedString)])]


def _aws_words(items: Iterable[Json], speakers: dict[str, object]) -> list[Word]:
    """A mark is an item of its own, with neither times nor, in older files, a speaker."""
    words: list[Word] = []
    for item in items:
        for slot in _slots([*_objects(item, "alternatives")[:1], item], "content"):
            speaker = (
                item.get("speaker_label") or speakers.get(str(item.get("start_time"))) or item.get("channel_label")
            )
            is_mark = item.get("type") == "punctuation" and words
            words.append(Word(slot, None, words[-1].speaker, "") if is_mark else Word(slot, _times(item), speaker))
    return words


def _in_time_order(lists: Iterable[Sequence[Word]]) -> list[Word]:
    """The words of several channels as one list. One without times stays behind the word before it."""
    keyed, begins = [], 0.0
    for words in lists:
        keyed += [(begins := word.times[0] if word.times else begins, word) for word in words]
    return [word for _, word in sorted(keyed, key=lambda entry: entry[0])]


def _read_aws(document: Json) -> list[Text]:
    results = document["results"]
    labelled = _objects(results, "speaker_labels", "segments", "items")
    speakers = {str(item.get("start_time")): item.get("speaker_label") for item in labelled}
    channels = _objects(results, "channel_labels", "channels")
    by_channel = _in_time_order(_aws_words(_objects(channel, "items"), speakers) for channel in channels)
    items, transcripts = (
        _aws_words(_objects(results, "items"), speakers),
        _slots(_objects(results, "transcripts"), "transcript"),
    )
    if not items and not by_channel:
        return [Text([Segment([slot]) for slot in transcripts])]
    copies = [transcripts, _slots(_objects(results, "audio_segments"), "transcript")]
    copies += [[word.slot for word in by_channel]] * bool(items)
    ranked = [_objects(segment, "alternatives") for segment in _objects(results, "segments")]
    for rank in range(max(map(len, ranked), default=0)):
        own = [alternatives[rank] for alternatives in ranked if rank < len(alternatives)]
        copies += [_slots(own, "transcript"), [word.slot for word in _aws_words(_objects(own, "items"), {})]]
    return [_whole(join_turns(items or by_channel), *copies)]


def _read_deepgram(document: Json) -> list[Text]:
    """Each channel is a text. Where words have a punctuated form too, that is the one to read."""

    def both_forms(entries: Sequence[Json]) -> list[list[Slot]]:
        return [
            _slots(entries, "punctuated_word", "word"),
            _slots((e for e in entries if _slots([e], "punctuated_word")), "word"),
        ]

    texts = []
    for number, channel in enumerate(_objects(document, "results", "channels")):
        utterances = [
            entry for entry in _objects(document, "results", "utterances") if entry.get("channel", 0) == number
        ]
        copies = [_slots(utterances, "transcript"), *both_forms(_objects(utterances, "words"))]
        paragraphs = [
            entry
            for entry in _objects(document, "results", "paragraphs", "paragraphs")
            if entry.get("channel", 0) == number
        ]
        copies.append(_slots(_objects(paragraphs, "sentences"), "text"))
        segments: list[Segment] = []
        for alternative in _objects(channel, "alternatives"):
            words, transcript = _objects(alternative, "words"), _slots([alternative], "transcript")
            forms = both_forms(words)
            if not segments:
                segments = join_turns(_words(words, "punctuated_word", "word")) or [Segment(transcript)]
                forms, transcript = forms[1:], transcript * bool(forms[0])
            copies += [transcript, *forms, _slots(_objects(alternative, "paragraphs"), "transcript")]
            copies.append(_slots(_objects(alternative, "paragraphs", "paragraphs", "sentences"), "text"))
        texts.append(_whole(segments, *copies))
    return texts + [
        Text([Segment([slot])]) for slot in _slots(_objects(document, "results", "paragraphs"), "transcript")
    ]


def _is_assembly(value: Json) -> bool:
    is_timed = any({"text", "start"} <= word.keys() for word in _objects(value, "words")[:1])
    return "text" in value and (is_timed or {"audio_url", "words"} <= value.keys())


def _read_assembly(document: Json) -> list[Text]:
    """AssemblyAI counts whole milliseconds."""
    entries, utterances = _objects(document, "words"), _objects(document, "utterances")
    per_second = 1000 if all(isinstance(entry.get("start"), int) for entry in entries) else 1
    if not (words := _words(entries, "text", per_second=per_second)):
        return [Text([Segment(_slots([document], "text"))])]
    by_utterance = _in_time_order(_words(_objects(utterance, "words"), "text") for utterance in utterances)
    wholes = [document], utterances, _objects(document, "sentiment_analysis_results")
    return [_whole(join_turns(words), *(_slots(part, "text") for part in wholes), [word.slot for word in by_utterance])]


def _each(read: Callable[[Json], list[Text]]) -> Reader:
    return lambda documents: [text for document in documents for text in read(document)]


_RECOGNISERS: list[tuple[Callable[[Json], object], Reader]] = [
    (_is_whisper, _read_whisper),
    (is_vosk, _read_vosk),
    (
        lambda value: (
            (isinstance(value.get("monologues"), list) and "schemaVersion" in value)
            or _objects(value, "monologues", "terms")
        ),
        _each(_read_transcriber),
    ),
    (lambda value: isinstance(value.get("results"), dict) and "transcripts" in value["results"], _each(_read_aws)),
    (lambda value: _objects(value, "results", "channels", "alternatives"), _each(_read_deepgram)),
    (lambda value: _is_assembly(value) and not _is_segment(value), _each(_read_assembly)),
    (lambda value: _is_segment(value) or _is_whisper(value), _read_whisper),
]


def find_reader(values: Sequence[object], is_text_named: bool) -> Reader | None:
    """The reader of the recogniser that wrote all of `values`. `--field text` leaves plain rows to be read as rows."""
    documents = _objects(list(values))
    if not values or len(documents) < len(values):
        return None
    if is_text_named and not any(
        _is_whisper(row) or (is_vosk(row) and len(row) > 1) or _is_assembly(row) for row in documents
    ):
        return None
    return next((read for fits, read in _RECOGNISERS if all(map(fits, documents))), None)
