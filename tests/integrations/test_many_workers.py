"""The batch callables, and a real local Ray."""

import json
import multiprocessing
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import time
from unittest.mock import patch

import pandas
import psutil
import pyarrow
import pytest
from datasets import Dataset
from datasets.fingerprint import Hasher
from pyarrow import parquet
from ray.cluster_utils import Cluster
from transformers import AutoModel

from hf_truecase import (
    InputError,
    PunctuateBatch,
    Punctuator,
    Redactor,
    TagBatch,
    Tagger,
    TruecaseBatch,
    Truecaser,
    punctuate,
    tag,
    truecase,
)
from hf_truecase.integrations.ray_cluster import ClusterArguments, connected, convert_on_ray, convert_with_flags
from hf_truecase.integrations.shards import ShardedJob, convert_shard, plan_shards
from hf_truecase.runtime import loading
from hf_truecase.runtime.exporting import export

from ..tiny import ROOT, flags

# The first rows hold no entity, so that their batch says nothing of the column's type.
TEXTS = ["", "ok", *[f"maria lopez flew to kenya {number} times" for number in range(6)]]
ROWS = [{"id": number, "text": text} for number, text in enumerate(TEXTS)]


def expected_rows():
    return [row | {"text": truecase(row["text"]), "entities": tag(truecase(row["text"]))} for row in ROWS]


def test_callables_pickle_small_and_load_their_model_once():
    call = TruecaseBatch("body", "cased", words=["gRPC", "We use"])
    assert call({"body": ["we use grpc", None]}) == {"body": ["we use grpc", None], "cased": ["We use gRPC", None]}
    loads = loading._open.cache_info().misses
    assert len(stored := pickle.dumps(call)) < 1000
    assert pickle.loads(stored)({"body": ["grpc"]})["cased"] == ["gRPC"]
    assert loading._open.cache_info().misses == loads


@pytest.mark.parametrize("processes", [None, 2])
def test_dataset_map(processes):
    dataset = Dataset.from_list([*ROWS, {"id": 99, "text": None}])
    for call in (TruecaseBatch(), TagBatch()):
        dataset = dataset.map(call, batched=True, batch_size=2, writer_batch_size=2, num_proc=processes)
    assert dataset.to_list() == [*expected_rows(), {"id": 99, "text": None, "entities": None}]


@pytest.mark.parametrize("form", ["numpy", "pandas", "arrow"])
def test_a_formatted_dataset(form):
    dataset = Dataset.from_list([*ROWS, {"id": 99, "text": None}]).with_format(form)
    for call in (TruecaseBatch(), TagBatch()):
        dataset = dataset.map(call, batched=True, batch_size=2, writer_batch_size=2)
    assert dataset.with_format(None).to_list() == [*expected_rows(), {"id": 99, "text": None, "entities": None}]


def test_a_fingerprint_changes_with_the_version_and_the_weights(models, tmp_path, monkeypatch, hub):
    folder = shutil.copytree(models.truecaser(), tmp_path / "model")
    AutoModel.from_pretrained(folder).push_to_hub("caser")

    def fingerprints():
        calls = (
            TagBatch(),
            TruecaseBatch(model=folder),
            PunctuateBatch(truecaser=folder),
            TruecaseBatch(model="someone/caser"),
        )
        return list(map(Hasher.hash, calls))

    before = fingerprints()
    assert fingerprints() == before
    (model := AutoModel.from_pretrained(models.truecaser("char"))).save_pretrained(folder)
    model.push_to_hub("caser")
    retrained = fingerprints()
    assert list(map(str.__eq__, before, retrained)) == [True, False, False, False]
    monkeypatch.setattr("hf_truecase.runtime.checkpoints.__version__", "9.0")
    assert not {*fingerprints()} & {*retrained}


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
@pytest.mark.usefixtures("stub_models")
def test_a_series_keeps_its_index_and_its_missing_values(dtype):
    series = pandas.Series(["we left oslo", None, "we left oslo"], index=[7, 3, 3], name="text", dtype=dtype)
    for call, expected in ((truecase, "We left Oslo"), (punctuate, "We left Oslo."), (tag, tag("we left oslo"))):
        result = call(series)
        assert (result.index.tolist(), result.name, result.isna().tolist()) == ([7, 3, 3], "text", [False, True, False])
        assert result.dropna().tolist() == [expected] * 2
    assert truecase(series).dtype == (object if dtype == "category" else series.dtype)
    with pytest.raises(TypeError, match="not a DataFrame; pass one of its columns"):
        truecase(series.to_frame())


