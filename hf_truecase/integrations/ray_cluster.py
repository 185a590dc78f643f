"""Converting a folder's shards on a Ray cluster."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

from ..errors import InputError
from ..runtime.backend import allowed_cores
from ..runtime.checkpoints import BUNDLED, weight_stamps
from ..scripting import option
from ..storage.writing import atomic_write
from .shards import Shard, ShardedJob, convert_shard, input_files, plan_shards

logger = logging.getLogger(__name__)

_RECORD_FILE = "_job.json"  # Readers of Parquet folders pass over names that start so.
_RETRIES = 5


@dataclass
class ClusterArguments:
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
    paths = {name: getattr(job, name) for name in ("input_dir", "output_dir", "words")}
    models = {"model": str(job.model), "truecaser": job.truecaser}
    paths |= {name: model for name, model in models.items() if model not in BUNDLED and os.path.exists(model)}
    return replace(job, **{name: os.path.abspath(path) for name, path in paths.items() if path})


def _claim_output(job: ShardedJob, files: list[Path]) -> None:
    """Finished shards may be skipped only if the same options made them, from the same input."""
    sources = [*files, *([Path(job.words)] if job.words else [])]
    stamps = {str(file): [file.stat().st_size, file.stat().st_mtime_ns] for file in sources}
    options = asdict(job) | {"weights": list(weight_stamps(str(job.model)))}
    record, folder = Path(job.output_dir, _RECORD_FILE), Path(job.output_dir)
    if record.exists():
        earlier = json.loads(record.read_text())
        changed = [Path(name) for name, stamp in earlier["files"].items() if stamps.get(name) != stamp]
        if earlier["options"] | options != options | earlier["options"] or (job.words and Path(job.words) in changed):
            raise InputError(f"{folder}: holds the shards of a run with other options; name another folder")
        for file in changed:
            stem = folder / file.relative_to(job.input_dir)
            for shard in stem.parent.iterdir() if stem.parent.exists() else ():
                if shard.stem.rpartition("-")[0] == stem.name:
                    shard.unlink()
    elif folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: holds other files; name a new folder")
    with atomic_write(record) as output:
        output.write(json.dumps({"options": options, "files": stamps}).encode())


def convert_on_ray(job: ShardedJob, cluster: ClusterArguments) -> None:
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
                faults += [fault] if fault else []
                logger.info("%d of %d shards", done, len(shards))
    for abandoned in Path(job.output_dir).rglob(".*.partial"):  # A killed worker leaves one.
        abandoned.unlink()
    if faults:
        raise InputError("\n".join(dict.fromkeys(faults)))
