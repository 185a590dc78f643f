"""ElevenLabs Scribe's transcript, whose list of words also holds spaces, and sounds such as laughter."""

from ..blocks import Text, Word, join_turns
from .common import Json, Recogniser, objects, one_by_one, slots, times_of, with_copies

_TYPES = ("word", "spacing", "audio_event")


def _is_transcript(value: Json) -> bool:
    words = objects(value, "words")
    return (
        "language_code" in value
        and "text" in value
        and bool(words)
        and all(word.get("type") in _TYPES for word in words)
    )


def _channels(document: Json) -> list[Json]:
    """A recording of several channels has a transcript for each."""
    return objects(document, "transcripts") or [document]


def _read_channel(transcript: Json) -> Text:
    entries = objects(transcript, "words")
    gap = "" if any(entry["type"] == "spacing" for entry in entries) else " "
    words: list[Word] = []
    for entry in entries:
        for slot in slots([entry], "text"):
            if entry["type"] == "spacing":
                words.append(Word(slot, None, words[-1].speaker if words else entry.get("speaker_id"), gap))
            else:
                words.append(Word(slot, times_of(entry), entry.get("speaker_id"), gap))
    return with_copies(join_turns(words), slots([transcript], "text"))


ELEVENLABS = Recogniser(
    lambda value: all(map(_is_transcript, _channels(value))),
    one_by_one(lambda document: list(map(_read_channel, _channels(document)))),
)
