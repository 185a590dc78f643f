"""One way to train: its help, and the recipes."""

import pytest

from hf_truecase.training.launching import RUNS, read_flags

from ..tiny import ROOT

RECIPES = sorted(ROOT.glob("scripts/recipes/*.json"))


@pytest.mark.parametrize("kind", RUNS)
def test_the_help_is_short_and_the_rest_is_in_help_all(cli, monkeypatch, kind):
    monkeypatch.setenv("COLUMNS", "80")
    short, full = (cli("train", kind, flag).output.decode() for flag in ("--help", "--help-all"))
    assert len(short.splitlines()) <= 120
    assert "--train_files" in short and "--adam_beta1" not in short and "--adam_beta1" in full


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.stem)
def test_a_recipe_is_valid_with_the_defaults(recipe, tmp_path):
    kind = next((kind for kind in RUNS if kind in recipe.name), "tagger")
    *_, training = read_flags(kind, [str(recipe), "--use_cpu", "true", "-o", str(tmp_path)])
    assert training.output_dir == str(tmp_path)
