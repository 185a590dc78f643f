import json
from pathlib import Path

import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoModelForTokenClassification, AutoTokenizer, pipeline

import hf_truecase
from hf_truecase import truecase
from hf_truecase.models.checkpoint_files import FORMAT_VERSION
from hf_truecase.models.layers import Dropout
from hf_truecase.models.words import word_spans
from hf_truecase.text.tags import mentions

from ..tiny import LABELS, python

TEXTS = ["omar flew to new york, didn't he?", "Anna Berg went to Oslo.", "hi", "the U.S.-led talks in LIMA"]
KINDS = [("truecaser", "word"), ("truecaser", "char"), ("tagger", "bert", "char")]
KINDS += [("tagger", family, "word") for family in ("bert", "roberta", "xlm-roberta")]


def load(path):
    return AutoModel.from_pretrained(path), AutoTokenizer.from_pretrained(path)


def encode(tokenizer, texts):
    return tokenizer(texts, padding=True, return_tensors="pt")


@pytest.fixture(params=KINDS, ids="-".join)
def checkpoint(request, models):
    return getattr(models, request.param[0])(*request.param[1:])


def test_logits_survive_a_save_and_a_load(checkpoint, tmp_path):
    model, tokenizer = load(checkpoint)
    with torch.no_grad():
        for parameter in model.parameters():
            parameter.add_(torch.randn_like(parameter) / 10)
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    inputs = encode(AutoTokenizer.from_pretrained(tmp_path), TEXTS)
    for auto_class in (AutoModel, AutoModelForTokenClassification):
        loaded = auto_class.from_pretrained(tmp_path)
        assert type(loaded) is type(model)
        torch.testing.assert_close(loaded(**inputs).logits, model(**encode(tokenizer, TEXTS)).logits)
    assert {file.suffix for file in tmp_path.iterdir()} == {".json", ".py", ".safetensors"}
    assert AutoConfig.from_pretrained(tmp_path).format_version == FORMAT_VERSION
    stored = (tmp_path / "config.json").read_text()
    assert json.loads(stored)["format_version"] == FORMAT_VERSION
    assert str(Path(checkpoint).parent) not in stored


def test_padding_changes_no_logit(checkpoint):
    model, tokenizer = load(checkpoint)
    together = model(**encode(tokenizer, [*TEXTS, ""])).logits
    padded = model(**tokenizer.pad([tokenizer(text) for text in [*TEXTS, ""]], return_tensors="pt")).logits
    torch.testing.assert_close(padded, together)
    for row, text in enumerate(TEXTS):
        alone = model(**tokenizer(text, return_tensors="pt")).logits[0]
        torch.testing.assert_close(together[row, : len(alone)], alone, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("kind", ["word", "char"])
def test_truecaser_has_two_logits_a_character_and_skips_ignored_labels(models, kind):
    model, tokenizer = load(models.truecaser(kind))
    text = "İstanbul ﬁle [PAD] 😀"
    labels = torch.zeros(1, len(text), dtype=torch.long)
    labels[0, 1], labels[0, 4:] = 1, -100
    output = model(**tokenizer(text, return_tensors="pt"), labels=labels)
    assert output.logits.shape == (1, len(text), 2)
    torch.testing.assert_close(output.loss, torch.nn.functional.cross_entropy(output.logits[0, :4], labels[0, :4]))


@pytest.mark.parametrize("kind", ["word", "char"])
def test_tag_loss_sends_no_gradient_into_the_truecaser(models, kind):
    model, tokenizer = load(models.tagger("bert", kind))
    model.train().requires_grad_(True)  # So that only the detachment can stop it.
    inputs = encode(tokenizer, TEXTS)
    model(**inputs, labels=torch.zeros_like(inputs["input_ids"])).loss.backward()
    assert all(parameter.grad is None for parameter in model.truecaser.parameters())
    for part in (model.encoder, model.char_cnn, model.lstm, model.crf):
        assert all(parameter.grad is not None for parameter in part.parameters())
    assert model.char_cnn.convolution.weight.grad[:, -2:].abs().sum() > 0


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_raw_and_split_text_give_the_same_words(models, family):
    model, tokenizer = load(models.tagger(family))
    raw = model(**tokenizer("Omar didn't go to the U.S.", return_tensors="pt"))
    tokens = ["Omar", "did", "n't", "go", "to", "the", "U.S."]
    split = model(**tokenizer(tokens, is_split_into_words=True, return_tensors="pt"))
    torch.testing.assert_close(raw.emissions, split.emissions)


@pytest.mark.parametrize("batch_size", [1, 3])
@pytest.mark.parametrize("strategy", ["simple", "first", "max"])
def test_stock_pipeline_gives_the_viterbi_spans(models, strategy, batch_size):
    path = models.tagger()
    model, tokenizer = load(path)
    texts = ["omar flew to new york", "Anna Berg went to Oslo.", "hi", "a zed in LIMA, kim and mcdonald"]
    results = pipeline("ner", path, aggregation_strategy=strategy)(texts, batch_size=batch_size)
    differs_from_argmax = False
    for text, entities in zip(texts, results, strict=True):
        emissions = model(**tokenizer(text, return_tensors="pt")).emissions
        best, words = model.crf.decode(emissions)[0], word_spans(text)
        differs_from_argmax |= best != emissions[0].argmax(-1).tolist()
        expected = [(kind, words[a][0], words[b - 1][1]) for kind, a, b in mentions([LABELS[tag] for tag in best])]
        assert [(entity["entity_group"], entity["start"], entity["end"]) for entity in entities] == expected
    assert any(results) and differs_from_argmax


def test_stock_pipeline_reads_long_text_with_a_stride(models):
    text = "Omar flew to Oslo . " * 30
    entities = pipeline("ner", models.trained_tagger(), aggregation_strategy="simple", stride=16)(text)
    assert [text[entity["start"] : entity["end"]] for entity in entities][-2:] == ["Omar", "Oslo"]
    assert entities[-1]["end"] == len(text) - 3


@pytest.mark.parametrize(
    "imports", ["import hf_truecase, transformers", "import transformers, hf_truecase"], ids=["first", "last"]
)
def test_registration_works_in_either_import_order(models, imports):
    code = f"""{imports}
print(type(transformers.AutoModel.from_pretrained({models.tagger()!r})).__name__)
print(transformers.pipeline("truecasing")("we met in paris."))"""
    cased = truecase("we met in paris.", backend="torch")
    assert python("-c", code).stdout.splitlines() == ["BertWithTruecaserForTokenClassification", cased]


def test_importing_the_package_is_light():
    code = "import hf_truecase, sys; print(sorted({'torch', 'transformers', 'datasets'} & set(sys.modules)))"
    assert python("-c", code).stdout.strip() == "[]"


def test_every_public_name_exists():
    assert all(callable(getattr(hf_truecase, name)) for name in hf_truecase.__all__)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.25)(torch.ones(999, 101))
    assert dropped.unique().tolist() == pytest.approx([0, 4 / 3])
    assert (dropped == 0).float().mean().item() == pytest.approx(0.25, abs=0.01)
    assert Dropout(0.25).eval()(torch.ones(5)).tolist() == [1] * 5
