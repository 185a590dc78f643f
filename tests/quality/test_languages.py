"""What the bundled models write in other languages, and what they keep of typed English."""

import pytest

from hf_truecase import punctuate, truecase

WRITTEN = [
    "Wo wohnst du jetzt?",
    "Ich glaube, dass der Zug nach München schon abgefahren ist.",
    "¿Cuántos años tiene tu hermano?",
    "Creo que mañana vamos a Madrid.",
    "Pourquoi est-ce que tu pars ?",
    "Nous avons parlé de l'avenir de l'Europe.",
    "Domani andiamo a Roma con mia sorella.",
    "Eu moro em Lisboa há dez anos.",
    "Wij wonen in 's-Hertogenbosch.",
    "Hij fietst elke dag langs de IJssel.",
]


def expecting(failures):
    """Returns the sentences as parameters, of which those in `failures` are expected to fail for the reason given."""
    marks = {written: [pytest.mark.xfail(reason=reason, strict=True)] for written, reason in failures.items()}
    return [pytest.param(written, marks=marks.get(written, [])) for written in WRITTEN]


TOO_SHORT = {"Wij wonen in 's-Hertogenbosch.": "too short to tell from English"}


@pytest.mark.parametrize("written", expecting(TOO_SHORT))
def test_a_sentence_gets_its_case_and_keeps_its_punctuation(written):
    assert truecase(written.lower()) == punctuate(written) == written


@pytest.mark.parametrize("written", expecting(TOO_SHORT | {"Eu moro em Lisboa há dez anos.": "it gains a comma"}))
def test_a_sentence_gets_its_punctuation_in_any_casing(written):
    raw = written.lower().replace(" ?", "").translate(dict.fromkeys(map(ord, "¿?,.")))
    assert punctuate([raw, raw.upper()]) == [written] * 2


def test_typed_english_keeps_its_names_and_shows_its_sentences():
    assert punctuate("Ask DeAndre about the Zoom call") == "Ask DeAndre about the Zoom call."
    assert punctuate("We missed the bus Then we took a taxi") == "We missed the bus. Then we took a taxi."


@pytest.mark.parametrize(
    "written",
    [
        "They kept on walkin' and singin' all night.",
        "She works in R&D at H&M.",
        "The token ghp-a1b2c3d4e5f6g7h8i9j0 has expired.",
        "It is all at acme dot org now.",
    ],
)
def test_rules_of_english_case(written):
    assert truecase(written.lower()).replace("Acme", "acme") == written
