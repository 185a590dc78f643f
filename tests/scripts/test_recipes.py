"""The recipes of the bundled models, each run at a tiny size."""

import hashlib
import json
import subprocess

import pytest
from transformers import pipeline

from bundled.manifest import GatheringArguments, gather_text
from bundled.vocabulary import VocabularyArguments, start_encoder
from hf_truecase import InputError, punctuate, tag, train, truecase
from hf_truecase.cli import main
from hf_truecase.runtime.checkpoints import BUNDLED, MULTILINGUAL_LANGUAGES
from hf_truecase.runtime.exporting import export
from hf_truecase.runtime.identity import identity_of, kind_of, read_config

from ..tiny import QUIET, ROOT, flags

RECIPES = ROOT / "scripts" / "recipes"
TEXTS = {"de": "Wo ist der Hund? Ich sehe, dass er bei der GmbH ist.", "es": "Y ella, ¿donde vive? Yo vivo en Lima."}
HELD_OUT = "Eins zwei drei vier fuenf sechs sieben acht neun."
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


def run_recipe(name, **options):
    """Runs a model's recipe on other data, with other sizes."""
    quick = {"warmup_steps": 2, "eval_strategy": "no", "save_strategy": "no", "export": False, "max_steps": 2}
    assert main(["train", kind_of(name), str(RECIPES / f"{name}.json"), *QUIET, *flags(**quick | options)]) == 0


@pytest.fixture(scope="module")
def work(models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("chain")
    text, start, finished = (str(folder / name) for name in ("text", "start", "finished"))
    gather_text(write_manifest(folder))
    sizes = {"model_type": "modernbert", "local_attention": 4, "max_position_embeddings": 128, **SIZES}
    (folder / "sizes.json").write_text(json.dumps(sizes))
    start_encoder(
        VocabularyArguments(models.encoder("xlm-roberta"), str(folder / "sizes.json"), f"{text}/train", start, 30, 5)
    )
    files = {"train_files": f"{text}/train/*.txt", "validation_files": [f"{text}/dev/{code}-dev.txt" for code in TEXTS]}
    size = {"max_length": 32, "max_steps": 120, "per_device_train_batch_size": 8, "learning_rate": 0.02}
    run_recipe("punctuator-multi", encoder=start, output_dir=finished, **files, **size)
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


def test_train_starts_from_it_for_another_language_and_keeps_its_heads(work, write, tmp_path, monkeypatch):
    monkeypatch.setattr("hf_truecase.training.punctuator.building.MULTILINGUAL_PUNCTUATOR", str(work / "finished"))
    options = {"use_cpu": True, "max_steps": 1, "learning_rate": 0.0, "export": False, "dev_share": 0.0}
    train("punctuator", train_files=[write("a.txt", f"{TEXTS['de']}\n" * 9)], output_dir=tmp_path / "own", **options)
    identity = identity_of(read_config(tmp_path / "own"), "own")
    assert (identity.language, list(identity.heads)) == ("de", ["marks", "case", "opener"])
    assert punctuate("wo ist der hund", model=tmp_path / "own") == "Wo ist der Hund?"


def test_held_out_text_is_not_trained_on_and_a_changed_file_is_refused(work, tmp_path):
    assert "ACHT" not in (work / "text" / "train" / "de-own.txt").read_text()
    assert (work / "text" / "test" / "de-test.txt").read_text() == f"{HELD_OUT} Zehn.\nElf.\n"
    arguments = write_manifest(tmp_path)
    (tmp_path / "es-own").write_text("Otro.")
    with pytest.raises(InputError, match="es-own: not the file"):
        gather_text(arguments)


@pytest.mark.parametrize(
    ("name", "family"),
    [("punctuator-en", "bert"), ("punctuator-en-accurate", "roberta"), ("punctuator-multi-accurate", "xlm-roberta")],
)
def test_a_punctuators_recipe_gives_a_model_with_a_case_head(models, tmp_path, write, name, family):
    timed = write("a.tsv", "we\t\t0\t1\tA\nflew\t.\t1\t2\tA\nto\t\t3\t4\tA\noslo\t.\t4\t5\tA\n")
    files = {"train_files": models.text, "validation_files": models.text, "timed_files": timed, "language": "en"}
    run_recipe(
        name, encoder=models.encoder(family), output_dir=tmp_path / name, max_length=32, fitting_words=20, **files
    )
    assert list(identity_of(read_config(tmp_path / name), name).heads) == ["marks", "case"]
    assert (tmp_path / name / "adapter_config.json").is_file() == name.endswith("accurate")
    assert punctuate("omar flew", model=tmp_path / name).lower().startswith("omar")


@pytest.mark.parametrize(
    ("name", "options"),
    [("ner-en", {}), ("entities-en", {}), ("ner-multi", {"validation_files": "{conll}", "language": "en"})],
)
def test_a_taggers_recipe_gives_a_model_that_tags(models, tmp_path, name, options):
    options = {key: value.format(conll=models.conll) for key, value in options.items()}
    if name != "ner-multi":
        options["truecaser"] = models.truecaser()
    family = "xlm-roberta" if name == "ner-multi" else "bert"
    learning = {"max_steps": 60, "learning_rate": 0.02, "head_learning_rate": 0.02, "per_device_train_batch_size": 8}
    run_recipe(
        name, encoder=models.encoder(family), train_files=models.conll, output_dir=tmp_path, **learning, **options
    )
    assert tag("Omar flew to Oslo .", model=tmp_path)[-1]["entity_group"] == "LOC"


def test_the_truecasers_recipe_gives_a_model_that_restores_case(models, tmp_path):
    files = {"train_files": models.text, "train_words": 300, "validation_files": models.text}
    size = {"piece_embeddings": models.encoder(), "piece_embedding_size": 8, "hidden_size": 8, "max_steps": 30}
    run_recipe("truecaser-en", output_dir=tmp_path, learning_rate=0.02, **files, **size)
    assert truecase("omar flew to oslo .", model=tmp_path) == "Omar flew to Oslo ."


def test_the_multilingual_text_has_the_languages_of_its_model():
    manifest = json.loads((RECIPES / "inputs" / "text-multi.json").read_text())
    assert {name[:2] for name in manifest} == set(MULTILINGUAL_LANGUAGES)
    assert identity_of(read_config("punctuator-multi"), "").languages == MULTILINGUAL_LANGUAGES


@pytest.mark.parametrize("name", BUNDLED)
def test_make_trains_each_model_by_its_recipe_and_needs_no_git_history(name):
    planned = subprocess.check_output(["make", "--dry-run", "--always-make", name], cwd=ROOT, text=True)
    assert planned.index(f"{name}.json") < planned.index(f"install --name {name} ") and "git " not in planned