def test_misuse_is_named():
    with pytest.raises(InputError, match="batched=True"):
        Dataset.from_list(ROWS).map(TagBatch())
    with pytest.raises(InputError, match="no column is named 'body'"):
        TagBatch("body")({"text": []})


@pytest.fixture(scope="module")
def exported(models, tmp_path_factory):
    """Tiny models that a worker runs without torch."""
    folder = tmp_path_factory.mktemp("exported")
    export(models.truecaser(), folder / "truecase")
    export(models.trained_tagger(scenario="uncased"), folder / "tag", int8=False)
    return {task: str(folder / task) for task in ("truecase", "tag")}


@pytest.mark.filterwarnings("ignore:`\\w+` is deprecated:DeprecationWarning:ray.data.context")  # Ray's own defaults.
def test_ray_data_map_batches(exported, tmp_path):
    calls = TruecaseBatch(model=exported["truecase"]), TagBatch(model=exported["tag"])
    expected = pyarrow.Table.from_pylist(ROWS)
    for call in calls:
        expected = call(expected)
    with connected(ClusterArguments(workers=2)) as ray:
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
        assert not any("dashboard.py" in " ".join(child.cmdline()) for child in psutil.Process().children())
        for batch_format in ("numpy", "pyarrow", "pandas"):
            dataset = ray.data.from_items(ROWS, override_num_blocks=4)
            for call in calls:
                dataset = dataset.map_batches(call, batch_size=2, batch_format=batch_format)
            dataset = dataset.materialize()
            rows = [row | {"entities": list(row["entities"])} for row in dataset.take_all()]
            assert sorted(rows, key=lambda row: row["id"]) == expected.to_pylist()
            # The first block has no entity.
            dataset.write_parquet(tmp_path / batch_format)
            types = [parquet.read_schema(file).field("entities").type for file in (tmp_path / batch_format).iterdir()]
            assert len(types) > 1 and {kind.value_type for kind in types} == {expected["entities"].type.value_type}


@pytest.fixture
def folder(write, tmp_path):
    rows = [{"id": number, "text": f"maria lopez flew to kenya {number} times"} for number in range(40)]
    write("in/a.txt", "".join(f"{row['text']}\r\n\r\n" for row in rows))
    write("in/deep/b.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    write("in/wide.txt", "we left paris\n\u010a\n".encode("utf-16"))
    parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "in" / "c.parquet", row_group_size=8)
    return tmp_path / "in"


def assert_same_as_one_process(cli, task, folder, output, **options):
    for name, field in (("a.txt", []), ("wide.txt", []), ("deep/b.jsonl", ["--field", "text"])):
        shards = b"".join(file.read_bytes() for file in sorted(output.glob(f"{name}-*")))
        assert shards == cli(task, folder / name, *field, *flags(**options)).output
    shards = pyarrow.concat_tables(map(parquet.read_table, sorted(output.glob("c.parquet-*"))))
    call = {"tag": TagBatch, "truecase": TruecaseBatch, "punctuate": PunctuateBatch}[task](**options)
    assert shards.to_pylist() == call(parquet.read_table(folder / "c.parquet")).to_pylist()


@pytest.mark.parametrize("task", ["truecase", "tag", "punctuate"])
def test_shards_add_up_to_the_whole(cli, folder, tmp_path, task):
    job = ShardedJob(task, str(folder), str(tmp_path / "out"), shard_megabytes=0.0003)
    shards = [shard for file in folder.rglob("*.*") for shard in plan_shards(job, file)]
    assert len(shards) > 12
    assert not any(convert_shard(job, shard) for shard in shards)
    assert_same_as_one_process(cli, task, folder, tmp_path / "out")


def kill_a_writer(driver, output):
    """Kill a worker that has a shard half written, once other shards are done."""
    while driver.poll() is None:
        for worker in psutil.Process(driver.pid).children(recursive=True) if any(output.glob("a.txt-*")) else ():
            try:
                if worker.name().startswith("ray::"):
                    worker.suspend()
                    if any(file.path.endswith(".partial") for file in worker.open_files()):
                        os.kill(worker.pid, signal.SIGKILL)
                        return True
                    worker.resume()
            except psutil.NoSuchProcess:
                continue
        time.sleep(0.01)
    return False


