"""The parts of the punctuator's trainer: labels, noise, packing, the loss and the fitted numbers."""

import json
import random

import numpy as np
import pytest
import torch
from transformers import AutoModelForTokenClassification

from hf_truecase import punctuate, train
from hf_truecase.models.case_counts import CaseCounts
from hf_truecase.runtime.exporting import export
from hf_truecase.runtime.identity import read_config
from hf_truecase.scripting import parse_arguments
from hf_truecase.text.marks import mark_of
from hf_truecase.training.punctuator.corpus import Source, source_weights
from hf_truecase.training.punctuator.counting import spellings_within_sentences
from hf_truecase.training.punctuator.fitting import fit_case_weights, fit_mark_biases
from hf_truecase.training.punctuator.heads import CLASSES
from hf_truecase.training.punctuator.labels import Labeller
from hf_truecase.training.punctuator.loss import HeadsLoss
from hf_truecase.training.punctuator.noise import RAW_WITHOUT_NOISE, Noise, add_noise
from hf_truecase.training.punctuator.passages import TrainingPassage, paragraph_words
from hf_truecase.training.punctuator.rows import PackedCollator
from hf_truecase.training.punctuator.run import train_punctuator

from ..tiny import PUNCTUATOR_ARGUMENTS, QUIET, flags

CLEAN = {"punctuated": 0, "partly_punctuated": 0, "misheard": 0, "unhyphenated": 0}


def test_a_first_word_is_labelled_as_it_is_written_within_a_sentence():
    counts = {"es": CaseCounts.from_spellings({"ella": 100, "Lima": 100})}
    source = Source("es-own", "Ella (o d'Ors) va. ¿Lima? Nunca", "es")
    passage = TrainingPassage(paragraph_words(source.text), source, False, False)
    found = []
    for word in Labeller(RAW_WITHOUT_NOISE, counts).label(passage, random.Random(0)):
        allowed = [name for head, _, bits in word.labels for at, name in enumerate(CLASSES[head]) if bits >> at & 1]
        found.append(" ".join([word.text, *allowed]).replace(" NO_OPENER", ""))
    assert found == [
        "ella LOWER O",
        "o LOWER O",
        "d'ors LOWER TITLE O COMMA",
        "va LOWER PERIOD",
        "lima TITLE QUESTION OPENER",
        "nunca LOWER TITLE O COMMA PERIOD QUESTION",
    ]


def test_a_sentences_first_word_is_not_counted():
    source = Source("fr-own", "Oui : Voici l'Europe ? Elle dit “Non” à Paris.")
    assert sorted(spellings_within_sentences([source])) == ["Europe", "Paris", "dit", "l", "à"]


def test_noise_moves_marks_with_their_words():
    noise = Noise(**CLEAN | {"spelled_numbers": 1, "fluent": 1, "fillers": ["uh"]})
    words = add_noise(paragraph_words('It rose "21%," uh. In 1999?'), "en", True, noise, random.Random(0))
    assert " ".join(word.written.word + ["", ",", ".", "?"][mark_of(word.written.after)] for word in words) == (
        "It rose twenty one percent. In nineteen ninety nine?"
    )


def test_a_label_costs_nothing_among_the_classes_that_it_allows():
    outputs = {"logits": torch.tensor([[[9.0, 9.0, -9.0, -9.0]]])}
    loss = HeadsLoss(["marks"])
    assert loss(outputs, torch.tensor([[[0b011]]])) == pytest.approx(0, abs=1e-6)
    assert loss(outputs, torch.tensor([[[0b001]]])) == pytest.approx(4 * np.log(2))


def test_languages_are_drawn_equally_and_their_sources_by_size():
    sources = [Source("de-news", "a", "de"), Source("de-talk", "a" * 9, "de"), Source("es-talk", "a", "es")]
    assert source_weights(sources, {"*news": 3}) == [0.25, 0.75, 1]


