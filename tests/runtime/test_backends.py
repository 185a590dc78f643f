"""ONNX against torch, exports, devices, threads and forks."""

import json
import multiprocessing
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnx
import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel, AutoTokenizer

from hf_truecase import InputError, tag, truecase
from hf_truecase.models.letter_case import apply_case
from hf_truecase.runtime import backend as backends
from hf_truecase.runtime import exporting
from hf_truecase.runtime.exporting import export
from hf_truecase.runtime.identity import Kind
from hf_truecase.runtime.torch_backend import torch_classifier, torch_truecaser
from hf_truecase.runtime.torch_models import load_model, load_part
from hf_truecase.tasks.casing.word_caser import WordCaser
from hf_truecase.tasks.tagger import Tagger
from hf_truecase.tasks.truecaser import Truecaser

from ..tiny import ROOT, python

TEXTS = [
    "maria lopez left microsoft and moved to kenya.",
    "hi",
    "omar didn't fly to new york with mcdonald, or to lima",
    "we saw the ipad at mcfarquharson's in london " * 40,
]
KINDS = {
    "word truecaser": lambda models: models.truecaser("word"),
    "char truecaser": lambda models: models.truecaser("char"),
    "bert": lambda models: models.tagger("bert", "char"),
    "roberta": lambda models: models.tagger("roberta"),
    "stock bert": lambda models: models.stock_tagger("bert-cased"),
    "stock xlm-roberta": lambda models: models.stock_tagger("xlm-roberta"),
    "static vectors": lambda models: models.trained_tagger(encoder=None, static_vectors=models.vectors, max_steps=5),
    "gold vectors": lambda models: models.trained_tagger(case_vectors="gold", scenario="uncased", max_steps=5),
    "no lstm": lambda models: models.trained_tagger(lstm_hidden_size=0, max_steps=5),
}


def spans(results):
    return [[(entity["entity_group"], entity["start"], entity["end"]) for entity in found] for found in results]


def both_tasks(backend=None):
    return truecase(TEXTS, backend=backend), spans(tag(TEXTS, backend=backend))


def test_the_bundled_models_default_to_onnx_and_agree_with_torch():
    assert Truecaser.from_pretrained().caser.backend.name == Tagger.from_pretrained().model.backend.name == "onnx"
    assert Truecaser.from_pretrained(backend="torch").caser.backend.name == "torch"
    assert truecase(TEXTS) == truecase(TEXTS, backend="torch")
    assert spans(tag(TEXTS[:2])) == spans(tag(TEXTS[:2], backend="torch"))


def test_int8_scores_do_not_depend_on_the_batch():
    together, alone = ([e["score"] for found in results for e in found] for results in (tag(TEXTS), map(tag, TEXTS)))
    assert together == pytest.approx(alone, abs=1e-12)


@pytest.mark.parametrize("command", ["truecase", "tag", "punctuate"])
def test_commands_import_no_torch_and_write_nothing(command, tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    code = f"""import sys
from hf_truecase.cli import main
main([{command!r}])
print(sorted({{"torch", "transformers"}} & set(sys.modules)))"""
    home = {name: str(tmp_path) for name in ("HOME", "HF_HOME", "XDG_CACHE_HOME", "TMPDIR")}
    result, imported = python("-c", code, input="we left paris\n", env=os.environ | home).stdout.splitlines()
    assert "paris" in result.lower() and imported == "[]"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["word", "char"])
def test_the_flow_gives_the_argmax_of_the_models_logits(models, name):
    assert_gives_the_argmax(models.truecaser(name))


