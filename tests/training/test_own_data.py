"""Adapting and training from a pip install."""

import json
from collections import Counter

import numpy as np
import pytest
import torch
from datasets import Dataset
from transformers import AutoModel, AutoTokenizer

import hf_truecase
from bundled.calibration import CalibrationArguments, calibrate
from hf_truecase import InputError
from hf_truecase.models.case_counts import CaseCounts
from hf_truecase.models.featurisers import TruecaserFeaturiser
from hf_truecase.models.phrase_counts import PhraseCounts, decode_counts, encode_counts
from hf_truecase.runtime.identity import Kind
from hf_truecase.training.defaults import default_settings
from hf_truecase.training.rows import hold_out
from hf_truecase.training.truecaser.merging import pruned, with_counts

from ..tiny import CONLL, TEXTS, run_truecaser

QUIET = {"use_cpu": True, "disable_tqdm": True, "report_to": "none"}
CONTRACT = [f"On day {day} the Tenant shall pay the Landlord through QuxPay." for day in range(30)]


def test_adapting_names_its_faults_and_loses_nothing(models, write, tmp_path):
    kept = write("folder/notes.txt", "Mine")
    for items, folder, model, cause in [
        (["missing.txt"], "new", models.truecaser(), "missing.txt: No such file"),
        (["all in lower case", "OR IN CAPITALS"], "new", models.truecaser(), "no casing to learn"),
        (TEXTS, "folder", models.truecaser(), "holds other files"),
        (TEXTS, models.truecaser(), models.truecaser(), "name a new folder"),
        (TEXTS, "new", models.truecaser("char"), "no counts"),
        (TEXTS, "new", models.tagger(), "not a truecaser"),
    ]:
        with pytest.raises(InputError, match=cause):
            hf_truecase.adapt(items, tmp_path / folder, model=model)
    assert list(kept.parent.iterdir()) == [kept] and not (tmp_path / "new").exists()


def test_merged_counts_are_those_of_both_texts():
    first, second = Counter(a=3, Bc=1, eBay=7, z=1), Counter(A=1, bc=3, EBay=1, iPod=1, zz=3)
    keys, counts = np.array([2, 5], np.uint32), np.array([[1, 0, 0, 3], [0, 7, 0, 0]])
    old = TruecaserFeaturiser("", [], CaseCounts.from_spellings(first), PhraseCounts(keys, encode_counts(counts)))
    merged = with_counts(old, CaseCounts.from_spellings(second), PhraseCounts(keys + 3, encode_counts(counts)))
    assert merged.counts == CaseCounts.from_spellings(first + second)
    assert merged.phrases.keys.tolist() == [2, 5, 8]
    assert decode_counts(merged.phrases.codes).tolist() == [[1, 0, 0, 3], [1, 7, 0, 3], [0, 7, 0, 0]]
    fewer = pruned(merged, 3, 1)
    assert fewer.counts.words == ["a", "bc", "ebay", "zz"] and fewer.counts.mixed_spellings == {"ebay": "eBay"}
    assert fewer.phrases.keys.tolist() == [5]


@pytest.mark.parametrize("replaces", [False, True])
def test_going_on_from_a_truecaser_merges_its_counts(models, write, tmp_path, replaces):
    options = {"init_from": models.truecaser(), "replace_counts": replaces, "max_steps": 1}
    run_truecaser(train_files=write("own.txt", "\n".join(CONTRACT)), output_dir=tmp_path, **options)
    words = AutoTokenizer.from_pretrained(tmp_path).featuriser.counts.words
    assert "quxpay" in words and ("oslo" in words) != replaces


@pytest.mark.parametrize("kind", list(Kind))
def test_the_defaults_hold_out_export_and_write_a_card(models, tmp_path, kind):
    own = {
        "truecaser": {"train_files": models.text},
        "punctuator": {"train_files": [models.text], "encoder": models.encoder()},
        "tagger": {"train_files": [models.conll], "init_from": models.tagger()},
    }[kind]
    scores = hf_truecase.train(kind.value, output_dir=tmp_path, learning_rate=0.0, **own, **QUIET)
    assert scores["epoch"] == 10 and "eval_loss" in scores  # So small a dev split stops no run.
    assert "Validation" in (tmp_path / "README.md").read_text() and (tmp_path / "export.json").exists()
    assert {file.suffix for file in tmp_path.iterdir()} <= {".json", ".md", ".npz", ".onnx", ".py", ".safetensors"}


def test_a_word_budget_shortens_a_run_unless_its_length_is_given(models, tmp_path):
    scores = run_truecaser(train_files=models.text, output_dir=tmp_path, word_budget=160)
    assert scores["epoch"] == 1
    assert "word_budget" in default_settings(Kind.TAGGER, {"use_cpu": True})
    assert "word_budget" not in default_settings(Kind.TAGGER, {"use_cpu": True, "num_train_epochs": 2})
    assert "head_learning_rate" not in default_settings(Kind.TAGGER, {"learning_rate": 2e-5})


def test_no_text_is_both_trained_on_and_held_out():
    train, dev = hold_out(Dataset.from_dict({"text": TEXTS * 3}), 0.25)
    assert (len(train), len(dev)) == (72, 24) and not set(train["text"]) & set(dev["text"])


def test_a_tagger_gains_types_and_keeps_the_weights_of_those_that_it_had(models, cli, write, tmp_path):
    data = write("own.conll", CONLL.replace("-PER", "-person").replace("flew\tVERB\tO", "flew\tVERB\tB-ACT"))
    recipe = {"train_files": str(data), "init_from": models.tagger(), "learning_rate": 0, "export": False, **QUIET}
    done = cli("train", "tagger", write("a.json", json.dumps(recipe)), "--output_dir", tmp_path, "--max_steps", 1)
    assert done.status == 0, done.errors
    old, new = (AutoModel.from_pretrained(name) for name in (models.tagger(), tmp_path))
    assert new.config.labels == ["O", "B-LOC", "I-LOC", "B-ACT", "I-ACT", "B-person", "I-person"]
    shared = [0, 1, 2, 5, 6]
    assert new.classifier.weight[shared].equal(old.classifier.weight)
    assert new.crf.transitions[shared][:, shared].equal(old.crf.transitions)


def test_misuse_is_named(cli, tmp_path):
    for kind, options, cause in [
        ("parser", {}, "kind must be one of"),
        ("truecaser", {"train_files": ["a.txt"]}, "give output_dir"),
        ("truecaser", {"output_dir": tmp_path}, "give train_files"),
        ("tagger", {"output_dir": tmp_path, "epochs": 2}, "unknown options: epochs"),
    ]:
        with pytest.raises(InputError, match=cause):
            hf_truecase.train(kind, **options)
    assert b"--init_from" in cli("train", "tagger", "--help").output


def test_calibrating_changes_the_odds_of_each_class_as_stated(models, tmp_path):
    calibrate(CalibrationArguments(str(models.truecaser()), str(tmp_path), lower_odds=2, share_power=0.5))
    featuriser = AutoTokenizer.from_pretrained(tmp_path).featuriser
    words = torch.tensor(featuriser.word_features([["", "quxpay", ""]]))[None]  # Unknown, so each share is a quarter.
    old, new = (
        AutoModel.from_pretrained(path).encoder.classify_words(words) for path in (models.truecaser(), tmp_path)
    )
    gains = (new / old).flatten()
    assert (gains / gains[1]).tolist() == pytest.approx([2, 1, 0.5, 0.5], rel=0.02)
