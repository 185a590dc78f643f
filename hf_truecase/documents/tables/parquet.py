"""Parquet tables. Only the chosen strings are taken out of Arrow's arrays, so every other value keeps its type."""

from collections.abc import Callable, Iterator, Sequence
from typing import IO, TYPE_CHECKING

from ...errors import InputError
from ..base import BinaryReader, ReadOptions, cell_text, field_path, require_columns, unknown_field
from ..blocks import Block, Slot
from . import arrow, parquet_all
from .json_rows import look_up
from .parquet_file import open_table

if TYPE_CHECKING:
    import pyarrow

_Change = Callable[[list[str | None]], list[str | None]]


def _paths(names: Sequence[str], options: ReadOptions) -> dict[tuple[int, arrow.Path], str]:
    """Each field by its column and the steps into that."""
    if not options.fields:
        raise unknown_field(None, names)
    paths = {}
    for field in options.fields:
        name, *steps = [field] if field in names else field_path(field) or [field]
        (column,) = require_columns(names, [name])
        paths[column, tuple(steps)] = field
    return paths


def _changed(array: "pyarrow.Array", path: arrow.Path, change: _Change, field: str) -> "pyarrow.Array":
    import pyarrow

    found = []

    def change_chosen(leaf: "pyarrow.Array", leaf_path: arrow.Path) -> "pyarrow.Array":
        if leaf_path != path or not (arrow.holds_text(leaf) or pyarrow.types.is_null(leaf.type)):
            return leaf
        found.append(leaf_path)
        return pyarrow.array(change(leaf.to_pylist()), arrow.value_type(leaf)).cast(leaf.type)

    changed = arrow.map_leaves(array, change_chosen, ())
    if not found:
        raise InputError(f"the field {field!r} does not lead to text, but to {array.type}")
    return changed


def _read(content: bytes, options: ReadOptions) -> Iterator[Block]:
    """A block for each string, in the order that `_write` asks for them: by batch, then by field."""
    if options.every_string:
        yield from parquet_all.read(content, options)
        return
    with open_table(content) as table:
        names = table.schema.names
        paths = _paths(names, options)
        for batch in table.batches():
            columns = map(arrow.python_values, batch.columns)
            rows = [dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True)]
            for (column, path), field in paths.items():
                _changed(batch.column(column), path, list, field)  # It refuses what is not text.
                for row in rows:
                    for holder, text in look_up(row, names[column], path) or [(row, None)]:
                        slot = Slot(0, len(text), text) if isinstance(text, str) else None
                        yield Block(f"{text}\n" if slot else "", [cell_text(slot, holder, field, options)])


def _write(content: bytes, options: ReadOptions, sources: Iterator[str], output: IO[bytes]) -> None:
    import pyarrow

    if options.every_string:
        parquet_all.write(content, sources, output)
        return
    written = (source[:-1] for source in sources if source)

    def change(texts: list[str | None]) -> list[str | None]:
        return [None if text is None else next(written) for text in texts]

    with open_table(content) as table, table.writer(output, table.schema) as writer:
        paths = _paths(table.schema.names, options)
        for batch in table.batches():
            columns = batch.columns
            for (column, path), field in paths.items():
                columns[column] = _changed(columns[column], path, change, field)
            writer.write_batch(pyarrow.RecordBatch.from_arrays(columns, schema=table.schema))


PARQUET = BinaryReader(_read, _write, parquet_all.unpack)
