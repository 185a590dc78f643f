"""The manual's examples, run as a reader would run them, on tiny files and models under the names that it uses."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest

import hf_truecase
from hf_truecase.cli import build_parser
from hf_truecase.scripting import parse_arguments
from hf_truecase.training.launching import read_flags
from research.figures import outdated_pages

from .tiny import CONLL, ROOT, TEXTS

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
# Their commands need the real corpora, a quiet machine or a cluster. Other tests run those scripts.
PYTHON_ONLY = {"accuracy.md", "bundled-models.md", "methods.md", "performance.md", "reproduction.md", "scaling.md"}
# Those of git, pip, pytest, accelerate and uvicorn.
OTHER_PROGRAMS_FLAGS = {"--depth", "--no-deps", "--constraint", "--editable", "--numprocesses", "--multi_gpu"}
OTHER_PROGRAMS_FLAGS |= {
    "--num_machines",
    "--num_processes",
    "--machine_rank",
    "--main_process_ip",
    "--main_process_port",
}
EXAMPLE = re.compile(r"(?s)```(python|sh)\n(.*?)```")


@pytest.fixture
def workspace(models, tmp_path, write, monkeypatch):
    for name in ("train.conll", "dev.conll", "test.conll", "eng.testb"):
        write(name, CONLL)
    for name in ("notes.txt", "news.txt", "brief.txt", "terms.txt"):
        write(name, "\n".join(TEXTS))
    for name in ("wikipedia", "klexikon", "bundestag", "common_voice", "test"):
        write(f"german/{name}.txt", "\n".join(TEXTS))
    for name in ("talk.srt", "captions/talk.srt"):
        write(name, "1\n00:00:01,000 --> 00:00:02,000\nwe left oslo\n")
    write("customers.csv", "NAME,STREET,NOTE\nANN HILL,1 OAK RD,WE LEFT OSLO\n")
    write("calls.csv", "id,transcript\n1,we left oslo\n")
    folders = {
        "scripts": ROOT / "scripts",
        "docs": ROOT / "docs",
        "sentence-transformers/all-MiniLM-L6-v2": models.encoder(),
        "dslim/bert-base-NER": models.trained_tagger(stock_model=True, encoder=models.encoder("bert-cased")),
    }
    for name, folder in folders.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).symlink_to(folder)
    monkeypatch.chdir(tmp_path)


def run_command(words, cli, monkeypatch):
    if words[0] == "hf-truecase":
        short = ["--use_cpu", "true", "--max_steps", "2", "--export", "false"] if words[1] == "train" else []
        result = cli(*words[1:], *short)
        assert result.status == 0, result.errors
    elif words[0] == "python":
        on_cpu = (
            ["--use_cpu", "true", "--max_steps", "2", "--export", "false"]
            if Path(words[1]).name.startswith("run_")
            else []
        )
        monkeypatch.setattr("sys.argv", [*words[1:], *on_cpu])
        runpy.run_path(words[1], run_name="__main__")
    else:  # These set up the environment that the tests run in.
        assert words[0] in ("make", "pip")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_examples_run_and_hold(page, workspace, hub, cli, monkeypatch):
    """A Python example states its result in an `assert`, or in a comment after a `print`."""
    for language, code in EXAMPLE.findall(page.read_text()):
        if language == "python":
            printed, expected = [], re.findall(r"(?m)^print\(.*\)  # (.*)$", code)
            exec(code, {"print": printed.append})
            assert list(map(str, printed)) == expected and (expected or "assert " in code)
        elif page.name not in PYTHON_ONLY:
            for line in code.replace("\\\n", " ").splitlines():
                if words := shlex.split(line, comments=True):
                    run_command(words, cli, monkeypatch)


@pytest.mark.parametrize("page", ["quick-start.md", "speech.md"])
def test_a_page_shows_what_its_commands_print(tmp_path, page):
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    sessions = re.findall(r"(?s)```console\n(.*?)```", (ROOT / "docs" / page).read_text())
    steps = [step.split("\n", 1) for session in sessions for step in session.split("$ ")[1:]]
    printed = [subprocess.check_output(line, shell=True, cwd=tmp_path, env=environment, text=True) for line, _ in steps]
    assert printed == [shown for _, shown in steps] != []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_reference_lists_all_that_is_public():
    commands = build_parser()._subparsers._group_actions[0].choices.values()
    options = {action.option_strings[0] for command in commands for action in command._actions if action.option_strings}
    scripts = [script.name for script in ROOT.glob("scripts/*.py")]
    reference = (ROOT / "docs" / "reference.md").read_text()
    assert [name for name in (*hf_truecase.__all__, *options - {"-h"}, *scripts) if name not in reference] == []


def test_each_shared_figure_is_that_of_its_source(tmp_path):
    assert outdated_pages(ROOT) == {}
    for name in ("docs", "model_cards"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / "README.md").write_text("F1 0.0<!--ner-en:universal:lower-->")
    assert list(outdated_pages(tmp_path)) == [tmp_path / "README.md"]


def test_every_flag_in_the_manual_belongs_to_a_command_or_a_script(cli):
    commands = build_parser()._subparsers._group_actions[0].choices.values()
    known = {flag for command in commands for action in command._actions for flag in action.option_strings}
    for kind, listing in product(("truecaser", "punctuator", "tagger"), ("--help", "--help-all")):
        known.update(re.findall(r"--[\w-]+", cli("train", kind, listing).output.decode()))
    for source in (*ROOT.glob("scripts/**/*.py"), *ROOT.glob("hf_truecase/**/*.py")):
        known.update(f"--{name}" for name in re.findall(r"(?m)^    (\w+): .* = option\(", source.read_text()))
    for page in set(PAGES) - {ROOT / "CHANGELOG.md"}:
        assert set(re.findall(r"(?<![\w!-])--[a-z][\w-]*", page.read_text())) - known - OTHER_PROGRAMS_FLAGS == set(), (
            page
        )


@pytest.mark.parametrize("page", sorted(PYTHON_ONLY))
def test_the_commands_that_are_not_run_are_parsed(page):
    for language, code in EXAMPLE.findall((ROOT / "docs" / page).read_text()):
        for line in code.replace("\\\n", " ").splitlines() if language == "sh" else ():
            words = shlex.split(line.replace("$casings", ""), comments=True)
            if words[:2] == ["hf-truecase", "train"]:
                read_flags(words[2], [*words[3:], "--use_cpu", "true"])
            elif words[:1] == ["hf-truecase"]:
                assert build_parser().parse_args(words[1:]).command == words[1]
            elif words[:1] == ["python"]:
                script = runpy.run_path(str(ROOT / "scripts" / Path(words[1]).name))
                if "STEPS" in script:
                    parse_arguments([script["STEPS"][words[2]][1]], words[3:])
