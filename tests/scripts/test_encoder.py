"""The chain that makes a bundled encoder, at a tiny size."""

import hashlib
import json
import random
import subprocess

import numpy as np
import pytest
import torch
from transformers import AutoModelForTokenClassification, TrainingArguments, pipeline

from bundled.encoder.corpus import Source, source_weights
from bundled.encoder.counting import CountingArguments, count_corpus, count_words, spellings_within_sentences
from bundled.encoder.finishing import FinishingArguments, finish_punctuator
from bundled.encoder.fitting import fit_case_weights, fit_mark_biases
from bundled.encoder.heads import CLASSES
from bundled.encoder.labels import Labeller
from bundled.encoder.model import Encoder, label_loss
from bundled.encoder.noise import RAW_WITHOUT_NOISE, Noise
from bundled.encoder.passages import TrainingPassage, paragraph_words
from bundled.encoder.training import EncoderArguments, train_encoder
from bundled.encoder.vocabulary import VocabularyArguments, start_encoder
from bundled.manifest import GatheringArguments, gather_text
from hf_truecase import InputError, punctuate, train, truecase
from hf_truecase.models.case_counts import CaseCounts
from hf_truecase.runtime.checkpoints import MULTILINGUAL_LANGUAGES
from hf_truecase.runtime.exporting import export
from hf_truecase.runtime.identity import identity_of, read_config
from hf_truecase.scripting import parse_arguments

from ..tiny import QUIET, ROOT, flags

TEXTS = {"de": "Wo ist der Hund? Ich sehe, dass er bei der GmbH ist.", "es": "Y ella, ¿donde vive? Yo vivo en Lima."}
HELD_OUT = "Eins zwei drei vier fuenf sechs sieben acht neun."
HEADS = ["marks", "case", "opener"]
SIZES = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}


def write_manifest(folder):
    files = {f"{language}-own": ("train", f"{text}\n\n" * 40) for language, text in TEXTS.items()}
    files["de-own"] = "train", f"{files['de-own'][1]}Also {HELD_OUT.upper()}\n"
    files["es-dev"] = "dev", "Yo vivo en Lima. Y ella, ¿donde vive?"
    files["de-dev"] = "dev", "Ich sehe, dass er bei der GmbH. Wo ist der Hund?"
    files["de-test"] = "test", f"{HELD_OUT}\nZehn.\n\nElf."
    entries = {}
    for name, (use, text) in files.items():
        (folder / name).write_text(text, encoding="utf-8")
        digest = hashlib.sha256((folder / name).read_bytes()).hexdigest()
        entries[name] = {"use": use, "path": name, "sha256": digest, "credit": "", "licence": "", "origin": "here"}
    (folder / "manifest.json").write_text(json.dumps(entries))
    return GatheringArguments(str(folder / "manifest.json"), str(folder / "text"), str(folder))


