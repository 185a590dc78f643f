"""Callables for `Dataset.map` and Ray Data's `map_batches`. They hold no model, so they pickle small."""

import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..runtime.checkpoints import DEFAULT_PUNCTUATOR, DEFAULT_TAGGER, DEFAULT_TRUECASER, ModelName, fingerprint
from ..tasks.base import Task, as_texts
from ..tasks.punctuator import Punctuator
from ..tasks.tagger import KnownNames, Tagger, load_typed_terms
from ..tasks.truecaser import Truecaser, Words, load_terms
from ..text.casings import PROSE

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


class _BatchCall:
    def __init__(
        self,
        column: str,
        output_column: str,
        threads: int | None,
        load: Callable[..., Task],
        model: ModelName,
        **options: object,
    ) -> None:
        self.column, self.output_column, self.threads = column, output_column, threads
        self.load = partial(load, os.fspath(model), **options)
        self.fingerprint = fingerprint(model)  # `datasets` hashes the callable for its cache.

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
        is_missing = values.isna().tolist() if hasattr(values, "isna") else [value is None for value in values]
        texts = as_texts(["" if missing else value for value, missing in zip(values, is_missing, strict=True)])
        task = self.load()
        task.threads = self.threads
        results = [None if missing else done for done, missing in zip(task(texts), is_missing, strict=True)]
        return self._with_column(batch, _TypedColumn(results, self._arrow_type))

    def _with_column(self, batch: Any, results: _TypedColumn) -> Any:
        if hasattr(batch, "append_column"):
            if self.output_column not in batch.column_names:
                return batch.append_column(self.output_column, results.__arrow_array__())
            index = batch.column_names.index(self.output_column)
            return batch.set_column(index, self.output_column, results.__arrow_array__())
        if hasattr(batch, "assign"):
            is_plain = any(results) or not find_spec("pyarrow")
            column = (
                list(results)
                if is_plain
                else sys.modules["pandas"].arrays.ArrowExtensionArray(results.__arrow_array__())
            )
            return batch.assign(**{self.output_column: column})
        # To a lazy batch, `datasets` adds the other columns itself, without decoding them.
        return (batch if isinstance(batch, dict) else {}) | {self.output_column: results}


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
        style: str = PROSE,
        hints: Words = None,
    ) -> None:
        options = {"keep_case": keep_case, "words": load_terms(words), "backend": backend, "device": device}
        options["hints"] = load_terms(hints)
        super().__init__(
            column, output_column or column, threads, Truecaser.from_pretrained, model, style=style, **options
        )


class PunctuateBatch(_BatchCall):
    """Punctuates `column`. The arguments are as in `TruecaseBatch` and `punctuate`."""

    def __init__(
        self,
        column: str = "text",
        output_column: str | None = None,
        *,
        model: ModelName = DEFAULT_PUNCTUATOR,
        truecaser: ModelName = DEFAULT_TRUECASER,
        case: bool = True,
        words: Words = None,
        backend: str | None = None,
        device: str = "cpu",
        threads: int | None = 1,
    ) -> None:
        options = {
            "truecaser": truecaser,
            "case": case,
            "words": load_terms(words),
            "backend": backend,
            "device": device,
        }
        super().__init__(column, output_column or column, threads, Punctuator.from_pretrained, model, **options)
        self.fingerprint += fingerprint(truecaser)


class RedactBatch(_BatchCall):
    """Redacts `column`, with each row a document of its own. The arguments are as in `TruecaseBatch` and `redact`."""

    def __init__(
        self,
        column: str = "text",
        output_column: str | None = None,
        *,
        model: ModelName = DEFAULT_TAGGER,
        types: Iterable[str] | str | None = None,
        terms: KnownNames = None,
        keep: Words = None,
        numbered: bool = False,
        backend: str | None = None,
        device: str = "cpu",
        threads: int | None = 1,
    ) -> None:
        from ..tasks.redaction.redactor import Redactor  # Here, to keep its libraries out of every command's start-up.

        options = {
            "types": types if isinstance(types, str | None) else sorted(types),
            "terms": load_typed_terms(terms),
            "keep": load_terms(keep),
            "numbered": numbered,
            "backend": backend,
            "device": device,
        }
        super().__init__(column, output_column or column, threads, Redactor.from_pretrained, model, **options)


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
        terms: KnownNames = None,
        contacts: bool = False,
    ) -> None:
        options = {"backend": backend, "device": device, "terms": load_typed_terms(terms), "contacts": contacts}
        super().__init__(column, output_column, threads, Tagger.from_pretrained, model, **options)

    def _arrow_type(self) -> "pyarrow.DataType":
        import pyarrow

        fields = {"entity_group": "string", "word": "string", "start": "int64", "end": "int64", "score": "float64"}
        return pyarrow.list_(pyarrow.struct({name: pyarrow.type_for_alias(kind) for name, kind in fields.items()}))
