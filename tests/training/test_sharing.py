"""Uploads and downloads, through the real client and a stand-in for the Hub."""

import json
import re
import shlex
from pathlib import Path

import pytest
import torch
from huggingface_hub import ModelCard
from transformers import AutoModel, AutoTokenizer, Trainer, TrainingArguments, pipeline

import hf_truecase
from hf_truecase import InputError
from hf_truecase.training.publishing import publish
from hf_truecase.training.tagger.run import train_tagger

from ..hub import READ_ONLY_TOKEN, TOKEN
from ..tiny import python, run_truecaser

TEXT = "omar flew to new york."
# Runs each card's example, where an import of the package fails.
STRANGER = """
import json, sys
sys.modules["hf_truecase"] = None
from transformers import AutoModel
for code in json.load(sys.stdin):
    exec(code)
    home = type(AutoModel.from_pretrained(name, trust_remote_code=True)).__module__.split(".")[0]
    assert home == ("transformers" if "punctuator" in name else "transformers_modules")
"""


def card_of(hub, repository):
    return ModelCard(hub.repositories[repository]["README.md"].decode())


def run_as_stranger(cards, hub, tmp_path):
    """What the cards' examples print."""
    examples = [re.search(r"(?s)```python\n(.*?)```", card)[1] for card in cards]
    done = python("-c", STRANGER, input=json.dumps(examples), env=hub.environment(tmp_path / "home", token=None))
    return done.stdout.splitlines()


def stock_entities(path):
    found = pipeline("ner", path, aggregation_strategy="simple")(TEXT)
    return str([(entity["word"], entity["entity_group"]) for entity in found])


def test_each_way_of_pushing_gives_a_repository_that_runs_without_the_package(hub, models, tmp_path):
    expected = {}
    AutoModel.from_pretrained(models.tagger()).push_to_hub("alone")
    expected["alone"] = stock_entities(models.tagger())
    AutoModel.from_pretrained(models.truecaser("char")).save_pretrained(tmp_path / "saved", push_to_hub=True)
    expected["saved"] = hf_truecase.truecase(TEXT, model=models.truecaser("char"))

    arguments = TrainingArguments(tmp_path / "trainer", use_cpu=True, report_to="none")
    Trainer(AutoModel.from_pretrained(models.tagger("roberta")), arguments).push_to_hub()
    expected["trainer"] = stock_entities(models.tagger("roberta"))

    options = {"push_to_hub": True, "max_steps": 2, "save_strategy": "steps", "save_steps": 1}
    train_tagger(*models.tagger_arguments(tmp_path / "tagger", hub_model_id="someone/script", **options))
    expected["script"] = stock_entities(str(tmp_path / "tagger"))
    run_truecaser(train_files=models.text, output_dir=tmp_path / "caser", max_phrases=50, **options)
    expected["caser"] = hf_truecase.truecase(TEXT, model=tmp_path / "caser")
    for name in ("script", "caser"):
        assert not [file for file in hub.repositories[f"someone/{name}"] if "/" in file or file.endswith(".bin")]

    cards = {name: card_of(hub, f"someone/{name}").text for name in expected}
    cards["trainer"] = cards["alone"].replace("alone", "trainer")  # The stock Trainer's card has no example.
    assert run_as_stranger(cards.values(), hub, tmp_path) == list(expected.values())


def test_with_the_package_no_flag_is_needed_and_an_export_is_used(hub, models, cli, tmp_path):
    assert cli("export", models.tagger(), tmp_path / "fast", "--fp32").status == 0
    publish(str(tmp_path / "fast"), "team/fast", private=True)
    assert hub.private == {"team/fast"}
    assert type(AutoModel.from_pretrained("team/fast")) is hf_truecase.BertWithTruecaserForTokenClassification
    assert stock_entities("team/fast") == stock_entities(models.tagger())
    assert hf_truecase.tag(TEXT, model="team/fast", backend="onnx") == hf_truecase.tag(TEXT, model=tmp_path / "fast")

    theirs = dict.fromkeys(("model.onnx", "onnx/tags.onnx"), b"theirs")
    hub.repositories["team/fast"] |= theirs
    AutoModel.from_pretrained("team/fast").push_to_hub("team/fast", max_shard_size="10KB")
    assert theirs.items() <= hub.repositories["team/fast"].items()
    assert not {"model.safetensors", "export.json", "tags.onnx"} & hub.repositories["team/fast"].keys()
    assert stock_entities("team/fast") == stock_entities(models.tagger())


