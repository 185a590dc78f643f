"""A checkpoint says what it is, and one that does not is migrated."""

import json
import shutil
from collections import Counter

import pytest
from transformers import AutoModelForTokenClassification, AutoTokenizer

from hf_truecase import InputError, Tagger, Truecaser, train
from hf_truecase.models.case_counts import CaseCounts
from hf_truecase.runtime.identity import Kind, identity_of, kind_of, read_config
from hf_truecase.runtime.loading import open_lexicon

from ..tiny import LABELS, ROOT, run_truecaser

FIXTURES = ROOT / "tests" / "fixtures"


@pytest.mark.parametrize(
    ("folder", "task", "head"),
    [
        ("format-1/truecaser-char", Kind.TRUECASER, "case"),
        ("format-1/truecaser-word", Kind.TRUECASER, "case"),
        ("format-1/tagger", Kind.TAGGER, "tags"),
        ("release-5856c62/stock-export", Kind.TAGGER, "tags"),
        ("release-9a849b2/punctuator", Kind.PUNCTUATOR, "marks"),
    ],
)
def test_a_released_checkpoint_is_migrated(folder, task, head):
    config = read_config(FIXTURES / folder)
    assert "hf_truecase" not in config
    identity = identity_of(config, folder)
    assert (identity.task, list(identity.heads)) == (task, [head])
    assert identity_of(config | {"hf_truecase": identity.to_dict()}, folder) == identity


@pytest.mark.parametrize(("word", "language"), [("would", "en"), ("würde", None)])
def test_a_released_truecasers_language_comes_from_its_counts(word, language, tmp_path):
    folder = shutil.copytree(FIXTURES / "format-1" / "truecaser-word", tmp_path / "old")
    stored = json.loads((folder / "featuriser.json").read_bytes())
    stored["counts"] = CaseCounts.from_spellings(Counter({word: 1000})).to_dict()
    (folder / "featuriser.json").write_text(json.dumps(stored))
    assert open_lexicon(folder).language == Truecaser.from_pretrained(folder).caser.lexicon.language == language


def test_training_states_the_language_and_going_on_keeps_it(models, tmp_path):
    run_truecaser(train_files=models.text, output_dir=tmp_path / "first", language="de", max_steps=1)
    run_truecaser(train_files=models.text, output_dir=tmp_path / "next", init_from=tmp_path / "first", max_steps=1)
    heads = [{"name": "case", "labels": ["L", "U"]}]
    assert read_config(tmp_path / "next")["hf_truecase"] == {"task": "truecaser", "language": "de", "heads": heads}


def test_a_tagger_whose_tags_are_marks_is_still_a_tagger(models, tmp_path, write):
    corpus = write("a.jsonl", '{"tokens": ["we", "left"], "pos_tags": ["O", "PERIOD"]}\n')
    options = {"task": "pos", "stock_model": True, "encoder": models.encoder(), "export": False, "dev_share": 0}
    train("tagger", train_files=corpus, output_dir=tmp_path / "out", max_steps=1, use_cpu=True, **options)
    assert kind_of(tmp_path / "out") == Kind.TAGGER


def test_a_model_that_is_given_other_labels_does_not_keep_its_task(models, tmp_path):
    model = AutoModelForTokenClassification.from_pretrained(models.punctuator())
    model.config.hf_truecase = identity_of(model.config.to_dict(), "").to_dict()
    model.save_pretrained(tmp_path / "marks")
    options = {"id2label": dict(enumerate(LABELS)), "ignore_mismatched_sizes": True}
    AutoModelForTokenClassification.from_pretrained(tmp_path / "marks", **options).save_pretrained(tmp_path / "names")
    AutoTokenizer.from_pretrained(models.punctuator()).save_pretrained(tmp_path / "names")
    assert (kind_of(tmp_path / "marks"), kind_of(tmp_path / "names")) == (Kind.PUNCTUATOR, Kind.TAGGER)
    assert list(Tagger.from_pretrained(tmp_path / "names").model.backend.heads) == ["tags"]


@pytest.mark.parametrize("stored", ["tagger", {"task": "parser"}, {"task": "tagger", "language": "en", "heads": []}])
def test_a_damaged_identity_is_named(stored):
    with pytest.raises(InputError, match=r"mine: .* hf_truecase in its config is not valid"):
        identity_of({"hf_truecase": stored}, "mine")
