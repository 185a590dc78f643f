"""The training scripts, whole."""

import json
import os
import socket
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModel, pipeline

import hf_truecase
from hf_truecase import InputError
from hf_truecase.models.featurisers import TruecaserFeaturiser
from hf_truecase.training.tagger.run import train_tagger
from hf_truecase.training.truecaser.building import TruecaserArguments
from hf_truecase.training.truecaser.data import TextNoise, TruecaserCollator
from preparation.teacher import LabellingArguments, label_corpus

from ..tiny import QUIET, TAGGER_ARGUMENTS, TEXTS, flags, python, run_truecaser


def launcher(machines):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = flags(num_processes=2, num_machines=machines, main_process_ip="127.0.0.1", main_process_port=port)
    return "-m", "accelerate.commands.launch", "--multi_gpu", *options


ON_LOOPBACK = {"env": os.environ | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}, "timeout": 600}


def test_the_command_runs_as_two_machines(models, tmp_path):
    options = {"encoder": models.encoder(), "truecaser": models.truecaser(), "case_vectors": "finetuned"}
    options |= {"train_files": models.conll, "output_dir": tmp_path, "max_steps": 3}
    launch, command = launcher(2), ["-m", "hf_truecase", "train", "tagger", *QUIET, *flags(**options)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda rank: python(*launch, "--machine_rank", rank, *command, **ON_LOOPBACK), (0, 1)))
    results = json.loads((tmp_path / "all_results.json").read_text())
    assert results["world_size"] == 2 and 0 <= results["eval_char_f1"] <= 1
    assert (tmp_path / "README.md").exists() and not list(tmp_path.glob("checkpoint-*"))
    assert hf_truecase.Tagger.from_pretrained(tmp_path).model.backend.name == "onnx"


def test_a_script_runs_in_two_processes(models, tmp_path, write):
    recipe = {"train_files": [str(models.text)], "validation_files": [str(models.text)], "max_steps": 100}
    arguments = write("recipe.json", json.dumps(recipe)), *QUIET, *flags(max_steps=3), "-o", tmp_path / "out"
    python(*launcher(1), "scripts/run_truecaser.py", *arguments, **ON_LOOPBACK)
    results = json.loads((tmp_path / "out" / "all_results.json").read_text())
    assert results["world_size"] == 2
    assert results["train_words_per_second"] > results["train_samples_per_second"]
    assert 0 <= results["eval_char_f1"] <= 1
    assert results["epoch"] == 3  # The flag overrides the recipe.
    assert (tmp_path / "out" / "export.json").is_file()  # It has the defaults of `train`.
    assert {file.suffix for file in (tmp_path / "out").iterdir() if file.is_file()} <= {
        ".json",
        ".safetensors",
        ".md",
        ".npz",
        ".onnx",
        ".py",
    }
    AutoModel.from_pretrained(tmp_path / "out")


@pytest.mark.parametrize(("encoder", "layers"), [("word", 1), ("char", 2)])
def test_both_truecasers_learn_inner_capitals(tmp_path, write, encoder, layers):
    lines = ["We saw an iPhone.", "Then McDonald left.", "A NASA-funded trip ended.", "It was the end."]
    text = write("text.txt", "".join(f"{line} {number}\n\n" for number in range(10) for line in lines))
    options = {"encoder_type": encoder, "num_hidden_layers": layers, "learning_rate": 0.02, "dropout": 0}
    scores = run_truecaser(train_files=text, validation_files=text, output_dir=tmp_path, max_steps=120, **options)
    assert scores["eval_word_f1"] == scores["eval_char_f1"] == 1
    assert hf_truecase.truecase([line.upper() for line in lines], model=tmp_path) == lines


def test_pass_through_keeps_the_case_of_its_share():
    featuriser = TruecaserFeaturiser("TtOosl ")
    batch = TruecaserCollator(featuriser, [featuriser], TextNoise(), 0.2)([{"text": "To Oslo", "fold": 0}] * 5000)
    inputs = Counter(map(tuple, batch["input_ids"].tolist()))
    cased, lowered = (tuple(featuriser.character_ids(text)) for text in ("To Oslo", "to oslo"))
    assert inputs.keys() == {cased, lowered} and inputs[cased] / 5000 == pytest.approx(0.2, abs=0.04)
    assert batch["labels"].unique(dim=0).tolist() == [[1, 0, 0, 1, 0, 0, 0]]
    assert TruecaserArguments(["text"], encoder_type="char").pass_through == 0.2


@pytest.mark.parametrize("kind", ["truecaser", "tagger"])
def test_a_resumed_run_ends_as_an_unbroken_one(models, tmp_path, kind):
    def run(folder, **options):
        options |= {"max_steps": 8, "save_strategy": "steps", "save_steps": 4, "learning_rate": 0.01}
        if kind == "truecaser":
            run_truecaser(train_files=models.text, output_dir=folder, **options)
        else:
            train_tagger(*models.tagger_arguments(folder, scenario="mixed", redraw_each_epoch=True, **options))
        return load_file(folder / "model.safetensors")

    whole = run(tmp_path)
    (tmp_path / "checkpoint-8" / "trainer_state.json").write_text('{"cut')
    stamp = (tmp_path / "checkpoint-4" / "model.safetensors").stat().st_mtime_ns
    torch.testing.assert_close(run(tmp_path, resume_from_checkpoint="last"), whole)
    assert (tmp_path / "checkpoint-4" / "model.safetensors").stat().st_mtime_ns == stamp