def test_the_script_survives_a_killed_worker(cli, folder, tmp_path, exported):
    with open(folder / "a.txt", "a") as file:
        file.write("we met anna berg in oslo before she went home to sweden\n" * 800)
    options = flags(task="tag", input_dir=folder, output_dir=tmp_path / "out", workers=2, shard_megabytes=0.001)
    options += flags(model=exported["tag"])
    with (
        open(tmp_path / "log", "w") as log,
        subprocess.Popen([sys.executable, "scripts/run_on_ray.py", *options], cwd=ROOT, stderr=log) as driver,
    ):
        was_killed = kill_a_writer(driver, tmp_path / "out")
    assert (was_killed, driver.returncode) == (True, 0), (tmp_path / "log").read_text()
    assert_same_as_one_process(cli, "tag", folder, tmp_path / "out", model=exported["tag"])
    assert not list((tmp_path / "out").rglob(".*"))


def test_a_bad_file_stops_no_other_and_a_rerun_does_only_what_is_left(folder, write, tmp_path):
    output = tmp_path / "out"
    job, cluster = ShardedJob("truecase", str(folder), str(output)), ClusterArguments(workers=2)
    write("in/bad.jsonl", '{"text": "a"}\n{"text":\n')
    with pytest.raises(InputError, match=r"bad\.jsonl, line 2: not valid JSON"):
        convert_on_ray(job, cluster)
    stamp = (output / "a.txt-00000.txt").stat().st_mtime_ns
    write("in/bad.jsonl", '{"text": "we left rome"}\n')
    write("in/wide.txt", "we left oslo\n")
    convert_on_ray(job, cluster)
    assert (output / "bad.jsonl-00000.jsonl").read_text() == json.dumps({"text": truecase("we left rome")}) + "\n"
    assert (output / "wide.txt-00000.txt").read_text() == truecase("we left oslo\n")
    assert (output / "a.txt-00000.txt").stat().st_mtime_ns == stamp
    with pytest.raises(InputError, match="other options"):
        convert_on_ray(ShardedJob("tag", str(folder), str(output)), cluster)


def test_a_running_cluster_of_a_head_and_a_worker(cli, folder, tmp_path):
    (folder / "a.txt").write_text("ich weiß nicht wo der bahnhof ist\n")
    with patch("ray._private.node.Node.start_api_server"):  # As in `connected`.
        cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": 0, "include_dashboard": False})
    try:
        assert {cluster.head_node.node_ip_address, cluster.add_node(num_cpus=1).node_ip_address} == {"127.0.0.1"}
        convert_with_flags(
            flags(task="punctuate", input_dir=folder, output_dir=tmp_path / "out", address=cluster.address)
        )
    finally:
        cluster.shutdown()
    assert_same_as_one_process(cli, "punctuate", folder, tmp_path / "out")


@pytest.mark.parametrize("kind", [Punctuator, Truecaser, Tagger, Redactor])
def test_a_model_object_pickles_small_and_has_a_short_repr(kind, stub_models):
    option = {Tagger: {"terms": {"grpc": "TOOL"}}, Redactor: {"keep": ["Oslo"]}}.get(kind, {"words": ["gRPC"]})
    task = kind.from_pretrained(language="en", **option)
    task.threads = 1
    stored = pickle.dumps(task)
    assert len(stored) < 2000 and pickle.loads(stored).threads == 1
    text = "anna uses grpc in oslo"
    assert pickle.loads(stored)(text) == task(text) != kind.from_pretrained()(text)
    assert re.fullmatch(
        rf"{kind.__name__}\((model='ner-en', )?language='en', {next(iter(option))}=\.\.\.\)", repr(task)
    )


def test_a_model_object_works_in_a_process_with_another_folder(exported, monkeypatch):
    monkeypatch.chdir(os.path.dirname(exported["tag"]))
    tagger = Tagger.from_pretrained("tag")
    monkeypatch.chdir(ROOT)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(tagger, ["omar flew to oslo ."]) == [tagger("omar flew to oslo .")] != [[]]
