"""The casing scenarios, by the data that a model gets."""

import pytest
from datasets import ClassLabel, Dataset, DatasetDict, List
from transformers import AutoTokenizer

from hf_truecase import InputError, augment_casing, truecase
from hf_truecase.runtime.identity import Kind
from hf_truecase.runtime.torch_backend import torch_classifier
from hf_truecase.runtime.torch_models import load_model
from hf_truecase.tasks.options import TagOptions
from hf_truecase.tasks.tagger import Tagger

from ..tiny import LABELS, SENTENCES, TEXTS

LOWERED = [text.lower() for text in TEXTS]


@pytest.fixture
def dataset():
    rows = [{"tokens": [row[0] for row in rows], "ner_tags": [row[2] for row in rows]} for rows in SENTENCES]
    return Dataset.from_list(rows).cast_column("ner_tags", List(ClassLabel(names=LABELS)))


def texts(dataset, column="tokens"):
    return [" ".join(row[column]) for row in dataset]


def expected(scenario, truecaser):
    """What a model gets in training, and at test."""
    truecased = truecase(LOWERED, model=truecaser)
    assert truecased not in (TEXTS, LOWERED)
    return {
        "cased": (TEXTS, TEXTS),
        "uncased": (LOWERED, LOWERED),
        "concat": (TEXTS + LOWERED, TEXTS),
        "mixed": (LOWERED, TEXTS),  # At a ratio of 1.
        "truecase_test": (TEXTS, truecased),
        "truecase_all": (truecased, truecased),
    }[scenario]


every_scenario = pytest.mark.parametrize(
    "scenario", ["cased", "uncased", "concat", "mixed", "truecase_test", "truecase_all"]
)


@every_scenario
def test_augment_casing(dataset, models, scenario):
    options = {"truecaser": models.truecaser(), "ratio": 1}
    splits = augment_casing(DatasetDict(train=dataset, test=dataset), scenario, **options)
    assert (texts(splits["train"]), texts(splits["test"])) == expected(scenario, models.truecaser())
    copies = len(splits["train"]) // len(dataset)
    assert texts(splits["train"], "original_tokens") == TEXTS * copies
    assert splits["train"]["ner_tags"][:] == dataset["ner_tags"][:] * copies
    assert splits["train"].features["ner_tags"] == dataset.features["ner_tags"]


@every_scenario
def test_a_stream_gets_the_same_rows(dataset, models, scenario):
    options = {"truecaser": models.truecaser(), "casings": ["lower", "random"], "seed": 3}
    streamed = augment_casing(dataset.to_iterable_dataset(), scenario, **options)
    assert sorted(texts(streamed)) == sorted(texts(augment_casing(dataset, scenario, **options)))
    assert streamed.features["ner_tags"] == dataset.features["ner_tags"]


@pytest.mark.parametrize("ratio", [0, 0.2, 0.5, 1])
def test_mixed_changes_its_share_of_rows(ratio):
    mixed = augment_casing(Dataset.from_dict({"text": ["To Oslo"] * 2000}), "mixed", ratio=ratio)["text"][:]
    assert set(mixed) <= {"To Oslo", "to oslo"}
    assert mixed.count("to oslo") / 2000 == pytest.approx(ratio, abs=0.03)


def test_draws_depend_on_the_seed_and_the_epoch(dataset):
    def draw(**options):
        return texts(augment_casing(dataset, "mixed", **options))

    assert draw(seed=1) == draw(seed=1)
    assert draw(seed=1) != draw(seed=2)
    assert draw(seed=1) != draw(seed=1, epoch=1)


def test_other_casings_and_column_names():
    dataset = Dataset.from_dict({"utterance": ["Don't go to the Straße in Oslo"]})
    result = augment_casing(dataset, "concat", column="utterance", casings=["upper", "title", "random"])
    written, upper, title, scrambled = result["utterance"]
    assert (upper, title) == ("DON'T GO TO THE STRAßE IN OSLO", "Don't Go To The Straße In Oslo")
    assert scrambled.lower() == written.lower() and scrambled not in (written, written.lower(), upper, title)
    assert result["original_utterance"] == [written] * 4


@every_scenario
def test_results_are_cached(dataset, models, tmp_path, scenario):
    dataset.save_to_disk(tmp_path)

    def stamps():
        result = augment_casing(Dataset.load_from_disk(tmp_path), scenario, truecaser=models.truecaser())
        assert result.cache_files
        return {file.name: file.stat().st_mtime_ns for file in tmp_path.glob("cache-*")}

    first = stamps()
    assert first and stamps() == first


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scenario": "shout"}, "unknown scenario"),
        ({"scenario": "mixed", "ratio": 2}, "ratio"),
        ({"scenario": "concat", "casings": ["camel"]}, "casings"),
        ({"scenario": "concat", "column": "words"}, "no field is named words"),
        ({"scenario": "concat", "column": "ner_tags"}, "must hold strings"),
    ],
)
def test_bad_options_are_named(dataset, options, cause):
    with pytest.raises(InputError, match=cause):
        augment_casing(dataset, **options)


