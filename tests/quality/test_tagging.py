"""What the bundled tagger finds."""

import pytest

from hf_truecase import tag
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
