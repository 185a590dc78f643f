"""`accurate=True`, with tiny adapters under the bundled names and tiny bases on the stand-in Hub."""

import json
import logging
import warnings
from pathlib import Path

import pytest
from huggingface_hub import constants
from transformers import pipeline

import hf_truecase
from bundled.bundling import save_adapter
from hf_truecase import InputError, PunctuateBatch, punctuate, redact, tag, train, truecase
from hf_truecase.runtime import checkpoints, loading
from hf_truecase.runtime.exporting import export

from ..hub import _head

BASES = {"roberta": "FacebookAI/roberta-base", "xlm-roberta": "FacebookAI/xlm-roberta-base"}
QUICK = {"use_cpu": True, "disable_tqdm": True, "dev_share": 0.0, "export": False, "logging_strategy": "no"}
SWEDISH = "jag heter omar och jag bor inte i oslo"


def files_of(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


@pytest.fixture(scope="module")
def adapters(models, tmp_path_factory):
    """Each has learned one sentence. Gives their folders by the bundled names."""
    work, folders = tmp_path_factory.mktemp("adapters"), {}
    (work / "en.txt").write_text("Omar, we flew to Oslo.\n\n" * 8)
    (work / "sv.txt").write_text("Jag heter Omar, och jag bor inte i Oslo.\n\n" * 8)
    tags = {"omar": "B-PER", "oslo": "B-LOC"}
    (work / "sv.conll").write_text(("".join(f"{word}\t{tags.get(word, 'O')}\n" for word in SWEDISH.split()) + "\n") * 8)
    speech = {"max_length": 44, "punctuated": 0.5, "misheard": 0}
    for name, kind, family, file, options in (
        ("punctuator-en-accurate", "punctuator", "roberta", "en.txt", speech | {"language": "en"}),
        ("punctuator-multi-accurate", "punctuator", "xlm-roberta", "sv.txt", speech | {"language": "sv"}),
        (
            "ner-multi",
            "tagger",
            "xlm-roberta",
            "sv.conll",
            {"stock_model": True, "scenario": "cased", "language": "sv"},
        ),
    ):
        trained, folder, base = work / f"{name}-trained", work / name, models.encoder(family)
        learning = {"lora_rank": 8, "max_steps": 250, "learning_rate": 0.02, "per_device_train_batch_size": 4}
        train(kind, train_files=[work / file], encoder=base, output_dir=trained, **learning, **options, **QUICK)
        save_adapter(str(trained), folder)
        export(str(folder), folder)
        settings = json.loads((folder / "adapter_config.json").read_text())
        settings |= {"base_model_name_or_path": BASES[family], "revision": _head(files_of(base))}
        (folder / "adapter_config.json").write_text(json.dumps(settings))
        folders[name] = str(folder)
    return folders


@pytest.fixture(autouse=True)
def bundled(adapters, models, hub, tmp_path, monkeypatch):
    """The cache starts empty."""
    real = checkpoints.pretrained
    monkeypatch.setattr(checkpoints, "pretrained", lambda name: adapters.get(name) or real(name))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    hub.repositories |= {name: files_of(models.encoder(family)) for family, name in BASES.items()}
    loading._open.cache_clear()
    yield
    loading._open.cache_clear()


def test_the_first_use_says_what_it_downloads_and_the_next_needs_no_hub(hub, caplog):
    with caplog.at_level(logging.WARNING):
        assert punctuate("omar we flew to oslo", accurate=True, case=False) == "omar, we flew to oslo."
    assert "Downloading FacebookAI/roberta-base (500 MB)" in caplog.text and "xlm" not in caplog.text
    hub.repositories.clear()
    loading._open.cache_clear()
    assert punctuate("omar we flew to oslo", accurate=True, case=False, backend="torch") == "omar, we flew to oslo."


def test_offline_the_message_says_what_to_do(monkeypatch, cli):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    done = cli("punctuate", "--accurate", stdin=b"we flew to the north\n")
    assert done.status == 1 and "hf download FacebookAI/roberta-base" in done.errors


def test_nothing_is_downloaded_unasked(tmp_path):
    with pytest.warns(UserWarning, match="Swedish.*accurate"):
        assert (punctuate(SWEDISH), tag(SWEDISH)) == (SWEDISH, [])
    with pytest.raises(InputError, match=r"Swedish.*accurate"):
        redact(SWEDISH)
    assert not (tmp_path / "cache").exists()


def test_every_way_in_reaches_the_model_for_another_language(cli):
    written = "Jag heter Omar, och jag bor inte i Oslo."
    assert punctuate(SWEDISH, accurate=True) == pipeline("punctuation")(SWEDISH, accurate=True) == written
    assert PunctuateBatch(accurate=True)({"text": [SWEDISH]}) == {"text": [written]}
    assert cli("punctuate", "--accurate", stdin=SWEDISH.encode()).output.decode() == written
    assert truecase(written.lower(), accurate=True) == written
    assert [entity["word"] for entity in tag(SWEDISH, accurate=True)] == ["omar", "oslo"]


def test_a_mixed_table_is_redacted_row_by_row(cli, write):
    table = f"note\nwe will call anna berg about it\n{SWEDISH}\nthe account is 48213377\n"
    done = cli("redact", write("a.csv", table), "--accurate")
    _, english, swedish, number = done.output.decode().splitlines()
    assert (english, number) == ("we will call [PER] about it", "the account is [ID]")
    assert swedish.startswith("jag heter [PER] ") and swedish.endswith(" [LOC]")


def test_a_language_without_case_is_left_alone():
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert punctuate("我的名字是王小明我住在北京", accurate=True) == "我的名字是王小明我住在北京"
    assert "Chinese" in str(caught[0].message) and "accurate" not in str(caught[0].message)


def test_a_named_model_and_accurate_exclude_each_other():
    with pytest.raises(InputError, match="leave out either"):
        punctuate("hello", model=hf_truecase.pretrained("punctuator-en"), accurate=True)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("es", "mi contraseña es girasol y nací el tres de marzo de 1985", "mi contraseña es [ID] y nací el [ID]"),
        ("de", "meine geheimzahl ist vier acht zwei eins", "meine geheimzahl ist [ID]"),
        ("fr", "écrivez à jean point dupont arobase exemple point fr", "écrivez à [EMAIL]"),
        ("it", "ci vediamo il 3 marzo 2021 con 250 euro", "ci vediamo il [DATE] con 250 euro"),
        ("pt", "segundo ele, um conjunto de 128 mil casas e o 12", "segundo ele, um conjunto de 128 mil casas e o 12"),
        ("pt", "o código é um dois um, desde primeiro de maio de 2020", "o código é [ID], desde [DATE]"),
        ("sv", "mitt nummer är 482133", "mitt nummer är [ID]"),
    ],
)
def test_identifiers_are_found_in_other_languages(language, text, expected):
    assert redact(text, language=language, types="EMAIL,PHONE,CARD,ID,DATE") == expected
