"""AssemblyAI's transcript, which counts whole milliseconds."""

from ..blocks import Segment, Text, join_turns
from .common import Json, Recogniser, in_time_order, objects, one_by_one, slots, with_copies, words_of
from .whisper import is_segment


def has_words(value: Json) -> bool:
    """Whether it has a text, and a list of words as AssemblyAI writes it."""
    is_timed = any({"text", "start"} <= word.keys() for word in objects(value, "words")[:1])
    return "text" in value and (is_timed or {"audio_url", "words"} <= value.keys())


def _read(document: Json) -> list[Text]:
    entries = objects(document, "words")
    per_second = 1000 if all(isinstance(entry.get("start"), int) for entry in entries) else 1
    words = words_of(entries, "text", per_second=per_second)
    if not words:
        return [Text([Segment(slots([document], "text"))])]
    utterances = objects(document, "utterances")
    copies = []
    for holders in ([document], utterances, objects(document, "sentiment_analysis_results")):
        copies.append(slots(holders, "text"))
    by_utterance = in_time_order(words_of(objects(utterance, "words"), "text") for utterance in utterances)
    return [with_copies(join_turns(words), *copies, [word.slot for word in by_utterance])]


ASSEMBLYAI = Recogniser(lambda value: has_words(value) and not is_segment(value), one_by_one(_read))
