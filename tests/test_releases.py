"""Programs written against a release keep working. A release's fixtures were written by it, and never change."""

import inspect
import json
import shutil

import pytest
from transformers import pipeline

import hf_truecase
from hf_truecase.cli import build_parser

from .tiny import ROOT

FIXTURES = ROOT / "tests" / "fixtures"
RELEASES = {file.parent: json.loads(file.read_text()) for file in sorted(FIXTURES.glob("release-*/surface.json"))}


def each(part):
    return [
        pytest.param(name, stored, id=name) for release in RELEASES.values() for name, stored in release[part].items()
    ]


# These defaults are now None, which chooses by the text. The changelog has the upgrade steps.
BY_THE_TEXT = {"model": ("'truecaser-en'", "'punctuator-en'"), "keep_case": ("False",)}


def same_default(name, released, present):
    return present == released or (present == "None" and released in BY_THE_TEXT.get(name, ()))


def parameters(call):
    listed = inspect.signature(call).parameters.values()
    return [[entry.name, entry.kind.name, repr(entry.default)] for entry in listed if "VAR" not in entry.kind.name]


def flags(parser):
    return {
        flag: {"default": repr(action.default), "choices": list(action.choices or ()), "required": action.required}
        for action in parser._actions
        for flag in action.option_strings
        if "_" not in flag.replace(action.dest, "").replace("no_", "")
    }


def assert_flags_kept(present, released):
    for flag, stored in released.items():
        assert set(stored["choices"]) <= set(present[flag]["choices"]), flag
        assert present[flag]["required"] <= stored["required"], flag
        assert same_default(flag[2:].replace("-", "_"), stored["default"], present[flag]["default"]), flag


def rounded(value):
    """Scores may move in their last digits."""
    if isinstance(value, dict):
        return {name: rounded(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(rounded, value))
    return pytest.approx(value, abs=0.01) if isinstance(value, float) else value


@pytest.mark.parametrize(("name", "released"), each("calls"))
def test_a_call_takes_the_arguments_that_it_took(name, released):
    call = hf_truecase
    for part in name.split("."):
        call = getattr(call, part)
    present = parameters(call) if released else []
    defaults = {(own, kind): default for own, kind, default in present}
    assert [own for own, kind, default in released if not same_default(own, default, defaults.get((own, kind)))] == []
    positional = [own for own, kind, _ in released if kind != "KEYWORD_ONLY"]
    assert "Config" in name or [own for own, *_ in present[: len(positional)]] == positional
    assert name.split(".")[0] in hf_truecase.__all__


@pytest.mark.parametrize(("command", "released"), each("commands"))
def test_a_command_takes_the_flags_that_it_took(command, released):
    assert_flags_kept(flags(build_parser()._subparsers._group_actions[0].choices[command]), released)


@pytest.mark.parametrize(("line", "printed"), each("runs"))
def test_a_command_prints_what_it_printed(line, printed, cli, monkeypatch, tmp_path):
    monkeypatch.chdir(shutil.copytree(FIXTURES, tmp_path / "fixtures"))
    status, output, errors = cli(*line.split())
    assert status == 0, errors
    if isinstance(printed, str):
        assert output.decode("latin-1") == printed
    else:
        assert (json.loads(output) if "--json" in line else list(map(json.loads, output.splitlines()))) == rounded(
            printed
        )


@pytest.mark.parametrize(("task", "stored"), each("pipelines"))
def test_a_pipeline_takes_its_options_when_made_or_called(task, stored):
    path, expected = str(FIXTURES / stored["model"]), rounded(stored["result"])
    assert pipeline(task, path, **stored["options"])(stored["text"]) == expected
    assert pipeline(task, path)([stored["text"]], batch_size=2, **stored["options"]) == [expected]
