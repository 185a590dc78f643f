"""Cutting a folder of Parquet, JSONL or text files into shards, and converting one shard."""

import dataclasses
import io
import logging
from collections.abc import Callable, Iterator
from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..documents.base import ReadOptions
from ..documents.conversion import Conversion, Rewriting
from ..documents.entity_output import JsonLinesOutput
from ..documents.jobs import Plan, files_in
from ..documents.tables.parquet_file import open_table
from ..errors import InputError, located
from ..scripting import option
from ..storage.reading import Source
from ..storage.writing import atomic_write
from ..tasks.base import EditingTask
from ..tasks.options import FILE, Options, PunctuateOptions, TagOptions, TruecaseOptions
from .batches import BatchCall, PunctuateBatch, TagBatch, TruecaseBatch

logger = logging.getLogger(__name__)

_SUFFIXES = (".parquet", ".jsonl", ".txt")
TASKS: dict[str, tuple[type[Options], Callable[..., BatchCall]]] = {
    "truecase": (TruecaseOptions, TruecaseBatch),
    "punctuate": (PunctuateOptions, PunctuateBatch),
    "tag": (TagOptions, TagBatch),
}


@dataclass
class ShardArguments:
    """What is converted, and how it is cut."""

    task: str = option(MISSING, "What to do. With it, --help also lists that task's options.", choices=list(TASKS))
    input_dir: str = option(MISSING, "A folder of .parquet, .jsonl and .txt files, which every worker can read.")
    output_dir: str = option(MISSING, "Gets the shards. A rerun skips those that are done.")
    field: str = option("text", "The column or field that holds the text.")
    shard_megabytes: float = option(4.0, "Roughly how much input goes into a shard.")

    def __post_init__(self) -> None:
        if self.shard_megabytes <= 0:
            raise InputError("shard_megabytes must be above 0")


@dataclass
class ShardedJob(ShardArguments):
    """`options` are the task's, with word lists as paths."""

    options: dict[str, Any] = dataclasses.field(default_factory=dict)

    def named_by(self, metavar: str) -> dict[str, str]:
        """The options that name a word list or a model, where they are set."""
        names = TASKS[self.task][0].names_of(metavar)
        return {name: self.options[name] for name in names if self.options.get(name)}

    def batch_call(self) -> BatchCall:
        """It reads the word lists, and opens no model yet."""
        files = {name: Path(path) for name, path in self.named_by(FILE).items()}
        return TASKS[self.task][1](self.field, **self.options | files)


class Shard(NamedTuple):
    """`part` counts bytes, or a Parquet file's row groups."""

    source: Path
    part: range
    target: Path


def _line_ranges(path: Path, size: int) -> Iterator[range]:
    total, start = path.stat().st_size, 0
    with open(path, "rb") as file:
        if b"\0" in file.read(4096):  # In UTF-16, a line feed's byte may be half of any character.
            size = total
        while True:
            file.seek(start + size)
            file.readline()
            end = min(file.tell(), total)
            yield range(start, end)
            if end == total:
                return
            start = end


def _row_group_ranges(path: Path, size: int) -> Iterator[range]:
    from pyarrow import parquet

    metadata, start, held = parquet.read_metadata(path), 0, 0
    for group in range(metadata.num_row_groups - 1):
        held += metadata.row_group(group).total_byte_size
        if held >= size:
            yield range(start, group + 1)
            start, held = group + 1, 0
    yield range(start, metadata.num_row_groups)


def input_files(job: ShardedJob) -> list[Path]:
    """Those of the input folder that can be cut into shards."""
    plan = Plan([], [], [])
    files = [file for file in files_in(Path(job.input_dir), Path(job.output_dir), plan) if file.suffix in _SUFFIXES]
    for line in (*plan.faults, *plan.passed_over):
        logger.warning("Passed over %s", line)
    if not files:
        raise InputError(f"{job.input_dir}: not a folder with {', '.join(_SUFFIXES)} files")
    return files


def plan_shards(job: ShardedJob, file: Path) -> list[Shard]:
    """`a/b.txt` gives `a/b.txt-00000.txt` and so on, which in the order of their names make up the whole."""
    is_parquet = file.suffix == ".parquet"
    suffix = ".jsonl" if job.task == "tag" and not is_parquet else file.suffix
    stem = Path(job.output_dir, file.relative_to(job.input_dir))
    try:
        parts = list((_row_group_ranges if is_parquet else _line_ranges)(file, int(job.shard_megabytes * 2**20)))
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: {error}") from None
    return [Shard(file, part, Path(f"{stem}-{number:05}{suffix}")) for number, part in enumerate(parts)]


def _convert_parquet(job: ShardedJob, shard: Shard, output: IO[bytes]) -> None:
    import pyarrow

    convert = job.batch_call()
    with open_table(shard.source, shard.part) as table:
        if job.task == "tag" and "entities" in table.schema.names:
            raise InputError("already has a column named 'entities'")
        with table.writer(output, convert(table.schema.empty_table()).schema) as writer:
            for batch in table.batches():
                writer.write_table(convert(pyarrow.Table.from_batches([batch])))


def _convert_lines(job: ShardedJob, shard: Shard, output: IO[bytes], name: str) -> None:
    with open(shard.source, "rb") as file:
        file.seek(shard.part.start)
        source = Source(io.BytesIO(file.read(len(shard.part))), name)
    task = job.batch_call().load()
    conversion: Conversion = JsonLinesOutput(task.answers)
    if isinstance(task, EditingTask):
        conversion = Rewriting(task.edits, recases=job.options.get("case", True))
    options = ReadOptions(format="text")
    if shard.source.suffix == ".jsonl":
        options = ReadOptions((job.field,), format="rows")
    conversion.run(source, options, output, lambda _: None)


def convert_shard(job: ShardedJob, shard: Shard) -> str | None:
    """Write the shard whole or not at all, so that it can be tried again. Gives the fault, if its input has one."""
    is_parquet = shard.source.suffix == ".parquet"
    name = f"{shard.source} from byte {shard.part.start}" if shard.part.start and not is_parquet else str(shard.source)
    try:
        with atomic_write(shard.target) as output:
            if is_parquet:
                _convert_parquet(job, shard, output)
            else:
                _convert_lines(job, shard, output, name)
    except (ValueError, TypeError, OSError) as error:
        return str(located(error if isinstance(error, InputError) else InputError(str(error)), name))
    return None