def seen_by(model, tokenizer):
    """Fills with the texts that `model` is run on, without their spaces."""
    seen = []

    def record(module, args, inputs):
        if "char_ids" in inputs:
            alphabet = ["", "?", *tokenizer.featuriser.characters]
            rows = ["".join(alphabet[index] for index in row) for row in inputs["char_ids"].tolist()]
        else:
            rows = tokenizer.batch_decode(inputs["input_ids"], skip_special_tokens=True)
        seen.extend(row.replace("##", "").replace(" ", "") for row in rows)

    model.register_forward_pre_hook(record, with_kwargs=True)
    return seen


def squeezed(texts):
    return sorted(text.replace(" ", "") for text in texts)


@every_scenario
@pytest.mark.parametrize("stock", [False, True], ids=["ours", "stock"])
def test_what_the_model_gets_in_training_at_test_and_in_use(models, tmp_path, scenario, stock):
    options = {"stock_model": stock, "encoder": models.encoder("bert-cased"), "input_truecaser": models.truecaser()}
    options |= {"test_files": models.conll, "num_train_epochs": 1, "ratio": 1, "save_strategy": "epoch"}
    trainer, held_out = models.trainer(tmp_path, scenario=scenario, **options)
    in_training, at_test = map(squeezed, expected(scenario, models.truecaser()))
    seen = seen_by(trainer.model, trainer.processing_class)
    trainer.train()
    assert sorted(seen) == in_training
    seen.clear()
    trainer.evaluate(held_out["test"])
    assert sorted(seen) == at_test

    model, tokenizer = load_model(next(tmp_path.glob("checkpoint-*")), Kind.TAGGER)
    seen = seen_by(model, tokenizer)
    tagger = Tagger.with_model(torch_classifier(model, tokenizer), TagOptions())
    tagger.tag_tokens([text.split() for text in TEXTS], robust=False)
    assert sorted(seen) == at_test


@pytest.mark.parametrize("stock", [False, True], ids=["ours", "stock"])
def test_an_uncased_models_tokenizer_lowers_input_for_the_stock_pipeline(models, tmp_path, stock):
    trainer, _ = models.trainer(tmp_path, scenario="uncased", stock_model=stock, encoder=models.encoder("bert-cased"))
    trainer.save_model(tmp_path)
    tokenizer = AutoTokenizer.from_pretrained(tmp_path)
    assert tokenizer("To OSLO") == tokenizer("to oslo")


@pytest.mark.parametrize("redraw", [False, True])
def test_a_fresh_draw_each_epoch(models, tmp_path, redraw):
    trainer, _ = models.trainer(tmp_path, scenario="mixed", redraw_each_epoch=redraw, num_train_epochs=2)
    seen = seen_by(trainer.model, trainer.processing_class)
    trainer.train()
    first, second = sorted(seen[: len(TEXTS)]), sorted(seen[len(TEXTS) :])
    assert squeezed(map(str.lower, first)) == squeezed(map(str.lower, second)) == squeezed(LOWERED)
    assert (first != second) == redraw


@pytest.mark.parametrize("streaming", [False, True])
def test_a_named_data_set_with_its_own_columns(dataset, models, tmp_path, streaming):
    renamed = dataset.rename_columns({"tokens": "mots", "ner_tags": "classes"})
    for split in ("train", "validation"):
        renamed.to_parquet(tmp_path / "set" / f"{split}.parquet")
    options = {"dataset_name": tmp_path / "set", "text_column": "mots", "tag_column": "classes", "train_files": None}
    trainer, held_out = models.trainer(tmp_path, scenario="concat", streaming=streaming, max_steps=8, **options)
    seen = seen_by(trainer.model, trainer.processing_class)
    trainer.train()
    assert sorted(seen) == squeezed(TEXTS + LOWERED)
    assert trainer.model.config.labels == LABELS
    assert texts(held_out["eval"]) == TEXTS


def test_truecasing_scenarios_let_no_typed_case_through():
    typed = ["Ask @AnnaBerg or see https://Example.com/Oslo", "ask @annaberg or see https://example.com/oslo"]
    first, second = augment_casing(Dataset.from_dict({"text": typed}), "truecase_all")["text"]
    assert first == second
