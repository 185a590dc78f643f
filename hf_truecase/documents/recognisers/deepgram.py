"""Deepgram's response for a prerecorded file. Each channel is a text."""

from collections.abc import Sequence

from ..blocks import Segment, Slot, Text, join_turns
from .common import Json, Recogniser, objects, one_by_one, slots, with_copies, words_of


def _both_forms(words: Sequence[Json]) -> list[list[Slot]]:
    """The forms to read, which are the punctuated ones where there are any; and the bare forms beside those."""
    punctuated = [word for word in words if slots([word], "punctuated_word")]
    return [slots(words, "punctuated_word", "word"), slots(punctuated, "word")]


def _of_channel(entries: Sequence[Json], number: int) -> list[Json]:
    return [entry for entry in entries if entry.get("channel", 0) == number]


def _read_channel(results: Json, channel: Json, number: int) -> Text:
    utterances = _of_channel(objects(results, "utterances"), number)
    paragraphs = _of_channel(objects(results, "paragraphs", "paragraphs"), number)
    copies = [slots(utterances, "transcript"), *_both_forms(objects(utterances, "words"))]
    copies.append(slots(objects(paragraphs, "sentences"), "text"))
    segments: list[Segment] = []
    for alternative in objects(channel, "alternatives"):
        words = objects(alternative, "words")
        transcript = slots([alternative], "transcript")
        read_forms, bare_forms = _both_forms(words)
        if segments:
            copies += [transcript, read_forms, bare_forms]
        elif read_forms:
            segments = join_turns(words_of(words, "punctuated_word", "word"))
            copies += [transcript, bare_forms]
        else:
            segments = [Segment(transcript)]
        copies.append(slots(objects(alternative, "paragraphs"), "transcript"))
        copies.append(slots(objects(alternative, "paragraphs", "paragraphs", "sentences"), "text"))
    return with_copies(segments, *copies)


def _read(document: Json) -> list[Text]:
    texts = []
    for results in objects(document, "results"):
        for number, channel in enumerate(objects(results, "channels")):
            texts.append(_read_channel(results, channel, number))
        for slot in slots(objects(results, "paragraphs"), "transcript"):
            texts.append(Text([Segment([slot])]))
    return texts


DEEPGRAM = Recogniser(lambda value: objects(value, "results", "channels", "alternatives"), one_by_one(_read))
