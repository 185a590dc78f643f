"""Whisper's JSON, and that of WhisperX, whisper.cpp, faster-whisper, OpenAI's verbose response and Transformers."""

from collections.abc import Sequence

from ...text.edits import Timed
from ..blocks import Copy, Segment, Text, Word, hold_own_spaces, join_words
from .common import Json, Recogniser, copy_of, join_pieces, objects, slots, times_of, words_of

OWN_TOKENS = ("[_", "<|")  # How whisper.cpp's own marks start, such as `[_BEG_]`.
_SEGMENT_LISTS = ("segments", "chunks", "transcription")
_WORD_LISTS = ("words", "result", "word_segments", "partial_result")


def word_copies(holder: Json, of: range, are_timed: bool = True) -> list[Copy]:
    """The lists that spell out a holder's text again, in words, tokens or characters."""
    copies = []
    for key in _WORD_LISTS:
        words = words_of(objects(holder, key), "word", "text")
        if not are_timed:
            words = [Word(word.slot) for word in words]
        if _are_pieces(words, holder):
            copies.append(Copy(join_pieces(words), of))
        elif words:
            copies.append(Copy(join_words(words), of))
    tokens = [slot for slot in slots(objects(holder, "tokens"), "text") if not slot.text.startswith(OWN_TOKENS)]
    for pieces in (tokens, slots(objects(holder, "chars"), "char")):
        if pieces:
            copies.append(copy_of(pieces, of, gap=""))
    return copies


def _are_pieces(words: Sequence[Word], holder: Json) -> bool:
    pieces = [word.slot.text for word in words]
    is_one_word = len(pieces) > 1 and "".join(pieces).strip() == str(holder.get("text")).strip()
    return is_one_word or hold_own_spaces(pieces)


def is_response(value: Json) -> bool:
    """Whether it is a whole recording's result."""
    lists = [value[key] for key in _SEGMENT_LISTS if isinstance(value.get(key), list)]
    is_silent = [] in lists and ("text" in value or {"model", "transcription"} <= value.keys())
    has_words = "text" in value and any("start" in word and "word" in word for word in objects(value, "words")[:1])
    return is_silent or has_words or any(slots(objects(segments), "text") for segments in lists)


def is_segment(value: Json) -> bool:
    """Whether it is one bare segment, as faster-whisper's are."""
    return isinstance(value.get("text"), str) and "start" in value and times_of(value) is not None


def _listed_segments(document: Json) -> list[Json]:
    for key in _SEGMENT_LISTS:
        entries = objects(document, key)
        if entries:
            return entries
    return []


def _segment(entry: Json, copies: Sequence[Copy], speaker: object, is_word: bool) -> Segment:
    times = times_of(entry)
    if times is None and copies:
        times = copies[0].segment.times
    parts = slots([entry], "text")
    word_times = []
    if is_word and times and parts and parts[0].text.strip():
        word_times.append(Timed(0, len(parts[0].text), *times))
    token_ids = getattr(entry.get("tokens"), "span", None)
    return Segment(parts, {}, times, [(0, speaker)], word_times, token_ids)


def _add_entries(entries: Sequence[Json], segments: list[Segment], copies: list[Copy]) -> None:
    # Asked for word times, Transformers and whisper.cpp make each word a segment.
    are_words = len(entries) > 1 and all(len(slot.text.split()) <= 1 for slot in slots(entries, "text"))
    # whisper.cpp's tinydiarize does not name speakers, but says where the next one starts.
    marks_turns = any(entry.get("speaker_turn_next") for entry in entries)
    turn = 0
    for entry in entries:
        own = word_copies(entry, range(len(segments), len(segments) + 1))
        speaker = turn if marks_turns else entry.get("speaker")
        segments.append(_segment(entry, own, speaker, are_words))
        copies += own
        if entry.get("speaker_turn_next"):
            turn += 1


def _read(documents: Sequence[Json]) -> list[Text]:
    segments: list[Segment] = []
    copies: list[Copy] = []
    for document in documents:
        entries = _listed_segments(document)
        if not entries:
            _add_entries([document], segments, copies)
            if is_segment(document):
                segments[-1].fields = document
            continue
        first = len(segments)
        characters = words_of(entries, "text")
        if all(len(character.slot.text) == 1 for character in characters) and _are_pieces(characters, document):
            segments.append(join_pieces(characters))
        else:
            _add_entries(entries, segments, copies)
        whole = range(first, len(segments))
        copies += [copy_of(slots([document], "text"), whole), *word_copies(document, whole)]
    return [Text(segments, copies)]


RESPONSES = Recogniser(is_response, _read)
SEGMENTS = Recogniser(lambda value: is_segment(value) or is_response(value), _read)
