"""What the bundled tagger finds."""

import pytest
from transformers import pipeline

from hf_truecase import pretrained, tag
from hf_truecase.text.casings import recase

from ..tasks.test_tagging import SENTENCE, found


@pytest.mark.parametrize("casing", ["as_written", "lower", "upper", "title", "random"])
def test_any_casing_gives_the_same_entities(casing):
    entities = tag(recase(SENTENCE, casing))
    assert [(word.lower(), kind) for word, kind in found(entities)] == [
        ("maria lopez", "PER"),
        ("microsoft", "ORG"),
        ("kenya", "LOC"),
    ]
    assert set(entities[0]) == {"entity_group", "word", "start", "end", "score"}


def test_entity_edges():
    entities = tag("we asked oluwaseun adebayo-wojciechowski about berlin's parks (in germany).")
    assert [entity["word"] for entity in entities] == ["oluwaseun adebayo-wojciechowski", "berlin", "germany"]


@pytest.mark.parametrize("batch_size", [1, 2])
def test_the_stock_pipeline_runs_the_bundled_tagger(batch_size):
    ner = pipeline("ner", pretrained("ner-en"), aggregation_strategy="simple")
    first, second = ner([SENTENCE.lower(), "we like paris"], batch_size=batch_size)
    assert found(first) == [("maria lopez", "PER"), ("microsoft", "ORG"), ("kenya", "LOC")]
    assert found(second) == [("paris", "LOC")]
