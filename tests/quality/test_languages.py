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
# A short sentence may be too short to tell from English, so the model is named.
MULTI = {"model": "punctuator-multi"}


def test_sentences_get_their_case_and_keep_their_marks():
    assert truecase([written.lower() for written in WRITTEN], **MULTI) == punctuate(WRITTEN, **MULTI) == WRITTEN


def test_nearly_all_sentences_get_their_marks_in_any_casing():
    raw = [written.lower().replace(" ?", "").translate(dict.fromkeys(map(ord, "¿?,."))) for written in WRITTEN]
    restored = punctuate(raw, **MULTI)
    assert punctuate([text.upper() for text in raw], **MULTI) == restored
    assert len(set(restored) - set(WRITTEN)) <= 1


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
