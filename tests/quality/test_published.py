"""The bundled models on the Hub, for someone who does not have the package."""

from hf_truecase.training.publishing import publish

from ..training.test_sharing import card_of, run_as_stranger

PRINTED = {
    "truecaser-en": "Omar flew to New York.",
    "ner-en": "[('omar', 'PER'), ('new york', 'LOC')]",
    "punctuator-en": "[('park', 'QUESTION'), ('boston', 'PERIOD')]",
}


def test_the_example_on_each_kind_of_card_runs(hub, tmp_path):
    for name in PRINTED:
        publish(name, f"someone/{name}")
    cards = [card_of(hub, f"someone/{name}").text for name in PRINTED]
    assert run_as_stranger(cards, hub, tmp_path) == list(PRINTED.values())
