"""Converting a folder's shards on a Ray cluster."""

import json
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, make_dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

from ..errors import InputError
from ..runtime.backend import allowed_cores
from ..runtime.checkpoints import BUNDLED, weight_stamps
from ..scripting import option, parse_arguments, peek_at
from ..storage.writing import atomic_write
from ..tasks.options import FILE, MODEL, Options
from .shards import TASKS, Shard, ShardArguments, ShardedJob, convert_shard, input_files, plan_shards

logger = logging.getLogger(__name__)

_RECORD_FILE = "_job.json"  # Readers of Parquet folders pass over names that start so.
_RETRIES = 5


@dataclass
class ClusterArguments:
    """Where the workers run."""

    address: str | None = option(None, "A running cluster's address, or `auto`. Default: start one on this machine.")
    workers: int | None = option(None, "Workers of a cluster that is started here. Default: one for each core.")


@contextmanager
def connected(cluster: ClusterArguments) -> Iterator[ModuleType]:
    """The `ray` module, connected. A local cluster stays on 127.0.0.1, without dashboard or usage statistics."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if not cluster.address:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # On Linux too, this is what keeps Ray on loopback.
    import ray

    if cluster.address:
        ray.init(cluster.address)
    else:
        # Even with both turned off, the dashboard's process would ask cloud metadata servers where it runs.
        with patch("ray._private.node.Node.start_api_server"):
            ray.init("local", num_cpus=cluster.workers or allowed_cores(), num_gpus=0, include_dashboard=False)
    try:
        yield ray
    finally:
        ray.shutdown()


def _with_absolute_paths(job: ShardedJob) -> ShardedJob:
    """Workers have a working folder of their own."""
    paths = job.named_by(FILE)
    for name, model in job.named_by(MODEL).items():
        if model not in BUNDLED and os.path.exists(model):
            paths[name] = model
    options = job.options | {name: os.path.abspath(path) for name, path in paths.items()}
    return replace(
        job, input_dir=os.path.abspath(job.input_dir), output_dir=os.path.abspath(job.output_dir), options=options
    )


def _delete_shards(job: ShardedJob, source: Path) -> None:
    stem = Path(job.output_dir, source.relative_to(job.input_dir))
    if stem.parent.exists():
        for shard in stem.parent.iterdir():
            if shard.stem.rpartition("-")[0] == stem.name:
                shard.unlink()


def _claim_output(job: ShardedJob, files: list[Path]) -> None:
    """Finished shards may be skipped only if the same options made them, from the same input."""
    word_lists = list(map(Path, job.named_by(FILE).values()))
    stamps = {str(file): [file.stat().st_size, file.stat().st_mtime_ns] for file in (*files, *word_lists)}
    options = asdict(job)
    options |= options.pop("options")
    model = job.batch_call().options.model
    options["weights"] = list(weight_stamps(model)) if model else []
    record, folder = Path(job.output_dir, _RECORD_FILE), Path(job.output_dir)
    if record.exists():
        earlier = json.loads(record.read_text())
        changed = [Path(name) for name, stamp in earlier["files"].items() if stamps.get(name) != stamp]
        # An option that the record lacks had its default then.
        defaults = {option.name: option.default for option in fields(TASKS[job.task][0])}
        earlier_options = options | defaults | earlier["options"]
        differs = any(earlier_options[name] != value for name, value in options.items())
        if differs or not set(word_lists).isdisjoint(changed):
            raise InputError(f"{folder}: holds the shards of a run with other options; name another folder")
        for file in changed:
            _delete_shards(job, file)
    elif folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: holds other files; name a new folder")
    with atomic_write(record) as output:
        output.write(json.dumps({"options": options, "files": stamps}).encode())


def convert_on_ray(job: ShardedJob, cluster: ClusterArguments) -> None:
    """Convert the shards that are not done yet. Faults in the input are raised together, at the end."""
    job = _with_absolute_paths(job)
    files = input_files(job)
    job.batch_call().load()  # A bad model or word list is one fault, not one for each shard.
    _claim_output(job, files)
    shards: list[Shard] = []
    faults = []
    for file in files:
        try:
            shards += [shard for shard in plan_shards(job, file) if not shard.target.exists()]
        except InputError as error:
            faults.append(str(error))
    if shards:
        with connected(cluster) as ray:
            convert = ray.remote(num_cpus=1, max_retries=_RETRIES)(convert_shard)
            for done, fault in enumerate(map(ray.get, [convert.remote(job, shard) for shard in shards]), 1):
                if fault:
                    faults.append(fault)
                logger.info("%d of %d shards", done, len(shards))
    for abandoned in Path(job.output_dir).rglob(".*.partial"):  # A killed worker leaves one.
        abandoned.unlink()
    if faults:
        raise InputError("\n".join(dict.fromkeys(faults)))


def _flags_class(task: type[Options]) -> type:
    """A task's options in the plain types that a script's flags have."""
    flags: list[tuple[str, Any, Any]] = []
    for own in fields(task):
        kind: Any = bool if isinstance(own.default, bool) else str | None
        if own.metadata.get("is_switch"):
            kind = bool | None
        choices = {"choices": own.metadata["choices"]} if "choices" in own.metadata else {}
        flags.append((own.name, kind, option(own.default, own.metadata["help"], **choices)))
    return make_dataclass(task.__name__, flags)


def convert_with_flags(argv: Sequence[str], description: str | None = None) -> None:
    """The flags are those of `ShardArguments`, `ClusterArguments` and the chosen task."""
    task, _ = TASKS.get(str(peek_at("task", argv)), TASKS["truecase"])
    shards, cluster, options = parse_arguments(
        [ShardArguments, ClusterArguments, _flags_class(task)], argv, description
    )
    convert_on_ray(ShardedJob(**asdict(shards), options=asdict(options)), cluster)
