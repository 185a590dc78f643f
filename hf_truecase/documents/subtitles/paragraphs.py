"""Timed words as a transcript to read."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from .timed_words import TimedWord, opens_turn, sentences

_PAUSE_BETWEEN_PARAGRAPHS = 2.0  # In seconds.
_PARAGRAPH_WORDS = 100


def _up_to_pauses(sentence: Sequence[TimedWord]) -> Iterator[Sequence[TimedWord]]:
    first = 0
    for index, (word, following) in enumerate(pairwise(sentence), 1):
        if following.begins - word.ends >= _PAUSE_BETWEEN_PARAGRAPHS:
            yield sentence[first:index]
            first = index
    yield sentence[first:]


def _paragraphs(texts: Sequence[Sequence[TimedWord]]) -> Iterator[list[TimedWord]]:
    """One starts with another speaker, after a long pause, or with the first sentence past its length."""
    spoken = []
    for channel, words in enumerate(texts):
        for sentence in sentences(words):
            # Another channel may speak in a long pause within a sentence.
            parts = _up_to_pauses(sentence) if len(texts) > 1 else [sentence]
            spoken += [(part, channel) for part in parts]
    if len(texts) > 1:
        spoken.sort(key=lambda entry: entry[0][0].begins)
    paragraph: list[TimedWord] = []
    last_channel = 0
    for sentence, channel in spoken:
        if paragraph:
            is_turn = channel != last_channel or opens_turn(sentence[0], paragraph[-1])
            is_after_pause = sentence[0].begins - paragraph[-1].ends >= _PAUSE_BETWEEN_PARAGRAPHS
            if is_turn or is_after_pause or len(paragraph) >= _PARAGRAPH_WORDS:
                yield paragraph
                paragraph = []
        paragraph += sentence
        last_channel = channel
    if paragraph:
        yield paragraph


def write_transcript(recordings: Sequence[Sequence[Sequence[TimedWord]]]) -> str:
    """Write the words of each recording's channels as paragraphs. Each speaker's first has a label."""
    written, speaker = [], None
    for paragraph in chain.from_iterable(map(_paragraphs, recordings)):
        text = " ".join(word.text for word in paragraph)
        if paragraph[0].speaker not in (None, speaker):
            speaker = paragraph[0].speaker
            text = f"{speaker}: {text}"
        written.append(text + "\n")
    return "\n".join(written)
