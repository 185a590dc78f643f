"""Restoring the case of whole texts."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

from ..models.words import word_spans
from ..runtime.backend import length_batches, run_batches
from ..runtime.checkpoints import DEFAULT_TRUECASER, ModelName
from ..runtime.loading import open_truecaser
from ..runtime.truecasers import CaseModel
from ..storage.reading import read_lines
from ..text.casings import copy_case
from ..text.edits import Edit, Passage, apply_edits
from ..text.prose import find_prose
from ..text.protected import protected_spans
from ..text.terms import Terms
from ..text.windows import TextWindow, text_windows
from .base import EditingTask

Words = Iterable[str] | str | os.PathLike[str] | Terms | None

_WINDOW_WORDS, _MARGIN_WORDS = 200, 20


def load_terms(words: Words) -> Terms:
    """Terms from a list, or from the file that a string or a path names."""
    if isinstance(words, (str, os.PathLike)):
        words = read_lines(os.fspath(words))
    return words if isinstance(words, Terms) else Terms(() if words is None else words)


@dataclass
class Truecaser(EditingTask):
    """Restores case, and changes nothing else. Make one with `from_pretrained`, and call it on a text or a list."""

    model: CaseModel
    keep_case: bool = False
    terms: Terms = field(default_factory=Terms)
    min_odds: float = 1.0  # How many times as likely as lower case a capital must be.
    threads: int | None = None

    @classmethod
    def from_pretrained(
        cls,
        model: ModelName = DEFAULT_TRUECASER,
        *,
        keep_case: bool = False,
        words: Words = None,
        backend: str | None = None,
        device: str = "cpu",
    ) -> Self:
        """
        Args:
            model: A bundled name, a folder or a Hub id.
            keep_case: Leave words that already hold a capital as they are.
            words: Terms that are always spelled as given: a list, or the path of a file with one on each line.
            backend: `"onnx"` or `"torch"`. By default ONNX Runtime on a CPU, if the model has an export.
            device: A torch device, such as `"cuda"`.
        """
        return cls(terms=load_terms(words), model=open_truecaser(model, backend, device), keep_case=keep_case)

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        return [[Edit(0, len(cased), cased)] for cased in self.answers(passages)]

    def answers(self, passages: Sequence[Passage]) -> list[str]:
        """The input's own case is dropped even for a model that could read it, so every casing gives one result."""
        restored: list[list[Edit]] = [[] for _ in passages]
        hidden: list[list[Edit]] = []

        def windows() -> Iterator[tuple[int, TextWindow]]:
            for index, passage in enumerate(passages):
                prose = find_prose(passage.text, list(protected_spans(passage.text)), passage.turns)
                hidden.append(prose.hidden)
                for start, end in prose.runs:
                    for window in text_windows(prose.text, start, end, _WINDOW_WORDS, _MARGIN_WORDS):
                        yield index, window

        batches = length_batches(windows(), lambda entry: len(entry[1].parts) // 2, self.model.backend.batch_room)
        for (index, window), cased in run_batches(self._restore, batches, self.model.backend.threads(self.threads)):
            restored[index].append(Edit(window.start, window.start + len(cased), cased))
        return list(map(self._finish, (passage.text for passage in passages), restored, hidden))

    def _restore(self, batch: list[tuple[int, TextWindow]]) -> list[str]:
        windows = [window for _, window in batch]
        self.model.restore(windows, self.min_odds)
        return ["".join(parts[kept]) for parts, kept, _ in windows]

    def _finish(self, typed: str, restored: list[Edit], hidden: list[Edit]) -> str:
        if self.keep_case:
            words = (Edit(start, end, typed[start:end]) for start, end in word_spans(typed))
            hidden += (word for word in words if word.text != word.text.lower())
        cased = apply_edits(apply_edits(typed, restored), hidden) if hidden else apply_edits(typed, restored)
        if not self.terms:
            return cased
        found = self.terms.find(typed, list(protected_spans(typed)))
        return apply_edits(cased, (Edit(start, end, copy_case(term, typed[start:end])) for start, end, term in found))
