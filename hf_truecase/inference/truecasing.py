"""Restoring the case of whole texts."""

import os
from collections.abc import Iterator, Sequence
from typing import Self

from ..models.words import word_spans
from ..text.casings import copy_case
from ..text.edits import Edit, overlay
from ..text.prose import find_prose
from ..text.protected import protected_spans
from ..text.terms import Terms
from ..text.windows import WordWindow, word_windows
from .backends import open_runtime
from .batching import length_batches, run_batches
from .runtime import Runtime
from .window_casing import case_by_characters, case_by_words

_WINDOW_WORDS, _MARGIN_WORDS = 200, 20

# A window, with the index of its text.
_Reading = tuple[int, WordWindow]


def _keep_capitals(typed: str, cased: str) -> str:
    words = ((start, typed[start:end]) for start, end in word_spans(typed))
    return overlay(cased, ((start, word) for start, word in words if word != word.lower()))


def _spell_terms(terms: Terms, typed: str, cased: str) -> str:
    found = terms.find(typed, list(protected_spans(typed)))
    return overlay(cased, ((start, copy_case(spelling, typed[start:end])) for start, end, spelling in found))


class Truecaser:
    def __init__(self, runtime: Runtime, caution: float = 1.0) -> None:
        """A capital must be `caution` times as likely as lower case."""
        self.runtime, self.caution = runtime, caution
        self._case = case_by_words if runtime.config["encoder_type"] == "word" else case_by_characters

    @classmethod
    def load(
        cls, name: str | os.PathLike[str], backend: str | None = None, device: str = "cpu", subfolder: str = ""
    ) -> Self:
        return cls(open_runtime(name, True, backend, device, subfolder))

    def __call__(
        self, texts: Sequence[str], keep_case: bool = False, terms: Terms | None = None, threads: int | None = None
    ) -> list[str]:
        """The input's own case is dropped even for a model that could read it, so every casing gives one result."""
        restored: list[list[Edit]] = [[] for _ in texts]
        hidden: dict[int, list[Edit]] = {}

        def readings() -> Iterator[_Reading]:
            for index, text in enumerate(texts):
                prose = find_prose(text, list(protected_spans(text)))
                if prose.hidden:
                    hidden[index] = prose.hidden
                for start, end in prose.runs:
                    for window in word_windows(prose.text, start, end, _WINDOW_WORDS, _MARGIN_WORDS):
                        yield index, window

        batches = length_batches(readings(), lambda reading: len(reading[1].parts) // 2, self.runtime.batch_room)
        for (index, window), cased in run_batches(self._restore, batches, self.runtime.threads or threads):
            restored[index].append((window.start, cased))
        results = list(map(overlay, texts, restored))
        for index, edits in hidden.items():
            results[index] = overlay(results[index], edits)
        if keep_case:
            results = list(map(_keep_capitals, texts, results))
        return [_spell_terms(terms, *pair) for pair in zip(texts, results, strict=True)] if terms else results

    def _restore(self, readings: list[_Reading]) -> list[str]:
        windows = [window for _, window in readings]
        self._case(self.runtime, windows, self.caution)
        return ["".join(parts[kept]) for parts, kept, _ in windows]
