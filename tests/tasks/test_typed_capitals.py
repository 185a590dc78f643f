"""Capitals that a writer meant stay, and hint at where sentences start."""

import random

import numpy as np
import pytest

from hf_truecase import punctuate, truecase
from hf_truecase.languages.typed_case import sentence_start_odds
from hf_truecase.tasks.run_scores import RunScorer
from hf_truecase.text.casings import recase

from .. import stubs

pytestmark = pytest.mark.usefixtures("stub_models")

PLAIN = "she said that they went to oslo with anna and that the call was not about you"


@pytest.mark.parametrize(
    ("typed", "cased"),
    [
        ("she met DeShawn at Hello in oslo", "She met DeShawn at Hello in Oslo"),
        ("eBay is NOT in paris", "eBay is NOT in Paris"),
        ("SHE LEFT OSLO.\nhe is at Zed with anna", "She left Oslo.\nHe is at Zed with Anna"),
        ("she went to\nThe call with anna", "She went to\nthe call with Anna"),
        ("She Said That He Went to Oslo", "She said that he went to Oslo"),
    ],
)
def test_ordinary_mixed_case_keeps_its_capitals_and_gains_more(typed, cased):
    assert truecase(typed) == cased
    assert truecase(typed, keep_case=False) == truecase(typed.lower())


def test_other_casings_are_recased():
    texts = [recase(PLAIN, casing) for casing in ("upper", "title")]
    texts += [recase(PLAIN, "random", random.Random(seed)) for seed in range(50)]
    assert set(truecase(texts)) == {truecase(PLAIN)}


def test_the_flags_have_three_states(cli):
    typed = b"she is at Zed.\nSHE LEFT.\n"
    assert cli("truecase", stdin=typed).output == b"She is at Zed.\nShe left.\n"
    assert cli("punctuate", "--no-keep-case", stdin=typed).output == b"She is at zed.\nShe left.\n"
    assert cli("punctuate", "--keep-case", stdin=typed).output == b"She is at Zed.\nSHE LEFT.\n"


def test_only_an_everyday_word_hints_at_a_sentence():
    odds = [sentence_start_odds(word, stubs.lexicon()) for word in ("They", "Will", "Anna", "Zed", "THEY", "I")]
    assert odds[0] > odds[1] > 0 and not any(odds[2:])


def test_a_capital_tips_a_stop_that_the_model_doubts(monkeypatch):
    weighed = RunScorer.weighed
    monkeypatch.setattr(RunScorer, "weighed", lambda *given: weighed(*given) + np.array([0, 0, 6, 0]))
    assert punctuate("she left for the call They went with Anna") == "She left for the call. They went with Anna."
    for text, options in (
        ("she left for the call they went", {}),
        ("she left the call They went", {"keep_case": False}),
    ):
        assert punctuate(text, **options).count(".") == 1


@pytest.mark.parametrize(
    ("raw", "written"),
    [
        ("she is not goin'", "She is not goin'."),
        ("he said 'hello there'", "He said 'hello there'"),
        ("that is 7 €", "That is 7 €."),
        ("that is €", "That is €"),
    ],
)
def test_a_mark_follows_a_words_own_apostrophe_or_symbol(raw, written):
    assert punctuate(raw) == written


def test_no_mark_falls_within_spelled_letters_or_a_spoken_address(models):
    commas = models.punctuator(bias="COMMA")
    written = punctuate("mail sales at acme dot org from the u k now", model=commas, case=False)
    assert written.startswith("mail, sales at acme dot org, from, the, u k, now")
