"""Parquet tables. Their rows are read as JSON objects, and only the values that changed go back into Arrow's arrays."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import IO, TYPE_CHECKING, Any

from ...errors import InputError
from ...text.edits import Role
from ..base import BinaryReader, ReadOptions, field_path, field_text, require_columns, unknown_field
from ..blocks import VERBATIM, Block
from ..json_strings import json_texts
from ..located_json import LocatedString, parse_values
from ..strings import string_text
from . import arrow
from .json_cells import JsonCells
from .json_rows import look_up
from .parquet_file import StoredTable, open_table

if TYPE_CHECKING:
    import pyarrow

# Arrow's and Parquet's own keys in a column's metadata.
_STRUCTURAL_KEYS = (b"ARROW:", b"PARQUET:")


def _as_json_leaf(leaf: "pyarrow.Array", path: arrow.Path, columns_read: Sequence[str] = ()) -> "pyarrow.Array":
    """Keep strings and numbers as they are, and turn times, decimals and bytes into strings."""
    import pyarrow
    from pyarrow import types

    kind = arrow.value_type(leaf)
    if types.is_temporal(kind) or types.is_decimal(kind):
        return leaf.cast(pyarrow.string())
    if not arrow.holds_bytes(leaf) and not types.is_fixed_size_binary(kind):
        return leaf
    try:
        return leaf.cast(kind).cast(pyarrow.large_string())
    except pyarrow.ArrowInvalid:
        if path[0] in columns_read and arrow.holds_bytes(leaf):
            cause = "holds bytes that are not text, which cannot be redacted; name the other columns with --field"
            raise InputError(f"its column {'.'.join(path)!r} {cause}") from None
        return pyarrow.nulls(len(leaf))


def _json_rows(
    batch: "pyarrow.RecordBatch", columns: Sequence[int], columns_read: Sequence[str] = ()
) -> list[dict[str, Any]]:
    convert = partial(_as_json_leaf, columns_read=columns_read)
    rows: list[dict[str, Any]] = [{} for _ in range(len(batch))]
    for column in columns:
        name = batch.schema.names[column]
        values = arrow.map_leaves(batch.column(column), convert, (name,), keeps_types=False).to_pylist()
        for row, value in zip(rows, values, strict=True):
            row[name] = value
    return rows


def _paths(names: Sequence[str], fields: Sequence[str]) -> dict[tuple[int, arrow.Path], str]:
    """Return each field by its column and the steps into that."""
    paths = {}
    for field in fields:
        name, *steps = [field] if field in names else field_path(field) or [field]
        (column,) = require_columns(names, [name])
        paths[column, tuple(steps)] = field
    return paths


def _columns_to_rewrite(names: Sequence[str], options: ReadOptions) -> list[int]:
    if options.every_string:
        return list(range(len(names)))
    return sorted({column for column, _ in _paths(names, options.fields)})


def _check_holds_text(array: "pyarrow.Array", path: arrow.Path, field: str) -> None:
    import pyarrow

    found = []

    def note(leaf: "pyarrow.Array", leaf_path: arrow.Path) -> "pyarrow.Array":
        found.append(leaf_path == path and (arrow.holds_text(leaf) or pyarrow.types.is_null(leaf.type)))
        return leaf

    arrow.map_leaves(array, note, (), keeps_types=False)
    if not any(found):
        raise InputError(f"the field {field!r} does not lead to text, but to {array.type}")


def _chosen_fields(table: StoredTable, options: ReadOptions) -> Iterator[Block]:
    names = table.schema.names
    if not options.fields:
        raise unknown_field(None, names)
    paths, columns = _paths(names, options.fields), _columns_to_rewrite(names, options)
    for batch in table.batches():
        for (column, path), field in paths.items():
            _check_holds_text(batch.column(column), path, field)
        whole_rows = zip(*map(arrow.python_values, batch.columns), strict=True)
        for values, chosen in zip(whole_rows, _json_rows(batch, columns), strict=True):
            source, row, texts = json.dumps(chosen, ensure_ascii=False), dict(zip(names, values, strict=True)), []
            (located,) = parse_values(source)
            for (column, path), field in paths.items():
                pairs = zip(look_up(row, names[column], path), look_up(located, names[column], path), strict=False)
                for (holder, _), (_, text) in list(pairs) or [((row, None), (row, None))]:
                    texts.append(
                        field_text(text.slot if isinstance(text, LocatedString) else None, holder, field, options)
                    )
            yield Block(source, texts)


def _free_metadata(holder: Any) -> dict[bytes, bytes]:
    """Return the metadata of a schema or a column, without Arrow's own."""
    return {key: value for key, value in (holder.metadata or {}).items() if not key.startswith(_STRUCTURAL_KEYS)}


def _metadata_blocks(key: bytes, value: bytes) -> Iterator[Block]:
    try:
        name, source = key.decode(), value.decode()
    except UnicodeDecodeError:
        raise InputError("its metadata holds bytes that are not text, which cannot be redacted") from None
    yield Block(name, [string_text(VERBATIM.slot(name, 0, len(name)), Role.KEY)])
    try:
        json.loads(source)
    except (ValueError, RecursionError):
        yield Block(source, [string_text(VERBATIM.slot(source, 0, len(source)))])
    else:
        yield Block(source, list(json_texts(source, 0, len(source))))