def test_lengths_are_read_as_one_list(models, tmp_path):
    trainer, _ = models.trainer(tmp_path, train_sampling_strategy="group_by_length", max_steps=1)
    assert trainer.train_dataset["length"] == [row["length"] for row in trainer.train_dataset]
    assert type(trainer.train_dataset["length"]) is list
    assert trainer.train().global_step == 1


def test_fp16_weights_load_in_fp32(models, tmp_path):
    train_tagger(*models.tagger_arguments(tmp_path, max_steps=1, save_fp16=True))
    assert {value.dtype for value in load_file(tmp_path / "model.safetensors").values()} == {torch.float16}
    assert {parameter.dtype for parameter in AutoModel.from_pretrained(tmp_path).parameters()} == {torch.float32}


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
@pytest.mark.parametrize("stock", [False, True], ids=["ours", "stock"])
def test_taggers_learn_with_each_encoder_family(models, tmp_path, family, stock):
    options = {"encoder": models.encoder(family), "stock_model": stock, "test_files": models.conll}
    scores = train_tagger(*models.tagger_arguments(tmp_path, max_steps=120, learning_rate=0.015, **options))
    assert scores["test_f1"] > 0.9
    entities = hf_truecase.tag("Li Wei flew to New York .", model=tmp_path)
    assert [(entity["word"], entity["entity_group"]) for entity in entities] == [("Li Wei", "PER"), ("New York", "LOC")]


def test_pos_is_a_full_task(models, cli):
    path = models.trained_tagger(task="pos", scenario="concat")
    text, tags = "omar flew to new york.", ["PROPN", "VERB", "ADP", "PROPN", "PROPN", "PUNCT"]
    assert [word["entity_group"] for word in pipeline("robust-ner", path)(text)] == tags
    pieces = pipeline("token-classification", path)("oslo flew to oslo .")
    assert [piece["entity"] for piece in pieces] == ["PROPN", "VERB", "ADP", "PROPN", "PUNCT"]
    rows = cli("tag", "--model", path, "--format", "conll", stdin=text.encode()).output.decode().split()
    assert (rows[::2], rows[1::2]) == (["omar", "flew", "to", "new", "york", "."], tags)
    report = json.loads(cli("evaluate", models.conll, "--model", path, "--json").output)
    assert (report["task"], report["casings"]["lower"]["accuracy"]) == ("pos", 1)


def test_pos_training_is_scored_by_accuracy(models, tmp_path):
    scores = train_tagger(*models.tagger_arguments(tmp_path, task="pos", validation_files=models.conll, max_steps=1))
    assert 0 < scores["eval_accuracy"] < 1 and "eval_f1" not in scores


def test_a_sentence_longer_than_the_encoder_loses_no_word(models, tmp_path, write):
    long = write("long.conll", "New\tB-LOC\nYork\tI-LOC\nto\tO\n" * 40)
    trainer, _ = models.trainer(tmp_path, train_files=long)
    assert len(trainer.train_dataset) > 1
    labels = trainer.data_collator(list(trainer.train_dataset))["labels"]
    assert labels[labels >= 0].tolist() == [1, 2, 0] * 40


def test_types_that_a_file_lacks_are_masked_from_its_loss(models, tmp_path, write):
    places = write("places.conll", "Omar\tO\nto\tO\nOslo\tB-LOC\n")
    trainer, _ = models.trainer(tmp_path, train_files=[models.conll, places])
    batch = trainer.data_collator([trainer.train_dataset[0], trainer.train_dataset[-1]])
    assert batch["open_tags"].tolist() == [[0, 0, 0, 0, 0], [0, 0, 0, 1, 1]]
    model = trainer.model.eval()
    assert model(**batch).loss < model(**batch | {"open_tags": None}).loss


def test_a_teacher_labels_raw_text_and_a_rerun_skips_what_is_done(models, tmp_path):
    arguments = LabellingArguments([str(models.text)], [10_000], str(tmp_path), models.trained_tagger(stock_model=True))
    label_corpus(arguments)
    (shard,) = tmp_path.iterdir()
    rows = {" ".join(row["tokens"]): row["ner_tags"] for row in map(json.loads, shard.read_text().splitlines())}
    assert rows.keys() <= set(TEXTS)
    assert rows["Omar flew to Oslo ."] == ["B-PER", "O", "O", "B-LOC", "O"]
    shard.write_text("kept")
    label_corpus(arguments)
    assert shard.read_text() == "kept"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"label_smoothing_factor": 0.1}, "label_smoothing_factor"),
        ({"train_files": "missing.conll"}, "missing.conll: No such file"),
        ({"encoder": None}, "give an encoder"),
        ({"encoder": "no/such-model"}, "no/such-model"),
        ({"frozen_layers": 9}, "frozen_layers needs an encoder, and must be between 0 and"),
        ({"tune_recall": True}, "needs validation data"),
        ({"context_words": -1}, "context_words must not be negative"),
        ({"colour": "red"}, "unknown options: --colour"),
    ],
)
def test_bad_options_are_named(models, tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        models.trainer(tmp_path, **options)


def test_a_ragged_training_file_gets_one_line(models, tmp_path, write, monkeypatch):
    from hf_truecase.scripting import run_script

    ragged = write("ragged.conll", "Omar NNP B-PER\nflew VBD O\nto\nOslo NNP B-LOC\n")
    options = flags(train_files=ragged, encoder=models.encoder(), output_dir=tmp_path)
    monkeypatch.setattr("sys.argv", ["run_tagger.py", *QUIET, *options])
    with pytest.raises(SystemExit) as stop:
        run_script(train_tagger, *TAGGER_ARGUMENTS)
    assert stop.value.code == f"error: {ragged}, line 3: expected 3 columns and found 1"
