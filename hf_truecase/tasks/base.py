"""What the tasks share: each takes a string or a list of them."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Generic, NamedTuple, Self, SupportsIndex, TypeVar, overload

from ..runtime.adapters import pin_base
from ..runtime.checkpoints import BUNDLED, ModelName, fingerprint, pinned
from ..text.edits import Edit, Passage, apply_edits
from .options import MODEL, Options

Answer = TypeVar("Answer")


class HubAccess(NamedTuple):
    """As in Transformers. `revision` is that of a task's main model alone."""

    revision: str | None = None
    token: str | bool | None = None
    cache_dir: ModelName | None = None

    def main_model(self, name: ModelName) -> ModelName:
        folder = pinned(name, self.revision, self.token, self.cache_dir)
        pin_base(folder, self.token, self.cache_dir)
        return folder

    def other_model(self, name: ModelName) -> ModelName:
        return self._replace(revision=None).main_model(name)


DEFAULT_ACCESS = HubAccess()


def _for_another_process(options: Options, hub: HubAccess) -> tuple[Options, HubAccess]:
    """A folder by its whole path, and a Hub model at the commit that is open here. A token stays out of a pickle."""
    folders = {}
    for name in options.names_of(MODEL):
        model = getattr(options, name)
        if model is not None and model not in BUNDLED and os.path.exists(model):
            folders[name] = os.path.abspath(model)
    if options.model is not None and options.model not in BUNDLED and "model" not in folders:
        hub = hub._replace(revision=os.path.basename(hub.main_model(options.model)))
    if isinstance(hub.token, str):
        hub = hub._replace(token=None)
    return replace(options, **folders) if folders else options, hub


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
    _opened_by: tuple[Options, HubAccess] | None = None
    _given: Options | None = None

    def opened_by(self, options: Options, hub: HubAccess) -> Self:
        """Remember the arguments of `from_options`, for `repr` and `pickle`."""
        self._given, self._opened_by = options, _for_another_process(options, hub)
        return self

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._given.summary() if self._given else ''})"

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """A pickle holds the options and no weights, and opens its models again where it is loaded."""
        if self._opened_by is None:
            return super().__reduce_ex__(protocol)
        options, _ = self._opened_by
        # `datasets` hashes a pickle for its cache, which must not outlive the weights.
        folders = [model for model in options.models() if model in BUNDLED or os.path.exists(model)]
        state = {"threads": self.threads, "_fingerprints": list(map(fingerprint, folders))}
        return type(self).from_options, self._opened_by, state  # type: ignore[attr-defined]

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
