"""AssemblyAI's transcript, which counts whole milliseconds."""

from ..blocks import Segment, Text, join_turns
from .common import Json, Recogniser, in_time_order, objects, one_by_one, slots, with_copies, words_of
from .whisper import is_segment


def has_words(value: Json) -> bool:
    """Whether it has a text, and a list of words as AssemblyAI writes it."""
    is_timed = any({"text", "start"} <= word.keys() for word in objects(value, "words")[:1])
    return "text" in value and (is_timed or {"audio_url", "words"} <= value.keys())


def _counts_milliseconds(value: Json) -> bool:
    return all(isinstance(entry.get("start"), int) for entry in objects(value, "words"))


def _matches(value: Json) -> bool:
    """Its lists of sentences and paragraphs look like Whisper's segments, but for their whole numbers."""
    return has_words(value) and (not is_segment(value) or ("confidence" in value and _counts_milliseconds(value)))


def _read(document: Json) -> list[Text]:
    entries = objects(document, "words")
    words = words_of(entries, "text", per_second=1000 if _counts_milliseconds(document) else 1)
    if not words:
        return [Text([Segment(slots([document], "text"))])]
    utterances = objects(document, "utterances")
    copies = []
    for holders in ([document], utterances, objects(document, "sentiment_analysis_results")):
        copies.append(slots(holders, "text"))
    by_utterance = in_time_order(words_of(objects(utterance, "words"), "text") for utterance in utterances)
    return [with_copies(join_turns(words), *copies, [word.slot for word in by_utterance])]


ASSEMBLYAI = Recogniser(_matches, one_by_one(_read))
