"""What the English chain does where it has no GPU: choosing text, labelling in int8, and going on from a release."""

import copy
import json
import random
import shutil

import numpy as np
import pytest
import torch
import transformers

from bundled.blending import BlendingArguments, blend
from bundled.encoder.corpus import read_sources, tags_file
from bundled.encoder.extracting import TaggerEncoderArguments, extract_encoder
from bundled.encoder.model import Encoder
from bundled.encoder.noise import Noise
from bundled.encoder.sampling import SamplingArguments, write_sample
from bundled.encoder.tags import NO_ENTITY, by_character, code_of
from bundled.encoder.training import EncoderArguments
from bundled.labelling.choosing import ChoosingArguments, choose_text, chosen_paragraphs, hardest_paragraphs
from bundled.labelling.int8 import quantise
from hf_truecase import Tagger
from hf_truecase.scripting import parse_arguments

from .. import stubs
from ..tiny import ROOT


def test_paragraphs_with_rare_names_are_preferred_and_keep_their_order():
    lines = []
    for number in range(300):
        lines += [f"{number} we met Person{number} today", f"{number} we met nobody today", ""]
    chosen = chosen_paragraphs(lines, 500, random.Random(0))
    assert len(chosen) == 100
    assert 80 < sum("Person" in line for line in chosen) < 100
    assert chosen == sorted(set(chosen), key=lines.index)


def test_a_long_paragraph_is_cut_between_sentences_and_loses_nothing():
    paragraph = " ".join(["We met Dr. Lee there."] * 40)
    chosen = chosen_paragraphs([paragraph], 1000, random.Random(0))
    assert " ".join(chosen) == paragraph
    assert len(chosen) == 8 and all(part.endswith("there.") for part in chosen)


def test_the_hardest_paragraphs_are_those_with_a_missed_name_or_an_unsure_tag():
    class Unsure(stubs.Classifier):
        def features(self, view, spans, encoding, true_case):
            (scores,) = super().features(view, spans, encoding, true_case)["scores"]
            return {"scores": [scores / 10 if "hope" in view else scores]}

    tagger = Tagger(Unsure("ner-en", "tags", stubs.model("ner-en").labels, stubs.tags))
    easy = ["we met Omar today", "we met nobody today", *["we met on Monday"] * 6]
    hard = ["we met Zorblat today", "we met hope today"]
    assert hardest_paragraphs([*easy, *hard, *easy], 8, tagger) == hard


def test_tagged_corpora_are_taken_whole_and_sources_without_a_budget_are_left_out(tmp_path):
    for use in ("train", "dev"):
        folder = tmp_path / "text" / use
        folder.mkdir(parents=True)
        for name in ("en-news.txt", "en-other.txt", "en-gold.tok"):
            (folder / name).write_text("we met\n" * 9)
        np.save(tags_file(folder, "en-gold"), np.arange(63))
    choose_text(ChoosingArguments(str(tmp_path / "text"), str(tmp_path / "chosen"), ["*news=4"]))
    gold, news = read_sources(tmp_path / "chosen" / "train")
    assert (len(gold.lines), gold.tags.tolist(), news.lines) == (9, list(range(63)), ["we met"] * 2)


def sampled(folder, line, codes, **options):
    """The rows that are drawn from one labelled line, whose words have those codes."""
    starts = np.array([0, *(index + 1 for index, character in enumerate(line) if character == " ")])
    (folder / "en-news.txt").write_text(line + "\n")
    np.save(tags_file(folder, "en-news"), by_character(np.array(codes), starts, len(line) + 1))
    write_sample(SamplingArguments(str(folder), "four_types", str(folder / "rows.jsonl"), rows=40, **options))
    rows = map(json.loads, (folder / "rows.jsonl").read_text().splitlines())
    return {" ".join(map("/".join, zip(row["tokens"], row["ner_tags"], strict=True))) for row in rows}


def test_the_rest_of_a_name_with_a_disputed_start_is_not_taught_as_a_name_of_its_own(tmp_path):
    disputed, inside = code_of("B-ORG", None) | code_of("I-ORG", None), code_of("I-ORG", None)
    rows = sampled(tmp_path, "Acme Bank met Omar", [disputed, inside, NO_ENTITY, code_of("B-PER", None)])
    assert {row for row in rows if row.startswith("Acme/B-? Bank")} == {"Acme/B-? Bank/I-? met/O Omar/B-PER"}


