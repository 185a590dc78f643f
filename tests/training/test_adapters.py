"""`--lora_rank`, and keeping a tagger's old types when the files mark only a new one."""

import json
from types import SimpleNamespace

import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForTokenClassification, AutoTokenizer, pipeline

from hf_truecase import InputError, punctuate, tag, train
from hf_truecase.runtime.exporting import export
from hf_truecase.training.runs import Patience
from hf_truecase.training.tagger.old_types import with_predicted_types

from ..tiny import SENTENCES, TEXTS

QUICK = {"use_cpu": True, "disable_tqdm": True, "dev_share": 0.0, "export": False, "logging_strategy": "no"}


def found(text, model, **options):
    return [(entity["word"], entity["entity_group"]) for entity in tag(text, model=model, **options)]


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_a_punctuators_adapter_learns_and_loads_wherever_a_checkpoint_does(models, tmp_path, write, family):
    text, folder = write("a.txt", "Omar, we flew to Oslo.\n\n" * 8), tmp_path / "adapter"
    size = {"max_steps": 60, "learning_rate": 0.03, "max_length": 32, "punctuated": 0, "misheard": 0, "language": "en"}
    train(
        "punctuator",
        train_files=[text],
        encoder=models.encoder(family),
        lora_rank=4,
        output_dir=folder,
        **size,
        **QUICK,
    )
    assert {file.name for file in folder.glob("*.safetensors")} == {"adapter_model.safetensors"}
    export(str(folder), folder, int8=False)
    for backend in ("torch", "onnx"):
        written = punctuate("omar we flew to oslo", model=folder, backend=backend, case=False)
        assert written == "omar, we flew to oslo."
    merged = AutoModelForTokenClassification.from_pretrained(folder)
    base = AutoModelForTokenClassification.from_pretrained(models.encoder(family), id2label=merged.config.id2label)
    inputs = AutoTokenizer.from_pretrained(folder)("omar we flew", return_tensors="pt")
    torch.testing.assert_close(PeftModel.from_pretrained(base, folder)(**inputs).logits, merged(**inputs).logits)
    assert "COMMA" in [token["entity"] for token in pipeline("token-classification", str(folder))("omar we flew")]


@pytest.mark.parametrize("parts", [{"stock_model": True}, {"lstm_hidden_size": 8}], ids=["stock", "ours"])
def test_a_taggers_adapter_learns_and_can_be_fine_tuned_again(models, tmp_path, parts):
    parts = parts if "stock_model" in parts else parts | {"truecaser": models.truecaser()}
    options = {"train_files": [models.conll], "scenario": "cased", **parts, **QUICK}
    first, second = tmp_path / "first", tmp_path / "second"
    train(
        "tagger", encoder=models.encoder(), lora_rank=4, max_steps=60, learning_rate=0.03, output_dir=first, **options
    )
    start = {"encoder" if "stock_model" in parts else "init_from": str(first)}
    train("tagger", max_steps=1, learning_rate=0.0, output_dir=second, **start, **options)
    assert (second / "adapter_config.json").is_file()
    assert (
        found("Omar flew to Oslo .", first)
        == found("Omar flew to Oslo .", second)
        == [("Omar", "PER"), ("Oslo", "LOC")]
    )
    with pytest.raises(InputError, match="has the rank 4"):
        train("tagger", lora_rank=8, output_dir=tmp_path / "third", **start, **options)


def test_a_taggers_adapter_opens_and_exports_with_the_truecaser_that_it_keeps(models, tmp_path):
    truecasers = {"truecaser": models.truecaser(), "input_truecaser": models.truecaser(), "scenario": "truecase_all"}
    size = {"lora_rank": 4, "max_steps": 60, "learning_rate": 0.03, "lstm_hidden_size": 8}
    train(
        "tagger",
        train_files=[models.conll],
        encoder=models.encoder(),
        output_dir=tmp_path,
        **truecasers,
        **size,
        **QUICK,
    )
    export(str(tmp_path), tmp_path / "whole", int8=False)
    for folder, backend in ((tmp_path, "torch"), (tmp_path / "whole", "onnx")):
        assert found("omar flew to oslo .", folder, backend=backend) == [("omar", "PER"), ("oslo", "LOC")]


def test_a_tagger_keeps_the_types_that_its_files_do_not_mark(models, tmp_path, write, capsys):
    rows = []
    for sentence in SENTENCES:
        tokens = [token for token, *_ in sentence]
        rows.append({"tokens": tokens, "ner_tags": ["B-VERB" if token == "flew" else "O" for token in tokens]})
    files = [write("verbs.jsonl", "\n".join(map(json.dumps, rows)))]
    start, size = models.trained_tagger(), {"max_steps": 60, "learning_rate": 0.01, "scenario": "cased"}
    train("tagger", train_files=files, validation_files=files, init_from=start, output_dir=tmp_path, **size, **QUICK)
    assert found(TEXTS[0], tmp_path) == [("Anna Berg", "PER"), ("flew", "VERB"), ("Oslo", "LOC")]
    table = [line.split() for line in capsys.readouterr().out.splitlines()[-3:]]
    assert table == [["VERB", "100.0", "-"], ["LOC", "-", "100.0"], ["PER", "-", "100.0"]]


def test_a_files_own_entity_wins_and_the_rest_of_a_predicted_one_is_masked():
    marked, predicted = ["O", "B-DATE", "O", "O"], ["B-ORG", "I-ORG", "O", "B-PER"]
    tags = with_predicted_types(marked, predicted, {"ORG": "ORG", "PER": "person"})
    assert tags == ["B-?", "B-DATE", "O", "B-person"]


@pytest.mark.parametrize(("scores", "stops"), [([0.5, 0.5, 0.5, 0.5], False), ([0.5, 0.4, 0.4, 0.4], True)])
def test_a_tie_does_not_stop_a_run(scores, stops):
    patience, arguments = Patience(3), SimpleNamespace(metric_for_best_model="f1", greater_is_better=True)
    state, control = SimpleNamespace(best_metric=None), SimpleNamespace(should_training_stop=False)
    for score in scores:
        patience.on_evaluate(arguments, state, control, metrics={"eval_f1": score})
        state.best_metric = max(score, state.best_metric or 0)
    assert control.should_training_stop == stops
