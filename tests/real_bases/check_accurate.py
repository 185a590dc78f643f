"""The bundled adapters on their real bases, which are downloaded. `make test-accurate` runs this file."""

import pytest
from transformers import AutoModelForTokenClassification, pipeline

from hf_truecase import Punctuator, Tagger, pretrained, punctuate, redact, tag, truecase
from hf_truecase.runtime.checkpoints import ACCURATE_MODELS


@pytest.mark.parametrize(
    "written",
    [
        "Thank you for coming today. How was your flight to London?",
        "¿Dónde vives ahora? Yo vivo en Madrid.",
        "Ich glaube, dass der Zug nach München schon abgefahren ist.",
        "Myślę, że pociąg do Warszawy już odjechał.",
        "Я думаю, что поезд в Москву уже ушёл.",
    ],
)
def test_speech_gets_its_punctuation_and_case(written):
    raw = written.lower().translate(dict.fromkeys(map(ord, "¿?,.")))
    assert punctuate(raw, accurate=True) == truecase(written.lower(), accurate=True) == written


def test_a_greek_question_never_gets_a_latin_question_mark():
    assert (
        punctuate("πού είναι ο σταθμός του τρένου", accurate=True, language="el") == "Πού είναι ο σταθμός του τρένου;"
    )


def test_names_are_found_and_redacted_in_other_languages():
    text = "jag heter anna lindqvist och jag bor i göteborg"
    found = [(entity["word"], entity["entity_group"]) for entity in tag(text, accurate=True)]
    assert found == [("anna lindqvist", "PER"), ("göteborg", "LOC")]
    assert redact(text, accurate=True) == "jag heter [PER] och jag bor i [LOC]"


def test_the_words_beside_a_redacted_value_stay_in_other_languages():
    text = "Sono Paolo Ferrari, con tessera 4471902, nato il 12 giugno 1975."
    assert redact(text, accurate=True) == "Sono [PER], con tessera [ID], nato il [ID]."


@pytest.mark.parametrize("name", ACCURATE_MODELS)
def test_each_runs_on_onnx_runtime_and_loads_in_transformers(name):
    task = (Tagger if name == "ner-multi" else Punctuator).from_pretrained(name)
    assert task.model.backend.name == "onnx"
    model = AutoModelForTokenClassification.from_pretrained(pretrained(name))
    assert type(model).__name__.endswith("RobertaForTokenClassification")


def test_the_stock_pipeline_takes_an_adapter():
    ner = pipeline("ner", pretrained("ner-multi"), aggregation_strategy="simple")
    assert [entity["word"] for entity in ner("Anna Berg wohnt in Köln.")] == ["Anna Berg", "Köln"]
