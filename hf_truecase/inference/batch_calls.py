"""Callables for `Dataset.map` and Ray Data's `map_batches`. They hold no model, so they pickle small."""

import os
from abc import ABC, abstractmethod
from typing import Any

from ..api import ModelName, Words, as_texts, get_tagger, get_truecaser
from ..bundled import DEFAULT_TAGGER, DEFAULT_TRUECASER
from ..errors import InputError
from ..formats.word_list import load_terms
from .loading import weight_stamps


class _BatchCall(ABC):
    def __init__(
        self, column: str, output_column: str, model: ModelName, backend: str | None, device: str, threads: int | None
    ) -> None:
        self.column, self.output_column, self.threads = column, output_column, threads
        self.model = os.fspath(model), backend, device
        self.stamps = weight_stamps(model)  # So that `datasets` does not answer from its cache for a retrained model.

    @abstractmethod
    def _convert(self, texts: list[str]) -> list[Any]: ...

    @abstractmethod
    def _arrow_type(self) -> Any: ...

    def __call__(self, batch: Any) -> Any:
        """Takes a dict of columns, an Arrow table or a data frame. A missing text gives a missing result."""
        is_table = hasattr(batch, "append_column")
        names = list(batch.column_names if is_table else batch.keys())
        if self.column not in names:
            raise InputError(f"no column is named {self.column!r}; there are: {', '.join(names)}")
        values = batch[self.column].to_pylist() if is_table else batch[self.column]
        if isinstance(values, str):
            raise InputError(f"{type(self).__name__} takes batches; pass batched=True")
        is_missing = values.isna().tolist() if hasattr(values, "isna") else [value is None for value in values]
        texts = as_texts(["" if missing else value for value, missing in zip(values, is_missing, strict=True)])
        results = [None if missing else done for done, missing in zip(self._convert(texts), is_missing, strict=True)]
        if isinstance(batch, dict):
            return batch | {self.output_column: results}
        if hasattr(batch, "assign"):
            return batch.assign(**{self.output_column: results})
        if not is_table and any(results):  # `datasets` adds the other columns itself, without decoding them.
            return {self.output_column: results}

        import pyarrow

        # Arrow could not tell the column's type from a batch without any result.
        typed = pyarrow.array(results, self._arrow_type())
        if not is_table:
            return {self.output_column: [scalar if scalar.is_valid else None for scalar in typed]}
        if self.output_column in names:
            return batch.set_column(names.index(self.output_column), self.output_column, typed)
        return batch.append_column(self.output_column, typed)


class TruecaseBatch(_BatchCall):
    """Truecases `column`, in place unless `output_column` is named. Each worker loads the model once.

    `threads` is 1 since the workers already fill the cores; None uses them all. The rest is as in `truecase`.
    """

    def __init__(
        self,
        column: str = "text",
        output_column: str | None = None,
        *,
        model: ModelName = DEFAULT_TRUECASER,
        keep_case: bool = False,
        words: Words = None,
        backend: str | None = None,
        device: str = "cpu",
        threads: int | None = 1,
    ) -> None:
        super().__init__(column, output_column or column, model, backend, device, threads)
        self.keep_case, self.terms = keep_case, load_terms(words)

    def _convert(self, texts: list[str]) -> list[Any]:
        return get_truecaser(*self.model)(texts, self.keep_case, self.terms, self.threads)

    def _arrow_type(self) -> Any:
        import pyarrow

        return pyarrow.string()


class TagBatch(_BatchCall):
    """Puts what `tag` finds in `column` into `output_column`. The other arguments are as in `TruecaseBatch`."""

    def __init__(
        self,
        column: str = "text",
        output_column: str = "entities",
        *,
        model: ModelName = DEFAULT_TAGGER,
        backend: str | None = None,
        device: str = "cpu",
        threads: int | None = 1,
    ) -> None:
        super().__init__(column, output_column, model, backend, device, threads)

    def _convert(self, texts: list[str]) -> list[Any]:
        return get_tagger(*self.model)(texts, self.threads)

    def _arrow_type(self) -> Any:
        import pyarrow

        fields = {"entity_group": "string", "word": "string", "start": "int64", "end": "int64", "score": "float64"}
        return pyarrow.list_(pyarrow.struct({name: pyarrow.type_for_alias(kind) for name, kind in fields.items()}))