def assert_gives_the_argmax(path):
    model, tokenizer = AutoModel.from_pretrained(path), AutoTokenizer.from_pretrained(path)
    texts = [*TEXTS[:3], TEXTS[3][:300].strip()]
    logits = [model(**tokenizer(text, return_tensors="pt")).logits[0] for text in texts]
    assert truecase(texts, model=path) == [
        apply_case(text, row.argmax(-1)) for text, row in zip(texts, logits, strict=True)
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_an_export_gives_torchs_results_and_stores_no_weight_twice(models, tmp_path, cli, kind):
    source = KINDS[kind](models)
    result = cli("export", source, tmp_path / "export", "--fp32")
    assert result.status == 0, result.errors
    if "truecaser" in kind:
        assert truecase(TEXTS, model=tmp_path / "export", backend="onnx") == truecase(TEXTS, model=source)
    else:
        assert spans(tag(TEXTS, model=tmp_path / "export", backend="onnx")) == spans(tag(TEXTS, model=source))
    graphs = b"".join(file.read_bytes() for file in tmp_path.glob("export/*.onnx"))
    matrices = [value for value in load_file(Path(source, "model.safetensors")).values() if value.ndim > 1]
    assert not any(value.numpy().tobytes() in graphs for value in matrices if value.any())
    assert str(Path(__file__).parent.parent).encode() not in graphs


@pytest.mark.parametrize("kind", ["bert", "roberta", "stock xlm-roberta"])
def test_attention_is_exported_as_one_kernel(models, tmp_path, kind):
    source = KINDS[kind](models)
    export(source, tmp_path)
    steps = [node.op_type for node in onnx.load(tmp_path / "tags.onnx", load_external_data=False).graph.node]
    assert steps.count("MultiHeadAttention") == AutoConfig.from_pretrained(models.encoder()).num_hidden_layers


def test_int8_is_used_only_if_it_is_close_enough(models, tmp_path, monkeypatch):
    assert "exported in int8" in export(models.trained_tagger(), tmp_path)
    assert b"DynamicQuantizeMatMul" in (tmp_path / "tags.onnx").read_bytes()
    monkeypatch.setattr(exporting, "_INT8_ERROR", 0)
    assert "exported in fp32" in export(models.trained_tagger(), tmp_path)
    assert b"DynamicQuantizeMatMul" not in (tmp_path / "tags.onnx").read_bytes()


def test_an_export_that_differs_from_torch_is_not_written(models, tmp_path, monkeypatch, cli):
    trace = exporting.onnx_graphs.trace
    other = AutoModel.from_config(AutoModel.from_pretrained(models.truecaser()).config)
    monkeypatch.setattr(exporting.onnx_graphs, "trace", lambda model, *rest: trace(other, *rest))
    result = cli("export", models.truecaser(), tmp_path / "export")
    assert result.status == 1 and "differ from torch's" in result.errors
    assert not list(tmp_path.iterdir())


def test_an_export_replaces_no_other_files(models, write, tmp_path):
    write("config.json", "mine")
    with pytest.raises(InputError, match="holds other files"):
        export(models.truecaser(), tmp_path)


def test_an_export_never_replaces_what_it_did_not_write(models, write, tmp_path):
    mine = {name: write(f"mine/{name}", "{}") for name in ("export.json", "config.json", "a.onnx", "model.safetensors")}
    with pytest.raises(InputError, match="holds other files"):
        export(models.truecaser(), tmp_path / "mine")
    assert [file.read_text() for file in mine.values()] == ["{}"] * 4

    export(models.truecaser("word"), tmp_path / "out")
    added = [write(f"out/{name}", "mine") for name in ("own.onnx", "model-backup.safetensors", "notes.txt")]
    export(models.truecaser("char"), tmp_path / "out")
    assert [file.read_text() for file in added] == ["mine"] * 3 and not (tmp_path / "out" / "words.onnx").exists()
    assert truecase("a", model=tmp_path / "out", backend="onnx") == truecase("a", model=models.truecaser("char"))
    write("out/config.json", "{}")
    with pytest.raises(InputError, match=r"config\.json: no export wrote this file"):
        export(models.truecaser("word"), tmp_path / "out")

    own = shutil.copytree(models.truecaser("char"), tmp_path / "own")
    export(str(own), own)
    with pytest.raises(InputError, match="no export wrote this file"):
        export(models.truecaser("word"), own)


def test_an_export_that_does_not_list_its_copies_is_left_as_it_is(models, tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "fixtures" / "format-1" / "truecaser-word", tmp_path / "old")
    before = {file.name: file.read_bytes() for file in folder.iterdir()}
    with pytest.raises(InputError, match="name a new folder"):
        export(models.truecaser("char"), folder)
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == before


@pytest.mark.parametrize("backend", ["onnx", "torch"])
@pytest.mark.parametrize("name", ["featuriser.json", "phrase_counts.npz"])
def test_a_truncated_table_is_named(tmp_path, name, backend):
    folder = shutil.copytree(ROOT / "tests" / "fixtures" / "format-1" / "truecaser-word", tmp_path / "cut")
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(InputError, match=f"{name} is damaged"):
        truecase("a", model=folder, backend=backend)


def test_an_input_truecaser_is_exported_too(models, tmp_path):
    source = models.trained_tagger(scenario="truecase_all", input_truecaser=models.truecaser(), max_steps=5)
    export(source, tmp_path, int8=False)
    assert (tmp_path / "input_truecaser" / "words.onnx").exists()
    assert spans(tag(TEXTS, model=tmp_path, backend="onnx")) == spans(tag(TEXTS, model=source))


@pytest.mark.parametrize("changed", ["model.safetensors", "config.json", "words.onnx", "export.json"])
def test_a_stale_export_is_never_used(models, tmp_path, changed):
    folder = shutil.copytree(models.truecaser(), tmp_path / "model")
    export(str(folder), folder)
    assert Truecaser.from_pretrained(folder).caser.backend.name == "onnx"
    if changed == "model.safetensors":
        save_file({name: -value for name, value in load_file(folder / changed).items()}, folder / changed)
    elif changed == "words.onnx":
        (folder / changed).write_bytes(b"cut")
    else:
        update = {"dropout": 0.5} if changed == "config.json" else {"export_version": 99}
        (folder / changed).write_text(json.dumps(json.loads((folder / changed).read_text()) | update))
    with pytest.warns(UserWarning, match="its export is not used"):
        assert truecase(TEXTS, model=folder) == truecase(TEXTS, model=folder, backend="torch")
    with pytest.raises(InputError, match="run hf-truecase export again"):
        truecase(TEXTS, model=folder, backend="onnx")


def test_bad_back_ends_and_devices_are_named(models, cli):
    for options, cause in (
        (["--model", models.truecaser(), "--backend", "onnx"], "has no ONNX export"),
        (["--backend", "onnx", "--device", "cuda"], "runs on a CPU"),
        (["--device", "abacus"], "cannot use the device 'abacus'"),
        (["--device", "cuda:99"], "cannot use the device 'cuda:99'"),
    ):
        result = cli("truecase", *options)
        assert result.status == 1 and cause in result.errors and result.errors.count("\n") == 1


def test_half_precision_keeps_the_crf_in_fp32():
    model, tokenizer = load_model("ner-en", Kind.TAGGER, dtype="float16")
    assert (model.classifier.weight.dtype, model.crf.transitions.dtype) == (torch.float16, torch.float32)
    assert spans(Tagger(torch_classifier(model, tokenizer))(TEXTS[:2])) == spans(tag(TEXTS[:2]))
    truecaser = Truecaser(WordCaser(torch_truecaser(*load_model("truecaser-en", Kind.TRUECASER, dtype="float16"))))
    assert truecaser(TEXTS[:2]) == truecase(TEXTS[:2])


def test_no_model_asks_the_hub_for_gpu_kernels(models):
    assert AutoModel.from_pretrained(models.encoder()).use_kernels
    loaded = load_part(AutoModel, models.encoder()), AutoModel.from_pretrained(models.truecaser())
    assert not any(model.use_kernels for model in loaded)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_agrees_with_the_cpu():
    assert truecase(TEXTS[:2], device="cuda") == truecase(TEXTS[:2])
    assert spans(tag(TEXTS[:2], device="cuda")) == spans(tag(TEXTS[:2]))


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_calls_from_threads(backend):
    expected = both_tasks(backend)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(both_tasks, [backend] * 6)) == [expected] * 6


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_calls_after_a_fork(backend, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        expected = both_tasks(backend)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.apply_async(both_tasks, [backend]).get(timeout=300) == expected
    finally:
        torch.set_num_threads(threads)


def test_the_number_of_threads_changes_nothing():
    truecaser, tagger = Truecaser.from_pretrained().caser, Tagger.from_pretrained().model
    assert Truecaser(truecaser, threads=3)(TEXTS * 20) == Truecaser(truecaser, threads=1)(TEXTS * 20)
    assert Tagger(tagger, threads=3)(TEXTS) == Tagger(tagger, threads=1)(TEXTS)


@pytest.mark.parametrize(("quota", "asked", "cores"), [("max 100000", "", 6), ("150000 100000", "", 2), ("", "3", 3)])
def test_allowed_cores(monkeypatch, write, quota, asked, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(6), raising=False)
    monkeypatch.setattr(backends, "_CGROUP", write("cpu.max", quota).parent)
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    assert backends.allowed_cores() == cores
