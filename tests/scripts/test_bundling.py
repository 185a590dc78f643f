"""The last steps in making a bundled model."""

import json
import zlib

import numpy as np
import pytest
import torch

from bundled import bundling
from bundled.bundling import BundlingArguments, bundle, rounded, store_settings
from bundled.hint_weights import HintArguments, fit_hint_weights, logistic_regression
from hf_truecase import Tagger, tag
from hf_truecase.runtime.exporting import export

from ..tiny import TEXTS


def test_rounded_weights_stay_close_and_zip_smaller():
    weight = torch.randn(300, 300, generator=torch.Generator().manual_seed(0))
    plain, small = (len(zlib.compress(own.half().numpy().tobytes())) for own in (weight, rounded(weight, 4)))
    assert small < 0.7 * plain and (rounded(weight, 4) - weight).abs().max() <= 1 / 32


def test_a_bundled_model_runs_on_its_export_and_holds_no_code(models, tmp_path, monkeypatch):
    source, folder = models.trained_tagger(), tmp_path / "ner-en"
    monkeypatch.setattr(bundling, "pretrained", lambda name: folder)
    monkeypatch.setattr(bundling, "read_card_facts", lambda path: None)
    monkeypatch.setattr(bundling, "write_card", lambda *arguments, **options: None)
    bundle(BundlingArguments("ner-en", source))
    words = [
        [entity["word"] for entity in tag(TEXTS[0], model=model, backend=backend)]
        for model, backend in ((folder, "onnx"), (source, "torch"))
    ]
    assert words[0] == words[1] != [] and not list(folder.glob("*.py"))


def test_a_fitted_setting_leaves_the_export_valid(models, tmp_path):
    export(models.tagger(), tmp_path, int8=False)
    store_settings(tmp_path, {"hints": {"constant": 1.5}})
    assert Tagger.from_pretrained(tmp_path, backend="onnx").model.config["hints"] == {"constant": 1.5}


def test_the_regression_finds_the_weights_that_made_the_data():
    rng = np.random.default_rng(0)
    features, weights = rng.normal(size=(20_000, 3)), [0.7, -0.4, 0.0]
    is_positive = rng.random(len(features)) < 1 / (1 + np.exp(-features @ weights))
    assert logistic_regression(features, is_positive) == pytest.approx(weights, abs=0.05)


def test_the_weights_of_hints_are_stored_in_the_tagger(models, tmp_path, write, stub_models):
    export(models.tagger(), tmp_path / "tagger", int8=False)
    corpus = write("dev.conll", "Omar\tB-PER\nwill\tO\nleave\tO\n\n" * 5)
    fitted = fit_hint_weights(HintArguments([str(corpus)], str(tmp_path / "tagger")))
    assert json.loads((tmp_path / "tagger" / "config.json").read_text())["hints"] == fitted._asdict()
