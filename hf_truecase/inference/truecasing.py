"""Restoring the case of whole texts."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import torch

from ..models.featurisers import PAD_ID, pad_features
from ..models.letter_case import apply_case, lower
from ..models.words import Span
from ..text.casings import copy_case
from ..text.prose import prose_runs
from ..text.protected import Protected, protected_spans
from ..text.terms import Terms
from ..text.windows import model_view, split_windows
from .batching import length_batches
from .loading import load_truecaser

_WINDOW_WORDS, _MARGIN_WORDS = 200, 20


class _Reading(NamedTuple):
    """A window as the model reads it, and the words to take from it: where each is in the text and in the view."""

    text_index: int
    view: str
    words: list[tuple[Span, Span]]


def _readings(text_index: int, text: str, protected: Sequence[Protected]) -> Iterator[_Reading]:
    for words, stand_ins in prose_runs(text, protected):
        for seen, kept in split_windows(range(len(words)), _WINDOW_WORDS, _MARGIN_WORDS):
            view, spans = model_view(text, words[seen.start : seen.stop])
            pairs = [(words[index], spans[index - seen.start]) for index in kept if words[index] not in stand_ins]
            yield _Reading(text_index, view, pairs)


class Truecaser:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model = model
        self.featuriser = tokenizer.featuriser

    @classmethod
    def load(cls, name: str, **options: Any) -> Self:
        return cls(*load_truecaser(name, **options))

    def __call__(self, texts: Sequence[str], keep_case: bool = False, terms: Terms | None = None) -> list[str]:
        protected = [list(protected_spans(text)) for text in texts]
        readings = [reading for index, text in enumerate(texts) for reading in _readings(index, text, protected[index])]
        results = [list(text) for text in texts]
        for batch in length_batches([reading.view for reading in readings]):
            chosen = [readings[index] for index in batch]
            for (index, view, words), cased in zip(
                chosen, self._restore([reading.view for reading in chosen]), strict=True
            ):
                for (start, end), (view_start, view_end) in words:
                    typed, word = texts[index][start:end], cased[view_start:view_end]
                    if not (keep_case and typed != typed.lower()):
                        results[index][start:end] = (
                            word if typed == view[view_start:view_end] else copy_case(word, typed)
                        )
        for text, spans, result in zip(texts, protected, results, strict=True) if terms else ():
            for start, end, spelling in terms.find(text, spans):  # type: ignore[union-attr]
                result[start:end] = copy_case(spelling, text[start:end])
        return ["".join(result) for result in results]

    @torch.inference_mode()
    def _restore(self, views: Sequence[str]) -> list[str]:
        # The input's own case is dropped even for a model that could read it, so that every casing gives one result.
        arrays = pad_features([self.featuriser(lower(view)) for view in views])
        inputs = {name: torch.from_numpy(values).to(self.model.device) for name, values in arrays.items()}
        capitals = self.model(**inputs, attention_mask=inputs["input_ids"] != PAD_ID).logits.argmax(-1).tolist()
        return [apply_case(view, row[: len(view)]) for view, row in zip(views, capitals, strict=True)]
