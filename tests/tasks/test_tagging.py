"""Real users' text, through the bundled tagger and through `robust-ner`."""

import numpy as np
import pytest
from transformers import pipeline

from hf_truecase import tag
from hf_truecase.models.words import word_spans
from hf_truecase.tasks.tagger import Tagger
from hf_truecase.text.entities import TaggedText, named_entities

from .. import stubs

SENTENCE = "Maria Lopez left Microsoft and moved to Kenya."


def found(entities):
    return [(entity["word"], entity["entity_group"]) for entity in entities]


@pytest.mark.parametrize(
    ("text", "tags", "words"),
    [
        ("(rome),", "B-LOC I-LOC I-LOC I-LOC", ["rome"]),
        ("rome’s", "B-LOC I-LOC I-LOC", ["rome"]),
        ("wendy's", "B-ORG I-ORG I-ORG", ["wendy's"]),
        ("o'neill", "B-PER I-PER B-PER", ["o'neill"]),
        ("lloyd-webber", "B-PER O B-PER", ["lloyd-webber"]),
        ("ann - bob", "B-PER O B-PER", ["ann", "bob"]),
        ("rome-oslo", "B-LOC O B-LOC", ["rome", "oslo"]),
        ("the u.s. left", "O B-LOC I-LOC I-LOC I-LOC O", ["u.s."]),
        ("acme (uk)", "B-ORG I-ORG I-ORG I-ORG", ["acme (uk)"]),
        ("rome oslo", "B-LOC B-LOC", ["rome", "oslo"]),
        ("http://rome.it", "O O O O B-LOC O O", []),
        ("😀 ,", "B-PER B-LOC", []),
    ],
)
def test_edges_are_clean_whatever_the_model_says(text, tags, words):
    tagged = TaggedText(text, word_spans(text), tags.split(), [1.0] * len(tags.split()))
    assert [entity["word"] for entity in named_entities(tagged)] == words


def test_nothing_to_do():
    assert tag([]) == []
    assert tag(["", " \n\n", "12345"]) == [[], [], []]


def test_robust_ner_gives_what_tag_gives(models):
    assert found(pipeline("robust-ner")(SENTENCE)) == found(tag(SENTENCE))
    robust = pipeline("robust-ner", models.stock_tagger())
    assert robust([SENTENCE, ""]) == tag([SENTENCE, ""], model=models.stock_tagger())


def test_robust_ner_rescues_a_cased_model(models, cli):
    path = models.trained_tagger(stock_model=True, encoder=models.encoder("bert-cased"))
    text = "anna berg flew to new york ."
    expected = [("anna berg", "PER"), ("new york", "LOC")]
    assert found(pipeline("ner", path, aggregation_strategy="first")(text)) != expected
    assert found(pipeline("robust-ner", path)(text)) == expected
    assert b'"word": "new york"' in cli("tag", "--model", path, stdin=text.encode()).output


@pytest.mark.usefixtures("stub_models")
def test_only_badly_cased_text_is_truecased(models):
    recase_for = Tagger.from_pretrained(models.stock_tagger("bert-cased")).recase
    well_cased = ["We saw the Table and a bill from Smith.", "She said that rose met Anna."]
    assert recase_for(well_cased, robust=True) == well_cased
    unreliable = ["we flew to paris.", "We flew to paris.", "WE FLEW TO PARIS.", "We Flew To Paris."]
    assert recase_for(unreliable, robust=True) == ["We flew to Paris."] * 4
    mixed = "We saw the Table. WE FLEW TO PARIS."
    assert recase_for([mixed], robust=True) == ["We saw the Table. We flew to Paris."]
    paragraphs = "We saw the Table\n \nWE FLEW TO PARIS"
    assert recase_for([paragraphs], robust=True) == ["We saw the Table\n \nWe flew to Paris"]


def test_an_uncased_model_gets_the_text_as_it_is(models):
    assert Tagger.from_pretrained(models.stock_tagger("bert")).recase(["we flew to paris."], robust=True) == [
        "we flew to paris."
    ]


@pytest.mark.parametrize(("bias", "expected"), [(None, "O I-PER"), (0.0, "B-PER I-PER"), (3.0, "O O")])
def test_a_stock_tagger_with_an_outside_bias_takes_the_best_valid_sequence(bias, expected):
    labels = ["O", "B-PER", "I-PER"]
    model = stubs.Classifier("stock", "tags", labels, None)
    model.config["outside_bias"] = bias
    ((best, _),) = model.decode([np.array([[1.0, 0.5, -5.0], [0.0, -1.0, 2.0]])])
    assert " ".join(labels[index] for index in best) == expected