@pytest.mark.parametrize("family", ["bert", "roberta", "xlm-roberta"])
def test_packed_passages_get_what_the_stock_model_gives_each_alone(models, family):
    model = AutoModelForTokenClassification.from_pretrained(models.stock_tagger(family), attn_implementation="eager")
    ids = torch.arange(5, 25)
    row = {"input_ids": ids, "passage_ids": torch.tensor([1] * 12 + [2] * 8)}
    row["position_ids"] = torch.tensor([*range(12), *range(8)])
    packed = model(**PackedCollator(model.config)([row])).logits
    assert torch.allclose(packed, torch.cat([model(part[None]).logits for part in ids.split(12)], 1), atol=1e-4)


def test_fitting_finds_a_shy_mark_and_trusts_counts_over_noise():
    comma, *_ = fit_mark_biases(np.array([[0, -0.75, -9, -9], [0, -0.85, -9, -9]]), np.array([1, 0]))
    assert comma == 0.8
    rng = np.random.default_rng(0)
    cases = rng.integers(4, size=500)
    head, counts = fit_case_weights(rng.normal(size=(500, 4)), np.eye(4)[cases] + rng.random((500, 4)) * 2, cases)[
        "case_weights"
    ]
    assert abs(head) < 0.2 < 1 < counts


@pytest.mark.parametrize(("plain_commas", "bias"), [(2000, 0.9), (100, 0.4)])
def test_of_biases_that_dev_text_cannot_tell_apart_the_largest_is_taken(plain_commas, bias):
    """A bias of 0.5 gives one wrong comma, and 1.0 many."""
    scores = [[-9, 0, -9, -9]] * plain_commas + [[0, -0.45, -9, -9]] + [[0, -0.95, -9, -9]] * 50
    comma, *_ = fit_mark_biases(np.array(scores), np.array([1] * plain_commas + [0] * 51))
    assert comma == bias


def test_a_punctuator_learns_resumes_and_exports(models, tmp_path, write):
    text = write("a.txt", "Omar, we flew to Oslo. Went to Lima?\n\n" * 8)
    timed = write("a.tsv", "we\t\t0\t1\tA\nflew\t.\t1\t2\tA\nto\t\t3\t4\tA\noslo\t.\t4\t5\tA\n")
    options = {"train_files": text, "train_words": 200, "validation_files": text, "timed_files": timed, "muon": True}
    options |= {"encoder": models.encoder(), "learning_rate": 0.02, "dropout": 0, "save_steps": 40, "save_fp16": True}
    for steps in (40, 400):
        given = flags(**options | CLEAN, max_steps=steps, output_dir=tmp_path / "out", resume_from_checkpoint="last")
        metrics = train_punctuator(*parse_arguments(PUNCTUATOR_ARGUMENTS, [*QUIET, *given]))
    assert metrics["eval_f1"] == 1 and "punctuation F1" in (tmp_path / "out" / "README.md").read_text()
    assert np.any(json.loads((tmp_path / "out" / "config.json").read_text())["punctuation"]["pause_weights"])
    export(str(tmp_path / "out"), tmp_path / "out")
    written = punctuate("OMAR WE FLEW TO OSLO WENT TO LIMA", model=tmp_path / "out", backend="onnx", case=False)
    assert written == "OMAR, WE FLEW TO OSLO. WENT TO LIMA?"


def test_fine_tuning_the_bundled_punctuator_keeps_its_heads_and_fitted_numbers(write, tmp_path):
    text = write("a.txt", "We flew to Oslo on Monday. Did you see the harbour?\n" * 9)
    options = {"use_cpu": True, "max_steps": 1, "learning_rate": 0.0, "export": False, "dev_share": 0.0}
    train("punctuator", train_files=[text], output_dir=tmp_path / "own", per_device_train_batch_size=2, **options)
    own, bundled = read_config(tmp_path / "own"), read_config("punctuator-en")
    assert (own["hf_truecase"], own["punctuation"]) == (bundled["hf_truecase"], bundled["punctuation"])
