"""Our models in the hands of someone who follows Transformers' own tutorials."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from datasets import Dataset, DatasetDict
from huggingface_hub import HfApi, hf_hub_download
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from seqeval.metrics import f1_score
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    DataCollatorForTokenClassification,
    Trainer,
    TrainingArguments,
    pipeline,
)
from transformers.pipelines.pt_utils import KeyDataset

import hf_truecase
from hf_truecase import InputError
from hf_truecase.runtime.identity import Identity, Kind

from ..hub import TOKEN
from ..tiny import LABELS, ROOT, SENTENCES, TEXTS, python

OWN_ORDER = ["O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC"]
TEXT = "Anna Berg flew to New York ."
load = AutoModelForTokenClassification.from_pretrained


def tagged(labels):
    """`U.S.` is one token of several words."""
    rows = [[(token.replace("NASA", "U.S."), labels.index(tag)) for token, _, tag in row] for row in SENTENCES]
    return Dataset.from_list([dict(zip(("tokens", "ner_tags"), zip(*row, strict=True), strict=True)) for row in rows])


def label_first_pieces(row, tokenizer):
    encoded = tokenizer(row["tokens"], is_split_into_words=True, truncation=True)
    owners = encoded.word_ids()
    pairs = zip([None, *owners], owners, strict=False)
    return {**encoded, "labels": [-100 if own in (None, last) else row["ner_tags"][own] for last, own in pairs]}


def fit(model, tokenizer, rows, folder, compute_metrics=None, **options):
    settings = {"learning_rate": 0.02, "max_steps": 2, "use_cpu": True, "report_to": "none", "disable_tqdm": True}
    arguments = TrainingArguments(folder, save_strategy="no", **settings | options)
    collator = DataCollatorForTokenClassification(tokenizer)
    trainer = Trainer(model, arguments, collator, rows, rows, tokenizer, compute_metrics=compute_metrics)
    trainer.train()
    return trainer


def found(text, model):
    return [(entity["word"], entity["entity_group"]) for entity in hf_truecase.tag(text, model=model)]


@pytest.fixture
def parts(models):
    model, tokenizer = load(models.tagger()), AutoTokenizer.from_pretrained(models.tagger())
    return model, tokenizer, hf_truecase.prepare_dataset(tagged(LABELS), model, tokenizer)


def test_the_tutorial_trains_scores_and_saves_a_tagger(models, tmp_path):
    tokenizer, id2label = AutoTokenizer.from_pretrained(models.tagger()), dict(enumerate(OWN_ORDER))
    model = load(models.tagger(), num_labels=7, id2label=id2label, label2id={tag: at for at, tag in id2label.items()})

    def compute_metrics(outputs):
        logits, labels = outputs
        guess, gold = (
            [[OWN_ORDER[tag] for tag in row[keep]] for row, keep in zip(side, labels != -100, strict=True)]
            for side in (np.argmax(logits, axis=2), labels)
        )
        return {"f1": f1_score(gold, guess)}

    rows = tagged(OWN_ORDER).map(label_first_pieces, fn_kwargs={"tokenizer": tokenizer})
    trainer = fit(model, tokenizer, rows, tmp_path, compute_metrics, max_steps=60)
    assert trainer.evaluate()["eval_f1"] == 1
    trainer.save_model()
    assert found("Omar flew to U.S. .", tmp_path) == [("Omar", "PER"), ("U.S.", "LOC")]


def test_a_tokens_later_words_go_on_with_its_tag_and_iob1_is_read(parts):
    model, tokenizer, _ = parts

    def loss(tokens, tags):
        row = label_first_pieces({"tokens": tokens, "ner_tags": list(map(LABELS.index, tags))}, tokenizer)
        return model(**{name: torch.tensor([values]) for name, values in row.items()}).loss.item()

    whole = loss(["to", "Li", "-", "Wei"], ["O", "B-PER", "I-PER", "I-PER"])
    assert loss(["to", "Li", "-", "Wei"], ["O", "I-PER", "I-PER", "I-PER"]) == whole
    row = label_first_pieces({"tokens": ["to", "Li-Wei"], "ner_tags": [0, 3]}, tokenizer)
    inputs = {name: torch.tensor([values]) for name, values in row.items()}
    spelled_out = inputs["labels"].clone()
    spelled_out[0, inputs["word_pieces"][0, 2:]] = LABELS.index("I-PER")
    options = {"num_items_in_batch": 1}
    assert model(**inputs, **options).loss == model(**inputs | {"labels": spelled_out}, **options).loss
    with pytest.raises(ValueError, match="the id 9, but the model has 5 tags"):
        model(**inputs | {"labels": torch.full_like(spelled_out, 9)})


def test_another_order_of_labels_gives_the_same_tags(models, tmp_path):
    order = dict(enumerate(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]))
    load(models.tagger(), id2label=order).save_pretrained(tmp_path / "loaded")
    model = load(models.tagger())
    model.config.id2label = order
    model.save_pretrained(tmp_path / "set")
    assert found(TEXT, tmp_path / "loaded") == found(TEXT, tmp_path / "set") == found(TEXT, models.tagger()) != []


def test_labels_that_would_change_a_trained_crf_are_refused(parts, tmp_path):
    fit(*parts, tmp_path)
    parts[0].config.id2label = dict(enumerate(LABELS[::-1]))
    with pytest.raises(ValueError, match="the CRF was trained with"):
        parts[0].save_pretrained(tmp_path)


@pytest.mark.filterwarnings("ignore:`gradient_checkpointing` is deprecated")  # Tutorials still use that name.
@pytest.mark.parametrize("options", [{"gradient_checkpointing": True}, {"label_smoothing_factor": 0.1}])
def test_the_trainers_options_train_the_encoder_and_the_crf(parts, tmp_path, options):
    weights = parts[0].crf.transitions, parts[0].get_input_embeddings().weight
    before = [weight.clone() for weight in weights]
    fit(*parts, tmp_path, **options)
    assert not any(map(torch.equal, before, weights))


def test_added_tokens_and_hidden_states(parts, tmp_path):
    model, tokenizer, _ = parts
    tokenizer.add_tokens(["zyrtec"])
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    for part in (tokenizer, model):
        part.save_pretrained(tmp_path)
    inputs = AutoTokenizer.from_pretrained(tmp_path)("to zyrtec", return_tensors="pt")
    assert len(tokenizer) - 1 in inputs["input_ids"]
    assert [layer.shape for layer in load(tmp_path)(**inputs, output_hidden_states=True).hidden_states] == [
        (1, 4, 16)
    ] * 2


def test_peft_trains_the_crf_and_its_folder_tags(models, tmp_path):
    tokenizer, base = (
        AutoTokenizer.from_pretrained(models.tagger()),
        load(models.tagger(), id2label=dict(enumerate(OWN_ORDER))),
    )
    rows, before = hf_truecase.prepare_dataset(tagged(OWN_ORDER), base, tokenizer), base.crf.transitions.clone()
    model = get_peft_model(base, LoraConfig(task_type="TOKEN_CLS", target_modules=["query", "value"]))
    fit(model, tokenizer, rows, tmp_path, max_steps=5).save_model(tmp_path / "adapter")
    merged = model.merge_and_unload()
    assert not merged.crf.transitions.equal(before)
    merged.save_pretrained(tmp_path / "merged")
    scores = [
        hf_truecase.tag(TEXT, model=name)[0]["score"]
        for name in (tmp_path / "adapter", tmp_path / "merged", models.tagger())
    ]
    assert scores[0] == pytest.approx(scores[1]) != scores[2]


@pytest.mark.parametrize("kind", ["word", "char", "punctuator"])
def test_text_is_prepared_for_the_stock_collator(models, tmp_path, kind):
    name = models.punctuator() if kind == "punctuator" else models.truecaser(kind)
    model, tokenizer = load(name), AutoTokenizer.from_pretrained(name)
    texts = DatasetDict(train=Dataset.from_dict({"text": ["Omar flew, to Oslo?", None, *TEXTS]}))
    rows = hf_truecase.prepare_dataset(texts, model, tokenizer)["train"]
    marked = [label for label in rows[0]["labels"] if label > 0]
    assert len(rows) == 1 + len(TEXTS) and marked == ([1, 3] if kind == "punctuator" else [1, 1])
    before = fit(model, tokenizer, rows, tmp_path, learning_rate=0.0).evaluate()["eval_loss"]
    trainer = fit(model, tokenizer, rows, tmp_path, max_steps=10, activation_checkpointing=True)
    assert trainer.evaluate()["eval_loss"] < before


def test_preparing_names_a_tag_that_the_model_lacks(parts):
    with pytest.raises(InputError, match="no tag B-DRUG"):
        hf_truecase.prepare_dataset(Dataset.from_dict({"tokens": [["a"]], "ner_tags": [["B-DRUG"]]}), *parts[:2])


@pytest.mark.parametrize("task", ["truecasing", "punctuation", "robust-ner", "ner"])
def test_a_pipeline_pickles_and_saves(models, tmp_path, task):
    made = pipeline(
        task, {"truecasing": models.truecaser(), "punctuation": models.punctuator()}.get(task, models.tagger())
    )
    expected = made(TEXT)
    made.save_pretrained(tmp_path)
    assert pickle.loads(pickle.dumps(made))(TEXT) == pipeline(task, str(tmp_path))(TEXT) == expected


def test_robust_ner_takes_the_stock_pipelines_options(models):
    tagger = pipeline("robust-ner", models.trained_tagger(), stride=8)
    assert [entity["word"] for entity in tagger(TEXT, ignore_labels=["O", "LOC"])] == ["Anna Berg"]
    results = tagger(KeyDataset(Dataset.from_dict({"text": TEXTS}), "text"))
    assert len(results) == len(TEXTS) and list(results) == tagger(TEXTS)
    with pytest.raises(ValueError, match="entities alone"):
        tagger(TEXT, ignore_labels=[])


def test_importing_the_package_changes_nothing_of_transformers_but_its_registries():
    code = """
