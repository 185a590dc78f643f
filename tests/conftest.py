import io
import os
import sys
import tempfile
from typing import NamedTuple

from .hub import TOKEN, Hub

# Set before Transformers and `datasets` read them. Child processes inherit them.
_HOME = tempfile.TemporaryDirectory(prefix="hf-truecase-tests-")
os.environ |= {"HF_HOME": _HOME.name, "HF_HUB_OFFLINE": "1", "HF_DATASETS_DISABLE_PROGRESS_BARS": "1"}
os.environ |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # Keeps Ray on loopback.
os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_XET": "1"}
# The client reads its address once, so the stand-in Hub's port is taken now. No test can reach another Hub.
_HUB = Hub()
os.environ |= {"HF_ENDPOINT": _HUB.url, "no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"}
os.environ.pop("HF_TOKEN", None)
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest  # noqa: E402
from huggingface_hub import constants  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402

from hf_truecase.cli import main  # noqa: E402
from hf_truecase.runtime import loading  # noqa: E402

from . import stubs, tiny  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Outcome(NamedTuple):
    status: int
    output: bytes
    errors: str


@pytest.fixture
def cli(capsysbinary, monkeypatch):
    """Runs the command line in this process."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsysbinary.readouterr()
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        captured = capsysbinary.readouterr()
        return Outcome(status, captured.out, captured.err.decode())

    return run


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    return tiny.Models(tmp_path_factory.mktemp("models"))


@pytest.fixture
def hub(monkeypatch):
    """An empty Hub, for which this process has a token."""
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    _HUB.repositories.clear()
    _HUB.private.clear()
    _HUB.branches.clear()
    _HUB.large_suffixes = ()
    return _HUB


@pytest.fixture
def stub_models(monkeypatch):
    """In this process, the bundled names and folders give the stand-ins of `stubs.py`."""
    from hf_truecase.integrations.pipelines import _WholeTextPipeline

    kinds = {"truecaser-en": "truecaser", "ner-en": "tagger", "punctuator-en": "punctuator"}
    kinds["punctuator-multi"] = "punctuator"
    real_open, real_lexicon, real_wrap = loading._open, loading._open_lexicon, _WholeTextPipeline._wrap_model

    def open_model(name, kind, *others):
        return stubs.model(name) if kinds.get(name) == kind else real_open(name, kind, *others)

    def open_lexicon(name, stamps):
        return stubs.lexicon() if name == "truecaser-en" else real_lexicon(name, stamps)

    def wrap_model(pipeline):
        name = os.path.basename(pipeline.model.name_or_path)
        return stubs.model(name) if name in kinds else real_wrap(pipeline)

    monkeypatch.setattr(loading, "_open", open_model)
    monkeypatch.setattr(loading, "_open_lexicon", open_lexicon)
    monkeypatch.setattr(loading, "_open_head_lexicon", lambda name, language, stamps: stubs.head_lexicon(language))
    monkeypatch.setattr(_WholeTextPipeline, "_wrap_model", wrap_model)
