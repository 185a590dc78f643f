"""Tagging whole texts, with our tagger or with any token-classification model."""

import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from ..api import get_truecaser
from ..models.checkpoint_files import INPUT_TRUECASER_FOLDER
from ..models.featurisers import Features, pad_features
from ..models.letter_case import lower
from ..models.words import Span, align_pieces, first_pieces, joined_spans
from ..text.casings import LOWER_CASE, TEST_CASINGS, TRUECASED
from ..text.doubt import settle_doubtful
from ..text.entities import Entity, TaggedText, named_entities, word_classes
from ..text.protected import readable_words
from ..text.tags import OUTSIDE, continuation, is_span_scheme
from ..text.windows import model_view, split_windows
from .backends import open_runtime
from .batching import groups, length_batches, run_batches
from .runtime import TAGS, Runtime, labels_of
from .truecasing import Truecaser

_WINDOW_WORDS = 128
_MARGIN_SHARE = 8
# The odds at which a capital is added to a sentence that may be well cased. Chosen on CoNLL-2003 dev.
_CAUTION = 10.0
# A model's weights push Python's own data out of the processor's cache, so each stage does some texts in a row.
_PIECES_IN_A_TASK = 300
_WORDS_DECODED_TOGETHER = 1000


class TaggedToken(NamedTuple):
    """The tag of a token's first word, and the chance of each of its words' tags."""

    tag: str
    chances: Sequence[float]


@dataclass
class _Progress:
    """A text whose windows are being scored. A word for which the tokenizer has no piece keeps NaN."""

    index: int
    words: list[Span]
    scores: np.ndarray
    words_left: int

    @property
    def is_read(self) -> np.ndarray:
        return ~np.isnan(self.scores[:, 0])


class _Reading(NamedTuple):
    """A window's input. It answers for `word_count` words, and `first_pieces` has those of them that have a piece."""

    text: _Progress
    features: Features
    first_pieces: dict[int, int]
    word_count: int

    def length(self) -> int:
        return len(self.features["input_ids"])


