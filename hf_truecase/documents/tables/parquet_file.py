"""Opening a Parquet file within a limit, and writing one whose columns are stored as its own were."""

import io
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from ...errors import InputError
from . import arrow

if TYPE_CHECKING:
    import pyarrow
    from pyarrow import parquet

# A file is refused if it unpacks to more than both of these.
MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO = 256 * 2**20, 100
_BATCH_ROWS, _BATCH_BYTES = 4096, 16 * 2**20
_DELTA_BATCH_ROWS = 64  # Such strings cannot be measured without unpacking them.
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "LZ4_HADOOP": "LZ4"}


def _leaves(batch: "pyarrow.RecordBatch") -> list["pyarrow.Array"]:
    found = []

    def collect(leaf: "pyarrow.Array", _: arrow.Path) -> "pyarrow.Array":
        found.append(leaf)
        return leaf

    for column in batch.columns:
        arrow.map_leaves(column, collect, (), keeps_types=False)
    return found


def _text_bytes(leaf: "pyarrow.Array") -> int:
    from pyarrow import compute, types

    if not types.is_dictionary(leaf.type) or not (arrow.holds_text(leaf) or arrow.holds_bytes(leaf)):
        return leaf.nbytes
    return compute.sum(compute.binary_length(leaf.dictionary).take(leaf.indices)).as_py() or 0


def _stored_type(column: "parquet.ColumnSchema") -> tuple[object, ...]:
    """Without what writers may spell in several ways, such as that a 64-bit integer is a signed one."""
    logical = json.loads(column.logical_type.to_json())
    if logical["Type"] in ("None", "Null") or (logical.get("isSigned") and logical["bitWidth"] >= 32):
        return (column.physical_type,)
    is_bytes = "BYTE_ARRAY" in column.physical_type
    details = (logical.get(name) for name in ("Type", "timeUnit", "isAdjustedToUTC", "precision", "scale"))
    return ("BYTE_ARRAY" if is_bytes else column.physical_type, *details)


class StoredTable:
    """A Parquet file, given as its bytes or its path. Of `row_groups`, only those are read."""

    def __init__(self, source: bytes | Path, row_groups: Sequence[int] | None = None) -> None:
        self._source = source
        self.file = self._open()
        metadata = self.file.metadata
        self._groups = list(range(metadata.num_row_groups) if row_groups is None else row_groups)
        self._columns = [self.file.schema.column(index) for index in range(metadata.num_columns)]
        rows = sum(metadata.row_group(group).num_rows for group in self._groups)
        self._batch_rows = max(min(_BATCH_ROWS, _BATCH_BYTES * rows // max(self._unpacked_bytes(), 1)), 1)
        self._has_int96 = any(column.physical_type == "INT96" for column in self._columns)
        self._loses_nanoseconds = False
        if self._has_int96:
            self._choose_int96_unit()
        self.schema: pyarrow.Schema = self.file.schema_arrow

    def _open(self, **options: object) -> "parquet.ParquetFile":
        from pyarrow import parquet

        source = self._source
        return parquet.ParquetFile(io.BytesIO(source) if isinstance(source, bytes) else source, **options)

    def _unpacked_bytes(self) -> int:
        """A dictionary's strings are counted at each use, and none is unpacked to do so."""
        packed = len(self._source) if isinstance(self._source, bytes) else self._source.stat().st_size
        limit = max(MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO * packed)
        total = 0
        for size in self._part_sizes():
            total += size
            if total > limit:
                raise InputError(
                    f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes, "
                    f"and to more than {MAX_UNPACKED_RATIO} times its size"
                )
        return total

    def _part_sizes(self) -> Iterator[int]:
        for group in self._groups:
            stored = self.file.metadata.row_group(group)
            chunks = [stored.column(index) for index in range(stored.num_columns)]
            yield sum(chunk.total_uncompressed_size + chunk.num_values for chunk in chunks)
            for chunk in chunks:
                is_delta = any(encoding.startswith("DELTA") for encoding in chunk.encodings)
                if chunk.physical_type != "BYTE_ARRAY" or not (is_delta or chunk.has_dictionary_page):
                    continue
                path = [chunk.path_in_schema]
                file = self._open(metadata=self.file.metadata, read_dictionary=None if is_delta else path)
                rows = _DELTA_BATCH_ROWS if is_delta else 16 * _BATCH_ROWS
                for batch in file.iter_batches(rows, [group], path, use_threads=False):
                    yield sum(map(_text_bytes, _leaves(batch)))

    def _choose_int96_unit(self) -> None:
        """Spark's times count nanoseconds, but Arrow's then end in 2262. Later ones are read in microseconds."""
        import pyarrow

        paths = [column.path for column in self._columns if column.physical_type == "INT96"]
        coarse = self._open(coerce_int96_timestamp_unit="us")
        batches = (file.iter_batches(_BATCH_ROWS, self._groups, paths) for file in (self.file, coarse))
        overflows = has_nanoseconds = False
        for pair in zip(*batches, strict=True):
            for leaves in zip(*map(_leaves, pair), strict=True):
                nanos, micros = (leaf.drop_null().cast(pyarrow.int64()).to_numpy() for leaf in leaves)
                overflows |= bool((nanos // 1000 != micros).any())
                has_nanoseconds |= bool((nanos != micros * 1000).any())  # Both sides wrap around alike.
        if overflows:
            self.file, self._loses_nanoseconds = coarse, has_nanoseconds

    def batches(self) -> Iterator["pyarrow.RecordBatch"]:
        return self.file.iter_batches(self._batch_rows, self._groups, use_threads=False)

    def _writer_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"use_deprecated_int96_timestamps": self._has_int96}
        for column in self._columns:
            logical = json.loads(column.logical_type.to_json())
            if logical["Type"] == "Decimal" and column.physical_type.startswith("INT"):
                options["store_decimal_as_integer"] = True
            elif logical["Type"] == "Time" and logical["isAdjustedToUTC"]:
                options["write_time_adjusted_to_utc"] = True
        if self.file.metadata.num_row_groups:
            codec = self.file.metadata.row_group(0).column(0).compression
            options["compression"] = _CODECS.get(codec, codec)
        return options

    def writer(self, output: IO[bytes], schema: "pyarrow.Schema") -> "parquet.ParquetWriter":
        """For its columns, and any that `schema` has after them. One that would be stored otherwise is refused."""
        from pyarrow import parquet

        if self._loses_nanoseconds:
            raise InputError("its INT96 times have both nanoseconds and years after 2262, which cannot be kept")
        options = self._writer_options()
        trial = io.BytesIO()
        parquet.ParquetWriter(trial, self.schema, **options).close()
        written = parquet.ParquetFile(trial).schema
        for index, column in enumerate(self._columns):
            if _stored_type(column) != _stored_type(written.column(index)):
                raise InputError(f"its column {column.path!r} has a stored type that cannot be written again as it is")
        return parquet.ParquetWriter(output, schema, **options)


@contextmanager
def open_table(source: bytes | Path, row_groups: Sequence[int] | None = None) -> Iterator[StoredTable]:
    """Faults in the file are `InputError`s, also those that show only as it is read."""
    import pyarrow

    try:
        yield StoredTable(source, row_groups)
    except (pyarrow.ArrowException, OSError, UnicodeDecodeError) as error:
        if getattr(error, "errno", None):
            raise
        cause = next(iter(str(error).splitlines()), type(error).__name__)
        raise InputError(f"not a Parquet file that can be read: {cause}") from None
