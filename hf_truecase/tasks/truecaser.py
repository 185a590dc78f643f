"""Restoring the case of whole texts."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Self

from ..errors import InputError
from ..models.letter_case import lower
from ..models.words import Span, word_spans
from ..runtime.backend import length_batches, run_batches
from ..runtime.checkpoints import DEFAULT_TRUECASER, ModelName, pinned
from ..runtime.loading import open_truecaser
from ..runtime.truecasers import CaseModel
from ..storage.reading import read_lines
from ..text.casings import HEADLINE, PROSE, STYLES, copy_case
from ..text.conventions import apply_conventions
from ..text.edits import Edit, Passage, apply_edits
from ..text.prose import find_prose
from ..text.protected import protected_spans
from ..text.terms import Terms
from ..text.windows import TextWindow, text_windows
from .base import EditingTask
from .hints import hinted

Words = Iterable[str] | str | os.PathLike[str] | Terms | None

_WINDOW_WORDS, _MARGIN_WORDS = 200, 20
_KEPT_IN_ANY_STYLE = ("blob", "code", "markup", "address", "placeholder", "unit")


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
    style: str = PROSE
    only_caps: bool = False  # Leave the lines that are not wholly in capitals as they are.
    hints: Terms = field(default_factory=Terms)

    def __post_init__(self) -> None:
        if self.style not in STYLES:
            raise InputError(f"style must be one of {', '.join(STYLES)}, not {self.style!r}")

    @classmethod
    def from_pretrained(
        cls,
        model: ModelName = DEFAULT_TRUECASER,
        *,
        keep_case: bool = False,
        words: Words = None,
        backend: str | None = None,
        device: str = "cpu",
        style: str = PROSE,
        hints: Words = None,
        revision: str | None = None,
        token: str | bool | None = None,
        cache_dir: ModelName | None = None,
    ) -> Self:
        """
        Args:
            model: A bundled name, a folder or a Hub id.
            keep_case: Leave words that already hold a capital as they are.
            words: Terms that are always spelled as given: a list, or the path of a file with one on each line.
            backend: `"onnx"` or `"torch"`. By default ONNX Runtime on a CPU, if the model has an export.
            device: A torch device, such as `"cuda"`.
            style: `"prose"`, `"name"`, `"address"` or `"title"`.
            hints: Spellings to prefer where the context agrees, given as `words` are.
            revision: A Hub model's branch, tag or commit. `token` and `cache_dir` are as in Transformers too.
        """
        certain, likely = load_terms(words), load_terms(hints)
        opened = open_truecaser(pinned(model, revision, token, cache_dir), backend, device)
        return cls(opened, keep_case, certain, style=style, hints=likely)

    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        return [[Edit(0, len(cased), cased)] for cased in self.answers(passages)]

    def answers(self, passages: Sequence[Passage]) -> list[str]:
        styles = [passage.style or self.style for passage in passages]
        readable = {
            index: passage if style == PROSE else _line_by_line(passage.text)
            for index, (passage, style) in enumerate(zip(passages, styles, strict=True))
            if style in (PROSE, HEADLINE)
        }
        read = dict(zip(readable, self._read(list(readable.values())), strict=True))
        answers = []
        for index, (passage, style) in enumerate(zip(passages, styles, strict=True)):
            cased = read[index] if style == PROSE else self._styled(passage.text, style, read.get(index))
            answers.append(self._finish(passage.text, cased, style == PROSE))
        return answers

    def _read(self, passages: Sequence[Passage]) -> list[str]:
        """The input's own case is dropped even for a model that could read it, so every casing gives one result."""
        restored: list[list[Edit]] = [[] for _ in passages]
        unread: list[tuple[list[Edit], list[Span]]] = []

        def windows() -> Iterator[tuple[int, TextWindow]]:
            for index, passage in enumerate(passages):
                prose = find_prose(passage.text, list(protected_spans(passage.text)), passage.turns)
                unread.append((prose.hidden, prose.masked))
                for start, end in prose.runs:
                    for window in text_windows(prose.text, start, end, _WINDOW_WORDS, _MARGIN_WORDS):
                        yield index, window

        def restore(batch: list[tuple[int, TextWindow]]) -> list[str]:
            self.model.restore([window for _, window in batch], self.min_odds)
            return ["".join(parts[kept]) for _, (parts, kept, _) in batch]

        batches = length_batches(windows(), lambda entry: len(entry[1].parts) // 2, self.model.backend.batch_room)
        for (index, window), cased in run_batches(restore, batches, self.model.backend.threads(self.threads)):
            restored[index].append(Edit(window.start, window.start + len(cased), cased))
        return [
            self._put_back(passage.text, edits, *parts)
            for passage, edits, parts in zip(passages, restored, unread, strict=True)
        ]

    def _put_back(self, typed: str, restored: list[Edit], hidden: list[Edit], masked: list[Span]) -> str:
        cased = apply_conventions(apply_edits(typed, restored), self.model.featuriser.counts)
        if masked:
            cased = apply_edits(
                cased, [Edit(start, end, copy_case(cased[start], typed[start:end])) for start, end in masked]
            )
        return apply_edits(cased, hidden) if hidden else cased

    def _styled(self, text: str, style: str, as_prose: str | None) -> str:
        from ..text.styles import apply_style, with_acronyms  # Here, to keep it out of every command's start-up.

        cased = apply_style(text, style, self.model.featuriser.counts)
        if as_prose is not None:
            cased = with_acronyms(cased, as_prose)
        kept = (span for span in protected_spans(text) if span.kind in _KEPT_IN_ANY_STYLE)
        return apply_edits(cased, (Edit(start, end, text[start:end]) for start, end, _ in kept))

    def _finish(self, typed: str, cased: str, is_prose: bool) -> str:
        if self.hints:
            protected = list(protected_spans(typed))
            cased = apply_edits(cased, hinted(self.model, cased, list(self.hints.find(typed, protected)), is_prose))
            cased = apply_edits(cased, (Edit(start, end, typed[start:end]) for start, end, _ in protected if is_prose))
        if self.keep_case:
            words = (Edit(start, end, typed[start:end]) for start, end in word_spans(typed))
            cased = apply_edits(cased, (word for word in words if word.text != word.text.lower()))
        if self.terms:
            found = self.terms.find(typed, list(protected_spans(typed)))
            cased = apply_edits(
                cased, (Edit(start, end, copy_case(term, typed[start:end])) for start, end, term in found)
            )
        if self.only_caps:
            lines = (Edit(line.start(), line.end(), line[0]) for line in re.finditer(r"[^\r\n]+", typed))
            cased = apply_edits(cased, (line for line in lines if not _is_in_capitals(line.text)))
        return cased


def _line_by_line(text: str) -> Passage:
    """In lower case, so that nothing is kept as typed."""
    return Passage(lower(text), turns=list(accumulate(map(len, text.splitlines(keepends=True)))))


def _is_in_capitals(line: str) -> bool:
    """Tags and addresses do not count, nor the `c` of `McCARTHY`."""
    prose = apply_edits(line, (Edit(start, end, "") for start, end, _ in protected_spans(line)))
    return re.sub(r"\bMa?c(?=[A-Z]{2})", "", prose).isupper()