def test_sampled_rows_may_have_other_names(tmp_path, write):
    names = str(write("names.json", json.dumps({"counted": {"PER": {"Anna": 1}}, "listed": {}})))
    rows = sampled(tmp_path, "Omar left", [code_of("B-PER", None), NO_ENTITY], names_file=names, swapped_names=0.5)
    assert {"Omar/B-PER left/O", "Anna/B-PER left/O"} <= rows


@torch.no_grad()
def test_in_int8_a_large_feature_and_a_large_first_piece_do_not_spoil_the_rest():
    torch.manual_seed(0)
    exact, inputs = torch.nn.Sequential(torch.nn.Linear(64, 32)), torch.randn(4, 160, 64)
    inputs[:, 0] *= 50
    inputs[..., 7] += 50
    rounded = copy.deepcopy(exact)
    quantise(rounded)
    errors = (rounded(inputs) - exact(inputs))[:, 1:]
    assert 0 < errors.abs().max() < 0.05


def test_a_punctuators_head_is_kept_when_it_gains_another(models, tmp_path):
    punctuator = str(models.punctuator())
    old = transformers.AutoModelForTokenClassification.from_pretrained(punctuator).classifier
    model = Encoder(punctuator, {"case": 1, "marks": 1}, 0.0).model
    assert torch.equal(model.classifier.weight[4:], old.weight)
    model.save_pretrained(tmp_path)
    again = Encoder(str(tmp_path), {"marks": 1}, 0.0).model.classifier
    assert torch.equal(again.weight, old.weight) and torch.equal(again.bias, old.bias)


def test_a_run_can_start_from_the_mean_of_taggers_encoders(models, tmp_path):
    first = models.tagger()
    tagger = transformers.AutoModel.from_pretrained(first)
    doubled = {name: 2 * weight for name, weight in tagger.encoder.state_dict().items()}
    tagger.encoder.load_state_dict({name: 1.5 * weight for name, weight in doubled.items()})
    tripled = shutil.copytree(first, tmp_path / "tripled")
    tagger.save_pretrained(tripled)
    taggers = [str(first), str(tripled)]
    extract_encoder(TaggerEncoderArguments(taggers, str(tmp_path / "mean"), base=str(models.punctuator())))
    started = Encoder(str(tmp_path / "mean"), {"four_types": 1}, 0.0).model.base_model
    torch.testing.assert_close(started.state_dict(), doubled)


@pytest.mark.parametrize("other_is_tagger", [True, False])
def test_only_a_taggers_encoder_is_averaged_with_another(models, tmp_path, other_is_tagger):
    first = models.tagger()
    tagger = transformers.AutoModel.from_pretrained(first)
    old = copy.deepcopy(dict(tagger.named_parameters()))
    for weight in tagger.parameters():
        weight.data += 4
    other = shutil.copytree(first, tmp_path / "other")
    tagger.save_pretrained(other)
    if not other_is_tagger:
        extract_encoder(TaggerEncoderArguments([str(other)], str(tmp_path / "bare"), base=str(models.punctuator())))
        other = tmp_path / "bare"
        Encoder(str(other), {"four_types": 1}, 0.0).as_stock_model().save_pretrained(other)
    blend(BlendingArguments(str(first), str(other), 0.25, str(tmp_path / "mean")))
    for name, weight in transformers.AutoModel.from_pretrained(tmp_path / "mean").named_parameters():
        torch.testing.assert_close(weight, old[name] + name.startswith("encoder."))


@pytest.mark.parametrize("stage", ["speech", "names"])
def test_its_recipes_need_no_teacher(stage):
    recipe = ROOT / "scripts" / "recipes" / "en" / "cpu" / f"{stage}.json"
    arguments, _, training = parse_arguments([EncoderArguments, Noise, transformers.TrainingArguments], [str(recipe)])
    assert arguments.teacher is None and training.device.type == "cpu"
