"""A task's options are the same by every way in, and it opens only the models that they name."""

import dataclasses
import inspect
import json
import shutil

import pytest
from transformers import pipeline

import hf_truecase
from hf_truecase import InputError, Redactor, Tagger, Truecaser
from hf_truecase.cli import build_parser
from hf_truecase.integrations.ray_cluster import convert_with_flags
from hf_truecase.runtime import checkpoints
from hf_truecase.tasks import options
from hf_truecase.text.edits import Passage

from ..tiny import TEXTS

OBJECTS = {"truecase": "Truecaser", "punctuate": "Punctuator", "tag": "Tagger", "redact": "Redactor"}


def names_of(task):
    return {field.name for field in dataclasses.fields(getattr(options, f"{task.title()}Options"))}


@pytest.mark.parametrize("task", OBJECTS)
def test_every_way_in_takes_every_option(task):
    names = names_of(task)
    ways = getattr(hf_truecase, task), getattr(hf_truecase, OBJECTS[task]).from_pretrained
    for way in (*ways, getattr(hf_truecase, f"{task.title()}Batch")):
        assert names <= inspect.signature(way).parameters.keys()
    assert names <= vars(build_parser().parse_args([task])).keys()
    assert names == getattr(options, f"{task.title()}Keywords").__optional_keys__


@pytest.mark.parametrize("task", ["truecase", "punctuate", "tag"])
def test_ray_takes_every_option(task, capsys):
    with pytest.raises(SystemExit):
        convert_with_flags(["--task", task, "--help"])
    shown = capsys.readouterr().out
    assert [name for name in names_of(task) if f"--{name}" not in shown] == []


def test_options_cannot_be_changed_and_a_wrong_name_is_refused(models):
    with pytest.raises(dataclasses.FrozenInstanceError):
        options.TruecaseOptions().keep_case = True
    with pytest.raises(TypeError, match="keepcase"):
        hf_truecase.truecase("a", keepcase=True)
    with pytest.raises(TypeError, match="backend"):
        pipeline("truecasing", models.truecaser())("a", backend="onnx")


@pytest.fixture
def without_bundled_models(monkeypatch):
    monkeypatch.setattr(checkpoints, "pretrained", lambda name: pytest.fail(f"{name} was opened"))


@pytest.fixture
def english_truecaser(models, tmp_path):
    folder = shutil.copytree(models.truecaser(), tmp_path / "english")
    config = json.loads((folder / "config.json").read_text())
    config["hf_truecase"] = {"task": "truecaser", "language": "en", "heads": [{"name": "case", "labels": ["L", "U"]}]}
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def test_a_task_opens_only_the_models_that_it_is_given(models, english_truecaser, without_bundled_models):
    text, given = "anna flew to the n a s a office", {"model": models.stock_tagger(), "truecaser": english_truecaser}
    tagger = Tagger.from_pretrained(**given, backend="torch")
    assert tagger.caser.backend.name == "torch"
    assert all(text[entity["start"] : entity["end"]] == entity["word"] for entity in tagger(text))
    assert Redactor.from_pretrained(**given, types="EMAIL")(f"{text}, a@b.org") == f"{text}, [EMAIL]"
    truecaser = Truecaser.from_pretrained(english_truecaser, hints=["Flew"], tagger=models.tagger(), backend="torch")
    assert (truecaser.tagger.name, truecaser.tagger.backend.name) == (models.tagger(), "torch")
    assert truecaser(text).lower() == text


@pytest.mark.parametrize(("constant", "expected"), [(99, "Flew"), (-99, "flew")])
def test_the_weights_of_hints_are_the_taggers_own(models, english_truecaser, tmp_path, monkeypatch, constant, expected):
    folder = shutil.copytree(models.tagger(), tmp_path / "tagger")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"hints": {"constant": constant}}))
    truecaser = Truecaser.from_pretrained(english_truecaser, hints=["Flew"], tagger=folder)
    monkeypatch.setattr(truecaser.caser.model, "restore", lambda windows, min_odds: None)
    monkeypatch.setattr(truecaser.caser.model, "capital_odds", lambda texts, words: [-5.0] * len(texts))
    assert truecaser("omar flew to oslo").split()[1] == expected


def test_a_pos_tagger_cannot_judge_hints(models, english_truecaser, monkeypatch):
    truecaser = Truecaser.from_pretrained(
        english_truecaser, hints=["Flew"], tagger=models.trained_tagger(task="pos", max_steps=1)
    )
    monkeypatch.setattr(truecaser.caser.model, "restore", lambda windows, min_odds: None)
    monkeypatch.setattr(truecaser.caser.model, "capital_odds", lambda texts, words: [-5.0] * len(texts))
    with pytest.raises(InputError, match="cannot judge hints"):
        truecaser("omar flew to oslo")


def test_a_tasks_edits_touch_only_what_changes(models):
    punctuator = hf_truecase.Punctuator.from_pretrained(models.punctuator(), truecaser=models.truecaser())
    for task in (punctuator, punctuator.truecaser):
        (edits,) = task.edits([Passage(typed := TEXTS[0].lower())])
        assert edits
        for start, end, new in edits:
            assert start == end or all(map(str.__ne__, typed[start:end], new))


@pytest.mark.parametrize(
    ("call", "option"), [("truecase", "words"), ("truecase", "hints"), ("redact", "keep"), ("tag", "terms")]
)
def test_a_plain_string_is_never_opened_as_a_file(write, call, option):
    with pytest.raises(InputError, match=r"pathlib\.Path"):
        getattr(hf_truecase, call)("hello", **{option: str(write("list.txt", "hello,ORG\n"))})
