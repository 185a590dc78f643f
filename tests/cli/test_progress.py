"""A terminal is shown how far a job is, and the results stay as they are."""

import json
import re
import sys

import pyarrow
import pytest
from pyarrow import parquet

from hf_truecase.cli import progress

LINES = [f"anna left oslo {number} times" for number in range(300)]


@pytest.fixture
def on_terminal(cli, stub_models, monkeypatch):
    def run(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(progress, "_DELAY_SECONDS", 0)
            patch.setattr(type(sys.stderr), "isatty", lambda _: True, raising=False)
            ticks = iter(range(10**9))
            patch.setattr("tqdm.std.time", lambda: next(ticks))  # So that every step is drawn.
            return cli(*arguments)

    return run


@pytest.mark.parametrize("command", ["punctuate", "truecase", "tag", "redact"])
@pytest.mark.parametrize("name", ["a.txt", "a.json", "a.parquet"])
def test_every_file_command_counts_words_as_it_goes(command, name, on_terminal, cli, write, tmp_path):
    write("a.txt", "\n".join(LINES))
    segments = [{"start": at, "end": at + 1, "text": line} for at, line in enumerate(LINES)]
    write("a.json", json.dumps({"text": " ".join(LINES), "segments": segments}))
    parquet.write_table(pyarrow.table({"text": LINES}), tmp_path / "a.parquet")
    arguments = [command, tmp_path / name, *(["--field", "text"] if name == "a.parquet" else [])]
    shown, plain = on_terminal(*arguments), cli(*arguments)
    assert (shown.status, shown.output, plain.errors) == (0, plain.output, "")
    counts = [int(count.replace(",", "")) for count in re.findall(r"([\d,]+) words", shown.errors)]
    assert counts == sorted(counts) and counts[0] < 750 < 1500 <= counts[-1] and "100%" in shown.errors
