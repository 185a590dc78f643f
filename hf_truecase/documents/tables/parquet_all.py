"""Every value of a Parquet file, for redaction. Its rows are read as JSON objects, by the reader of those."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import partial
from typing import IO, TYPE_CHECKING, Any

from ...errors import InputError
from ...text.edits import Role
from ..base import ReadOptions, field_path, require_columns
from ..blocks import VERBATIM, Block
from ..json_strings import json_texts
from ..strings import string_text
from . import arrow
from .json_all import Rows
from .parquet_file import open_table

if TYPE_CHECKING:
    import pyarrow


def _as_json_leaf(leaf: "pyarrow.Array", path: arrow.Path, columns_read: set[str]) -> "pyarrow.Array":
    """Strings and numbers as they are, and times, decimals and bytes as strings."""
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


def _json_rows(batch: "pyarrow.RecordBatch", columns_read: set[str]) -> list[dict[str, Any]]:
    convert = partial(_as_json_leaf, columns_read=columns_read)
    rows: list[dict[str, Any]] = [{} for _ in range(len(batch))]
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        values = arrow.map_leaves(column, convert, (name,), keeps_types=False).to_pylist()
        for row, value in zip(rows, values, strict=True):
            row[name] = value
    return rows


def _named_exactly(names: list[str], fields: tuple[str, ...]) -> tuple[str, ...]:
    """The fields, with their columns' names spelled as the file spells them."""
    exact = []
    for field in fields:
        column, *steps = [field] if field in names else field_path(field) or [field]
        (index,) = require_columns(names, [column])
        exact.append(".".join([names[index], *steps]))
    return tuple(exact)


def _metadata_block(value: bytes) -> Block:
    try:
        source = value.decode()
    except UnicodeDecodeError:
        raise InputError("its metadata holds bytes that are not text, which cannot be redacted") from None
    try:
        json.loads(source)
    except (ValueError, RecursionError):
        return Block(source, [string_text(VERBATIM.slot(source, 0, len(source)))])
    return Block(source, list(json_texts(source, 0, len(source))))


def read(content: bytes, options: ReadOptions) -> Iterator[Block]:
    """A block for each key and value of its metadata, and then one for each row."""
    with open_table(content) as table:
        names = table.schema.names
        if len(set(names)) < len(names):
            raise InputError("two of its columns have one name, so it cannot be redacted")
        for key, value in (table.schema.metadata or {}).items():
            name = key.decode(errors="replace")
            yield Block(name, [string_text(VERBATIM.slot(name, 0, len(name)), Role.KEY)])
            yield _metadata_block(value)
        fields = _named_exactly(names, options.fields)
        columns_read = {name for name in names if not fields or any(field.startswith(name) for field in fields)}
        rows = Rows(fields)
        for batch in table.batches():
            for row in _json_rows(batch, columns_read):
                yield rows.block(json.dumps(row, ensure_ascii=False))
        rows.check_fields()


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
    leaf: "pyarrow.Array", path: arrow.Path, new_values: dict[arrow.Path, deque[object]]
) -> "pyarrow.Array":
    """A column of numbers or times cannot hold a placeholder, so there a replaced value becomes null."""
    import pyarrow
    from pyarrow import compute

    old = _as_json_leaf(leaf, path, set()).to_pylist()
    if len(new_values[path]) != len(old) - old.count(None):
        raise InputError(f"the name of its column {'.'.join(path)!r} would have to be redacted; rename it first")
    new = [None if value is None else new_values[path].popleft() for value in old]
    is_changed = [str(before) != str(after) for before, after in zip(old, new, strict=True)]
    if not any(is_changed):
        return leaf
    kind = arrow.value_type(leaf)
    if arrow.holds_text(leaf) or arrow.holds_bytes(leaf) or not any(isinstance(value, str) for value in new):
        values = pyarrow.array(new, kind)
    else:
        values = compute.if_else(is_changed, pyarrow.scalar(None, kind), leaf.cast(kind))
    return values.dictionary_encode().cast(leaf.type) if kind != leaf.type else values


def write(content: bytes, sources: Iterator[str], output: IO[bytes]) -> None:
    """The file again, from the rewritten blocks of `read`."""
    import pyarrow

    with open_table(content) as table:
        metadata = {}
        for _ in table.schema.metadata or ():
            key = next(sources)
            metadata[key] = next(sources)
        schema = table.schema.with_metadata(metadata) if metadata else table.schema
        with table.writer(output, schema) as writer:
            for batch in table.batches():
                new_values: dict[arrow.Path, deque[object]] = defaultdict(deque)
                for _ in range(len(batch)):
                    _collect_leaves(json.loads(next(sources)), (), new_values)
                change = partial(_with_new_values, new_values=new_values)
                columns = []
                for field, column in zip(schema, batch.columns, strict=True):
                    columns.append(arrow.map_leaves(column, change, (field.name,)))
                    if columns[-1].null_count and not field.nullable:
                        cause = "holds a value that must go, but takes neither text nor null"
                        raise InputError(f"its column {field.name!r} {cause}; name the other columns with --field")
                writer.write_batch(pyarrow.RecordBatch.from_arrays(columns, schema=schema))


def unpack(content: bytes) -> Iterator[tuple[str, str]]:
    """All the text of a written file, each piece with the name of its place."""
    with open_table(content) as table:
        for holder in (table.schema, *table.schema):
            for key, value in (holder.metadata or {}).items():
                yield "its metadata", (key + b"\n" + value).decode(errors="replace")
        for batch in table.batches():
            rows = _json_rows(batch, set())
            for name in table.schema.names:
                yield f"its column {name!r}", json.dumps([row[name] for row in rows], ensure_ascii=False)
