"""Parquet tables. Only the chosen strings are taken out of Arrow's arrays, so every other value keeps its type."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING

from ..errors import InputError
from .base import BinaryReader, ReadOptions, cell_text, field_path, require_columns, unknown_field
from .blocks import Block, Slot
from .json_rows import look_up

if TYPE_CHECKING:
    import pyarrow
    import pyarrow.parquet

_BATCH_ROWS = 4096

_Change = Callable[[list[str | None]], list[str | None]]


@contextmanager
def _opened(content: bytes) -> Iterator["pyarrow.parquet.ParquetFile"]:
    import pyarrow
    from pyarrow import parquet

    try:
        yield parquet.ParquetFile(io.BytesIO(content))
    except pyarrow.ArrowException as error:
        raise InputError(f"not a Parquet file that can be read: {str(error).splitlines()[0]}") from None


def _paths(names: Sequence[str], options: ReadOptions) -> dict[tuple[int, tuple[str, ...]], str]:
    """Each field by its column and the steps into that."""
    steps = {field: [field] if field in names else field_path(field) or [field] for field in options.fields}
    if not steps:
        raise unknown_field(None, names)
    return {(*require_columns(names, path[:1]), tuple(path[1:])): field for field, path in steps.items()}  # type: ignore[misc]


def _changed(array: "pyarrow.Array", path: Sequence[str], change: _Change, field: str) -> "pyarrow.Array":
    import pyarrow
    from pyarrow import compute, types

    kind = array.type
    stored = kind.value_type if types.is_dictionary(kind) else kind
    if not path and (
        types.is_string(stored)
        or types.is_large_string(stored)
        or types.is_string_view(stored)
        or types.is_null(stored)
    ):
        return pyarrow.array(change(array.to_pylist()), stored).cast(kind)
    if path and path[0] == "[]" and (types.is_list(kind) or types.is_large_list(kind)):
        lengths = compute.fill_null(compute.list_value_length(array), 0).to_numpy()
        offsets = pyarrow.array([0, *lengths.cumsum().tolist()], array.offsets.type)
        return type(array).from_arrays(
            offsets, _changed(array.flatten(), path[1:], change, field), kind, mask=array.is_null()
        )
    if path and types.is_struct(kind) and (index := kind.get_field_index(path[0])) >= 0:
        parts = array.flatten()
        parts[index] = _changed(parts[index], path[1:], change, field)
        return pyarrow.StructArray.from_arrays(parts, fields=list(kind), mask=array.is_null())
    raise InputError(f"the field {field!r} does not lead to text, but to {kind}")


def _read(content: bytes, options: ReadOptions) -> Iterator[Block]:
    """A block for each string, in the order that `_write` asks for them: by batch, then by field."""
    with _opened(content) as file:
        paths = _paths(names := file.schema_arrow.names, options)
        for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
            rows = batch.to_pylist()
            for (column, path), field in paths.items():
                _changed(batch.column(column), path, list, field)  # It refuses what is not text.
                for row in rows:
                    for holder, text in look_up(row, names[column], path) or [(row, None)]:
                        slot = Slot(0, len(text), text) if isinstance(text, str) else None
                        yield Block(f"{text}\n" if slot else "", [cell_text(slot, holder, field, options)])


def _write(content: bytes, options: ReadOptions, sources: Iterator[str], output: IO[bytes]) -> None:
    import pyarrow
    from pyarrow import parquet

    written = (source[:-1] for source in sources if source)

    def change(texts: list[str | None]) -> list[str | None]:
        return [None if text is None else next(written) for text in texts]

    with _opened(content) as file:
        schema, stored = file.schema_arrow, file.metadata
        codec = stored.row_group(0).column(0).compression if stored.num_row_groups else "SNAPPY"
        with parquet.ParquetWriter(output, schema, compression=codec.replace("UNCOMPRESSED", "NONE")) as writer:
            for batch in file.iter_batches(_BATCH_ROWS, use_threads=False):
                columns = batch.columns
                for (column, path), field in _paths(schema.names, options).items():
                    columns[column] = _changed(columns[column], path, change, field)
                writer.write_batch(pyarrow.RecordBatch.from_arrays(columns, schema=schema))


PARQUET = BinaryReader(_read, _write)