@pytest.fixture(scope="module")
def work(models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("chain")
    text, start, counts, trained, finished = (
        str(folder / name) for name in ("text", "start", "counts", "trained", "finished")
    )
    gather_text(write_manifest(folder))
    sizes = {"model_type": "modernbert", "local_attention": 4, "max_position_embeddings": 128, **SIZES}
    (folder / "sizes.json").write_text(json.dumps(sizes))
    start_encoder(
        VocabularyArguments(models.encoder("xlm-roberta"), str(folder / "sizes.json"), f"{text}/train", start, 30, 5)
    )
    count_corpus(CountingArguments(f"{text}/train", counts, f"{start}/tokenizer.json"))
    options = flags(encoder=start, text_dir=text, counts_dir=counts, output_dir=trained, row_length=32, dev_rows=4)
    options += flags(max_steps=120, warmup_steps=2, per_device_train_batch_size=8, dataloader_num_workers=0)
    options += flags(learning_rate=0.02, lr_scheduler_type="linear", lr_scheduler_kwargs="{}", eval_strategy="no")
    recipe = str(ROOT / "scripts" / "recipes" / "multi/training.json")
    train_encoder(*parse_arguments([EncoderArguments, Noise, TrainingArguments], [recipe, *QUIET, *options]))
    finish_punctuator(FinishingArguments(trained, f"{text}/dev", finished, counts, HEADS))
    export(finished, finished, int8=False)
    return folder


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_the_chain_makes_a_punctuator_that_gives_marks_and_case(work, backend):
    for language, text in TEXTS.items():
        raw, options = (
            text.lower().translate(dict.fromkeys(map(ord, "¿?,."))),
            {"language": language, "backend": backend},
        )
        assert punctuate(raw, model=work / "finished", **options) == text
        assert truecase(text.lower(), model=work / "finished", **options) == text


def test_the_stock_pipeline_reads_only_its_marks(work):
    found = pipeline("token-classification", str(work / "finished"))("wo ist der hund")
    assert [entry["entity"] for entry in found] == ["QUESTION"]


def test_train_starts_from_it_for_another_language_and_keeps_its_marks(work, write, tmp_path, monkeypatch):
    monkeypatch.setattr("hf_truecase.training.punctuator.run.MULTILINGUAL_PUNCTUATOR", str(work / "finished"))
    options = {"use_cpu": True, "max_steps": 1, "learning_rate": 0.0, "export": False, "dev_share": 0.0}
    train("punctuator", train_files=[write("a.txt", f"{TEXTS['de']}\n" * 9)], output_dir=tmp_path / "own", **options)
    identity = identity_of(read_config(tmp_path / "own"), "own")
    assert (identity.language, list(identity.heads)) == ("de", ["marks"])
    assert punctuate("wo ist der hund", model=tmp_path / "own", case=False) == "wo ist der hund?"


def test_held_out_text_is_not_trained_on_and_a_changed_file_is_refused(work, tmp_path):
    assert "ACHT" not in (work / "text" / "train" / "de-own.txt").read_text()
    assert (work / "text" / "test" / "de-test.txt").read_text() == f"{HELD_OUT} Zehn.\nElf.\n"
    arguments = write_manifest(tmp_path)
    (tmp_path / "es-own").write_text("Otro.")
    with pytest.raises(InputError, match="es-own: not the file"):
        gather_text(arguments)


def test_packed_passages_get_what_the_stock_model_gives_each_alone(work):
    torch.manual_seed(0)
    features = torch.randn(AutoModelForTokenClassification.from_pretrained(work / "trained").config.vocab_size, 3)
    encoder = Encoder(str(work / "trained"), dict.fromkeys(HEADS, 1.0), 0.0, features).eval()
    torch.nn.init.normal_(encoder.mix.weight)
    ids, owners = torch.arange(4, 24)[None], torch.tensor([[1] * 12 + [2] * 8])
    positions = torch.tensor([[*range(12), *range(8)]])
    packed = encoder.read(ids, positions, owners).logits
    stock = encoder.as_stock_model()
    assert torch.allclose(packed, torch.cat([stock(part).logits for part in ids.split(12, 1)], 1), atol=1e-4)


def test_a_first_word_is_labelled_as_it_is_written_within_a_sentence():
    counts = {"es": CaseCounts.from_spellings({"ella": 100, "Lima": 100})}
    source = Source("es-own", "Ella (o d'Ors) va. ¿Lima? Nunca")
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
    counts = count_words([Source("fr-own", "Oui : Voici l'Europe ? Elle dit “Non” à Paris.")])
    assert sorted(spellings_within_sentences(counts)) == ["Europe", "Paris", "dit", "l", "à"]


def test_an_open_label_costs_nothing_among_its_classes():
    logits = torch.tensor([[9.0, 9.0, -9.0], [9.0, 9.0, -9.0]])
    assert label_loss(logits, torch.tensor([0b011, 0])) == pytest.approx(0, abs=1e-6)
    assert label_loss(logits, torch.tensor([0b001, 0])) == pytest.approx(np.log(2))


def test_languages_are_drawn_equally_and_their_sources_by_size():
    sources = [Source("de-news", "a"), Source("de-talk", "a" * 9), Source("es-talk", "a")]
    assert source_weights(sources, {"*news": 3}) == [0.25, 0.75, 1]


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


def test_the_recipes_agree_with_the_package_and_make_knows_each_step():
    manifest = json.loads((ROOT / "scripts" / "recipes" / "multi/data.json").read_text())
    assert {name[:2] for name in manifest} == set(MULTILINGUAL_LANGUAGES)
    assert identity_of(read_config("punctuator-multi"), "").languages == MULTILINGUAL_LANGUAGES
    planned = subprocess.check_output(["make", "--dry-run", "--always-make", "punctuator-multi"], cwd=ROOT, text=True)
    steps = [
        planned.index(step) for step in ("gather", ".py start", ".py count", "run_encoder", "finish ", ".py install")
    ]
    assert steps == sorted(steps)
