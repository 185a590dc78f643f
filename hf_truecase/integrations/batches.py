"""Callables for `Dataset.map` and Ray Data's `map_batches`. They hold no model, so they pickle small."""

import sys
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Unpack

from ..errors import InputError
from ..runtime.checkpoints import fingerprint
from ..tasks.base import Task, as_texts
from ..tasks.options import (
    Options,
    PunctuateKeywords,
    PunctuateOptions,
    RedactKeywords,
    RedactOptions,
    TagKeywords,
    TagOptions,
    TruecaseKeywords,
    TruecaseOptions,
    shows_options,
)
from ..tasks.punctuator import Punctuator
from ..tasks.tagger import Tagger
from ..tasks.truecaser import Truecaser

if TYPE_CHECKING:
    import pyarrow


class _TypedColumn(list[object]):
    """Arrow could not tell a column's type from a batch without any result, so it asks."""

    def __init__(self, results: Iterable[object], arrow_type: Callable[[], "pyarrow.DataType"]) -> None:
        super().__init__(results)
        self._arrow_type = arrow_type

    def __arrow_array__(self, type: "pyarrow.DataType | None" = None) -> "pyarrow.Array":
        import pyarrow

        return pyarrow.array(list(self), type or self._arrow_type())


class BatchCall:
    """Runs a task on a column. `threads` is 1 since the workers already fill the cores; None uses them all."""

    def __init__(
        self, column: str, output_column: str, threads: int | None, open_task: Callable[[Any], Task], options: Options
    ) -> None:
        self.column, self.output_column, self.threads = column, output_column, threads
        self._open_task, self.options = open_task, options
        # `datasets` hashes the callable for its cache.
        self.fingerprints = list(map(fingerprint, options.models()))

    def load(self) -> Task:
        """A worker opens its models once, and keeps them."""
        return self._open_task(self.options)

    def _arrow_type(self) -> "pyarrow.DataType":
        import pyarrow

        return pyarrow.string()

    def __call__(self, batch: Any) -> Any:
        """Takes a dict of columns, an Arrow table or a data frame. A missing text gives a missing result."""
        is_table = hasattr(batch, "append_column")
        names = list(batch.column_names if is_table else batch.keys())
        if self.column not in names:
            raise InputError(f"no column is named {self.column!r}; there are: {', '.join(names)}")
        values = batch[self.column].to_pylist() if is_table else batch[self.column]
        if isinstance(values, str):
            raise InputError(f"{type(self).__name__} takes batches; pass batched=True")
        if hasattr(values, "isna"):
            is_missing = values.isna().tolist()
        else:
            is_missing = [value is None for value in values]
        missing_rows = [row for row, missing in enumerate(is_missing) if missing]
        texts = list(values)
        for row in missing_rows:
            texts[row] = ""
        task = self.load()
        task.threads = self.threads
        results = task(as_texts(texts))
        for row in missing_rows:
            results[row] = None
        return self._with_column(batch, _TypedColumn(results, self._arrow_type))

    def _with_column(self, batch: Any, results: _TypedColumn) -> Any:
        if hasattr(batch, "append_column"):
            if self.output_column not in batch.column_names:
                return batch.append_column(self.output_column, results.__arrow_array__())
            index = batch.column_names.index(self.output_column)
            return batch.set_column(index, self.output_column, results.__arrow_array__())
        if hasattr(batch, "assign"):
            column = list(results)
            if not any(results) and find_spec("pyarrow"):
                column = sys.modules["pandas"].arrays.ArrowExtensionArray(results.__arrow_array__())
            return batch.assign(**{self.output_column: column})
        if isinstance(batch, dict):
            return batch | {self.output_column: results}
        # To a lazy batch, `datasets` adds the other columns itself, without decoding them.
        return {self.output_column: results}


class TruecaseBatch(BatchCall):
    """Restores the case of a column.

    Args:
        column: The column of texts.
        output_column: The column for the results. By default it replaces `column`.
        threads: How many batches a worker runs at once. None uses every core.
        **options: Those of `truecase`.

    Example:
        `dataset.map(TruecaseBatch("text"), batched=True)`
    """

    @shows_options(TruecaseOptions)
    def __init__(
        self,
        column: str = "text",
        output_column: str | None = None,
        *,
        threads: int | None = 1,
        **options: Unpack[TruecaseKeywords],
    ) -> None:
        super().__init__(column, output_column or column, threads, Truecaser.from_options, TruecaseOptions(**options))


class PunctuateBatch(BatchCall):
    """Punctuates a column.

    Args:
        column: The column of texts.
        output_column: The column for the results. By default it replaces `column`.
        threads: How many batches a worker runs at once. None uses every core.
        **options: Those of `punctuate`.

    Example:
        `dataset.map(PunctuateBatch("text"), batched=True)`
    """

    @shows_options(PunctuateOptions)
    def __init__(
        self,
        column: str = "text",
        output_column: str | None = None,
        *,
        threads: int | None = 1,
        **options: Unpack[PunctuateKeywords],
    ) -> None:
        super().__init__(column, output_column or column, threads, Punctuator.from_options, PunctuateOptions(**options))


class RedactBatch(BatchCall):
    """Redacts a column, in which each row is a document of its own.

    Args:
        column: The column of texts.
        output_column: The column for the results. By default it replaces `column`.
        threads: How many batches a worker runs at once. None uses every core.
        **options: Those of `redact`.

    Example:
        `dataset.map(RedactBatch("text"), batched=True)`
    """

    @shows_options(RedactOptions)
    def __init__(
        self,
        column: str = "text",
        output_column: str | None = None,
        *,
        threads: int | None = 1,
        **options: Unpack[RedactKeywords],
    ) -> None:
        from ..tasks.redaction.redactor import Redactor  # Here, to keep its libraries out of every command's start-up.

        super().__init__(column, output_column or column, threads, Redactor.from_options, RedactOptions(**options))


class TagBatch(BatchCall):
    """Finds the entities in a column.

    Args:
        column: The column of texts.
        output_column: The column for the results. Each row of it is a list of entities.
        threads: How many batches a worker runs at once. None uses every core.
        **options: Those of `tag`.

    Example:
        `dataset.map(TagBatch("text"), batched=True)`
    """

    @shows_options(TagOptions)
    def __init__(
        self,
        column: str = "text",
        output_column: str = "entities",
        *,
        threads: int | None = 1,
        **options: Unpack[TagKeywords],
    ) -> None:
        super().__init__(column, output_column, threads, Tagger.from_options, TagOptions(**options))

    def _arrow_type(self) -> "pyarrow.DataType":
        import pyarrow

        fields = {"entity_group": "string", "word": "string", "start": "int64", "end": "int64", "score": "float64"}
        return pyarrow.list_(pyarrow.struct({name: pyarrow.type_for_alias(kind) for name, kind in fields.items()}))
