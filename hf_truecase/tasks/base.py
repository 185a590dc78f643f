"""What the tasks share: each takes a string or a list of them."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar, overload

from ..runtime.checkpoints import ModelName, pinned
from ..text.edits import Edit, Passage, apply_edits

Answer = TypeVar("Answer")


class HubAccess(NamedTuple):
    """As in Transformers. `revision` is that of a task's main model alone."""

    revision: str | None = None
    token: str | bool | None = None
    cache_dir: ModelName | None = None

    def main_model(self, name: ModelName) -> ModelName:
        return pinned(name, self.revision, self.token, self.cache_dir)

    def other_model(self, name: ModelName) -> ModelName:
        return pinned(name, None, self.token, self.cache_dir)


DEFAULT_ACCESS = HubAccess()


def as_texts(text: object) -> list[str]:
    """A string, or an iterable of them, as a list."""
    if hasattr(text, "columns") or hasattr(text, "column_names"):
        raise TypeError(f"expected a string or a list of strings, not a {type(text).__name__}; pass one of its columns")
    texts: list[Any] = [text]
    if isinstance(text, Iterable) and not isinstance(text, str | bytes | dict):
        texts = list(text)
    for index, item in enumerate(texts):
        if not isinstance(item, str):
            raise TypeError(f"expected a string or a list of strings, but item {index} is {type(item).__name__}")
    return texts


class Task(ABC, Generic[Answer]):
    """`threads` is how many batches may run at once; None is one on each core."""

    threads: int | None = None

    @abstractmethod
    def answers(self, passages: Sequence[Passage]) -> list[Answer]:
        """The result for each passage."""

    @overload
    def __call__(self, text: str) -> Answer: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, text: Iterable[str]) -> list[Answer]: ...
    def __call__(self, text: str | Iterable[str]) -> Answer | list[Answer]:
        """The result for a text, or a list with that of each text in a list. A pandas Series gives a Series."""
        pandas = sys.modules.get("pandas")
        if pandas and isinstance(text, pandas.Series):
            return self._on_series(text)
        answers = self.answers(list(map(Passage, as_texts(text))))
        return answers[0] if isinstance(text, str) else answers

    def _on_series(self, series: Any) -> Any:
        """It keeps its index, its name and its missing values, and text keeps its type of string."""
        answers = iter(self(series.dropna().tolist()))
        values = list(series)
        for row, is_missing in enumerate(series.isna().tolist()):
            if not is_missing:
                values[row] = next(answers)
        keeps_type = isinstance(self, EditingTask) and series.dtype.name.startswith(("str", "large_string"))
        return sys.modules["pandas"].Series(values, series.index, series.dtype if keeps_type else object, series.name)


class EditingTask(Task[str]):
    """A task that changes text. It works on every format of file."""

    @abstractmethod
    def edits(self, passages: Sequence[Passage]) -> list[list[Edit]]:
        """For each passage, its edits in order."""

    def answers(self, passages: Sequence[Passage]) -> list[str]:
        return list(map(apply_edits, (passage.text for passage in passages), self.edits(passages)))
