"""Casing counts of words and phrases, and the noise in a truecaser's training text."""

import random

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

import hf_truecase
from hf_truecase.models.phrase_counts import PhraseCounts, phrase_keys, word_hash
from hf_truecase.training.truecaser.counting import CountedCorpus
from hf_truecase.training.truecaser.data import TextNoise

from ..tiny import ROOT, TEXTS, run_truecaser

PASSAGES = [("we saw the Red Sea today", 0)] * 3 + [("we saw a red car at sea", 1), ("Red sea. Red", 2)]


def codes(table, text):
    words = text.split()
    return table.codes_of(np.array(list(map(word_hash, words))), np.arange(len(words))).tolist()


def test_words_are_counted_away_from_sentence_starts_and_without_a_fold():
    corpus = CountedCorpus(PASSAGES)
    assert [corpus.spelling_counts()[word] for word in ("Red", "red", "sea", "we")] == [3, 1, 2, 0]
    assert corpus.spelling_counts(without_fold=0)["Red"] == 0


def test_a_phrase_has_a_level_for_each_pattern_and_none_in_its_own_fold():
    whole, without_first, without_second, *_ = CountedCorpus(PASSAGES).phrase_counts(1000)
    # Three sightings are level 4. The patterns are, from the lowest digit: lower lower, lower Title, and so on.
    assert codes(whole, "the red sea") == [[0, 0], [0x0040, 0], [0x4000, 0x0040]]
    assert codes(without_second, "the red sea") == codes(whole, "the red sea")
    assert codes(without_first, "the red sea") == [[0, 0]] * 3
    assert codes(whole, "sea red") == [[0, 0]] * 2


def test_the_limit_keeps_the_phrases_that_their_words_do_not_foretell():
    passages = [("so a red car", 0)] * 20 + [("so it is", 0)] * 20 + [("so Red Sea", 0), ("so big sea", 0)]
    table = next(CountedCorpus(passages).phrase_counts(1))
    assert len(table.keys) == 1 and codes(table, "red sea")[1][0]


@pytest.mark.parametrize("size", [0, 1, 2, 300_000])
def test_a_table_of_any_size_finds_just_its_own_phrases(size):
    hashes = np.random.default_rng(size).integers(2**32, size=2 * size + 3)
    pairs = phrase_keys(hashes, 2)
    keys = np.unique(pairs[:size])
    found = PhraseCounts(keys, (keys % 999 + 1).astype(np.uint16)).codes_of(hashes, np.arange(len(hashes)))
    assert np.array_equal(found[1:, 0], (pairs % 999 + 1) * np.isin(pairs, keys))


def test_no_phrase_runs_over_two_texts():
    table = next(CountedCorpus(PASSAGES).phrase_counts(1000))
    hashes = np.array([word_hash("red"), word_hash("sea")])
    assert table.codes_of(hashes, np.array([0, 1])).any() and not table.codes_of(hashes, np.array([0, 0])).any()


def test_going_on_with_phrases_starts_from_the_same_model(models, tmp_path, cli, write):
    options = {"init_from": models.truecaser(), "max_phrases": 100, "max_steps": 1, "learning_rate": 0}
    text = write("text.txt", f"{TEXTS[0]}\n{TEXTS[0].lower()}\n")
    run_truecaser(train_files=text, output_dir=tmp_path, **options)
    inputs = AutoTokenizer.from_pretrained(tmp_path)(TEXTS[0], return_tensors="pt")
    rows = inputs["word_features"].view(-1, 9)
    assert rows[:, 7:].any()
    before = AutoModel.from_pretrained(models.truecaser())(**{**inputs, "word_features": rows[:, :7].reshape(1, -1)})
    torch.testing.assert_close(AutoModel.from_pretrained(tmp_path)(**inputs).logits, before.logits)
    run_truecaser(train_files=models.text, output_dir=tmp_path / "next", init_from=tmp_path, max_steps=1)
    assert AutoTokenizer.from_pretrained(tmp_path / "next").featuriser.phrases is not None
    (tmp_path / "phrase_counts.npz").unlink()
    assert "has no phrase_counts.npz" in cli("truecase", "--model", tmp_path, stdin=b"hi").errors


def test_a_tagger_carries_its_truecasers_phrases(models, tmp_path):
    trainer, _ = models.trainer(tmp_path, truecaser=ROOT / "tests" / "fixtures" / "format-1" / "truecaser-word")
    trainer.save_model()
    loaded = AutoTokenizer.from_pretrained(tmp_path)
    assert loaded("to new york") == trainer.processing_class("to new york")
    assert len(loaded.featuriser.phrases.keys) > 0
    assert isinstance(hf_truecase.tag("to new york", model=tmp_path), list)


@pytest.mark.parametrize(
    ("noise", "result"),
    [
        (TextNoise(unpunctuated=1), "I'm gonna go The bus isn't in Anna's is"),
        (TextNoise(unpunctuated=1, hidden_starts=1), "I'm gonna go the bus isn't in Anna's is"),
        (TextNoise(tokenised=1, token_splits=["gon na"]), "I 'm gon na go . \" The bus is n't in . \" Anna 's is ."),
    ],
)
def test_noise(noise, result):
    assert noise.apply("I'm gonna go. \"The bus isn't in.\" Anna's is.", {"the"}.__contains__) == result


def test_stumbles_keep_the_case_of_their_word():
    random.seed(0)
    words = TextNoise(unpunctuated=1, stumbling=1, fillers=["uh"]).apply("to Oslo " * 2000, bool).split()
    assert set(words) == {"to", "Oslo", "uh", "t-", "to-", "O-", "Os-", "Osl-"}
