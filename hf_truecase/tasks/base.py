"""What the tasks share: each takes a string or a list of them."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Generic, TypeVar, overload

from ..text.edits import Edit, Passage, apply_edits

Answer = TypeVar("Answer")


def as_texts(text: object) -> list[str]:
    if hasattr(text, "columns") or hasattr(text, "column_names"):
        raise TypeError(f"expected a string or a list of strings, not a {type(text).__name__}; pass one of its columns")
    texts: list[Any] = list(text) if isinstance(text, Iterable) and not isinstance(text, (str, bytes, dict)) else [text]
    for index, item in enumerate(texts):
        if not isinstance(item, str):
            raise TypeError(f"expected a string or a list of strings, but item {index} is {type(item).__name__}")
    return texts


class Task(ABC, Generic[Answer]):
    """`threads` is how many batches may run at once; None is one on each core."""

    threads: int | None = None

    @abstractmethod
    def answers(self, passages: Sequence[Passage]) -> list[Answer]: ...

    @overload
    def __call__(self, text: str) -> Answer: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, text: Iterable[str]) -> list[Answer]: ...
    def __call__(self, text: str | Iterable[str]) -> Answer | list[Answer]:
        """The result for a text, or a list with that of each text in a list. A pandas Series gives a Series."""
        if (pandas := sys.modules.get("pandas")) and isinstance(text, pandas.Series):
            return self._on_series(text)
        answers = self.answers(list(map(Passage, as_texts(text))))
        return answers[0] if isinstance(text, str) else answers

    def _on_series(self, series: Any) -> Any:
        """It keeps its index, its name and its missing values, and text keeps its type of string."""
        is_missing = series.isna().tolist()
        answers = iter(self(series.dropna().tolist()))
        values = [value if missing else next(answers) for value, missing in zip(series, is_missing, strict=True)]
        keeps_type = isinstance(self, EditingTask) and series.dtype.name.startswith(("str", "large_string"))
        return sys.modules["pandas"].Series(values, series.index, series.dtype if keeps_type else object, series.name)


class EditingTask(Task[str]):
    @abstractmethod
    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        """For each passage, its edits in order."""

    def answers(self, passages: Sequence[Passage]) -> list[str]:
        return list(map(apply_edits, (passage.text for passage in passages), self.edits(passages)))
