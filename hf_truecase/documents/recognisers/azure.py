"""Azure AI Speech: batch and fast transcriptions, and the results of its SDK and of its API for short audio."""

from collections.abc import Sequence

from ..blocks import Copy, Segment, Slot, Text, Times, Word, join_words
from .common import Json, Recogniser, copy_of, first_value, in_seconds, objects, one_by_one, slots

_TICKS_PER_SECOND = 10**7
_TIME_KEYS = (
    ("offsetInTicks", "durationInTicks", _TICKS_PER_SECOND),
    ("Offset", "Duration", _TICKS_PER_SECOND),
    ("offsetMilliseconds", "durationMilliseconds", 1000),
)
# The forms of one hypothesis. The first that it has is the one to read.
_FORMS = ("display", "Display", "DisplayText", "text", "itn", "ITN", "maskedITN", "MaskedITN")
# The words just as they were said. They stay so, unless there is no other form.
_SPOKEN_FORMS = ("lexical", "Lexical")
_WORD_LISTS = ("displayWords", "DisplayWords", "words", "Words")


def _times(entry: Json) -> Times | None:
    for offset, duration, per_second in _TIME_KEYS:
        found = in_seconds(entry.get(offset), entry.get(duration), per_second)
        if found:
            return found[0], round(found[0] + found[1], 3)
    return None


def _word_copies(hypothesis: Json, of: range, are_timed: bool) -> list[Copy]:
    copies = []
    for key in _WORD_LISTS:
        words = []
        for entry in objects(hypothesis, key):
            for slot in slots([entry], "displayText", "DisplayText", "word", "Word", "text"):
                words.append(Word(slot, _times(entry) if are_timed else None))
        if words:
            copies.append(Copy(join_words(words), of))
    return copies


def _has_written_form(hypothesis: Json) -> bool:
    return bool(slots([hypothesis], *_FORMS))


def _written_forms(hypothesis: Json) -> list[Slot]:
    forms = _FORMS if _has_written_form(hypothesis) else _SPOKEN_FORMS
    return [slot for form in forms for slot in slots([hypothesis], form)]


def _read_phrases(phrases: Sequence[Json], combined: Sequence[Json] = ()) -> Text:
    segments: list[Segment] = []
    copies = []
    for phrase in phrases:
        own = range(len(segments), len(segments) + 1)
        forms = []
        for rank, hypothesis in enumerate([*objects(phrase, "nBest"), *objects(phrase, "NBest"), phrase]):
            forms += _written_forms(hypothesis)
            copies += _word_copies(hypothesis, own, are_timed=rank == 0)
        speaker = first_value(phrase, "speaker", "SpeakerId")
        segments.append(Segment(forms[:1], {}, _times(phrase), [(0, speaker)]))
        copies += [copy_of([slot], own) for slot in forms[1:]]
    for form in _FORMS if any(_has_written_form(channel) for channel in combined) else (*_FORMS, *_SPOKEN_FORMS):
        copies.append(copy_of(slots(combined, form), range(len(segments))))
    return Text(segments, copies)


def _read_transcription(document: Json) -> list[Text]:
    """Each channel is a text."""
    phrases = objects(first_value(document, "recognizedPhrases", "phrases"))
    combined = objects(first_value(document, "combinedRecognizedPhrases", "combinedPhrases"))
    if not phrases:
        return [_read_phrases([channel]) for channel in combined]
    channels: dict[str, tuple[list[Json], list[Json]]] = {}
    for side, entries in enumerate((phrases, combined)):
        for entry in entries:
            channels.setdefault(str(entry.get("channel") or 0), ([], []))[side].append(entry)
    return [_read_phrases(*channel) for channel in channels.values()]


def _is_transcription(value: Json) -> bool:
    return not value.keys().isdisjoint({"recognizedPhrases", "combinedRecognizedPhrases", "combinedPhrases"})


TRANSCRIPTION = Recogniser(_is_transcription, one_by_one(_read_transcription))
PHRASES = Recogniser(lambda value: "RecognitionStatus" in value, lambda phrases: [_read_phrases(phrases)])
