"""The wheel, the light install, and Transformers' import where our models cannot run."""

import os
import subprocess
import sys
import tomllib
from importlib.metadata import distribution

import pytest
from packaging.requirements import Requirement

from .tiny import CONLL, ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
LIGHT = [line for line in (ROOT / "requirements-light.txt").read_text().splitlines() if line[0] != "#"]


def link_installed(folder, requirements):
    """A site folder with only those packages and what they require."""
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            installed = distribution(requirement.name)
            tops = {file.parts[0] for file in installed.files} - {"..", "__pycache__", *os.listdir(folder)}
            for top in tops:
                (folder / top).symlink_to(installed.locate_file(top))
            link_installed(folder, (installed.requires or ()) if tops else ())


def isolated(tmp_path_factory, requirements):
    site = tmp_path_factory.mktemp("site")
    link_installed(site, requirements)
    (site / "hf_truecase").symlink_to(ROOT / "hf_truecase")

    def run(*arguments, stdin=""):
        command, environment = [sys.executable, "-S", *map(str, arguments)], os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=site, env=environment)

    return run


@pytest.fixture(scope="module")
def light(tmp_path_factory):
    return isolated(tmp_path_factory, LIGHT)


def test_the_wheel_lists_every_folder():
    folders = {file.parent.relative_to(ROOT) for file in ROOT.glob("hf_truecase/**/*.*") if file.suffix != ".pyc"}
    listed = set(PROJECT["tool"]["setuptools"]["packages"])
    assert {".".join(folder.parts) for folder in folders} == listed - {"hf_truecase.model_cards"}


def test_the_light_install_has_the_floors_of_the_full_one():
    assert set(LIGHT) < set(PROJECT["project"]["dependencies"])


def test_every_inference_command_works_in_the_light_install(light, cli, write, tmp_path):
    path = write("a.md", "a café in paris, a@b.org\n")
    for arguments in (["truecase"], ["punctuate"], ["tag"], ["tag", "--format", "html"], ["redact"]):
        assert light("-m", "hf_truecase", *arguments, path).stdout == cli(*arguments, path).output.decode() != ""
    assert not light("-m", "hf_truecase", "adapt", write("a.txt", "We use Qux."), "-o", tmp_path / "own").returncode
    scored = light("-m", "hf_truecase", "evaluate", write("a.conll", CONLL), "--report", tmp_path / "report.html")
    assert "span F1" in scored.stdout and "<svg" in (tmp_path / "report.html").read_text()


def test_the_light_install_names_what_is_missing(light, models, write):
    for arguments in (["tag", "--backend", "torch"], ["tag", "--model", models.tagger()], ["export", "ner-en", "new"]):
        done = light("-m", "hf_truecase", *arguments)
        assert done.returncode == 1 and "needs torch" in done.stderr and done.stderr.count("\n") == 1
    assert "which the tables extra installs" in light("-m", "hf_truecase", "tag", write("a.parquet", "PAR1")).stderr
    assert "TruecaserConfig needs torch" in light("-c", "from hf_truecase import TruecaserConfig").stderr
    assert "which the train extra installs" in light("-c", "from hf_truecase import SpanF1").stderr


@pytest.mark.parametrize("imports", ["hf_truecase, transformers", "transformers, hf_truecase"])
def test_transformers_imports_without_torch_and_our_models_say_why(tmp_path_factory, imports):
    code = f"import {imports}; print('fine'); transformers.AutoConfig.from_pretrained(hf_truecase.pretrained('ner-en'))"
    done = isolated(tmp_path_factory, [*LIGHT, "transformers"])("-c", code)
    assert done.stdout == "fine\n" and "needs torch" in done.stderr.splitlines()[-1]


def test_an_old_transformers_imports_and_is_named(light, write, tmp_path):
    for name, code in {"transformers": "__version__ = '4.57.1'", "torch": "", "torchcrf": ""}.items():
        write(f"{name}.py", code)
    code = f"import sys, hf_truecase; sys.path.append({str(tmp_path)!r}); import transformers; print('fine')"
    done = light("-c", f"{code}; hf_truecase.truecase('a', backend='torch')")
    assert done.stdout == "fine\n" and "needs transformers 5.27 or later, but 4.57.1" in done.stderr