import sys, transformers
from transformers import AutoModelForTokenClassification, BertModel, Pipeline, PreTrainedModel, Trainer, pipeline

def snapshot():
    modules = [module for name, module in list(sys.modules.items()) if name.split(".")[0] == "transformers"]
    classes = [own for module in modules for own in vars(module).values() if isinstance(own, type)]
    return {holder: dict(vars(holder)) for holder in [*modules, *classes]}

before = snapshot()
import hf_truecase
pipeline("punctuation")("hello there")
after = snapshot()
for holder, attributes in before.items():
    for name, value in after[holder].items():
        origin = getattr(value, "__module__", None) or type(value).__module__
        is_replaced = callable(value) and attributes.get(name, value) is not value
        assert not (str(origin).startswith("hf_truecase") or is_replaced), (holder, name)
assert pipeline is transformers.pipeline and len(before) > 100
"""
    python("-c", code)


def test_feature_extraction_gives_the_encoders_states_and_not_tag_scores(models):
    model, tokenizer = load(models.tagger()), AutoTokenizer.from_pretrained(models.tagger())
    output = model(**tokenizer(TEXT, return_tensors="pt"), output_hidden_states=True)
    assert torch.equal(output.last_hidden_state, output.hidden_states[-1])
    features = pipeline("feature-extraction", models.tagger())(TEXT, return_tensors=True)
    torch.testing.assert_close(features, output.last_hidden_state)


def test_a_punctuators_accumulated_batches_give_the_loss_and_gradient_of_one(models, tmp_path):
    tokenizer, logged = AutoTokenizer.from_pretrained(models.punctuator()), []
    for steps in (1, 4):
        model = load(models.punctuator(), hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0)
        rows = hf_truecase.prepare_dataset(Dataset.from_dict({"text": ["Omar, fly to Oslo."] * 4}), model, tokenizer)
        sizes = {"gradient_accumulation_steps": steps, "per_device_train_batch_size": 4 // steps}
        first, _ = fit(model, tokenizer, rows, tmp_path, max_steps=1, logging_steps=1, **sizes).state.log_history
        logged.append([first["loss"], first["grad_norm"]])
    assert logged[1] == pytest.approx(logged[0], rel=1e-3)


def test_the_stock_pipeline_tags_straight_after_training(parts, tmp_path):
    model, tokenizer, _ = parts
    fit(*parts, tmp_path, max_steps=20).save_model()
    straight = pipeline("ner", model, tokenizer=tokenizer, aggregation_strategy="simple")(TEXT)
    assert straight == pipeline("ner", str(tmp_path), aggregation_strategy="simple")(TEXT) != []
    assert model.training


def lora(base, folder, labels=LABELS, **options):
    """An adapter that differs from its base. Gives the folder of the two merged."""
    model = load(base, id2label=dict(enumerate(labels)), **options)
    adapted = get_peft_model(
        model, LoraConfig(task_type="TOKEN_CLS", target_modules=["query"], init_lora_weights=False)
    )
    adapted.save_pretrained(folder)
    model.config.save_pretrained(folder)
    merged = folder.with_name("merged")
    adapted.merge_and_unload().save_pretrained(merged)
    AutoTokenizer.from_pretrained(base, **options).save_pretrained(merged)
    return merged


def test_an_adapter_on_a_plain_encoder_tags_or_punctuates(models, tmp_path, cli):
    merged = lora(models.encoder(), tmp_path / "adapter")
    assert found(TEXT, tmp_path / "adapter") == found(TEXT, merged) != []
    done = cli("publish", tmp_path / "adapter", "adapter")
    assert done.status == 1 and "is a folder that others do not have" in done.errors
    (tmp_path / "adapter" / "config.json").unlink()
    with pytest.warns(UserWarning, match="labels have no names"):
        assert found(TEXT, tmp_path / "adapter")[0][1].startswith("LABEL_")
    merged = lora(models.encoder(), tmp_path / "marks", ["O", "COMMA", "PERIOD"])
    assert hf_truecase.punctuate(TEXT, model=tmp_path / "marks") == hf_truecase.punctuate(TEXT, model=merged)


def test_an_adapter_still_punctuates_once_its_base_has_a_case_head(models, tmp_path):
    heads = {"marks": ["O", "COMMA", "PERIOD", "QUESTION"], "case": ["LOWER", "TITLE", "UPPER", "MIXED"]}
    base = shutil.copytree(models.punctuator(bias="QUESTION"), tmp_path / "base")
    lora(base, tmp_path / "adapter", heads["marks"])
    (tmp_path / "adapter" / "config.json").unlink()
    later = load(models.punctuator((*heads["marks"], *heads["case"]), bias="COMMA"))
    later.config.hf_truecase = Identity(Kind.PUNCTUATOR, "en", heads).to_dict()
    later.save_pretrained(base)
    assert hf_truecase.punctuate("we left", model=tmp_path / "adapter", case=False) == "we? left?"


def test_a_published_adapters_base_gets_the_token_and_the_cache(models, tmp_path, cli, hub, monkeypatch):
    HfApi().create_repo("secret", private=True)
    HfApi().upload_folder(repo_id="someone/secret", folder_path=models.encoder())
    merged = lora("someone/secret", tmp_path / "adapter", cache_dir=tmp_path / "trainer")
    assert cli("publish", tmp_path / "adapter", "adapter").status == 0
    monkeypatch.delenv("HF_TOKEN")
    tagger = hf_truecase.Tagger.from_pretrained("someone/adapter", token=TOKEN, cache_dir=tmp_path / "cache")
    assert tagger(TEXT) == hf_truecase.tag(TEXT, model=merged)
    assert (tmp_path / "cache" / "models--someone--secret").is_dir()
    assert TOKEN.encode() not in pickle.dumps(tagger)


def test_an_adapter_of_a_bundled_model_is_published_without_its_path(tmp_path, cli, hub):
    base = load(hf_truecase.pretrained("punctuator-multi"))
    get_peft_model(base, LoraConfig(task_type="TOKEN_CLS", target_modules=["Wqkv"])).save_pretrained(tmp_path)
    assert cli("publish", tmp_path, "own").status == 0
    for name in ("README.md", "adapter_config.json"):
        assert str(ROOT) not in Path(hf_hub_download("someone/own", name)).read_text()
    assert hf_truecase.punctuate("ja", model="someone/own", case=False) in ("ja.", "ja?")


@pytest.mark.parametrize("kind", ["encoder", "tagger"])
def test_an_adapter_is_refused_if_its_base_lacks_a_weight(models, tmp_path, kind):
    base = shutil.copytree(getattr(models, kind)(), tmp_path / "base")
    lora(base, tmp_path / "adapter")
    weights = load_file(base / "model.safetensors")
    del weights[next(name for name in weights if name.endswith("key.weight"))]
    save_file(weights, base / "model.safetensors", {"format": "pt"})
    with pytest.raises(InputError, match="base: the checkpoint lacks 1 of its weights"):
        hf_truecase.tag(TEXT, model=tmp_path / "adapter")