def test_a_model_that_knows_no_tokenizer_is_not_pushed_without_one(hub, models):
    model = hf_truecase.TruecaserForCharClassification(hf_truecase.TruecaserConfig.from_pretrained(models.truecaser()))
    model.name_or_path = ""
    with pytest.raises(ValueError, match="tokenizer=tokenizer"):
        model.push_to_hub("new")
    assert not hub.repositories
    model.push_to_hub("new", tokenizer=AutoTokenizer.from_pretrained(models.truecaser()), tags=["mine"])
    assert hf_truecase.truecase(TEXT, model="someone/new").lower() == TEXT
    assert card_of(hub, "someone/new").data.tags == ["hf-truecase", "mine"]


def test_scores_go_with_a_model_only_while_its_weights_are_the_same(hub, models, tmp_path):
    options = {"validation_files": models.conll, "scenario": "truecase_test", "input_truecaser": models.truecaser()}
    train_tagger(*models.tagger_arguments(tmp_path, max_steps=1, **options))
    model = AutoModel.from_pretrained(tmp_path)
    model.push_to_hub("same")
    assert card_of(hub, "someone/same").data.eval_results
    assert hf_truecase.tag(TEXT, model="someone/same") == hf_truecase.tag(TEXT, model=tmp_path)
    with torch.no_grad():
        model.classifier.bias += 1
    model.push_to_hub("changed")
    assert not card_of(hub, "someone/changed").data.eval_results
    hub.repositories["someone/changed"]["README.md"] = b"---\nlicense: mit\n---\nMy own words."
    model.push_to_hub("changed")
    assert "My own words." in card_of(hub, "someone/changed").text


@pytest.mark.parametrize(("token", "cause"), [("", "no Hugging Face token"), (READ_ONLY_TOKEN, "needs write access")])
def test_a_failed_upload_is_named_and_the_model_stays(hub, models, tmp_path, monkeypatch, token, cause):
    monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(InputError, match=f"{cause}.*still in {tmp_path}.*hf-truecase publish"):
        train_tagger(*models.tagger_arguments(tmp_path, max_steps=1, push_to_hub=True))
    assert not hub.repositories and (tmp_path / "README.md").exists()
    with pytest.raises(OSError, match=cause):
        AutoModel.from_pretrained(tmp_path).push_to_hub("refused")


def test_large_files_are_sent_apart(hub, models, tmp_path):
    hub.large_suffixes = (".safetensors",)
    python("-m", "hf_truecase", "publish", models.truecaser(), "me/own", env=hub.environment(tmp_path))
    weights = Path(models.truecaser(), "model.safetensors").read_bytes()
    assert hub.repositories["me/own"]["model.safetensors"] == weights and weights in hub.large_files.values()


def test_the_command_to_try_again_keeps_a_model_private_and_on_its_branch(hub, models, cli, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", READ_ONLY_TOKEN)
    failed = cli("publish", models.truecaser(), "me/secret", "--private", "--revision", "draft")
    assert failed.status == 1 and not hub.repositories
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    assert cli(*shlex.split(failed.errors.split("try again: hf-truecase ")[1])).status == 0
    assert hub.private == {"me/secret"}
    assert "config.json" in hub.files("me/secret", "draft") and not hub.files("me/secret", "main")


def test_a_private_upload_does_not_go_into_a_public_repository(hub, models, cli):
    hub.repositories["me/open"] = {}
    refused = cli("publish", models.truecaser(), "me/open", "--private")
    assert refused.status == 1 and "is public" in refused.errors and not hub.repositories["me/open"]


@pytest.mark.parametrize("task", ["truecasing", "robust-ner", "punctuation"])
def test_every_file_comes_from_the_revision_that_was_asked_for(hub, models, cli, tmp_path, monkeypatch, task):
    kind, main, draft = {
        "truecasing": (hf_truecase.Truecaser, models.truecaser("char"), models.truecaser()),
        "robust-ner": (hf_truecase.Tagger, models.tagger(), models.tagger("roberta")),
        "punctuation": (hf_truecase.Punctuator, models.stock_tagger("roberta"), models.punctuator()),
    }[task]
    name, text = f"me/{task}", "omar flew to new york and then went to oslo"
    assert cli("publish", main, name, "--private").status == 0
    assert cli("publish", draft, name, "--private", "--revision", "draft").status == 0
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(InputError, match=name):
        kind.from_pretrained(name, revision="draft", cache_dir=tmp_path / "without")
    options, expected = {"revision": "draft", "token": TOKEN}, kind.from_pretrained(draft)(text)
    assert kind.from_pretrained(name, cache_dir=tmp_path / "cache", **options)(text) == expected
    assert len(list(tmp_path.glob("cache/*/snapshots/*"))) == 1
    assert pipeline(task, name, **options)(text) == expected
    if task != "punctuation":
        AutoModel.from_pretrained(name, **options).save_pretrained(tmp_path / "saved")
        assert kind.from_pretrained(tmp_path / "saved")(text) == expected
