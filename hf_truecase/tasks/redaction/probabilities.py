"""Each word's probability of every tag, in a way that an edit elsewhere in a long text cannot sway."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np

from ...models.words import Span
from ..tagger import Tagger

_TOKEN = re.compile(r"\S+")
_USUAL_CHUNK, _LEAST_CHUNK, _MARGIN = 48, 24, 10  # In tokens.
_REMEMBERED_CHUNKS = 20_000


class WordProbabilities(NamedTuple):
    """`best` has the tags of the best path [words], and `probabilities` each tag's probability [words, tags]."""

    words: list[Span]
    best: np.ndarray
    probabilities: np.ndarray


class _Chunk(NamedTuple):
    """The model reads the text in `seen`, and its answers are used for the words that start in `kept`."""

    seen: Span
    kept: Span


def _chunks(text: str) -> Iterator[_Chunk]:
    """The words themselves say where a text is cut, so the cuts stay when a name becomes a placeholder."""
    tokens = list(_TOKEN.finditer(text))
    cuts = [0]
    for index in range(_LEAST_CHUNK, len(tokens) - _LEAST_CHUNK):
        pair = f"{tokens[index - 1][0]} {tokens[index][0]}".lower()
        if index - cuts[-1] >= _LEAST_CHUNK and crc32(pair.encode(errors="replace")) % _USUAL_CHUNK == 0:
            cuts.append(index)
    for first, stop in pairwise([*cuts, len(tokens)] if tokens else []):
        seen = tokens[max(first - _MARGIN, 0)].start(), tokens[min(stop + _MARGIN, len(tokens)) - 1].end()
        yield _Chunk(seen, (tokens[first].start(), tokens[stop - 1].end()))


class ProbabilityReader:
    """It remembers its latest answers, as redaction reads a text again after each change."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._known: dict[str, WordProbabilities] = {}
        self._nothing = WordProbabilities([], np.zeros(0, int), np.zeros((0, len(tagger.labels)), np.float32))

    def forget(self) -> None:
        self._known = {}

    def _answers(self, pieces: Sequence[str]) -> dict[str, WordProbabilities]:
        known = self._known
        answers = {piece: known.get(piece, self._nothing) for piece in pieces}
        unread = [piece for piece in answers if piece not in known]
        for scored, best, probabilities in self._tagger.decode(unread, robust=True):
            words = [word for word, is_read in zip(scored.words, scored.is_read, strict=True) if is_read]
            answers[unread[scored.index]] = WordProbabilities(words, best.copy(), probabilities.astype(np.float32))
        if len(known) > _REMEMBERED_CHUNKS:
            self.forget()
        self._known.update(answers)
        return answers

    def read(self, texts: Sequence[str]) -> list[WordProbabilities]:
        chunks = [list(_chunks(text)) for text in texts]
        pieces = []
        for text, own in zip(texts, chunks, strict=True):
            pieces += [text[slice(*chunk.seen)] for chunk in own]
        answers = self._answers(pieces)
        results = []
        for text, own in zip(texts, chunks, strict=True):
            words: list[Span] = []
            best, probabilities = [self._nothing.best], [self._nothing.probabilities]
            for (offset, seen_end), (low, high) in own:
                answer = answers[text[offset:seen_end]]
                kept = [index for index, (start, _) in enumerate(answer.words) if low <= start + offset < high]
                words += [(answer.words[index][0] + offset, answer.words[index][1] + offset) for index in kept]
                best.append(answer.best[kept])
                probabilities.append(answer.probabilities[kept])
            results.append(WordProbabilities(words, np.concatenate(best), np.concatenate(probabilities)))
        return results