def _check_inner_metadata(kind: "pyarrow.DataType", column: str) -> None:
    for index in range(kind.num_fields):
        if _free_metadata(kind.field(index)):
            raise InputError(f"a field within its column {column!r} has metadata, which cannot be redacted")
        _check_inner_metadata(kind.field(index).type, column)


def _every_value(table: StoredTable, options: ReadOptions) -> Iterator[Block]:
    """Give a block for each key and value of the metadata, and then one for each row."""
    names = table.schema.names
    if len(set(names)) < len(names):
        raise InputError("two of its columns have one name, so it cannot be redacted")
    for holder in (table.schema, *table.schema):
        for key, value in _free_metadata(holder).items():
            yield from _metadata_blocks(key, value)
    for column in table.schema:
        _check_inner_metadata(column.type, column.name)
    paths = _paths(names, options.fields)
    columns_read = [names[column] for column, _ in paths] or names
    cells = JsonCells(replace(options, fields=tuple(".".join([names[column], *steps]) for column, steps in paths)))
    for batch in table.batches():
        for row in _json_rows(batch, range(len(names)), columns_read):
            block = cells.block(json.dumps(row, ensure_ascii=False))
            for text in block.texts:
                text.place = f"row {cells.count}"
            yield block
    cells.check_fields()


def _read(content: bytes, options: ReadOptions) -> Iterator[Block]:
    with open_table(content) as table:
        yield from _every_value(table, options) if options.every_string else _chosen_fields(table, options)


def _collect_leaves(value: object, path: arrow.Path, found: dict[arrow.Path, deque[object]]) -> None:
    if isinstance(value, dict):
        for key, item in value.items():
            _collect_leaves(item, (*path, key), found)
    elif isinstance(value, list):
        for item in value:
            _collect_leaves(item, (*path, "[]"), found)
    elif value is not None:
        found[path].append(value)


def _with_new_values(
    leaf: "pyarrow.Array", path: arrow.Path, new_values: dict[arrow.Path, deque[object]], drops_unused: bool
) -> "pyarrow.Array":
    """A column of numbers or times cannot hold a placeholder, so there a replaced value becomes null.

    With `drops_unused`, a dictionary keeps only the values that rows use, as nobody has read the others.
    """
    import pyarrow
    from pyarrow import compute

    old = _as_json_leaf(leaf, path).to_pylist()
    if len(new_values[path]) != len(old) - old.count(None):
        raise InputError(f"the name of its column {'.'.join(path)!r} would have to be redacted; rename it first")
    new = [None if value is None else new_values[path].popleft() for value in old]
    is_changed = [str(before) != str(after) for before, after in zip(old, new, strict=True)]
    kind = arrow.value_type(leaf)
    has_unused = kind != leaf.type and len(leaf.dictionary) > len(set(old) - {None})
    if not any(is_changed) and not (drops_unused and has_unused):
        return leaf
    if arrow.holds_text(leaf) or arrow.holds_bytes(leaf) or not any(isinstance(value, str) for value in new):
        values = pyarrow.array(new, kind)
    else:
        values = compute.if_else(is_changed, pyarrow.scalar(None, kind), leaf.cast(kind))
    return values.dictionary_encode().cast(leaf.type) if kind != leaf.type else values


def _with_new_metadata(holder: Any, sources: Iterator[str]) -> Any:
    free = _free_metadata(holder)
    if not free:
        return holder
    metadata: dict[Any, Any] = {key: value for key, value in holder.metadata.items() if key not in free}
    for _ in free:
        key = next(sources)
        metadata[key] = next(sources)
    return holder.with_metadata(metadata)


def _write(content: bytes, options: ReadOptions, sources: Iterator[str], output: IO[bytes]) -> None:
    import pyarrow

    with open_table(content) as table:
        schema = table.schema
        if options.every_string:
            metadata = _with_new_metadata(schema, sources).metadata
            schema = pyarrow.schema([_with_new_metadata(field, sources) for field in schema], metadata)
        with table.writer(output, schema) as writer:
            for batch in table.batches():
                new_values: dict[arrow.Path, deque[object]] = defaultdict(deque)
                for _ in range(len(batch)):
                    _collect_leaves(json.loads(next(sources)), (), new_values)
                change = partial(_with_new_values, new_values=new_values, drops_unused=options.every_string)
                columns = batch.columns
                for index in _columns_to_rewrite(schema.names, options):
                    field = schema.field(index)
                    columns[index] = arrow.map_leaves(columns[index], change, (field.name,))
                    if columns[index].null_count and not field.nullable:
                        cause = "holds a value that must be redacted, but takes neither text nor null"
                        raise InputError(f"its column {field.name!r} {cause}; name the other columns with --field")
                writer.write_batch(pyarrow.RecordBatch.from_arrays(columns, schema=schema))
        for _ in sources:  # The reader's last check.
            pass


def _unpack(content: bytes) -> Iterator[tuple[str, str]]:
    """Give all the text of a written file, each piece with the name of its place."""
    with open_table(content) as table:
        for holder in (table.schema, *table.schema):
            for key, value in (holder.metadata or {}).items():
                yield "its metadata", (key + b"\n" + value).decode(errors="replace")
        for batch in table.batches():
            rows = _json_rows(batch, range(batch.num_columns))
            for name in table.schema.names:
                yield f"its column {name!r}", json.dumps([row[name] for row in rows], ensure_ascii=False)


PARQUET = BinaryReader(_read, _write, _unpack)
