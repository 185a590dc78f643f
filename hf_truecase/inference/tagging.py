"""Tagging whole texts, with our tagger or with any token-classification model."""

import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import torch

from ..api import get_truecaser
from ..errors import InputError
from ..models.featurisers import pad_rows
from ..models.letter_case import lower
from ..models.words import Span, align_pieces, first_pieces, joined_spans, word_spans
from ..text.casings import LOWER_CASE, TEST_CASINGS, TRUECASED
from ..text.doubt import settle_doubtful
from ..text.entities import Entity, TaggedText, named_entities, word_classes
from ..text.protected import readable_ranges
from ..text.tags import OUTSIDE, is_span_tag
from ..text.windows import Window, model_view, split_windows
from .batching import length_batches
from .loading import INPUT_TRUECASER_FOLDER, load_tagger, piece_limit
from .truecasing import Truecaser

_WINDOW_WORDS = 128
_MARGIN_SHARE = 8


class _Reading(NamedTuple):
    text_index: int
    window: Window
    view: str
    spans: list[Span]
    original: str


class Tagger:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        if not getattr(tokenizer, "is_fast", False):
            raise InputError(f"{model.name_or_path}: its tokenizer gives no offsets; it needs a tokenizer.json")
        self.model, self.tokenizer = model, tokenizer
        self.labels = [label for _, label in sorted(model.config.id2label.items())]
        self.marks_spans = OUTSIDE in self.labels or all(map(is_span_tag, self.labels))
        self._is_ours = model.config.model_type == "bert-with-truecaser"
        self._scenario = getattr(model.config, "casing_scenario", "cased")
        self._piece_limit = tokenizer.model_max_length if self._is_ours else piece_limit(model, tokenizer)

    @classmethod
    def load(cls, name: str | os.PathLike[str]) -> Self:
        return cls(*load_tagger(name))

    def __call__(self, texts: Sequence[str]) -> list[list[Entity]]:
        group = named_entities if self.marks_spans else word_classes
        return list(map(group, self.tag_words(texts, robust=True)))

    def tag_tokens(
        self, sentences: Sequence[Sequence[str]], robust: bool, originals: Sequence[Sequence[str]] | None = None
    ) -> list[list[str]]:
        """A tag for each of a corpus's own tokens: that of its first word."""
        texts = [" ".join(tokens) for tokens in sentences]
        results = []
        cased = [" ".join(tokens) for tokens in originals or sentences]
        for tokens, tagged in zip(sentences, self.tag_words(texts, robust, cased), strict=True):
            starts = [start for start, _ in tagged.words]
            firsts = [(bisect_left(starts, start), end) for start, end in joined_spans(tokens)]
            results.append([tagged.tags[i] if i < len(starts) and starts[i] < end else OUTSIDE for i, end in firsts])
        return results

    def tag_words(self, texts: Sequence[str], robust: bool, originals: Sequence[str] | None = None) -> list[TaggedText]:
        """`robust` truecases doubtful text for a model that leans on case. `originals` feed gold case vectors."""
        words = [[word for part in readable_ranges(text) for word in word_spans(text, *part)] for text in texts]
        readings = [
            reading
            for index, (text, original) in enumerate(zip(self.recase(texts, robust), originals or texts, strict=True))
            for reading in self._readings(index, text, original, words[index], range(len(words[index])), _WINDOW_WORDS)
        ]
        # A word for which the tokenizer has no piece keeps NaN.
        scores = [np.full((len(spans), len(self.labels)), np.nan, dtype=np.float32) for spans in words]
        for batch in length_batches([reading.view for reading in readings]):
            chosen = [readings[index] for index in batch]
            for reading, pieces, piece_scores in zip(chosen, *self._score_pieces(chosen), strict=True):
                seen, kept = reading.window
                for word, position in first_pieces(align_pieces(reading.spans, pieces)).items():
                    if seen[word] in kept:
                        scores[reading.text_index][seen[word]] = piece_scores[position]
        decoder = self.model.crf.decoder() if self._is_ours else None
        return [self._decode(*parts, decoder) for parts in zip(texts, words, scores, strict=True)]

    def recase(self, texts: Sequence[str], robust: bool) -> Sequence[str]:
        """Texts in the casing that the model is given."""
        casing = TEST_CASINGS.get(self._scenario)
        if casing == LOWER_CASE:
            return list(map(lower, texts))
        if casing == TRUECASED:
            return self._input_truecaser(list(map(lower, texts)))
        if robust and self._leans_on_case:
            return list(map(settle_doubtful, texts, get_truecaser()(texts)))
        return texts

    @cached_property
    def _input_truecaser(self) -> Truecaser:
        return Truecaser.load(self.model.name_or_path, subfolder=INPUT_TRUECASER_FOLDER)

    @cached_property
    def _leans_on_case(self) -> bool:
        if self._scenario != "cased":
            return False
        if self._is_ours:
            return self.model.config.case_vectors in ("none", "gold")
        return self.tokenizer.tokenize("The Paris") != self.tokenizer.tokenize("the paris")

    def _readings(
        self, index: int, text: str, original: str, words: Sequence[Span], part: range, size: int
    ) -> Iterator[_Reading]:
        """Windows over `part` of the words, halved until the model can read each whole."""
        for window in split_windows(part, size, size // _MARGIN_SHARE, range(len(words))):
            seen = words[window.seen.start : window.seen.stop]
            view, spans = model_view(text, seen)
            if size > 1 and not self._fits(view, len(seen)):
                yield from self._readings(index, text, original, words, window.kept, size // 2)
            else:
                true_case = view if original == text else model_view(original, seen)[0]
                yield _Reading(index, window, view, spans, true_case if len(true_case) == len(view) else view)

    def _fits(self, view: str, word_count: int) -> bool:
        room = self._piece_limit - self.tokenizer.num_special_tokens_to_add()
        return (view.isascii() and len(view) + word_count <= room) or len(
            self.tokenizer.tokenize(view, verbose=False)
        ) <= room

    @torch.inference_mode()
    def _score_pieces(self, readings: Sequence[_Reading]) -> tuple[list[list[Span]], np.ndarray]:
        """Each piece's offsets, and its scores for every tag."""
        options = {"original": [reading.original for reading in readings]} if self._is_ours else {}
        encoded = self.tokenizer(
            [reading.view for reading in readings],
            truncation=True,
            max_length=self._piece_limit,
            return_offsets_mapping=True,
            return_attention_mask=True,
            split_special_tokens=True,
            **options,
        )
        pieces = encoded.pop("offset_mapping")
        padding = {"input_ids": self.tokenizer.pad_token_id or 0}
        arrays = {name: pad_rows(rows, padding.get(name, 0)) for name, rows in encoded.items()}
        inputs = {name: torch.from_numpy(values).to(self.model.device) for name, values in arrays.items()}
        output = self.model(**inputs, decode=False) if self._is_ours else self.model(**inputs)
        return pieces, output.logits.float().cpu().numpy()

    def _decode(self, text: str, words: Sequence[Span], scores: np.ndarray, decoder: Any) -> TaggedText:
        """One path over the whole text, so that a window's edge cannot cut an entity."""
        is_read = ~np.isnan(scores[:, 0])
        scores = scores[is_read]
        if decoder:
            best, chances = decoder.best_tags(scores), decoder.marginals(scores)
        else:
            weights = np.exp(scores - scores.max(1, keepdims=True))
            best, chances = scores.argmax(1), weights / weights.sum(1, keepdims=True)
        read = [word for word, was_read in zip(words, is_read, strict=True) if was_read]
        return TaggedText(text, read, [self.labels[tag] for tag in best], chances[np.arange(len(best)), best].tolist())