class Tagger:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self.labels = labels_of(runtime.config)
        self.marks_spans = OUTSIDE in self.labels or is_span_scheme(self.labels)
        self._tokenizer: Any = runtime.tokenizer
        self._scenario = runtime.config.get("casing_scenario", "cased")

    @classmethod
    def load(cls, name: str | os.PathLike[str], backend: str | None = None, device: str = "cpu") -> Self:
        return cls(open_runtime(name, False, backend, device))

    def __call__(self, texts: Sequence[str], threads: int | None = None) -> list[list[Entity]]:
        group = named_entities if self.marks_spans else word_classes
        found = {index: group(tagged) for index, tagged in self._tag(texts, texts, True, threads)}
        return [found.get(index, []) for index in range(len(texts))]

    def tag_tokens(
        self, sentences: Sequence[Sequence[str]], robust: bool, originals: Sequence[Sequence[str]] | None = None
    ) -> list[list[TaggedToken]]:
        """For a corpus's own tokens."""
        texts, cased = ([" ".join(tokens) for tokens in rows] for rows in (sentences, originals or sentences))
        results = [[TaggedToken(OUTSIDE, ())] * len(tokens) for tokens in sentences]
        for index, tagged in self._tag(texts, cased, robust):
            starts = [start for start, _ in tagged.words]
            for position, span in enumerate(joined_spans(sentences[index])):
                first, end = (bisect_left(starts, offset) for offset in span)
                if first < end:
                    results[index][position] = TaggedToken(tagged.tags[first], tagged.scores[first:end])
        return results

    def _tag(
        self, texts: Sequence[str], originals: Sequence[str], robust: bool, threads: int | None = None
    ) -> Iterator[tuple[int, TaggedText]]:
        """Each text that has words, with its index, in any order. `originals` feed gold case vectors."""

        def readings() -> Iterator[_Reading]:
            for index, text in enumerate(self.recase(texts, robust, threads)):
                words = readable_words(text)
                scores = np.full((len(words), len(self.labels)), np.nan, dtype=np.float32)
                progress = _Progress(index, words, scores, len(words))
                yield from self._readings(progress, text, originals[index], range(len(words)), _WINDOW_WORDS)

        def scored() -> Iterator[_Progress]:
            batching = length_batches if self.runtime.batch_room else groups
            batches = batching(readings(), _Reading.length, self.runtime.batch_room or _PIECES_IN_A_TASK)
            for reading, piece_scores in run_batches(self._score, batches, self.runtime.threads or threads):
                progress = reading.text
                progress.scores[list(reading.first_pieces)] = piece_scores[list(reading.first_pieces.values())]
                progress.words_left -= reading.word_count
                if not progress.words_left:
                    yield progress

        for group in groups(scored(), lambda progress: len(progress.words), _WORDS_DECODED_TOGETHER):
            for batch in length_batches(group, lambda progress: len(progress.words), 4 * _WORDS_DECODED_TOGETHER):
                for progress, answers in zip(batch, self._decode(batch), strict=True):
                    yield progress.index, self._label(texts[progress.index], progress, *answers)

    def recase(self, texts: Sequence[str], robust: bool, threads: int | None = None) -> Sequence[str]:
        """Texts in the casing that the model is given. `robust` truecases doubtful text if the model leans on case."""
        casing = TEST_CASINGS.get(self._scenario)
        if casing == LOWER_CASE or self.runtime.lowercases:
            return list(map(lower, texts))
        if casing == TRUECASED:
            return self._input_truecaser(list(map(lower, texts)), threads=threads)
        if robust and self._leans_on_case:
            truecasers = get_truecaser(), Truecaser(get_truecaser().runtime, _CAUTION)
            return list(map(settle_doubtful, texts, *(truecaser(texts, threads=threads) for truecaser in truecasers)))
        return texts

    @cached_property
    def _input_truecaser(self) -> Truecaser:
        return Truecaser.load(self.runtime.name, subfolder=INPUT_TRUECASER_FOLDER)

    @cached_property
    def _leans_on_case(self) -> bool:
        if self._scenario != "cased":
            return False
        if self.runtime.featuriser:
            return self.runtime.config["case_vectors"] in ("none", "gold")
        return self._tokenizer.encode("The Paris").ids != self._tokenizer.encode("the paris").ids

    def _readings(self, progress: _Progress, text: str, original: str, part: range, size: int) -> Iterator[_Reading]:
        """Windows over `part` of the words, halved until the model can read each whole."""
        for seen, kept in split_windows(part, size, size // _MARGIN_SHARE, range(len(progress.words))):
            words = progress.words[seen.start : seen.stop]
            view, spans = model_view(text, words)
            encoding = self._tokenizer.encode(view)
            if size > 1 and encoding.overflowing:
                yield from self._readings(progress, text, original, kept, size // 2)
                continue
            pieces = encoding.offsets
            features = {"input_ids": encoding.ids, "attention_mask": encoding.attention_mask}
            if featuriser := self.runtime.featuriser:
                true_case = model_view(original, words)[0] if featuriser.reads_true_case else view
                features |= featuriser(view, spans, pieces, true_case if len(true_case) == len(view) else view)
            else:
                features["token_type_ids"] = encoding.type_ids
            firsts = first_pieces(align_pieces(spans, pieces)).items()
            yield _Reading(progress, features, {seen[word]: at for word, at in firsts if seen[word] in kept}, len(kept))

    def _score(self, readings: list[_Reading]) -> list[np.ndarray]:
        rows = [reading.features for reading in readings]
        batches = [pad_features(rows)] if self.runtime.batch_room else [pad_features([row]) for row in rows]
        return [scores for batch in batches for scores in self.runtime.run(TAGS, batch)]

    def _decode(self, texts: Sequence[_Progress]) -> list[tuple[np.ndarray, np.ndarray]]:
        """The best tags and every tag's chance. One path runs over a whole text, so no window cuts an entity."""
        rows = [text.scores[text.is_read] for text in texts]
        if self.runtime.decoder:
            return self.runtime.decoder.decode(rows)
        weights = (np.exp(row - row.max(1, keepdims=True)) for row in rows)
        return [(row.argmax(1), row / row.sum(1, keepdims=True)) for row in weights]

    def _label(self, text: str, progress: _Progress, best: np.ndarray, chances: np.ndarray) -> TaggedText:
        answers = zip(best.tolist(), chances[np.arange(len(best)), best].tolist(), strict=True)
        kept, tags, sureness = list[Span](), list[str](), list[float]()
        for word, was_read in zip(progress.words, progress.is_read.tolist(), strict=True):
            if was_read:
                tag, chance = next(answers)
                label = self.labels[tag]
            elif kept and kept[-1][1] == word[0]:  # Another model's piece can run over several of our words.
                label = continuation(tags[-1])
            else:
                continue
            kept.append(word)
            tags.append(label)
            sureness.append(chance)
        return TaggedText(text, kept, tags, sureness)
